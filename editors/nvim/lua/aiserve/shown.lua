-- Which conversation the panel shows, and which go on in the background.

local conversations = require('aiserve.conversation')
local panel = require('aiserve.panel')
local server = require('aiserve.server')
local source = require('aiserve.source')
local transcript = require('aiserve.transcript')

local M = {}

M.current = conversations.new()
M.background = {} ---@type aiserve.Conversation[] those that were left while they were running

---By id, the conversations that were left with turns which the server may not have.
local left = {} ---@type table<string, aiserve.Conversation?>

---Draws a conversation's changes, if it is the one in the panel.
---@param conversation aiserve.Conversation
---@param changed? aiserve.Place
---@param to_end? boolean
function M.update(conversation, changed, to_end)
  if conversation == M.current then
    transcript.update(conversation, changed)
    panel.draw(to_end)
  end
end

---Like update, for a change that the bars show too.
---@param conversation aiserve.Conversation
---@param changed? aiserve.Place
---@param to_end? boolean
function M.redraw(conversation, changed, to_end)
  M.update(conversation, changed, to_end)
  vim.cmd.redrawstatus({ bang = true })
end

---@param id string
---@return aiserve.Conversation?
function M.with_id(id)
  return vim.iter({ M.current, unpack(M.background) }):find(function(each)
    return each.id == id
  end)
end

local asked = 0

---Asks the server which model and mode the next question would use.
function M.refresh()
  asked = asked + 1
  local conversation, number = M.current, asked
  server.request('aiserve/state', { conversation = conversation.id, location = source.location() }, function(_, state)
    if number == asked and not vim.deep_equal(state or {}, conversation.state) then
      conversation.state = state or {}
      M.redraw(conversation)
    end
  end)
end

---Puts a conversation in the panel. The one that was there goes on.
---@param conversation aiserve.Conversation
function M.show(conversation)
  for _, each in ipairs({ M.current, unpack(M.background) }) do
    if each.id then
      left[each.id] = (each.running or vim.iter(each.turns):any(conversations.may_be_unstored)) and each or nil
    end
  end
  M.background = vim.tbl_filter(function(each)
    return each.running ~= nil and each ~= conversation
  end, { M.current, unpack(M.background) })
  if conversation ~= M.current then
    require('aiserve.review').forget()
    require('aiserve.draft').switch(M.current, conversation)
  end
  M.current = conversation
  panel.open()
  M.redraw(conversation, transcript.start, true)
  require('aiserve.unsaved').check()
  M.refresh()
end

---How many turns are read at first. Drawing all of a very long conversation would hold up the editor.
local first_load = 100

---Reads a conversation's latest stored turns into it, with its jobs.
---@param conversation aiserve.Conversation
---@param id string
---@param done fun(found: boolean)
function M.read(conversation, id, done)
  local params = { conversation = id, location = source.location(), last = first_load }
  server.request('aiserve/transcript', params, function(failure, stored)
    if failure then
      require('aiserve.ui').say(failure.text, vim.log.levels.ERROR)
      return done(false)
    end
    conversation.jobs = {}
    conversations.restore(conversation, stored)
    server.call('aiserve/jobs', { conversation = id }, function(result)
      conversation.jobs = result.jobs or {}
      M.redraw(conversation)
    end)
    done(true)
  end)
end

---Reads the turns that were left out, and leaves the cursor where they end.
function M.read_earlier()
  local conversation, window = M.current, vim.api.nvim_get_current_win()
  server.call('aiserve/transcript', { conversation = conversation.id, location = source.location() }, function(stored)
    local first = conversation.turns[1]
    conversations.add_earlier(conversation, stored)
    M.redraw(conversation, transcript.start)
    local row = vim.iter(ipairs(require('aiserve.rows').list)):find(function(_, each)
      return each.turn == first
    end)
    if row and window == vim.api.nvim_get_current_win() then
      vim.api.nvim_win_set_cursor(window, { row, 0 })
    end
  end)
end

---Shows the conversation that has an id.
---@param id string
---@param done? fun()
function M.load(id, done)
  local known = M.with_id(id)
  local conversation = known and known.running and known or conversations.new()
  local function show(found)
    if found then
      M.show(conversation)
      return done and done()
    end
  end
  if conversation == known then
    return show(true)
  end
  M.read(conversation, id, function(found)
    local earlier = known or left[id]
    if found and earlier and earlier.id == id then -- /switch gives one another id.
      conversations.keep_unstored(conversation, earlier.turns)
    end
    require('aiserve.unsaved').restore(conversation)
    show(found)
  end)
end

-- A setting may change at any time, in this editor or outside it.
vim.api.nvim_create_autocmd({ 'FocusGained', 'BufWritePost', 'BufEnter', 'LspNotify' }, {
  group = vim.api.nvim_create_augroup('aiserve.shown', {}),
  callback = function(event)
    local wanted = event.event == 'BufEnter' and vim.bo[event.buf].filetype == 'aiserve_draft'
      or event.event == 'LspNotify' and event.data.method == 'workspace/didChangeConfiguration'
      or event.event == 'FocusGained'
      or event.event == 'BufWritePost'
    if wanted and panel.is_open() then
      vim.schedule(M.refresh)
    end
  end,
})

return M
