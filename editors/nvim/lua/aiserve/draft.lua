-- The question that is being written, and its completion.

local panel = require('aiserve.panel')
local server = require('aiserve.server')
local source = require('aiserve.source')

local M = {}

M.images = {} ---@type { path: string }[]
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
  M.set(old == '' and text:gsub('^\n', '') or old .. (old:find('%S$') and ' ' or '') .. text)
end

function M.detach()
  M.images, M.from = {}, nil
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
  local word = text:match('^/%S*$') or text:match('%f[^%s(%z]@[^%s(]*$')
  if
    not word
    or vim.fn.complete_info({ 'selected' }).selected >= 0
    or word == vim.v.completed_item.word and not word:find('/$')
  then
    return
  end
  local params = { text = text, conversation = conversation, location = source.location() }
  server.request('aiserve/complete', params, function(_, result)
    if result and vim.fn.mode() == 'i' and before_cursor() == text then
      local items = vim.tbl_map(function(item)
        return { word = item.text, menu = item.detail or item.kind, equal = 1 }
      end, result.items or {})
      vim.fn.complete(vim.fn.col('.') - #word, items)
    end
  end)
end

return M
