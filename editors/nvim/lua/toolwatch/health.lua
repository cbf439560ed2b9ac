-- :checkhealth toolwatch

local server = require('toolwatch.server')

local M = {}

local INSTALL = {
  "Run `cargo install --locked --path .` in toolwatch's source, and have ~/.cargo/bin on PATH.",
  "Or name the binary: vim.lsp.config('toolwatch', { cmd = { '/path/to/toolwatch', 'lsp' } })",
}

---@return boolean is_usable
local function check_program()
  local program = server.program()
  if not program then
    vim.health.info('The server is started by a function in your configuration')
    return true
  end
  if vim.fn.executable(program) == 0 then
    vim.health.error(('`%s` was not found'):format(program), INSTALL)
    return false
  end
  local result = vim.system({ program, '--version' }, { text = true }):wait(10000)
  if result.code ~= 0 then
    vim.health.error(('`%s --version` failed: %s'):format(program, vim.trim(result.stderr or '')), INSTALL)
    return false
  end
  vim.health.ok(('%s (%s)'):format(vim.trim(result.stdout), vim.fn.exepath(program)))
  return true
end

local function check_enabled()
  if vim.lsp.is_enabled('toolwatch') then
    vim.health.ok(
      'Enabled for ' .. table.concat(vim.lsp.config.toolwatch.filetypes or { 'every file' }, ', ')
    )
  else
    vim.health.warn('Not enabled', "Call vim.lsp.enable('toolwatch').")
  end
end

---@param repository toolwatch.Repository
local function check_baseline(repository)
  local root = vim.uri_to_fname(repository.root)
  for _, cause in ipairs(repository.errors) do
    vim.health.error(('%s: %s'):format(root, cause))
  end
  for _, file in ipairs(repository.files) do
    if file.error then
      vim.health.warn(('%s is not compared: %s'):format(vim.uri_to_fname(file.uri), file.error.message))
    end
  end
  for _, unread in ipairs(repository.unread or {}) do
    vim.health.warn(('%s is not compared: %s'):format(vim.fs.joinpath(root, unread.file), unread.message))
  end
  if #repository.errors == 0 then
    vim.health.ok(('%s is compared with %s'):format(root, repository.baseline))
  end
end

local function check_repository()
  local root = server.root()
  if not root then
    vim.health.warn('The working directory is not in a git repository', 'Only committed files are compared.')
    return
  end
  local report, failure = server.report(root)
  if report then
    vim.iter(report.repositories):each(check_baseline)
  else
    vim.health.error(tostring(failure))
  end
end

function M.check()
  vim.health.start('toolwatch')
  if vim.fn.has('nvim-0.11.2') == 0 then
    vim.health.error('Neovim 0.11.2 or later is needed')
    return
  end
  check_enabled()
  if check_program() then
    check_repository()
  end
end

return M
