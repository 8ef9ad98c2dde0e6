-- Picking, renaming and deleting conversations, and picking a model.

local chat = require('aiserve.chat')
local server = require('aiserve.server')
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
    chat.load(found[1].id)
  end)
end

---@param query? string
function M.history(query)
  list({ query = query }, function(found)
    local function describe(each)
      local text = each.updated:sub(1, 10)
        .. '  '
        .. each.title
        .. (each.excerpt and '  (' .. each.excerpt .. ')' or '')
      return (text:gsub('%c', ' '))
    end
    vim.ui.select(found, { prompt = 'Conversation', format_item = describe }, function(picked)
      if picked then
        chat.load(picked.id)
      end
    end)
  end)
end

---@return aiserve.Conversation?
local function stored()
  if not chat.current.id then
    return ui.say('No conversation is open. Pick one with :Aiserve history.')
  end
  return chat.current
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
          if conversation == chat.current then
            chat.replace({}, {})
          end
        end)
      end
    end
  )
end

---@param name? string
function M.model(name)
  local conversation = chat.current
  local function pick(model)
    conversation.picked = model and model.name or conversation.picked
    vim.cmd.redrawstatus({ bang = true })
  end
  if name then
    return pick({ name = name })
  end
  server.call('aiserve/models', { conversation = conversation.id, location = source.location() }, function(result)
    if #result.models == 0 then
      return ui.say('No model was found. "aiserve doctor" says how to set one.')
    end
    local function describe(model)
      local current = model.name == conversation.picked or model.current and not conversation.picked
      return (current and '● ' or '  ') .. model.name .. '  ' .. (model.detail or '')
    end
    vim.ui.select(result.models, { prompt = 'Model', format_item = describe }, pick)
  end)
end

return M
