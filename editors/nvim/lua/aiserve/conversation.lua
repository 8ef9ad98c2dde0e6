-- What is known of a conversation. It is kept apart from its drawing, so that it can go on out of sight.

local M = {}

---@class aiserve.Event one of those in docs/protocol.md, with its later updates merged in
---@field type string
---@field [string] any

---@class aiserve.Question
---@field text string
---@field location? lsp.Location
---@field locationText? string
---@field images? aiserve.Image[]
---@field from? string

---@class aiserve.Image
---@field name string
---@field path? string
---@field earlier? integer

---@class aiserve.Failure
---@field text string
---@field actions string[]
---@field path? string
---@field offline? boolean the server is not running

---@class aiserve.Turn
---@field text string
---@field events aiserve.Event[]
---@field id? string
---@field root? string
---@field images? string[]
---@field slices? table[]
---@field error? aiserve.Failure
---@field local? boolean it is a stored command that called no model
---@field question? aiserve.Question as it was sent
---@field links? table<string, aiserve.Link[]> by the text of a row

---@class aiserve.State
---@field model? string
---@field mode? string
---@field modes? { name: string, detail: string }[]
---@field error? aiserve.Failure

---@class aiserve.Conversation
---@field id? string
---@field title? string
---@field turns aiserve.Turn[]
---@field earlier? boolean the server has older turns than these
---@field queue aiserve.Question[]
---@field steering aiserve.Question[] sent to the running turn, whose model does not have them yet
---@field state aiserve.State
---@field jobs aiserve.Job[]
---@field running? { since: integer, cancel?: fun() }
---@field approval? aiserve.Event
---@field note? aiserve.Chunk shown below the turns until the next question

---@return aiserve.Conversation
function M.new()
  return { turns = {}, queue = {}, steering = {}, state = {}, jobs = {} }
end

---@class aiserve.Place where a conversation has changed
---@field turn integer
---@field event integer 0 is the turn's question

---Finds the latest event of a type that has an id, or with nil any id.
---@param conversation aiserve.Conversation
---@param type string
---@param id? string
---@param first_turn? integer
---@return aiserve.Event?
---@return aiserve.Place?
function M.find(conversation, type, id, first_turn)
  for turn = #conversation.turns, first_turn or 1, -1 do
    local events = conversation.turns[turn].events
    for index = #events, 1, -1 do
      if events[index].type == type and (id == nil or events[index].id == id) then
        return events[index], { turn = turn, event = index }
      end
    end
  end
end

local live_lines = 8

---Each merges an update into an earlier event.
---@type table<string, fun(old: aiserve.Event, update: aiserve.Event)>
local merge = {}

function merge.tool(step, update)
  step.status, step.output, step.seconds = update.status, update.output, update.seconds
  step.since, step.live = vim.uv.now(), nil
end

function merge.output(step, update)
  local lines = vim.list_extend(step.live or {}, vim.split(update.text:gsub('\n$', ''), '\n', { plain = true }))
  step.live = vim.list_slice(lines, math.max(1, #lines - live_lines + 1))
end

function merge.changes(old, update)
  old.undone = update.undone
end

function merge.proposal(old, update)
  old.kept = update.kept
end

function merge.context(old, update)
  old.slices, old.tokens = update.slices, update.tokens
end

---The event that another one updates, if any.
---@param conversation aiserve.Conversation
---@param event aiserve.Event
---@return aiserve.Event?
---@return aiserve.Place?
local function updated_by(conversation, event)
  local last = #conversation.turns
  if event.type == 'output' or event.type == 'tool' and not event.text then
    return M.find(conversation, 'tool', event.id, last)
  elseif event.type == 'context' then
    return M.find(conversation, 'context', nil, last)
  elseif event.type == 'changes' and not event.files or event.type == 'proposal' and not event.paths then
    return M.find(conversation, event.type, event.id)
  end
end

---Puts the last turn in the place of an earlier one, and drops all between them.
---@param conversation aiserve.Conversation
---@param event aiserve.Event
---@return aiserve.Place
local function rewind(conversation, event)
  local turns = conversation.turns
  local turn, place = table.remove(turns), #turns + 1
  for index, each in ipairs(turns) do
    place = each.id == event.turn and index or place
  end
  turn.text = event.text
  conversation.turns = vim.list_extend(vim.list_slice(turns, 1, place - 1), { turn })
  return { turn = place, event = 0 }
end

---Makes reasoning of the end of the last turn's text.
---@param conversation aiserve.Conversation
---@param length integer in bytes
---@return aiserve.Place
local function retract(conversation, length)
  local events = conversation.turns[#conversation.turns].events
  for index = #events, 1, -1 do
    local event = events[index]
    if event.type == 'text' and #event.text <= length then
      event.type, length = 'reasoning', length - #event.text
    elseif event.type == 'text' then
      table.insert(events, index + 1, { type = 'reasoning', text = event.text:sub(#event.text - length + 1) })
      event.text = event.text:sub(1, #event.text - length)
      break
    end
  end
  return { turn = #conversation.turns, event = 0 }
end

---Adds an event to the last turn. It returns a place if more than the end has changed.
---@param conversation aiserve.Conversation
---@param event aiserve.Event
---@return aiserve.Place?
function M.record(conversation, event)
  local turn = conversation.turns[#conversation.turns]
  local old, place = updated_by(conversation, event)
  if event.type == 'rewind' then
    return rewind(conversation, event)
  elseif event.type == 'start' then
    turn.root = event.root
  elseif old then
    merge[event.type](old, event)
  else
    event.since = event.type == 'tool' and vim.uv.now() or nil
    table.insert(turn.events, event)
  end
  if event.retracts then
    return retract(conversation, #event.retracts)
  elseif event.type == 'context' and event.turn then
    turn.id, turn.slices, turn.images = event.turn, event.slices, event.images
    return { turn = #conversation.turns, event = 0 }
  end
  return place
end

---Ends the last turn. A step that has no final status by now will get none.
---@param conversation aiserve.Conversation
---@param failure? aiserve.Failure
---@return aiserve.Place?
function M.finish(conversation, failure)
  local turn, place = conversation.turns[#conversation.turns], nil
  for index, event in ipairs(turn.events) do
    if event.status == 'running' or event.status == 'waiting' then
      event.status, place = 'unfinished', place or { turn = #conversation.turns, event = index }
    end
  end
  turn.error = failure
  if failure then
    table.insert(turn.events, { type = 'failure', text = failure.text })
  end
  return place
end

---Replaces the turns with stored ones.
---@param conversation aiserve.Conversation
---@param stored { conversation: string, title: string, turns: aiserve.Turn[], earlier?: boolean }
function M.restore(conversation, stored)
  conversation.id, conversation.title = stored.conversation, stored.title ~= '' and stored.title or nil
  conversation.turns, conversation.earlier = {}, stored.earlier
  for _, turn in ipairs(stored.turns) do
    local events = turn.events
    turn.events = {}
    table.insert(conversation.turns, turn)
    for _, event in ipairs(events) do
      M.record(conversation, event)
    end
    M.finish(conversation, turn.error)
  end
end

---Adds the turns of a whole transcript that come before those which a conversation has.
---@param conversation aiserve.Conversation
---@param stored table
function M.add_earlier(conversation, stored)
  local whole = M.new()
  M.restore(whole, stored)
  local first = vim.iter(conversation.turns):find(function(turn)
    return turn.id ~= nil
  end)
  local place = vim.iter(ipairs(whole.turns)):find(function(_, turn)
    return first ~= nil and turn.id == first.id
  end)
  conversation.turns = vim.list_extend(vim.list_slice(whole.turns, 1, (place or 1) - 1), conversation.turns)
  conversation.earlier = nil
end

---Whether a turn was sent from here and called no model. The server stores only some of those.
---@param turn aiserve.Turn
---@return boolean
function M.may_be_unstored(turn)
  return turn.question ~= nil and not turn.id
end

---Puts the turns that the server does not store, such as /usage, back among those that were read from it.
---@param conversation aiserve.Conversation
---@param earlier aiserve.Turn[] the turns that it had before
function M.keep_unstored(conversation, earlier)
  local turns, place = conversation.turns, 0
  for _, turn in ipairs(earlier) do
    if M.may_be_unstored(turn) then
      place = place + 1
      if not (turns[place] and turns[place]['local'] and turns[place].text == turn.text) then
        table.insert(turns, place, turn)
      end
    else
      for index = place + 1, #turns do
        if turns[index].id == turn.id then
          place = index
          break
        end
      end
    end
  end
end

return M
