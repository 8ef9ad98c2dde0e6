-- Keeps the rows in step with the conversation in the panel, and draws only what has changed.

local events = require('aiserve.events')
local fences = require('aiserve.fences')
local footer = require('aiserve.footer')
local rows = require('aiserve.rows')

local M = {}

---For each drawn turn, the count of rows before its question (at 0) and before each of its drawn events.
local starts = {} ---@type table<integer, integer>[]
local before_footer = 0

---The text or reasoning that is arriving. `tail` is its unfinished line, which has a row unless it is blank.
---@type { type: string, tail: string, size: integer, first: integer, open?: aiserve.Fence, block?: aiserve.Block, fold?: aiserve.Fold }?
local stream

---Adds a line of Markdown, and returns the fence and the block that are open after it.
---@param text string
---@param open? aiserve.Fence
---@param block? aiserve.Block
---@return aiserve.Fence?
---@return aiserve.Block?
local function markdown(text, open, block)
  open = fences.after(text, open)
  if block then
    rows.add({ text = text, block = block })
    block.closed, block.last = not open, open and #rows.list or #rows.list - 1
  elseif open then
    local first = #rows.list + 2
    local language = open.language:match('[%w_+#-]+') or ''
    block = { language = language, fence = open.fence, indent = open.indent, first = first, last = first - 1 }
    rows.add({ text = text, block = block })
  else
    rows.add({ text = text, markdown = true })
  end
  return open, open and block
end

---@param event aiserve.Event
local function flow(event)
  local text = event.text or ''
  if not stream then
    text = text:gsub('^[\r\n]+', '')
    if text == '' then
      return
    elseif event.type == 'reasoning' then
      rows.step({ { 'Reasoning', 'AiserveMuted' } })
    else
      rows.gap()
    end
    local fold = event.type == 'reasoning' and rows.fold(event) or nil
    stream = { type = event.type, tail = '', size = #rows.list, fold = fold, first = #rows.list }
  end
  rows.truncate(stream.size)
  local lines = vim.split(stream.tail .. text, '\n', { plain = true })
  for index, each in ipairs(lines) do
    local whole, open, block = index < #lines, stream.open, stream.block
    if not whole then
      stream.tail, stream.size = each, #rows.list
    end
    each = each:gsub('\r$', '')
    if stream.fold and (whole or each ~= '') then
      rows.line({ { each, 'AiserveMuted' } })
      stream.fold.last, rows.changed = #rows.list, math.min(rows.changed, stream.first)
    elseif whole or each ~= '' then
      open, block = markdown(each, open, block)
    end
    if whole then
      stream.open, stream.block = open, block
    end
  end
end

---@param turn aiserve.Turn
local function draw_question(turn)
  stream, rows.turn = nil, nil
  rows.gap()
  rows.turn = turn
  -- The block that is applied stands just above, and an id says nothing to the user.
  local text = turn.text:match('^/apply%f[\n]')
    or turn.text:match('^(/apply proposal) %w+$')
    or turn.text:match('^(/undo turn) %w+$')
  for index, line in ipairs(rows.split(text or turn.text)) do
    rows.line({ { index == 1 and '❯ ' or '  ', 'AiservePrompt' }, { line, 'AiserveQuestion' } })
  end
  for _, name in ipairs(turn.images or {}) do
    rows.line({ { 'Image: ' .. name, 'AiserveMuted' } })
  end
end

---@param event aiserve.Event
local function draw_event(event)
  if stream and stream.type ~= event.type then
    stream = nil
  end
  if event.type == 'text' or event.type == 'reasoning' then
    flow(event)
  elseif events[event.type] then
    events[event.type](event)
  end
end

---Forgets the drawing from a place on. A place is never in the middle of streamed text.
---@param place aiserve.Place
local function erase_from(place)
  local own = starts[place.turn]
  if own and own[place.event] then
    before_footer, stream = own[place.event], nil
    starts = vim.list_slice(starts, 1, place.event == 0 and place.turn - 1 or place.turn)
    for index = #own, place.event, -1 do
      own[index] = nil
    end
  end
end

---The place from which all is drawn anew.
M.start = { turn = 1, event = 0 } ---@type aiserve.Place

---Draws what is new at the end of a conversation, and all from `changed` on.
---@param conversation aiserve.Conversation
---@param changed? aiserve.Place
function M.update(conversation, changed)
  if changed then
    erase_from(changed)
  end
  rows.truncate(before_footer)
  for number = math.max(1, #starts), #conversation.turns do
    local turn = conversation.turns[number]
    if not starts[number] then
      starts[number] = { [0] = #rows.list }
      if number == 1 and conversation.earlier then
        rows.turn = nil
        rows.button('Show earlier messages', { 'earlier' })
      end
      draw_question(turn)
    end
    rows.turn = turn
    for index = #starts[number] + 1, #turn.events do
      starts[number][index] = #rows.list
      draw_event(turn.events[index])
    end
  end
  before_footer, rows.turn = #rows.list, conversation.turns[#conversation.turns]
  footer.draw(conversation)
end

return M
