-- The conversation's background jobs.

local rows = require('aiserve.rows')
local server = require('aiserve.server')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local ui = require('aiserve.ui')

local M = {}

---@class aiserve.Job
---@field id integer
---@field command string
---@field status string
---@field ending? string
---@field ports? { port: integer, url?: string }[]

---@param news { conversation: string, jobs: aiserve.Job[] }
function M.changed(news)
  local conversation = shown.with_id(news.conversation)
  if conversation then
    conversation.jobs = news.jobs
    shown.redraw(conversation)
  end
end

---@param params { conversation: string, job: integer }
local function show_output(params)
  server.call('aiserve/jobOutput', params, function(result)
    local buffer = ui.scratch('job/' .. params.job)
    ui.write(buffer, 0, rows.split(result.text))
    vim.bo[buffer].bufhidden = 'wipe'
    ui.bind(buffer, {
      close = function()
        vim.cmd.close()
      end,
    })
    vim.api.nvim_open_win(buffer, true, { split = 'below', win = source.window() or -1 })
    vim.fn.cursor(vim.fn.line('$'), 1)
  end)
end

---Asks what to do with a job.
---@param job aiserve.Job
function M.manage(job)
  local params = { conversation = shown.current.id, job = job.id }
  local choices = { 'Show its output' }
  if job.status == 'running' then
    table.insert(choices, 'Stop it')
    for _, port in ipairs(job.ports or {}) do
      choices[#choices + 1] = port.url and 'Open ' .. port.url
    end
  end
  vim.ui.select(choices, { prompt = 'Job ' .. job.id }, function(choice, number)
    if number == 1 then
      show_output(params)
    elseif number == 2 then
      server.call('aiserve/stopJob', params)
    elseif choice then
      vim.ui.open(choice:match('%S+$'))
    end
  end)
end

function M.pick()
  local jobs = shown.current.jobs
  if #jobs == 0 then
    return ui.say('This conversation has no jobs.')
  elseif #jobs == 1 then
    return M.manage(jobs[1])
  end
  ---@param job aiserve.Job
  local function describe(job)
    return (job.command:gsub('%c', ' ')) .. '  (' .. (job.ending or job.status) .. ')'
  end
  vim.ui.select(jobs, { prompt = 'Job', format_item = describe }, function(job)
    if job then
      M.manage(job)
    end
  end)
end

return M
