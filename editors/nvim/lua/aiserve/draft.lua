-- The question that is being written, and its completion.

local panel = require('aiserve.panel')
local server = require('aiserve.server')
local source = require('aiserve.source')

local M = {}

M.images = {} ---@type aiserve.Image[]
M.from = nil ---@type string? the turn that it will replace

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

function M.detach()
  M.images, M.from = {}, nil
  vim.cmd.redrawstatus({ bang = true })
end

---Stops changing an earlier question, and drops the images that were that question's.
function M.forget_turn()
  M.from = nil
  M.images = vim.tbl_filter(function(image)
    return not image.earlier
  end, M.images)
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
