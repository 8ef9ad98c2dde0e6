-- Labels the tabs while a review is open. Neovim's own labels would shorten "aiserve://draft" to "a//draft".

local ui = require('aiserve.ui')

local M = {}

local own = "%!v:lua.require'aiserve.tabline'.draw()"

---A tab's own name, or else that of the file in it.
---@param tab integer
---@return string
local function label(tab)
  if vim.t[tab].aiserve_name then
    return vim.t[tab].aiserve_name
  end
  for _, window in ipairs({ vim.api.nvim_tabpage_get_win(tab), unpack(vim.api.nvim_tabpage_list_wins(tab)) }) do
    local buffer = vim.api.nvim_win_get_buf(window)
    local name = vim.api.nvim_buf_get_name(buffer)
    if name ~= '' and not vim.startswith(name, 'aiserve://') then
      return (vim.bo[buffer].modified and '+ ' or '') .. vim.fs.basename(name)
    end
  end
  return '[No Name]'
end

---@return string
function M.draw()
  local line = ''
  for number, tab in ipairs(vim.api.nvim_list_tabpages()) do
    local group = tab == vim.api.nvim_get_current_tabpage() and 'TabLineSel' or 'TabLine'
    line = line .. '%' .. number .. 'T' .. ui.bar({ { ' ' .. label(tab) .. ' ', group } })
  end
  return line .. '%#TabLineFill#%T'
end

---Names the current tab, unless the user has a 'tabline' of their own.
---@param name string
function M.name(name)
  vim.t.aiserve_name = name
  if vim.o.tabline == '' then
    vim.o.tabline = own
  end
end

function M.restore()
  if vim.o.tabline == own then
    vim.o.tabline = ''
  end
end

return M
