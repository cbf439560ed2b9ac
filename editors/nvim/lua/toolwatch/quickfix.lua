-- :ToolwatchQuickfix

local server = require('toolwatch.server')

--- What a list was made from, kept as its context.
---@class toolwatch.List
---@field root? string
---@field all? boolean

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
    entry.user_data = { uri = file.uri, id = change.id }
  end
  if file.error then
    table.insert(entries, 1, not_compared(file.error.message, file.uri, file.error.line or 1))
  end
  return entries
end

--- What stands outside the files that were compared.
---@param repository toolwatch.Repository
---@return vim.quickfix.entry[]
local function error_entries(repository)
  local root, entries = vim.uri_to_fname(repository.root), {}
  for _, cause in ipairs(repository.errors) do
    local settings = vim.fs.joinpath(root, '.toolwatch.yaml')
    local invalid = { type = 'E', text = 'Invalid settings: ' .. cause, filename = settings, lnum = 1 }
    table.insert(entries, cause == repository.settingsError and invalid or not_compared(cause))
  end
  for _, unread in ipairs(repository.unread or {}) do
    table.insert(
      entries,
      not_compared(unread.message, vim.uri_from_fname(vim.fs.joinpath(root, unread.file)), 1)
    )
  end
  return entries
end

---@param list toolwatch.List
---@return vim.quickfix.entry[] entries
---@return string? baseline
local function repository_entries(list)
  if not list.root then
    return { not_compared('this is not in a git repository') }
  end
  local report, failure = server.report(list.root)
  if not report then
    return { not_compared(tostring(failure)) }
  end
  local entries = {}
  for _, repository in ipairs(report.repositories) do
    vim.list_extend(entries, error_entries(repository))
    for _, file in ipairs(repository.files) do
      vim.list_extend(entries, file_entries(file, report.encoding, list.all))
    end
  end
  return entries, report.repositories[1].baseline
end

---@param list toolwatch.List
---@param action ' '|'r' As for setqflist(): a new list, or in place of the current one.
---@return boolean has_entries
local function set_list(list, action)
  local entries, baseline = repository_entries(list)
  local against = baseline and ' against ' .. baseline or ''
  vim.fn.setqflist(
    {},
    action,
    { title = 'Tool changes' .. against, items = entries, context = { toolwatch = list } }
  )
  if #entries == 0 then
    vim.cmd.cclose()
    vim.notify(('toolwatch: no %s changes%s'):format(list.all and 'tool' or 'breaking or risky', against))
  end
  return #entries > 0
end

--- Fills the quickfix list with the repository's findings. What could not be compared is an entry too.
---@param options? { all?: boolean } `all` adds additive, neutral and accepted changes.
function M.fill(options)
  if set_list({ root = server.root(), all = options and options.all or false }, ' ') then
    vim.cmd('botright copen')
  end
end

---@param list toolwatch.List
function M.refresh(list)
  set_list(list, 'r')
end

--- The entry under the cursor in the quickfix window, or else the list's current one.
---@return toolwatch.List? list `nil` if the list is not toolwatch's.
---@return { uri: string, id: string }? entry `nil` if it is no change.
function M.current()
  local shown = vim.fn.getqflist({ context = 0, idx = 0, items = 0 })
  local item = shown.items[vim.fn.win_gettype() == 'quickfix' and vim.fn.line('.') or shown.idx]
  return type(shown.context) == 'table' and shown.context.toolwatch or nil, item and item.user_data
end

return M
