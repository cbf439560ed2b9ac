-- Cases with tools in Python and TypeScript source.

local editor = require('editor')
local expect, assert_match = editor.expect, editor.assert_match

---@type table<string, fun()>
local cases = {}

cases['a parameter deleted in Python is marked before saving, and reverted'] = function()
  local committed = editor.read('library/server.py')
  editor.load_plugin()
  editor.open('library/server.py')
  editor.press('11Gdd^')
  expect({ '11:5 ERROR param-removed' }, editor.findings)
  assert_match(editor.hover(), 'now fails')
  vim.cmd.write()
  editor.choose_action('Revert')
  expect({}, editor.findings)
  vim.cmd.write()
  assert(editor.read('library/server.py') == committed, editor.read('library/server.py'))
end

cases['in TypeScript a change is accepted, and a rename is left to other servers'] = function()
  editor.load_plugin()
  editor.open('library/rooms.ts')
  editor.press('11Gf8r4')
  expect(1, function()
    return #editor.findings()
  end)
  editor.choose_action('Accept')
  expect({}, editor.findings)
  assert_match(vim.fn.getline(6), '^// toolwatch: accept constraint%-tightened book_room hours')
  assert(#vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/rename' }) == 0, 'it offers a rename')
end

cases['source code starts no server until its repository has tools'] = function()
  local server = editor.read('library/server.py')
  editor.git('rm', '-r', '.')
  editor.write('main.py', 'print(1)\n')
  editor.git('add', '--all')
  editor.git('commit', '--message=Remove the tools')
  local system, answers = vim.system, {}
  ---@diagnostic disable-next-line: duplicate-set-field (to know when the probe has answered)
  vim.system = function(command, options, on_exit)
    if not on_exit then
      return system(command, options)
    end
    return system(command, options, function(result)
      on_exit(result)
      vim.schedule(function()
        table.insert(answers, vim.trim(result.stdout))
      end)
    end)
  end
  editor.load_plugin()
  vim.cmd.edit('main.py')
  expect('false', function()
    return answers[1]
  end)
  assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0, 'a server has started')

  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(server, '\n'))
  vim.cmd.write()
  expect(1, function()
    return #vim.lsp.get_clients({ bufnr = 0 })
  end)
end

return cases
