-- Asks the language server about a whole repository.

---@class toolwatch.Change
---@field id string
---@field tool string
---@field rule string
---@field severity 'breaking'|'risky'|'additive'|'neutral'
---@field summary string
---@field accepted boolean
---@field range lsp.Range

---@class toolwatch.File
---@field uri string
---@field error? { line?: integer, message: string }
---@field changes toolwatch.Change[]

---@class toolwatch.Repository
---@field root string
---@field baseline? string
---@field errors string[]
---@field settingsError? string The one of `errors` that did not stop the comparison.
---@field unread? { file: string, message: string }[]
---@field files toolwatch.File[]

---@class toolwatch.Report
---@field repositories toolwatch.Repository[]
---@field encoding 'utf-8'|'utf-16'|'utf-32' What the ranges count in.

local M = {}

local TIMEOUT_MS = 30000

--- The repository of the current file, or else of the working directory.
---@return string?
function M.root()
  local is_file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
  return vim.fs.root(is_file and 0 or vim.fn.getcwd(), '.git')
end

--- The program that the configuration runs, unless it starts the server with a function.
---@return string?
function M.program()
  local cmd = vim.lsp.config.toolwatch.cmd
  return type(cmd) == 'table' and cmd[1] or nil
end

--- Reuses the client that has the repository's buffers, so that unsaved edits count.
---@param root string
---@return vim.lsp.Client? client
---@return string? failure
local function connect(root)
  local program = M.program()
  if program and vim.fn.executable(program) == 0 then
    return nil, ('`%s` was not found; see :checkhealth toolwatch'):format(program)
  end
  local config = vim.tbl_extend('force', vim.lsp.config.toolwatch, { root_dir = root })
  local id = vim.lsp.start(config, { attach = false, silent = true })
  local client = id and vim.lsp.get_client_by_id(id)
  if client then
    vim.wait(TIMEOUT_MS, function()
      return client.initialized or client.rpc.is_closing()
    end, 10)
  end
  if not (client and client.initialized) then
    return nil, 'the server did not start; see ' .. vim.lsp.log.get_filename()
  end
  return client
end

--- Neovim decodes JSON's null as vim.NIL, which is truthy.
---@param value table
local function drop_nulls(value)
  for key, item in pairs(value) do
    if item == vim.NIL then
      value[key] = nil
    elseif type(item) == 'table' then
      drop_nulls(item)
    end
  end
end

--- Blocks until the server answers, as :make does; CTRL-C interrupts.
---@param root string
---@param method 'toolwatch/report'|'toolwatch/fix'
---@param params table
---@return { result?: table, encoding: 'utf-8'|'utf-16'|'utf-32' }? answer
---@return string? failure
function M.request(root, method, params)
  local client, failure = connect(root)
  if not client then
    return nil, failure
  end
  vim.api.nvim_exec_autocmds('User', { pattern = 'ToolwatchRequest', modeline = false })
  ---@diagnostic disable-next-line: param-type-mismatch (the annotation lists only standard methods)
  local response, cause = client:request_sync(method, params, TIMEOUT_MS)
  if not response or response.err then
    return nil, response and response.err.message or ('no answer from the server: %s'):format(cause)
  end
  return { result = response.result ~= vim.NIL and response.result or nil, encoding = client.offset_encoding }
end

---@param root string
---@return toolwatch.Report? report
---@return string? failure
function M.report(root)
  local answer, failure = M.request(root, 'toolwatch/report', { markdown = false })
  if not (answer and answer.result) then
    return nil, failure
  end
  drop_nulls(answer.result)
  if #answer.result.repositories == 0 then
    return nil, root .. ' is not a git repository'
  end
  return { repositories = answer.result.repositories, encoding = answer.encoding }
end

return M
