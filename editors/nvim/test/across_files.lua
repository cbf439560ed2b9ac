-- Cases that reach from one file to others.

local editor = require('editor')
local expect, assert_match = editor.expect, editor.assert_match

local AGENT_FILES = { 'agent/allowed.json', 'agent/eval.jsonl', 'agent/orders.yaml', 'agent/prompt.md' }

---@type table<string, fun()>
local cases = {}

cases['an edit to a referenced schema file is marked, listed and reverted'] = function()
  local committed = editor.read('agent/order.schema.json')
  editor.load_plugin()
  editor.open('agent/order.schema.json')
  editor.press('4G$Fscwboolean<Esc>')
  expect({ '4:27 ERROR type-changed' }, editor.findings)
  assert_match(editor.quickfix('ToolwatchQuickfix'), 'order.schema.json:4:27 E lookup_order: ')
  vim.cmd.write()
  editor.choose_action('Revert')
  expect({}, editor.findings)
  vim.cmd.write()
  assert(editor.read('agent/order.schema.json') == committed, editor.read('agent/order.schema.json'))
end

cases['a deleted file is accepted, withdrawn and restored from the quickfix list'] = function()
  local committed = editor.read('tools.json')
  editor.git('rm', 'tools.json')
  editor.load_plugin()
  vim.cmd('ToolwatchQuickfix!')
  vim.cmd('ToolwatchAccept nobody called it')
  assert_match(editor.quickfix_text(), '%[tool%-removed, accepted%]$')
  vim.cmd.wall()
  assert_match(editor.read('.toolwatch.yaml'), 'tools.json tool%-removed read_file %-%- nobody called it')

  vim.cmd.ToolwatchWithdraw()
  assert_match(editor.quickfix_text(), '%[tool%-removed%]$')
  vim.cmd.ToolwatchRevert()
  assert_match(editor.quickfix_text(), '^$')
  vim.cmd.wall()
  assert(editor.read('tools.json') == committed, editor.read('tools.json'))
end

cases['with a bang, all of a file is accepted'] = function()
  editor.replace('tools.yaml', 'database:', 'db:')
  editor.replace('tools.yaml', ', unwanted', '')
  editor.load_plugin()
  vim.cmd.ToolwatchQuickfix()
  vim.cmd('ToolwatchAccept! version 2')
  assert_match(editor.quickfix_text(), '^$')
  vim.cmd.wall()
  assert_match(editor.read('tools.yaml'), 'accept param%-renamed [^\n]*version 2.*accept enum[^\n]*version 2')
end

cases['a file that was not judged is listed'] = function()
  editor.write(
    'tools.json',
    'version https://git-lfs.github.com/spec/v1\noid sha256:' .. ('0'):rep(64) .. '\nsize 1\n'
  )
  editor.git('commit', '--all', '--message=Store it in LFS')
  editor.replace('tools.json', 'size 1', 'size 2')
  editor.load_plugin()
  assert_match(editor.quickfix('ToolwatchQuickfix'), '^tools.json:1:0 E Not compared: [^\n]*LFS')
end

cases['a tool is found and renamed in a prompt, an allow-list and an eval, with unsaved text'] = function()
  local committed = vim.tbl_map(editor.read, AGENT_FILES)
  editor.load_plugin()
  editor.enable_yaml_server()
  editor.open('agent/prompt.md')
  editor.press('ggOPrefer `lookup_order`.<Esc>')
  committed[4] = 'Prefer `lookup_order`.\n' .. committed[4]
  editor.open('agent/eval.jsonl', 0)
  editor.press('ggO{"input": "Hello"}<Esc>')
  committed[2] = '{"input": "Hello"}\n' .. committed[2]

  editor.open('agent/orders.yaml', 2)
  editor.press('2G$grr')
  expect(5, function()
    return #vim.fn.getqflist()
  end)
  assert_match(editor.quickfix_text(), 'prompt.md:1:9.*prompt.md:4:7')
  vim.cmd.cclose()

  editor.rename('find_order')
  vim.cmd.wall()
  for index, path in ipairs(AGENT_FILES) do
    assert(editor.read(path) == committed[index]:gsub('lookup_order', 'find_order'), editor.read(path))
  end
  expect({ '2:11 ERROR tool-renamed' }, editor.findings)
end

cases["yaml-language-server's rename of an anchor works beside it"] = function()
  editor.write('other.yaml', 'a: &first 1\nb: *first\n')
  editor.load_plugin()
  editor.enable_yaml_server()
  editor.open('other.yaml', 2)
  editor.press('ggfi')
  editor.rename('second')
  vim.cmd.write()
  assert(editor.read('other.yaml') == 'a: &second 1\nb: *second\n', editor.read('other.yaml'))
end

cases['a name left in a file of another type is marked until it is edited away'] = function()
  editor.load_plugin()
  editor.open('agent/orders.yaml')
  editor.press('2G$ciwfind_order<Esc>')
  editor.open('agent/eval.jsonl')
  expect({ '1:52 WARN stale-reference' }, editor.findings)
  vim.cmd.substitute('/lookup_order/find_order/')
  expect({}, editor.findings)
end

return cases
