-- Runs each case in a Neovim of its own, inside a new repository with the fixtures committed.
-- Usage: nvim --clean --headless -l test/run.lua, with toolwatch and yaml-language-server on PATH.

local script = vim.fs.abspath(arg[0])
package.path = vim.fs.dirname(script) .. '/?.lua;' .. package.path
local cases = vim.tbl_extend('error', require('cases'), require('across_files'), require('source_code'))

if arg[1] then
  require('editor').enter_repository()
  cases[arg[1]]()
  return
end

local passed, failed = 0, 0
for name in vim.spairs(cases) do
  local command = { vim.v.progpath, '--clean', '--headless', '-n', '-l', script, name }
  local result = vim.system(command, { env = { XDG_STATE_HOME = vim.fn.tempname() } }):wait(300000)
  if result.code == 0 then
    passed = passed + 1
    io.write('ok    ', name, '\n')
  else
    failed = failed + 1
    io.write('FAIL  ', name, '\n', result.stderr, '\n')
  end
end
io.write(('neovim: %d passed, %d failed\n'):format(passed, failed))
vim.cmd.cquit({ count = (failed == 0 and passed > 0) and 0 or 1 })
