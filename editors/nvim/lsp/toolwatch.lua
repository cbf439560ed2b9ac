-- Needs no other file: put it under lsp/ on 'runtimepath', and call vim.lsp.enable('toolwatch').

--- These have their own servers, beside which toolwatch is a guest.
local SOURCE_CODE = { 'python', 'typescript', 'typescriptreact', 'javascript', 'javascriptreact', 'go' }
local LEFT_TO_OTHERS = { 'textDocument/prepareRename', 'textDocument/rename', 'textDocument/references' }

---@param bufnr integer
---@return boolean
local function is_source_code(bufnr)
  return vim.api.nvim_buf_is_valid(bufnr) and vim.list_contains(SOURCE_CODE, vim.bo[bufnr].filetype)
end

--- Calls back only if the file or repository at `path` has tools.
---@param path string
---@param on_tools fun()
local function probe(path, on_tools)
  local cmd = vim.lsp.config.toolwatch.cmd
  if type(cmd) ~= 'table' then
    return on_tools()
  end
  local on_exit = vim.schedule_wrap(function(result)
    if vim.trim(result.stdout or '') == 'true' then
      on_tools()
    end
  end)
  -- :checkhealth reports a missing program.
  pcall(vim.system, vim.list_extend(vim.deepcopy(cmd), { '--probe', path }), {}, on_exit)
end

--- Source code starts no server in a repository without tools. The repository is probed once, and after that each
--- file that is opened or written.
---@param bufnr integer
---@param on_dir fun(root?: string)
local function root_dir(bufnr, on_dir)
  local root = vim.fs.root(bufnr, '.git')
  if not is_source_code(bufnr) then
    return on_dir(root)
  elseif not root then
    return
  end
  -- Neovim may load this file more than once, so what is known cannot be a local.
  local function remember(has_tools)
    vim.g.toolwatch_has_tools =
      vim.tbl_extend('force', vim.g.toolwatch_has_tools or {}, { [root] = has_tools })
  end
  local function known()
    return vim.tbl_get(vim.g.toolwatch_has_tools or {}, root)
  end
  local function attach()
    remember(true)
    if vim.api.nvim_buf_is_loaded(bufnr) then
      on_dir(root)
    end
  end
  if known() then
    return on_dir(root)
  end
  probe(known() == nil and root or vim.api.nvim_buf_get_name(bufnr), attach)
  remember(known() or false)
  vim.api.nvim_create_autocmd({ 'BufEnter', 'BufWritePost' }, {
    group = vim.api.nvim_create_augroup('toolwatch.probe.' .. bufnr, {}),
    buffer = bufnr,
    callback = function(event)
      if known() then
        attach()
        return true
      elseif event.event == 'BufWritePost' then
        probe(vim.api.nvim_buf_get_name(bufnr), attach)
      end
    end,
  })
end

--- Without this, Neovim would ask toolwatch too, and say that there is nothing to rename.
---@param client vim.lsp.Client
local function leave_names_to_others(client)
  local supports_method = client.supports_method
  ---@diagnostic disable-next-line: duplicate-set-field (capabilities cannot differ by buffer)
  client.supports_method = function(self, method, bufnr)
    if vim.list_contains(LEFT_TO_OTHERS, method) and type(bufnr) == 'number' and is_source_code(bufnr) then
      return false
    end
    return supports_method(self, method, bufnr)
  end
end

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
  -- The buffer of a deleted file counts only once the server has seen an edit to it, so it joins before a fix fills it.
  vim.api.nvim_create_autocmd('FileType', {
    group = group,
    pattern = vim.lsp.config.toolwatch.filetypes,
    callback = function(event)
      local name = vim.api.nvim_buf_get_name(event.buf)
      if name ~= '' and not vim.uv.fs_stat(name) then
        attach(event.buf)
      end
    end,
  })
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
  filetypes = vim.list_extend({ 'yaml', 'json', 'jsonc', 'markdown', 'text' }, SOURCE_CODE),
  root_dir = root_dir,
  handlers = { ['workspace/codeLens/refresh'] = refresh_lenses },
  on_init = function(client)
    attach_on_demand(client)
    leave_names_to_others(client)
  end,
}
