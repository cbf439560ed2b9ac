-- What the cases do to Neovim and to git, and how they wait for the result.

local M = {}

--- Long, since only a failing test waits it out, and CI machines are slow.
local PATIENCE_MS = 60000

M.plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
M.fixtures = vim.fs.dirname(M.plugin) .. '/fixtures'

function M.git(...)
  local command = { 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ... }
  local result = vim.system(command, { env = { GIT_CONFIG_GLOBAL = '/dev/null' } }):wait()
  assert(result.code == 0, result.stderr)
end

---@param path string
---@return string
function M.read(path)
  local file = assert(io.open(path, 'rb'))
  local bytes = file:read('*a')
  file:close()
  return bytes
end

---@param path string
---@param bytes string
function M.write(path, bytes)
  local file = assert(io.open(path, 'wb'))
  file:write(bytes)
  file:close()
end

--- Edits a file on disk, as another program would.
---@param path string
---@param pattern string
---@param replacement string
function M.replace(path, pattern, replacement)
  local bytes, count = M.read(path):gsub(pattern, replacement)
  assert(count > 0, path .. ' has no ' .. pattern)
  M.write(path, bytes)
end

function M.enter_repository()
  local root = vim.fn.tempname() .. '/shop é'
  vim.fn.mkdir(root, 'p')
  vim.fn.chdir(root)
  assert(vim.system({ 'cp', '-R', M.fixtures .. '/.', root }):wait().code == 0, 'cannot copy the fixtures')
  M.git('init')
  M.git('add', '--all')
  M.git('commit', '--message=Declare the tools')
end

--- What a plugin manager does.
function M.load_plugin()
  vim.opt.runtimepath:prepend(M.plugin)
  vim.cmd.runtime('plugin/toolwatch.lua')
end

function M.enable_yaml_server()
  vim.lsp.config('yamlls', {
    cmd = { 'yaml-language-server', '--stdio' },
    filetypes = { 'yaml' },
    settings = { yaml = { schemaStore = { enable = false }, kubernetesCRDStore = { enable = false } } },
  })
  vim.lsp.enable('yamlls')
end

--- Waits until `observe` gives `expected`.
---@param expected any
---@param observe fun(): any
function M.expect(expected, observe)
  local seen
  local is_met = vim.wait(PATIENCE_MS, function()
    seen = observe()
    return vim.deep_equal(seen, expected)
  end, 20)
  assert(is_met, ('expected %s, saw %s'):format(vim.inspect(expected), vim.inspect(seen)))
end

---@param text string
---@param pattern string
function M.assert_match(text, pattern)
  assert(text:find(pattern), ('no %s in:\n%s'):format(pattern, text))
end

--- Opens a file, and waits for `servers` (by default one) to attach.
---@param path string
---@param servers? integer
function M.open(path, servers)
  vim.cmd.edit(path)
  M.expect(servers or 1, function()
    return #vim.lsp.get_clients({ bufnr = 0 })
  end)
end

---@param keys string
function M.press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

--- The buffer's diagnostics from toolwatch, as `line:column SEVERITY rule`.
---@return string[]
function M.findings()
  local findings = {}
  for _, one in ipairs(vim.diagnostic.get(0)) do
    if one.source == 'toolwatch' then
      local severity = vim.diagnostic.severity[one.severity]
      table.insert(findings, ('%d:%d %s %s'):format(one.lnum + 1, one.col + 1, severity, one.code))
    end
  end
  return findings
end

--- Presses `gra`, and chooses the first action whose title matches.
---@param pattern string
function M.choose_action(pattern)
  local titles
  ---@diagnostic disable-next-line: duplicate-set-field (this is how a picker is plugged in)
  vim.ui.select = function(items, options, choose)
    titles = table.concat(vim.tbl_map(options.format_item, items), '\n')
    choose(vim.iter(items):find(function(item)
      return options.format_item(item):find(pattern) ~= nil
    end))
  end
  M.press('gra')
  M.expect('string', function()
    return type(titles)
  end)
  M.assert_match(titles, pattern)
end

--- Presses `grn`, types the name, and waits for it to stand under the cursor.
---@param name string
function M.rename(name)
  ---@diagnostic disable-next-line: duplicate-set-field (this is how a prompt is plugged in)
  vim.ui.input = function(_, confirm)
    confirm(name)
  end
  M.press('grn')
  M.expect(true, function()
    return vim.api.nvim_get_current_line():find(name, 1, true) ~= nil
  end)
end

--- Presses `K`, and gives the text of the window that opens.
---@return string
function M.hover()
  M.press('K')
  M.expect(2, function()
    return #vim.api.nvim_list_wins()
  end)
  local window = vim.b.lsp_floating_preview
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, '\n')
end

--- Runs `command`, and gives the quickfix list as `file:line:column type text` lines.
---@param command string
---@return string
function M.quickfix(command)
  vim.cmd(command)
  vim.cmd.cclose()
  return M.quickfix_text()
end

---@return string
function M.quickfix_text()
  local lines = vim.tbl_map(function(entry)
    local file = entry.bufnr > 0 and vim.fs.basename(vim.fn.bufname(entry.bufnr)) or ''
    return ('%s:%d:%d %s %s'):format(file, entry.lnum, entry.col, entry.type, entry.text)
  end, vim.fn.getqflist())
  return table.concat(lines, '\n')
end

---@return string
function M.health()
  vim.cmd.checkhealth('toolwatch')
  M.expect('checkhealth', function()
    return vim.bo.filetype
  end)
  local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\n')
  vim.cmd.bwipeout()
  return text
end

return M
