-- The guided set-up: choose a provider or a running server, give what it needs, and get a tested answer.

local panel = require('aiserve.panel')
local server = require('aiserve.server')
local shown = require('aiserve.shown')
local source = require('aiserve.source')

local M = {}

---@param conversation aiserve.Conversation
---@param text string
---@param group string
local function note(conversation, text, group)
  conversation.note = { text, group }
  panel.open()
  shown.redraw(conversation, nil, true)
end

---@param choice table<string, any>
---@param done? fun()
local function connect(choice, done)
  local conversation = shown.current
  choice.conversation, choice.location = conversation.id, source.location()
  note(conversation, 'Asking the model for one word…', 'AiserveNotice')
  panel.focus()
  server.request('aiserve/connect', choice, function(failure, result)
    if failure then
      return note(conversation, 'The set-up failed: ' .. failure.text, 'AiserveError')
    elseif done and conversation == shown.current then
      done()
    end
    note(conversation, result.text .. (result.warning and '\n' .. result.warning or ''), 'AiserveDone')
    shown.refresh()
  end)
end

local prompts = { url = 'URL, such as http://localhost:8000/v1: ', key = 'Key: ', model = 'Model: ' }
local optional_prompts = { key = 'Key (empty if it needs none): ', model = "Model (empty for the server's own): " }

---Asks for each of a provider's needs in turn.
---@param provider { title: string, needs: string[], optional?: string[] }
---@param choice table<string, any>
---@param done? fun()
local function fill_in(provider, choice, done)
  local need = vim.iter(provider.needs):find(function(name)
    return not choice[name]
  end)
  local function take(answer)
    if answer then
      choice[need] = answer
      fill_in(provider, choice, done)
    end
  end
  local prompt = (vim.list_contains(provider.optional or {}, need) and optional_prompts or prompts)[need]
  if not need then
    connect(choice, done)
  elseif need == 'key' then -- vim.ui.input would show the key, and keep it in its history.
    local cancelled = '\27'
    local ok, key = pcall(vim.fn.inputsecret, { prompt = prompt, cancelreturn = cancelled })
    take(ok and key ~= cancelled and key or nil)
  else
    vim.ui.input({ prompt = prompt }, take)
  end
end

---@param done? fun() is called once a model has answered
function M.start(done)
  server.call('aiserve/setup', { location = source.location() }, function(offers)
    local function describe(offer)
      return offer.title or (offer.name .. '  ' .. offer.detail):gsub('%c', ' ')
    end
    local all = vim.list_extend(offers.models, offers.providers)
    vim.ui.select(all, { prompt = 'Where is your model?', format_item = describe }, function(picked)
      if picked and picked.needs then
        fill_in(picked, { provider = picked.name }, done)
      elseif picked then
        connect({ model = picked.name }, done)
      end
    end)
  end)
end

return M
