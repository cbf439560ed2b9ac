if vim.g.loaded_toolwatch then
  return
end
vim.g.loaded_toolwatch = true

if vim.fn.has('nvim-0.11.2') == 0 then
  vim.notify('toolwatch needs Neovim 0.11.2 or later', vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command('ToolwatchQuickfix', function(command)
  require('toolwatch.quickfix').fill({ all = command.bang })
end, { bang = true, desc = "List the repository's breaking and risky tool changes (! for all changes)" })

if vim.g.toolwatch_enable ~= false then
  vim.lsp.enable('toolwatch')
end
