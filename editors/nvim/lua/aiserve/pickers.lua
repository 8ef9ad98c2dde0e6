-- Picking, renaming and deleting conversations, and picking a model or a mode. After a pick, the draft has the keyboard.

local chat = require('aiserve.chat')
local conversations = require('aiserve.conversation')
local panel = require('aiserve.panel')
local server = require('aiserve.server')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local ui = require('aiserve.ui')

local M = {}

---@param params { query?: string, limit?: integer, location?: lsp.Location }
---@param use fun(found: { id: string, title: string, updated: string, excerpt?: string }[])
local function list(params, use)
  params.location = source.location()
  server.call('aiserve/conversations', params, function(result)
    if #result.conversations == 0 then
      return ui.say(params.query and 'No conversation has those words.' or 'This workspace has no conversations yet.')
    end
    use(result.conversations)
  end)
end

function M.resume()
  list({ limit = 1 }, function(found)
    shown.load(found[1].id, panel.focus)
  end)
end

---@param query? string
function M.history(query)
  list({ query = query }, function(found)
    local function describe(each)
      local live = shown.with_id(each.id) or {}
      local text = (live == shown.current and '● ' or '  ')
        .. each.updated:sub(1, 10)
        .. (live.approval and '  [waiting for you]  ' or live.running and '  [running]  ' or '  ')
        .. each.title
        .. (each.excerpt and '  (' .. each.excerpt .. ')' or '')
      return (text:gsub('%c', ' '))
    end
    vim.ui.select(found, { prompt = 'Conversation', format_item = describe }, function(picked)
      if picked then
        shown.load(picked.id, panel.focus)
      end
    end)
  end)
end

---@return aiserve.Conversation?
local function stored()
  if not shown.current.id then
    return ui.say('No conversation is open. Pick one with :Aiserve history.')
  end
  return shown.current
end

---@param title? string
function M.rename(title)
  local conversation = stored()
  if not conversation then
    return
  end
  local function rename(new)
    if new then
      server.call('aiserve/rename', { conversation = conversation.id, title = new }, function()
        conversation.title = new
        vim.cmd.redrawstatus({ bang = true })
      end)
    end
  end
  if title then
    return rename(title)
  end
  vim.ui.input({ prompt = 'Title: ', default = conversation.title }, rename)
end

function M.delete()
  local conversation = stored()
  if not conversation then
    return
  elseif conversation.running then
    return ui.say('Stop the answer first.')
  end
  vim.ui.select(
    { 'Keep', 'Delete' },
    { prompt = 'Delete “' .. (conversation.title or '') .. '”, with its checkpoints?' },
    function(choice)
      if choice == 'Delete' then
        server.call('aiserve/delete', { conversation = conversation.id }, function()
          if conversation == shown.current then
            shown.show(conversations.new())
          end
        end)
      end
    end
  )
end

---@param kind 'model'|'mode'
---@param choices { name: string, detail: string, current?: boolean }[]
---@param current? string
---@param done? fun()
local function pick(kind, choices, current, done)
  local function describe(choice)
    local mark = (choice.current or choice.name == current) and '● ' or '  '
    return ((mark .. choice.name .. '  ' .. choice.detail):gsub('%c', ' '))
  end
  vim.ui.select(choices, { prompt = kind == 'mode' and 'Mode' or 'Model', format_item = describe }, function(picked)
    if picked and chat.switch({ [kind] = picked.name }) then
      panel.focus()
      if done then
        done()
      end
    end
  end)
end

---@param name? string
---@param done? fun() is called once a model has been picked
function M.model(name, done)
  if name then
    chat.switch({ model = name })
    return
  end
  server.call('aiserve/models', { conversation = shown.current.id, location = source.location() }, function(result)
    if #result.models == 0 then
      return require('aiserve.setup').start(done)
    end
    pick('model', result.models, nil, done)
  end)
end

---@param name? string
function M.mode(name)
  if name then
    chat.switch({ mode = name })
    return
  end
  server.call('aiserve/state', { conversation = shown.current.id, location = source.location() }, function(state)
    pick('mode', state.modes, state.mode)
  end)
end

return M
