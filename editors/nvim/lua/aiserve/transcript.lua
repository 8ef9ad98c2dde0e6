-- Turns events into rows, one for each line of the panel. Rows change only at the end, so the
-- cost of a token does not grow with the conversation.

local ui = require('aiserve.ui')

local M = {}

---@class aiserve.Event one of those in docs/protocol.md
---@field type string
---@field [string] any

---@class aiserve.Turn
---@field text string
---@field events aiserve.Event[]
---@field id? string
---@field root? string
---@field images? string[]
---@field slices? table[]
---@field first? integer its first row

---@class aiserve.Block a run of code
---@field language string
---@field first integer the rows of the code, without any fences
---@field last integer
---@field fence? string
---@field indent? integer
---@field closed? boolean

---@class aiserve.Fold
---@field first integer
---@field last integer
---@field open? boolean
---@field made? boolean in a window

---@class aiserve.Row
---@field text string
---@field turn? aiserve.Turn
---@field chunks? aiserve.Chunk[] the colours of text that is shown as it is
---@field markdown? boolean
---@field block? aiserve.Block
---@field fold? aiserve.Fold that starts here
---@field place? { path: string, line: integer }
---@field choice? string
---@field painted? boolean

M.rows = {} ---@type aiserve.Row[]
M.turns = {} ---@type aiserve.Turn[]
M.model = nil ---@type string? the one that answered last
M.changed = 1 ---@type number the first row that the buffer lacks, or math.huge

---The text or reasoning that is arriving. `tail` is its unfinished line, which has a row unless it is blank.
---@type { type: string, tail: string, size: integer, block?: aiserve.Block, fold?: aiserve.Fold }?
local stream
local approval ---@type integer? the first row of a waiting approval

---@param size integer
local function truncate(size)
  for index = #M.rows, size + 1, -1 do
    M.rows[index] = nil
  end
  M.changed = math.min(M.changed, size + 1)
end

---@param row aiserve.Row
---@return aiserve.Row
local function add(row)
  row.turn = M.turns[#M.turns]
  table.insert(M.rows, row)
  M.changed = math.min(M.changed, #M.rows)
  return row
end

---@param chunks aiserve.Chunk[]
local function line(chunks)
  local text = ''
  for _, chunk in ipairs(chunks) do
    chunk[1] = chunk[1]:gsub('\n', '↵')
    text = text .. chunk[1]
  end
  return add({ text = text, chunks = chunks })
end

---@param text string
local function split(text)
  return vim.split((text:gsub('\r\n', '\n'):gsub('\n+$', '')), '\n', { plain = true })
end

local function gap()
  if #M.rows > 0 and M.rows[#M.rows].text ~= '' then
    add({ text = '' })
  end
end

---@param text string
---@param group string
local function paragraph(text, group)
  gap()
  for _, each in ipairs(split(text)) do
    line({ { each, group } })
  end
end

---Starts a one-line step. Steps that follow each other stand together.
---@param chunks aiserve.Chunk[]
local function step(chunks)
  if M.rows[#M.rows].markdown or M.rows[#M.rows].block and M.rows[#M.rows].block.fence then
    gap()
  end
  line(chunks)
end

---Makes the last row the head of a fold.
---@return aiserve.Fold
local function fold()
  M.rows[#M.rows].fold = { first = #M.rows, last = #M.rows }
  return M.rows[#M.rows].fold
end

---@param lines string[]
---@param language string
---@param open? boolean
local function folded_code(lines, language, open)
  local folded, block = fold(), { language = language, first = #M.rows + 1, last = #M.rows + #lines }
  for _, text in ipairs(lines) do
    add({ text = text, block = block })
  end
  folded.last, folded.open = #M.rows, open
end

---Adds a line of Markdown, and returns the code block that is open after it.
---@param text string
---@param block? aiserve.Block
---@return aiserve.Block?
local function markdown(text, block)
  local indent, fence, info = text:match('^(%s*)(```+)([^`]*)$')
  if not fence then
    indent, fence, info = text:match('^(%s*)(~~~+)(.*)$')
  end
  if block then
    add({ text = text, block = block })
    block.closed = fence ~= nil and vim.startswith(fence, block.fence) and not info:find('%S')
    block.closed = block.closed and #indent < block.indent + 4
    block.last = block.closed and #M.rows - 1 or #M.rows
    return not block.closed and block or nil
  elseif fence then
    local first = #M.rows + 2
    block =
      { language = info:match('[%w_+#-]+') or '', fence = fence, indent = #indent, first = first, last = first - 1 }
    add({ text = text, block = block })
    return block
  end
  add({ text = text, markdown = true })
end

---@param event aiserve.Event
local function flow(event)
  local text = event.text or ''
  if not stream then
    text = text:gsub('^[\r\n]+', '')
    if text == '' then
      return
    elseif event.type == 'reasoning' then
      step({ { 'Reasoning', 'AiserveMuted' } })
    else
      gap()
    end
    stream = { type = event.type, tail = '', size = #M.rows, fold = event.type == 'reasoning' and fold() or nil }
  end
  truncate(stream.size)
  local lines = vim.split(stream.tail .. text, '\n', { plain = true })
  for index, each in ipairs(lines) do
    local whole, block = index < #lines, stream.block
    if not whole then
      stream.tail, stream.size = each, #M.rows
    end
    each = each:gsub('\r$', '')
    if stream.fold and (whole or each ~= '') then
      line({ { each, 'AiserveMuted' } })
      stream.fold.last, M.changed = #M.rows, math.min(M.changed, stream.fold.first)
    elseif whole or each ~= '' then
      block = markdown(each, block)
    end
    if whole then
      stream.block = block
    end
  end
end

---@type table<string, fun(event: aiserve.Event, turn: aiserve.Turn)>
local draw = { text = flow, reasoning = flow }

function draw.start(event, turn)
  turn.root = event.root
end

function draw.context(event, turn)
  turn.id, turn.slices = event.turn or turn.id, event.slices or {}
  if #turn.slices == 0 then
    return
  end
  local cost = event.tokens and ui.count(event.tokens, 'token') or 'sent earlier'
  step({ { 'Context: ' .. ui.count(#turn.slices, 'item') .. ', ' .. cost, 'AiserveMuted' } })
  local folded = fold()
  for _, slice in ipairs(turn.slices) do
    local first = slice.lines and slice.lines[1] and slice.lines[1][1]
    local in_file = slice.detail ~= 'note'
    local remarks = slice.reason .. (slice.guess and ', a guess' or '')
    local row = line({
      { '  ' },
      { slice.path .. (first and ':' .. first or ''), in_file and 'AiserveLink' or nil },
      { slice.symbol and ' ' .. slice.symbol or '' },
      {
        ' ' .. remarks .. ', ' .. (slice.earlier and 'sent earlier' or ui.count(slice.tokens, 'token')),
        'AiserveMuted',
      },
    })
    row.place = in_file and { path = slice.path, line = first or 1 } or nil
  end
  folded.last = #M.rows
end

function draw.tool(event)
  if event.output then
    local lines = split(event.output)
    step({ { 'Output: ' .. ui.count(#lines, 'line'), 'AiserveMuted' } })
    folded_code(lines, '')
  elseif event.text then
    step({ { event.name, 'AiserveTool' }, { ' ' .. event.text } })
  elseif event.status == 'failed' or event.status == 'refused' then
    step({ { ('(%s: %s)'):format(event.name, event.status), 'AiserveMuted' } })
  end
end

function draw.edit(event)
  local lines = split(event.diff)
  step({
    { (event.applied and 'Changed: ' or 'Proposed edit: ') .. table.concat(event.paths or {}, ', '), 'AiserveMuted' },
  })
  folded_code(lines, 'diff', #lines <= 20)
end

function draw.approval(event)
  approval = #M.rows + 1
  paragraph(event.text, 'AiserveApproval')
  for index, choice in ipairs(event.choices) do
    local key = index == 1 and 'yes' or index == #event.choices and 'no' or 'open'
    line({ { '  ' .. choice .. '  ' }, unpack(ui.hints({ key, '' })) }).choice = choice
  end
  if event.files then
    line({ { '  Review each hunk  ' }, unpack(ui.hints({ 'review', '' })) }).choice = ''
  end
end

function draw.notice(event)
  paragraph(event.text, 'AiserveNotice')
end

function draw.steer(event)
  paragraph('You: ' .. event.text, 'AiserveNotice')
end

function draw.usage(event)
  M.model = event.model
  paragraph(event.text, 'AiserveMuted')
end

---Not from the server: the turn has failed.
function draw.failure(event)
  paragraph(event.text, 'AiserveError')
  line(ui.hints({ 'retry' }))
end

---Takes a waiting approval off the screen.
function M.settle()
  if approval then
    truncate(approval - 1)
    approval = nil
  end
end

---Drops a turn and all that follow it.
---@param turn aiserve.Turn
function M.rewind(turn)
  while #M.turns > 0 and M.turns[#M.turns].first >= turn.first do
    table.remove(M.turns)
  end
  stream, approval = nil, nil
  truncate(turn.first - 1)
end

function M.clear()
  M.turns, M.model, stream, approval = {}, nil, nil, nil
  truncate(0)
end

---Adds a turn, with the events that it has so far.
---@param turn aiserve.Turn
function M.begin(turn)
  local events = turn.events
  turn.events, turn.first, stream = {}, #M.rows + 1, nil
  gap()
  table.insert(M.turns, turn)
  -- The block that is applied stands just above.
  for index, text in ipairs(split(turn.text:match('^/apply%f[\n]') or turn.text)) do
    line({ { index == 1 and '❯ ' or '  ', 'AiservePrompt' }, { text, 'AiserveQuestion' } })
  end
  for _, name in ipairs(turn.images or {}) do
    line({ { 'Image: ' .. name, 'AiserveMuted' } })
  end
  for _, event in ipairs(events) do
    M.show(event)
  end
end

---Adds an event to the last turn.
---@param event aiserve.Event
function M.show(event)
  local turn = M.turns[#M.turns]
  M.settle()
  if event.type == 'context' and turn.slices then
    turn.slices = nil
    turn.events = vim.tbl_map(function(old)
      return old.type == 'context' and event or old
    end, turn.events)
    M.rewind(turn)
    return M.begin(turn)
  end
  if stream and stream.type ~= event.type then
    stream = nil
  end
  table.insert(turn.events, event)
  if draw[event.type] then
    draw[event.type](event, turn)
  end
end

---A block's code, without the indentation of the list that it is in.
---@param block aiserve.Block
---@return string[]
function M.code(block)
  local lines = {}
  for index = block.first, block.last do
    table.insert(lines, (M.rows[index].text:gsub('^' .. ('%s?'):rep(block.indent or 0), '')))
  end
  return lines
end

return M
