-- Runs a conversation's turns, one after another.

local approval = require('aiserve.approval')
local conversations = require('aiserve.conversation')
local draft = require('aiserve.draft')
local panel = require('aiserve.panel')
local server = require('aiserve.server')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local transcript = require('aiserve.transcript')
local ui = require('aiserve.ui')
local unsaved = require('aiserve.unsaved')

local M = {}

---@param conversation aiserve.Conversation
---@param question aiserve.Question
---@return aiserve.Turn
local function add_turn(conversation, question)
  local turn = { text = question.text, events = {}, question = question } ---@type aiserve.Turn
  turn.images = vim.tbl_map(function(image)
    return image.name
  end, question.images or {})
  table.insert(conversation.turns, turn)
  return turn
end

---Counts the seconds of the running turn and of its running steps.
---@param conversation aiserve.Conversation
---@param running table
local function keep_time(conversation, running)
  vim.defer_fn(function()
    if conversation.running ~= running then
      return
    end
    local index = vim.iter(ipairs(conversation.turns[#conversation.turns].events)):find(function(_, event)
      return event.status == 'running'
    end)
    if not conversation.approval then
      shown.redraw(conversation, index and { turn = #conversation.turns, event = index })
    end
    keep_time(conversation, running)
  end, 1000)
end

---@param conversation aiserve.Conversation
---@param turn aiserve.Turn
---@return fun(event: aiserve.Event)
local function listener(conversation, turn)
  local started
  return function(event)
    if event.type == 'approval' then
      return approval.begin(conversation, event)
    elseif event.type == 'start' then
      started = event.conversation
    elseif event.type == 'steer' then
      table.remove(conversation.steering, 1)
    elseif event.type == 'context' and event.turn or event.type == 'tool' then -- only now would the id outlive a crash
      conversation.id, conversation.title = started, conversation.title or event.turn and event.text
    elseif event.type == 'open' and conversation == shown.current then
      source.reveal(vim.fs.joinpath(turn.root, event.path))
    elseif event.unsaved then
      unsaved.remember(started, turn, event)
    elseif event.type == 'notice' and conversation == shown.current then
      shown.refresh() -- An approval may have switched the mode.
    end
    shown.update(conversation, conversations.record(conversation, event))
  end
end

---@param conversation aiserve.Conversation
---@param question aiserve.Question
local function run(conversation, question)
  local turn, running = add_turn(conversation, question), { since = vim.uv.now() }
  conversation.running, conversation.note = running, nil
  keep_time(conversation, running)

  ---@param changed? aiserve.Place
  local function go_on(changed)
    conversation.running, conversation.steering = nil, {}
    if conversation.queue[1] then
      run(conversation, table.remove(conversation.queue, 1))
    elseif conversation ~= shown.current then
      ui.mention('“' .. (conversation.title or turn.text) .. '” has ' .. (turn.error and 'failed.' or 'ended.'))
    elseif turn.error and not panel.is_open() then
      ui.mention(turn.error.text, vim.log.levels.ERROR)
    end
    shown.redraw(conversation, changed)
    if not (turn.error and turn.error.offline) then
      shown.refresh()
    end
  end

  local params = vim.tbl_extend('error', question, {
    conversation = conversation.id,
    diagnostics = source.diagnostics(),
    approvals = true,
  })
  running.cancel = server.request('aiserve/chat', params, function(failure, result)
    approval.forget(conversation)
    local changed = conversations.finish(conversation, failure)
    if failure or not result.reload then
      conversation.id = result and result.conversation ~= '' and result.conversation or conversation.id
      return go_on(changed)
    end
    shown.read(conversation, result.conversation, function(found)
      if found then
        table.insert(conversation.turns, turn)
      end
      go_on(transcript.start)
    end)
  end, listener(conversation, turn))
end

---Runs a question, or queues it. The selection of a queued question follows the edits that come first.
---@param question aiserve.Question
---@param conversation? aiserve.Conversation
function M.ask(question, conversation)
  conversation = conversation or shown.current
  panel.open()
  if conversation.running then
    question.locationText = question.locationText or source.text_at(question.location)
    table.insert(conversation.queue, question)
  else
    run(conversation, question)
    if not conversation.state.mode and conversation.running then
      shown.refresh()
    end
  end
  shown.redraw(conversation, nil, true)
end

---Stops the running turn and the queued ones. With none, drops the draft's images, and stops changing an earlier question.
function M.stop()
  local conversation = shown.current
  if not conversation.running then
    draft.drop_images()
    return draft.end_revision()
  end
  for _, question in ipairs(conversation.queue) do
    draft.append('\n' .. question.text) -- Nothing that the user has typed is lost.
  end
  conversation.queue = {}
  conversation.running.cancel()
  shown.redraw(conversation)
end

---Gives a question to the running turn, or else queues it. Text that was begun while an approval was waiting
---refuses that approval, and is the reason.
---@param question aiserve.Question
local function steer(question)
  local conversation = shown.current
  local waiting = conversation.approval
  if waiting and waiting.armed and not waiting.draft_is_older then
    return approval.decide(false, question.text)
  end
  approval.follow_draft()
  question.locationText = source.text_at(question.location)
  table.insert(conversation.steering, question)
  shown.update(conversation, nil, true)
  server.request('aiserve/steer', { conversation = conversation.id or '', text = question.text }, function(_, result)
    if result and result.taken then
      return
    end
    conversation.steering = vim.tbl_filter(function(each)
      return each ~= question
    end, conversation.steering)
    M.ask(question, conversation)
  end)
end

---Gives the conversation another model or mode. It waits for that, so that the next question cannot come first.
---@param change { model?: string, mode?: string }
---@return boolean switched
function M.switch(change)
  local conversation = shown.current
  vim.wait(2000, function() -- A first turn has no id until its question is stored.
    return conversation.id ~= nil or not conversation.running
  end, 2)
  local params = vim.tbl_extend('error', change, { conversation = conversation.id, location = source.location() })
  local state, failure = server.await('aiserve/switch', params, 15000)
  if not state then
    ui.say(failure or '', vim.log.levels.ERROR)
    return false
  end
  conversation.id, conversation.state = conversation.id or state.conversation, state
  if state.notices then
    local text = table.concat(state.notices, '\n')
    if conversation.running or not conversation.turns[1] then -- It must not divide an answer that is arriving.
      conversation.note = { text, 'AiserveNotice' }
    else
      conversations.record(conversation, { type = 'notice', text = text })
    end
  end
  panel.open()
  shown.redraw(conversation)
  shown.refresh() -- It outdates any earlier request that is still on its way.
  return true
end

---Sends the draft, or `text` with the draft's images.
---@param text? string
function M.send(text)
  local from = not text and draft.from or nil
  local question = { text = text or vim.trim(draft.text()), from = from }
  if question.text == '' then
    return
  elseif not text then
    draft.set('')
  else
    draft.end_revision()
  end
  question.images = (from or draft.images[1]) and draft.images or nil
  question.location = not from and source.location() or nil -- a changed question is about the same code
  draft.drop_images()
  draft.end_revision()
  local mode = question.text:match('^/mode%s+(%S+)$')
  if shown.current.running and mode then
    M.switch({ mode = mode })
  elseif shown.current.running and question.text:match('^[^/]') and not question.images then
    steer(question)
  else
    M.ask(question)
  end
end

function M.retry()
  local conversation = shown.current
  local last = conversation.turns[#conversation.turns]
  if ui.is_double_press('retry') then
    return
  elseif conversation.running then
    return ui.mention('An answer is still running.')
  elseif not (last and last.error and (last['local'] or not last.id)) then
    return M.ask({ text = '/retry' })
  end
  -- The server has no such question, so it is sent anew.
  table.remove(conversation.turns)
  shown.update(conversation, { turn = #conversation.turns + 1, event = 0 })
  M.ask(last.question or { text = last.text })
end

---Takes back a turn's changes, or with no id the last that still stand.
---@param id? string
function M.undo(id)
  if not ui.is_double_press('undo') then
    M.ask({ text = vim.trim('/undo turn ' .. (id or '')) })
  end
end

return M
