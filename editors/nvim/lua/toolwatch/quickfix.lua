-- :ToolwatchQuickfix

local server = require('toolwatch.server')

local M = {}

local TYPES = { breaking = 'E', risky = 'W', additive = 'I', neutral = 'N' }

---@param cause string
---@param uri? string
---@param line? integer
---@return vim.quickfix.entry
local function not_compared(cause, uri, line)
  return {
    type = 'E',
    text = 'Not compared: ' .. cause,
    filename = uri and vim.uri_to_fname(uri),
    lnum = line,
  }
end

---@param file toolwatch.File
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@param all? boolean
---@return vim.quickfix.entry[]
local function file_entries(file, encoding, all)
  local locations = {}
  for _, change in ipairs(file.changes) do
    local is_problem = not change.accepted and (change.severity == 'breaking' or change.severity == 'risky')
    if all or is_problem then
      table.insert(locations, { uri = file.uri, range = change.range, change = change })
    end
  end
  local entries = vim.lsp.util.locations_to_items(locations, encoding)
  for _, entry in ipairs(entries) do
    local change = entry.user_data.change ---@type toolwatch.Change
    entry.type = change.accepted and 'N' or TYPES[change.severity]
    entry.text = ('%s: %s [%s%s]'):format(
      change.tool,
      change.summary,
      change.rule,
      change.accepted and ', accepted' or ''
    )
    entry.user_data = nil
  end
  if file.error then
    table.insert(entries, 1, not_compared(file.error.message, file.uri, file.error.line or 1))
  end
  return entries
end

---@param all? boolean
---@return vim.quickfix.entry[] entries
---@return string? baseline
local function repository_entries(all)
  local root = server.root()
  if not root then
    return { not_compared('this is not in a git repository') }
  end
  local report, failure = server.report(root)
  if not report then
    return { not_compared(tostring(failure)) }
  end
  local entries = {}
  for _, repository in ipairs(report.repositories) do
    vim.list_extend(entries, vim.tbl_map(not_compared, repository.errors))
    for _, file in ipairs(repository.files) do
      vim.list_extend(entries, file_entries(file, report.encoding, all))
    end
  end
  return entries, report.repositories[1].baseline
end

--- Fills the quickfix list with the repository's findings. What could not be compared is an entry too.
---@param options? { all?: boolean } `all` adds additive, neutral and accepted changes.
function M.fill(options)
  local all = options and options.all
  local entries, baseline = repository_entries(all)
  local against = baseline and ' against ' .. baseline or ''
  vim.fn.setqflist({}, ' ', { title = 'Tool changes' .. against, items = entries })
  if #entries > 0 then
    vim.cmd('botright copen')
  else
    vim.cmd.cclose()
    vim.notify(('toolwatch: no %s changes%s'):format(all and 'tool' or 'breaking or risky', against))
  end
end

return M
