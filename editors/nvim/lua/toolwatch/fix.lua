-- :ToolwatchRevert, :ToolwatchAccept and :ToolwatchWithdraw. They act on the quickfix list, since a
-- deleted file has no buffer in which to ask for a code action.

local quickfix = require('toolwatch.quickfix')
local server = require('toolwatch.server')

local M = {}

--- An empty buffer has one line, which Neovim would keep as a blank line after a restored file's text.
---@param edit lsp.WorkspaceEdit
local function overwrite_empty_buffers(edit)
  local created = {}
  for _, change in ipairs(edit.documentChanges or {}) do
    if change.kind == 'create' then
      created[change.uri] = true
    elseif change.edits and #change.edits == 1 and created[change.textDocument.uri] then
      change.edits[1].range['end'].line = math.max(change.edits[1].range['end'].line, 1)
    end
  end
end

---@param action 'revert'|'revertAll'|'accept'|'acceptAll'|'withdraw'
---@param reason? string
---@return string? failure
local function apply(action, reason)
  local list, entry = quickfix.current()
  if not (list and entry) then
    return 'choose a change in the list of :ToolwatchQuickfix first'
  end
  local is_whole_file = vim.endswith(action, 'All')
  local params =
    { uri = entry.uri, action = action, id = not is_whole_file and entry.id or nil, reason = reason }
  local answer, failure = server.request(list.root, 'toolwatch/fix', params)
  if not (answer and answer.result) then
    return failure or 'there is no safe edit for this'
  end
  overwrite_empty_buffers(answer.result)
  vim.lsp.util.apply_workspace_edit(answer.result, answer.encoding)
  quickfix.refresh(list)
  return nil
end

--- Edits buffers, and writes none.
---@param action 'revert'|'revertAll'|'accept'|'acceptAll'|'withdraw'
---@param reason? string
function M.run(action, reason)
  local failure = apply(action, reason ~= '' and reason or nil)
  if failure then
    vim.notify('toolwatch: ' .. failure, vim.log.levels.ERROR)
  end
end

return M
