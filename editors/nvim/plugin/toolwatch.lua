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

vim.api.nvim_create_user_command('ToolwatchRevert', function(command)
  require('toolwatch.fix').run(command.bang and 'revertAll' or 'revert')
end, { bang = true, desc = "Revert the quickfix entry's change (! for all of its file)" })

vim.api.nvim_create_user_command('ToolwatchAccept', function(command)
  require('toolwatch.fix').run(command.bang and 'acceptAll' or 'accept', command.args)
end, {
  bang = true,
  nargs = '?',
  desc = "Accept the quickfix entry's change, with a reason (! for all of its file)",
})

vim.api.nvim_create_user_command('ToolwatchWithdraw', function()
  require('toolwatch.fix').run('withdraw')
end, { desc = "Withdraw the acceptance of the quickfix entry's change" })

if vim.g.toolwatch_enable ~= false then
  vim.lsp.enable('toolwatch')
end
