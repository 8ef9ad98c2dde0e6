-- The rows below the last turn. They hold what is true only now: jobs, queued questions, and what waits for the user.

local rows = require('aiserve.rows')

local M = {}

---@type table<string, [string, string?]> the label of each of a failure's actions, and its key
local remedies = {
  retry = { 'Retry', 'retry' },
  setup = { 'Set up a model' },
  model = { 'Pick another model' },
  new = { 'Start a new conversation', 'new' },
  settings = { 'Open the settings' },
}

---@param failure aiserve.Failure
local function draw_remedies(failure)
  for _, action in ipairs(failure.actions) do
    local label, key = unpack(remedies[action] or {})
    if label then
      rows.button(label, { action, failure }, key)
    end
  end
end

---The keys are named once the approval can be answered.
---@param approval aiserve.Event
---@param mode? string
local function draw_approval(approval, mode)
  rows.paragraph(approval.heading or approval.text, 'AiserveApproval')
  if approval.command then
    rows.code(rows.split(approval.command), 'sh')
  end
  for index, choice in ipairs(approval.choices) do
    local key = index == 1 and 'yes' or index == #approval.choices and 'no' or nil
    if choice ~= approval.autoChoice or mode ~= 'auto' then
      rows.button(choice, { 'decide', choice }, approval.armed and key or nil)
    end
  end
  if approval.files then
    rows.button('Review each hunk', { 'review' }, approval.armed and 'review' or nil)
  end
end

---@param job aiserve.Job
local function draw_job(job)
  local chunks = { { '● ', 'AiserveNotice' }, { 'job ' .. job.id, 'AiserveTool' }, { ' ' .. job.command } }
  for _, port in ipairs(job.ports or {}) do
    table.insert(chunks, { '  ' .. (port.url or ('port ' .. port.port)), 'AiserveMuted' })
  end
  rows.line(chunks).button = { 'job', job }
end

---@param conversation aiserve.Conversation
function M.draw(conversation)
  local last = conversation.turns[#conversation.turns]
  if last and last.error then
    draw_remedies(last.error)
  elseif conversation.state.error and not conversation.running then
    rows.paragraph(conversation.state.error.text, 'AiserveApproval')
    draw_remedies(conversation.state.error)
  end
  if conversation.note then
    rows.paragraph(unpack(conversation.note))
  end
  local running = vim.tbl_filter(function(job)
    return job.status == 'running'
  end, conversation.jobs)
  if running[1] or conversation.steering[1] or conversation.queue[1] then
    rows.gap()
  end
  vim.iter(running):each(draw_job)
  for _, question in ipairs(conversation.steering) do
    rows.line({ { 'With the next step: ' .. question.text:match('[^\n]*'), 'AiserveMuted' } })
  end
  for _, question in ipairs(conversation.queue) do
    rows.line({ { 'Queued: ' .. question.text:match('[^\n]*'), 'AiserveMuted' } })
  end
  if conversation.approval then
    draw_approval(conversation.approval, conversation.state.mode)
  end
end

return M
