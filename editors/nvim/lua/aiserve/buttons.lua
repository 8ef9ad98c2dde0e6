-- What each of the panel's buttons does.

local approval = require('aiserve.approval')
local chat = require('aiserve.chat')
local jobs = require('aiserve.jobs')
local pickers = require('aiserve.pickers')
local setup = require('aiserve.setup')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local ui = require('aiserve.ui')
local unsaved = require('aiserve.unsaved')

---@type table<string, fun(argument: any)>
local buttons = { retry = chat.retry, review = approval.review, undo = chat.undo, job = jobs.manage }

---The user has mended what the last question failed for.
local function retry_if_failed()
  local last = shown.current.turns[#shown.current.turns]
  if last and last.error then
    chat.retry()
  end
end

function buttons.decide(choice)
  ui.is_double_press('decide') -- Another button may come under the cursor.
  approval.decide(choice)
end

function buttons.propose(id)
  if not ui.is_double_press('propose') then
    chat.ask({ text = '/apply proposal ' .. id })
  end
end

function buttons.save(notice)
  if not ui.is_double_press('save') then
    unsaved.save(notice)
  end
end

function buttons.earlier()
  if not ui.is_double_press('earlier') then
    shown.read_earlier()
  end
end

function buttons.setup()
  setup.start(retry_if_failed)
end

function buttons.model()
  pickers.model(nil, retry_if_failed)
end

function buttons.new()
  vim.cmd.Aiserve('new')
end

function buttons.settings(failure)
  vim.fn.mkdir(vim.fs.dirname(failure.path), 'p', '0700')
  source.jump(failure.path, tonumber(failure.text:match('line (%d+) of')) or 1)
end

return buttons
