-- The question that is being written, and its completion.

local panel = require('aiserve.panel')
local server = require('aiserve.server')
local source = require('aiserve.source')

local M = {}

M.images = {} ---@type aiserve.Image[]
M.from = nil ---@type string? the turn that it will replace

---@class aiserve.Draft
---@field text string
---@field images aiserve.Image[]

---While an earlier question is being changed: its text, and the draft that has made way for it.
local revision ---@type { original: string, aside: aiserve.Draft }?
local parked = {} ---@type table<string, aiserve.Draft?> those of the conversations that are not shown

---@return string
function M.text()
  return table.concat(vim.api.nvim_buf_get_lines(panel.buffer('draft'), 0, -1, true), '\n')
end

---@param text string
function M.set(text)
  vim.api.nvim_buf_set_lines(panel.buffer('draft'), 0, -1, true, vim.split(text, '\n', { plain = true }))
end

---@param text string
function M.append(text)
  local old = M.text()
  M.set(old == '' and text:gsub('^\n', '') or old .. (old:find('%S$') and not text:find('^\n') and ' ' or '') .. text)
  local window = panel.window('draft')
  if window then
    vim.api.nvim_win_set_cursor(window, { vim.fn.line('$', window), vim.v.maxcol })
  end
end

---Stops changing an earlier question, and brings back the draft from before. A question that the
---user has changed and not sent stays below it.
function M.end_revision()
  if not revision then
    return
  end
  local aside, changed = revision.aside, M.text() ~= revision.original and M.text() or ''
  local added = vim.tbl_filter(function(image)
    return not image.earlier
  end, M.images)
  revision, M.from, M.images = nil, nil, vim.list_extend(aside.images, added)
  M.set('')
  M.append(aside.text .. (changed ~= '' and '\n' .. changed or ''))
  vim.cmd.redrawstatus({ bang = true })
end

---Puts a turn's question in the draft, and sets aside what was there.
---@param turn aiserve.Turn
function M.revise(turn)
  M.end_revision()
  revision = { original = turn.text, aside = { text = M.text(), images = M.images } }
  M.set(turn.text)
  M.from = not turn['local'] and turn.id or nil -- With none, it is simply asked anew.
  M.images = vim.list_slice(not M.from and turn.question and turn.question.images or {})
  for number, name in ipairs(M.from and turn.images or {}) do
    table.insert(M.images, { name = name, earlier = number })
  end
end

---Conversations with no turns are not listed, so they share the draft of the next new one.
---@param conversation aiserve.Conversation
---@return string
local function key_of(conversation)
  return conversation.turns[1] and conversation.id or ''
end

---Keeps the draft for the conversation that is left, and takes up that of the next.
---@param left aiserve.Conversation
---@param entered aiserve.Conversation
function M.switch(left, entered)
  M.end_revision()
  parked[key_of(left)] = { text = M.text(), images = M.images }
  local own = parked[key_of(entered)] or { text = '', images = {} }
  parked[key_of(entered)], M.images = nil, own.images
  M.set(own.text)
end

---Drops the image with a name, or else all images.
---@param name? string
function M.drop_images(name)
  M.images = vim.tbl_filter(function(image)
    return name ~= nil and image.name ~= name
  end, M.images)
  vim.cmd.redrawstatus({ bang = true })
end

---@return string
local function before_cursor()
  local cursor = vim.api.nvim_win_get_cursor(0)
  return table.concat(vim.api.nvim_buf_get_text(0, 0, 0, cursor[1] - 1, cursor[2], {}), '\n')
end

---Offers the commands or mentions that the word at the cursor may become.
---@param conversation? string
function M.complete(conversation)
  local text = before_cursor()
  local taken = vim.v.completed_item.word
  if
    not (text:find('^/%S*$') or text:find('@[^\n]*$'))
    or vim.fn.complete_info({ 'selected' }).selected >= 0
    or taken and vim.endswith(text, taken) and not taken:find('/"?$')
  then
    return
  end
  local params = { text = text, conversation = conversation, location = source.location() }
  server.request('aiserve/complete', params, function(_, result)
    if
      result
      and vim.fn.mode() == 'i'
      and vim.api.nvim_get_current_buf() == panel.buffer('draft')
      and before_cursor() == text
    then
      local items = vim.tbl_map(function(item)
        return { word = item.text, menu = item.detail or item.kind, equal = 1 }
      end, result.items or {})
      if items[1] or vim.fn.pumvisible() == 1 then
        vim.fn.complete(vim.fn.col('.') - #result.word, items)
      end
    end
  end)
end

return M
