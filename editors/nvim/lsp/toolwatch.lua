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

--- Any file can mention a tool. Attaching to them all would get in the way of their own servers, so
--- others join only when they have a finding, or unsaved text that a rename or a report must see.
---@param client vim.lsp.Client
local function attach_on_demand(client)
  local group = vim.api.nvim_create_augroup('toolwatch.' .. client.id, {})

  ---@param bufnr integer
  local function attach(bufnr)
    local is_file = vim.api.nvim_buf_is_loaded(bufnr) and vim.bo[bufnr].buftype == ''
    if
      is_file
      and client.root_dir
      and vim.fs.root(bufnr, '.git') == client.root_dir
      and not client:is_stopped()
    then
      vim.lsp.buf_attach_client(bufnr, client.id)
    end
  end

  local function attach_unsaved()
    for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
      attach(buffer.bufnr)
    end
  end

  vim.api.nvim_create_autocmd(
    'User',
    { group = group, pattern = 'ToolwatchRequest', callback = attach_unsaved }
  )
  vim.api.nvim_create_autocmd('LspRequest', {
    group = group,
    callback = function(event)
      if event.data.client_id == client.id and event.data.request.method == 'textDocument/prepareRename' then
        attach_unsaved()
      end
    end,
  })
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'DiagnosticChanged' }, {
    group = group,
    callback = function(event)
      local namespace = vim.lsp.diagnostic.get_namespace(client.id)
      if
        not client.attached_buffers[event.buf]
        and #vim.diagnostic.get(event.buf, { namespace = namespace }) > 0
      then
        attach(event.buf)
      end
    end,
  })
end

---@type vim.lsp.Config
return {
  cmd = { 'toolwatch', 'lsp' },
  filetypes = { 'yaml', 'json', 'jsonc', 'markdown', 'text' },
  root_markers = { '.git' },
  handlers = { ['workspace/codeLens/refresh'] = refresh_lenses },
  on_init = attach_on_demand,
}
