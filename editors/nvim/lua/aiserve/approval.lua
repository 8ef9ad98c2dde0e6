-- The question that a turn puts to the user. It never takes the keyboard.

local conversations = require('aiserve.conversation')
local draft = require('aiserve.draft')
local panel = require('aiserve.panel')
local review = require('aiserve.review')
local server = require('aiserve.server')
local shown = require('aiserve.shown')
local ui = require('aiserve.ui')

local M = {}

---An approval takes no answer at first, since a key that comes so soon was meant for something else.
---@param conversation aiserve.Conversation
---@param approval aiserve.Event
local function arm_later(conversation, approval)
  local attempt = {}
  approval.attempt = attempt
  vim.defer_fn(function()
    if approval.attempt == attempt then
      approval.armed = true
      shown.update(conversation)
    end
  end, ui.double_press)
end

---@param conversation aiserve.Conversation
---@param approval aiserve.Event
function M.begin(conversation, approval)
  conversation.approval = approval
  approval.draft_is_older = conversation == shown.current and draft.text() ~= ''
  arm_later(conversation, approval)
  if conversation == shown.current then
    panel.open()
  else
    ui.mention('“' .. (conversation.title or '') .. '” is waiting for you in :Aiserve history.')
  end
  -- A diff is folded, unless the user has to judge it.
  local edit, place = conversations.find(conversation, 'edit', nil, #conversation.turns)
  if edit and (approval.files or edit.applied and not approval.command) then
    edit.fold = { last = 0, open = true }
  end
  shown.redraw(conversation, place, true)
end

---Text that is begun in an empty draft may be meant for the approval that is waiting.
function M.follow_draft()
  if shown.current.approval and draft.text() == '' then
    shown.current.approval.draft_is_older = false
  end
end

---Takes a conversation's approval off the screen.
---@param conversation aiserve.Conversation
function M.forget(conversation)
  if conversation.approval and conversation == shown.current then
    review.forget()
  end
  conversation.approval = nil
end

---Answers the waiting approval. A yes leaves out the hunks that were rejected in the review.
---@param choice string|boolean a choice, or true for the first and false for the last
---@param reason? string goes to the model with a refusal
function M.decide(choice, reason)
  local conversation = shown.current
  local approval = conversation.approval
  if not approval then
    return ui.mention('Nothing is waiting for approval.')
  elseif not approval.armed then
    arm_later(conversation, approval) -- A key that is held down never gets through.
    approval.hurried = true
    return shown.redraw(conversation)
  end
  local hunks = review.hunks()
  if hunks and vim.tbl_isempty(hunks) then
    choice, hunks = false, nil
  end
  if type(choice) == 'boolean' then
    choice = approval.choices[choice and 1 or #approval.choices]
  end
  M.forget(conversation)
  if reason then
    conversations.record(conversation, { type = 'steer', text = reason })
  end
  shown.redraw(conversation, nil, true)
  server.call('aiserve/approve', { approval = approval.approval, choice = choice, hunks = hunks, reason = reason })
end

function M.review()
  local approval = shown.current.approval
  if not (approval and approval.files) then
    return ui.say('No edit is waiting.')
  end
  approval.armed = true -- The user is about to read it.
  review.open(approval, M.decide)
end

return M
