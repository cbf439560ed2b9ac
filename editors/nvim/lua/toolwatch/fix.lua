-- :ToolwatchRevert, :ToolwatchAccept and :ToolwatchWithdraw. They act on the quickfix list, since a
-- deleted file has no buffer in which to ask for a code action.

local quickfix = require('toolwatch.quickfix')
local server = require('toolwatch.server')

local M = {}

--- Applies the edit so that a restored file gets exactly its text.
---@param edit lsp.WorkspaceEdit
---@param encoding 'utf-8'|'utf-16'|'utf-32'
local function apply_edit(edit, encoding)
  local created, with_crlf = {}, {}
  for _, change in ipairs(edit.documentChanges or {}) do
    if change.kind == 'create' then
      created[change.uri] = true
    elseif change.edits and #change.edits == 1 and created[change.textDocument.uri] then
      -- An empty buffer has one line, which Neovim would keep as a blank line after the text.
      change.edits[1].range['end'].line = math.max(change.edits[1].range['end'].line, 1)
      if change.edits[1].newText:find('\r\n', 1, true) then
        table.insert(with_crlf, change.textDocument.uri)
      end
    end
  end
  vim.lsp.util.apply_workspace_edit(edit, encoding)
  -- A buffer does not take its line ends from an edit.
  for _, uri in ipairs(with_crlf) do
    vim.bo[vim.uri_to_bufnr(uri)].fileformat = 'dos'
  end
end

--- The edited buffers may be hidden, and each has to be written.
---@param edit lsp.WorkspaceEdit
local function name_edited_files(edit)
  local uris = vim.tbl_keys(edit.changes or {})
  for _, change in ipairs(edit.documentChanges or {}) do
    if change.edits then
      table.insert(uris, change.textDocument.uri)
    end
  end
  if #uris > 1 then
    local names = vim.tbl_map(function(uri)
      return vim.fn.fnamemodify(vim.uri_to_fname(uri), ':.')
    end, uris)
    vim.notify(('toolwatch: edited %s; :wall writes them'):format(table.concat(names, ', ')))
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
  local id = not is_whole_file and entry.id or nil
  local params = { uri = entry.uri, action = action, id = id, reason = reason, explain = true }
  local answer, failure = server.request(list.root, 'toolwatch/fix', params)
  if not (answer and answer.result) then
    return failure or 'that change is no longer there'
  end
  apply_edit(answer.result, answer.encoding)
  name_edited_files(answer.result)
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
