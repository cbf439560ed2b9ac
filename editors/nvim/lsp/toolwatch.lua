-- Needs no other file: put it under lsp/ on 'runtimepath', and call vim.lsp.enable('toolwatch').

--- Neovim 0.12.2 ignores a lens refresh once the buffer has been edited, so a commit would leave
--- the old counts on screen.
---@type lsp.Handler
local function refresh_lenses(_, _, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for bufnr in pairs(client and client.attached_buffers or {}) do
    if vim.lsp.codelens.is_enabled and vim.lsp.codelens.is_enabled({ bufnr = bufnr }) then
      vim.lsp.codelens.enable(false, { bufnr = bufnr })
      vim.lsp.codelens.enable(true, { bufnr = bufnr })
    end
  end
  return vim.NIL
end

---@type vim.lsp.Config
return {
  cmd = { 'toolwatch', 'lsp' },
  filetypes = { 'yaml', 'json', 'jsonc' },
  root_markers = { '.git' },
  handlers = { ['workspace/codeLens/refresh'] = refresh_lenses },
}
