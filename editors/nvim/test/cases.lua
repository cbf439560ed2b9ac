local editor = require('editor')
local expect, assert_match = editor.expect, editor.assert_match

local RENAMED = { '8:9 ERROR param-renamed' }

local function type_rename()
  editor.press('8G^cwdb<Esc>0')
  expect(RENAMED, editor.findings)
end

local function rename_and_revert()
  local committed = editor.read('tools.yaml')
  type_rename()
  assert(editor.read('tools.yaml') == committed, 'the finding should come before any save')
  -- Saved, so that the bytes on disk at the end can only be the fix's.
  vim.cmd.write()
  assert(editor.read('tools.yaml') ~= committed, 'the edit should be on disk')
  editor.choose_action('Revert')
  expect({}, editor.findings)
  vim.cmd.write()
  assert(editor.read('tools.yaml') == committed, editor.read('tools.yaml'))
end

local function lens_titles()
  return vim.tbl_map(function(found)
    return (found.lens.command.title:gsub(' · ~%d+ tokens.*', ' · tokens'))
  end, vim.lsp.codelens.get({ bufnr = 0 }))
end

---@type table<string, fun()>
local cases = {}

cases['lsp/toolwatch.lua alone shows a rename, and Revert brings back the committed bytes'] = function()
  local config = vim.fn.tempname()
  vim.fn.mkdir(config .. '/lsp', 'p')
  editor.write(config .. '/lsp/toolwatch.lua', editor.read(editor.plugin .. '/lsp/toolwatch.lua'))
  vim.opt.runtimepath:prepend(config)
  vim.lsp.enable('toolwatch')
  editor.open('tools.yaml')
  rename_and_revert()
end

cases['Revert keeps CRLF line ends'] = function()
  editor.replace('tools.yaml', '\n', '\r\n')
  editor.git('commit', '--all', '--message=Use CRLF')
  editor.load_plugin()
  editor.open('tools.yaml')
  rename_and_revert()
end

cases['hover and lens show the change until it is committed outside'] = function()
  editor.load_plugin()
  vim.lsp.codelens.enable()
  editor.open('tools.yaml')
  type_rename()
  expect({ '1 breaking · tokens' }, lens_titles)
  editor.press('8G^')
  assert_match(editor.hover(), 'The safe way')
  editor.press('3G$')
  assert_match(editor.hover(), 'execute_sql.*`database` → `db`.*now fails')

  vim.cmd.write()
  editor.git('commit', '--all', '--message=Rename')
  expect({}, editor.findings)
  expect({}, lens_titles)
  assert_match(editor.hover(), 'contract is unchanged')
end

cases['it works beside yaml-language-server'] = function()
  editor.load_plugin()
  editor.enable_yaml_server()
  editor.open('tools.yaml', 2)
  rename_and_revert()

  type_rename()
  editor.press('3G$')
  assert_match(editor.hover(), '1 breaking')
  editor.press('Gobroken: [<Esc>')
  expect({ toolwatch = true, YAML = true }, function()
    local sources = {}
    for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
      sources[diagnostic.source] = true
    end
    return sources
  end)
end

cases['Accept in JSON counts at once, and :wall writes the settings'] = function()
  editor.load_plugin()
  editor.open('tools.json')
  editor.press('10G$Ficwboolean<Esc>')
  expect({ '10:67 ERROR type-changed' }, editor.findings)
  editor.choose_action('Accept')
  expect({}, editor.findings)
  vim.cmd.wall()
  assert_match(editor.read('.toolwatch.yaml'), 'tools.json type%-changed read_file größe')
end

cases['the settings choose the base and turn on hints'] = function()
  editor.replace('tools.yaml', 'unwanted', 'unwanted, lost')
  editor.git('commit', '--all', '--message=Add a reason')
  vim.lsp.config('toolwatch', { settings = { toolwatch = { base = 'HEAD~1', hints = true } } })
  editor.load_plugin()
  editor.open('tools.yaml')
  expect(1, function()
    return #editor.findings()
  end)
  assert_match(editor.findings()[1], '^22:%d+ HINT enum')
end

cases['the quickfix list has unopened, unsaved and deleted files'] = function()
  editor.load_plugin()
  assert_match(editor.quickfix('ToolwatchQuickfix'), '^$')

  editor.replace('tools.json', 'integer', 'boolean')
  editor.replace('tools.yaml', 'unwanted', 'unwanted, lost')
  assert_match(
    editor.quickfix('ToolwatchQuickfix'),
    '^tools.json:10:67 E read_file: [^\n]*%[type%-changed%]$'
  )
  assert_match(editor.quickfix('ToolwatchQuickfix!'), '\ntools.yaml:22:%d+ I refund_order: ')

  editor.open('tools.yaml')
  type_rename()
  assert(os.remove('tools.json'))
  assert_match(
    editor.quickfix('ToolwatchQuickfix'),
    '^tools.json:1:1 E read_file: [^\n]*%[tool%-removed%]\ntools.yaml:8:9 E execute_sql: [^\n]*$'
  )
  assert(#vim.lsp.get_clients() == 1, 'the command and the buffer should share one server')
end

cases['an unparsable file and bad settings are listed'] = function()
  editor.load_plugin()
  editor.replace('tools.yaml', '%[query%]', '[query')
  editor.write('.toolwatch.yaml', 'no-such-key: 1\n')
  local list = editor.quickfix('ToolwatchQuickfix')
  assert_match(list, 'tools.yaml:%d+:0 E Not compared: ')
  assert_match(list, '%.toolwatch%.yaml:1:0 E Invalid settings: [^\n]*no%-such%-key')
end

cases['a bad revision and a folder outside git are not taken for no changes'] = function()
  vim.lsp.config('toolwatch', { settings = { toolwatch = { base = 'no-such-branch' } } })
  editor.load_plugin()
  assert_match(editor.quickfix('ToolwatchQuickfix'), 'E Not compared: .*no%-such%-branch')
  assert_match(editor.health(), 'ERROR .*no%-such%-branch')
  vim.fn.chdir('..')
  assert_match(editor.quickfix('ToolwatchQuickfix'), 'E Not compared: .*not in a git repository')
end

cases['a missing program is named, with what to do'] = function()
  vim.lsp.config('toolwatch', { cmd = { 'no-such-toolwatch', 'lsp' } })
  editor.load_plugin()
  assert_match(editor.quickfix('ToolwatchQuickfix'), 'E Not compared: `no%-such%-toolwatch` was not found')
  assert_match(editor.health(), 'ERROR `no%-such%-toolwatch` was not found.*cargo install')
end

cases['health names the version and the baseline, and notices when not enabled'] = function()
  vim.g.toolwatch_enable = false
  editor.load_plugin()
  assert_match(editor.health(), 'WARNING Not enabled')
  vim.lsp.enable('toolwatch')
  assert_match(editor.health(), 'OK Enabled for yaml.*OK toolwatch %d.*OK .*shop é is compared with HEAD')
end

cases['the help page has its tags'] = function()
  local copy = vim.fn.tempname()
  vim.fn.mkdir(copy .. '/doc', 'p')
  editor.write(copy .. '/doc/toolwatch.txt', editor.read(editor.plugin .. '/doc/toolwatch.txt'))
  vim.opt.runtimepath:prepend(copy)
  vim.cmd.helptags(copy .. '/doc')
  vim.cmd.help(':ToolwatchQuickfix')
  assert_match(vim.api.nvim_get_current_line(), '%*:ToolwatchQuickfix%*')
end

return cases
