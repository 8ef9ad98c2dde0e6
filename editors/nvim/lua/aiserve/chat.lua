-- The conversation in the panel, and its running turn.

local draft = require('aiserve.draft')
local panel = require('aiserve.panel')
local review = require('aiserve.review')
local server = require('aiserve.server')
local source = require('aiserve.source')
local transcript = require('aiserve.transcript')
local ui = require('aiserve.ui')

local M = {}

---@class aiserve.Question
---@field text string
---@field location? lsp.Location
---@field images? { path: string }[]
---@field from? string

---@class aiserve.Conversation
---@field id? string
---@field title? string
---@field picked? string the one to switch to with the next question
---@field running? { cancel?: fun() }
---@field approval? aiserve.Event
---@field unsent? aiserve.Question the last one, if it failed before it was stored
M.current = {}

---@param to_end? boolean
local function redraw(to_end)
  panel.draw(to_end)
  vim.cmd.redrawstatus({ bang = true })
end

local waiting = false -- the user has pressed no key since the turn was last in their hands

local function hand_over()
  local namespace = vim.api.nvim_create_namespace('aiserve.waiting')
  waiting = true
  vim.on_key(function(_, typed)
    if typed ~= '' then
      waiting = false
      vim.on_key(nil, namespace)
    end
  end, namespace)
end

local function settle()
  if M.current.approval then
    M.current.approval = nil
    review.forget()
    transcript.settle()
  end
end

---Answers the waiting approval. A yes leaves out the hunks that were rejected in the review.
---@param choice string|boolean a choice, or true for the first and false for the last
---@param reason? string goes to the model with a refusal
function M.decide(choice, reason)
  local approval = M.current.approval
  if not approval then
    return ui.say('Nothing is waiting for approval.')
  end
  local hunks = review.hunks()
  if hunks and vim.tbl_isempty(hunks) then
    choice, hunks = false, nil
  end
  if type(choice) == 'boolean' then
    choice = approval.choices[choice and 1 or #approval.choices]
  end
  settle()
  if reason then
    transcript.show({ type = 'steer', text = reason })
  end
  redraw()
  hand_over()
  server.call('aiserve/approve', { approval = approval.approval, choice = choice, hunks = hunks, reason = reason })
end

function M.review()
  local approval = M.current.approval
  if not (approval and approval.files) then
    return ui.say('No edit is waiting.')
  end
  review.open(approval, M.decide)
end

---Stops the running turn. With none, drops what is attached to the draft.
function M.stop()
  if M.current.running then
    M.current.running.cancel()
  else
    draft.detach()
  end
end

---Empties the panel for another conversation.
---@param conversation aiserve.Conversation
---@param turns aiserve.Turn[]
function M.replace(conversation, turns)
  if M.current.running then
    M.stop()
  end
  settle()
  M.current, draft.from = conversation, nil
  transcript.clear()
  for _, turn in ipairs(turns) do
    transcript.begin(turn)
  end
  panel.open()
  redraw(true)
end

---@param id string
---@param after? aiserve.Turn drawn below the stored turns
function M.load(id, after)
  server.call('aiserve/transcript', { conversation = id, location = source.location() }, function(stored)
    local turns = vim.list_extend(stored.turns, { after })
    M.replace({ id = stored.conversation, title = stored.title }, turns)
  end)
end

---Opens the diff for a user who has done nothing but wait for it.
local function offer_review()
  local mode = vim.fn.mode(1)
  if mode == 'n' then
    M.review()
  elseif mode == 'i' and vim.api.nvim_get_current_win() == panel.window('draft') then
    vim.api.nvim_feedkeys(vim.keycode('<Esc><Cmd>Aiserve review<CR>'), 'ni', false)
  end
end

---Replaces an earlier turn, and all after it, with the last one.
---@param event aiserve.Event
local function rewind(event)
  local turn = transcript.turns[#transcript.turns]
  local replaced = vim.iter(transcript.turns):find(function(each)
    return each.id == event.turn
  end)
  transcript.rewind(replaced or turn)
  turn.text, turn.images = event.text, turn.images or replaced and replaced.images
  transcript.begin(turn)
end

local still_running = 'An answer is still running. Wait for it, or use :Aiserve stop.'

---Gives text to the running turn. It refuses a waiting approval, with text as the reason.
---@param text string
---@param taken fun()
local function steer(text, taken)
  if M.current.approval then
    M.decide(false, text)
    return taken()
  end
  server.call('aiserve/steer', { conversation = M.current.id or '', text = text }, function(result)
    if result.taken then
      taken()
    end
    ui.say(result.taken and 'Your message goes with the next step.' or still_running)
  end)
end

---@param question aiserve.Question
---@return boolean sent
function M.ask(question)
  local conversation, running = M.current, {}
  if conversation.running then
    ui.say(still_running)
    return false
  end
  local turn = { text = question.text, events = {} } ---@type aiserve.Turn
  turn.images = question.images
    and vim.tbl_map(function(image)
      return vim.fs.basename(image.path)
    end, question.images)
  conversation.running, conversation.unsent = running, nil
  panel.open()
  transcript.begin(turn)
  redraw(true)
  hand_over()

  local started
  ---@param event aiserve.Event
  local function on_event(event)
    if conversation ~= M.current then
      return
    end
    settle()
    if event.type == 'rewind' then
      rewind(event)
    else
      transcript.show(event)
    end
    if event.type == 'start' then
      started = event.conversation
    elseif event.type == 'context' and event.turn then -- only now would the id outlive a crash
      conversation.id, conversation.title = started, conversation.title or event.text
    elseif event.type == 'approval' then
      conversation.approval = event
      panel.open()
      redraw(true)
      if event.files and waiting then
        offer_review()
      end
    end
    panel.draw()
  end

  local params = vim.tbl_extend('error', question, {
    conversation = conversation.id,
    model = conversation.picked,
    diagnostics = source.diagnostics(),
    approvals = true,
  })
  running.cancel = server.request('aiserve/chat', params, function(failure, result)
    conversation.running = nil
    if conversation ~= M.current then
      return
    end
    settle()
    if failure then
      conversation.unsent = not turn.id and question or nil
      transcript.show({ type = 'failure', text = failure })
      if not panel.is_open() then
        ui.say(failure, vim.log.levels.ERROR)
      end
    elseif result.reload then
      M.load(
        result.conversation,
        { text = turn.text, root = turn.root, events = { { type = 'text', text = result.text } } }
      )
    else
      conversation.id = result.conversation
      conversation.picked = conversation.picked ~= params.model and conversation.picked or nil
    end
    redraw()
  end, on_event)
  return true
end

---Sends the draft, or `text` with the draft's images.
---@param text? string
function M.send(text)
  local from = not text and draft.from or nil
  local question = { text = text or vim.trim(draft.text()), from = from, images = draft.images[1] and draft.images }
  question.location = not from and source.location() or nil -- a changed question is about the same code
  local function clear()
    draft.images = {}
    if not text and vim.trim(draft.text()) == question.text then
      draft.set('')
      draft.detach()
    end
  end
  if M.current.running and question.text:match('^[^/]') and not (from or question.images) then
    steer(question.text, clear)
  elseif question.text ~= '' and M.ask(question) then
    clear()
  end
end

function M.retry()
  local unsent = M.current.unsent
  if unsent then
    transcript.rewind(transcript.turns[#transcript.turns])
  end
  M.ask(unsent or { text = '/retry' })
end

---The 'winbar' of one of the panel's windows.
---@param part 'chat'|'draft'
---@return string
function M.bar(part)
  local current = M.current
  if part == 'chat' then
    local model = ui.bar({ { ' ' .. (current.picked or transcript.model or '') .. ' ', 'AiserveMuted' } })
    return ui.bar({ { ' ' .. (current.title or 'New conversation'), 'AiserveMuted' } }) .. '%=%<' .. model
  end
  local about = { draft.from and 'Changing an earlier question' or source.label() }
  for _, image in ipairs(draft.images) do
    table.insert(about, vim.fs.basename(image.path))
  end
  local state = current.approval and { { ' Waiting for you ', 'AiserveApproval' } }
    or current.running and { { ' Answering… ', 'AiserveNotice' }, unpack(ui.hints({ 'stop' })) }
    or {}
  return ui.bar({ { ' ' .. table.concat(about, ' + '), 'AiserveMuted' } }) .. '%=' .. ui.bar(state)
end

return M
