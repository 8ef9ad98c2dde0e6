-- Draws each kind of event as rows, apart from streamed text.

local rows = require('aiserve.rows')
local ui = require('aiserve.ui')

---@type table<string, fun(event: aiserve.Event)>
local draw = {}

function draw.context(event)
  if not (event.slices and event.slices[1]) then
    return
  end
  local cost = event.tokens and ui.count(event.tokens, 'token') or 'sent earlier'
  rows.step({ { 'Context: ' .. ui.count(#event.slices, 'item') .. ', ' .. cost, 'AiserveMuted' } })
  local fold = rows.fold(event)
  for _, slice in ipairs(event.slices) do
    local line = slice.line or slice.lines and slice.lines[1] and slice.lines[1][1]
    local in_file = slice.detail ~= 'note'
    local remarks = slice.reason .. (slice.guess and ', a guess' or '')
    local row = rows.line({
      { '  ' },
      { slice.path .. (line and ':' .. line or ''), in_file and 'AiserveLink' or nil },
      { slice.symbol and ' ' .. slice.symbol or '' },
      {
        ' ' .. remarks .. ', ' .. (slice.earlier and 'sent earlier' or ui.count(slice.tokens, 'token')),
        'AiserveMuted',
      },
    })
    row.place = in_file and { path = slice.path, line = line or 1 } or nil
  end
  fold.last = #rows.list
end

---@type table<string, [string, string, string?]> the sign, its colour, and a word
local statuses = {
  running = { '●', 'AiserveNotice' },
  waiting = { '?', 'AiserveApproval', 'waiting for you' },
  done = { '✓', 'AiserveDone' },
  failed = { '✗', 'AiserveError', 'failed' },
  refused = { '⊘', 'AiserveApproval', 'refused' },
  unfinished = { '✗', 'AiserveError', 'did not finish' },
}

---@param list string with a line such as "[x] text" for each item
local function todo(list)
  for _, item in ipairs(rows.split(list)) do
    local done = vim.startswith(item, '[x]')
    rows.line({ { done and '  ☑ ' or '  ☐ ', 'AiserveDone' }, { item:sub(5), done and 'AiserveMuted' or nil } })
  end
end

function draw.tool(event)
  local sign, group, word = unpack(statuses[event.status] or statuses.running)
  local output = event.name ~= 'todo' and event.output and rows.split(event.output)
  local took = event.status == 'running' and event.since and vim.uv.now() - event.since or (event.seconds or 0) * 1000
  rows.step({
    { sign .. ' ', group },
    { event.name, 'AiserveTool' },
    { (event.text or '') ~= '' and ' ' .. event.text or '' },
    { word and '  ' .. word or '', group },
    { took >= 1000 and '  ' .. ui.duration(took) or '', 'AiserveMuted' },
    { output and '  ' .. ui.count(#output, 'line') or '', 'AiserveMuted' },
  })
  if output then
    local fold = rows.fold(event, #output <= 12)
    rows.code(output, '')
    fold.last = #rows.list
  elseif event.output then
    todo(event.output)
  elseif event.live then
    rows.code(event.live, '')
  end
end

---Folds a diff below the last row. Each of its lines leads to its place in the changed file.
---@param owner table
---@param diff string
local function folded_diff(owner, diff)
  local fold, first = rows.fold(owner), #rows.list + 1
  rows.code(rows.split(diff), 'diff')
  fold.last = #rows.list
  local path, line = owner.path, nil
  for index = first, #rows.list do
    local row = rows.list[index]
    path, line = row.text:match('^%+%+%+ b/(.*)') or path, tonumber(row.text:match('^@@ %S+ %+(%d+)')) or line
    row.place = path and line and { path = path, line = line } or nil
    line = line and line + (row.text:find('^[ +]') and 1 or 0)
  end
end

function draw.edit(event)
  local paths = event.paths or {}
  local subject = #paths > 2 and ui.count(#paths, 'file') or table.concat(paths, ', ')
  rows.step({ { (event.applied and 'Changed: ' or 'Edit: ') .. subject, 'AiserveMuted' } })
  folded_diff(event, event.diff or '')
end

local signs = { created = 'A', changed = 'M', deleted = 'D' }

function draw.changes(event)
  if not event.files then
    return -- It updates a turn that is no longer in the conversation.
  end
  rows.gap()
  rows.line({
    { 'Changed ' .. ui.count(#event.files, 'file'), 'AiserveQuestion' },
    { event.undone and '  undone' or '', 'AiserveApproval' },
  })
  for _, file in ipairs(event.files) do
    rows.line({
      { '  ' .. signs[file.status] .. ' ', 'AiserveMuted' },
      { file.path },
      { file.added > 0 and ' +' .. file.added or '', 'AiserveAdded' },
      { file.removed > 0 and ' -' .. file.removed or '', 'AiserveRemoved' },
    })
    if file.diff ~= '' then
      folded_diff(file, (file.diff:gsub('^%-%-%- [^\n]*\n%+%+%+ [^\n]*\n', '')))
    end
  end
  if not event.undone then
    rows.button('Undo this turn', { 'undo', event.id }, 'undo_turn')
  end
end

function draw.proposal(event)
  if event.kept then
    rows.paragraph('Kept, and not applied: ' .. table.concat(event.paths, ', '), 'AiserveMuted')
    rows.button('Propose it again', { 'propose', event.id })
  end
end

function draw.notice(event)
  if event.saved then
    return rows.paragraph('Saved ' .. table.concat(event.unsaved, ', ') .. '.', 'AiserveMuted')
  end
  rows.paragraph(event.text, event.unsaved and 'AiserveApproval' or 'AiserveNotice')
  if event.unsaved then
    rows.button('Save ' .. ui.count(#event.unsaved, 'file'), { 'save', event })
  end
end

function draw.steer(event)
  rows.paragraph('You: ' .. event.text, 'AiserveNotice')
end

function draw.usage(event)
  rows.paragraph(event.text, 'AiserveMuted')
end

---Not from the server: the turn has failed.
function draw.failure(event)
  rows.paragraph(event.text, 'AiserveError')
end

return draw
