-- What the panel and the review share: scratch buffers, keys, colours and messages.

local config = require('aiserve.config')

local M = {}

for name, link in pairs({
  Question = 'Title',
  Prompt = 'Special',
  Muted = 'Comment',
  Code = 'CursorLine',
  Link = 'Underlined',
  Key = 'Special',
  Tool = 'Function',
  Notice = 'DiagnosticInfo',
  Approval = 'DiagnosticWarn',
  Error = 'DiagnosticError',
}) do
  vim.api.nvim_set_hl(0, 'Aiserve' .. name, { link = link, default = true })
end

---@param text string
---@param level? integer
function M.say(text, level)
  vim.notify('aiserve: ' .. text, level or vim.log.levels.WARN)
end

---Makes a buffer that is safe for a model's text.
---@param name? string
---@return integer
function M.scratch(name)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].modeline = false
  if name then
    name = 'aiserve://' .. name
    for _, old in ipairs(vim.api.nvim_list_bufs()) do
      if vim.api.nvim_buf_get_name(old) == name then -- left by :bdelete, or by a session
        vim.api.nvim_buf_delete(old, { force = true })
      end
    end
    vim.api.nvim_buf_set_name(buffer, name)
  end
  return buffer
end

---Replaces the lines from `first`, counted from 0, in a buffer that the user cannot change.
---@param buffer integer
---@param first integer
---@param lines string[]
function M.write(buffer, first, lines)
  vim.bo[buffer].undolevels, vim.bo[buffer].modifiable = -1, true
  vim.api.nvim_buf_set_lines(buffer, first, -1, false, lines)
  vim.bo[buffer].modifiable = false
end

---@param window integer
---@param options table<string, any>
function M.set(window, options)
  for name, value in pairs(options) do
    vim.wo[window][0][name] = value
  end
end

---The options of a window whose status line is only a rule.
M.rule = {
  fillchars = 'eob: ,fold: ,foldopen:▾,foldclose:▸,foldsep: ,stl:─,stlnc:─',
  statusline = '%#AiserveMuted#%=',
  winhighlight = 'Folded:AiserveFolded,FoldColumn:AiserveMuted,StatusLine:Normal,StatusLineNC:Normal',
}

---@param buffer integer
---@param actions table<string, function> by the name of their key
---@param modes? string|string[]
function M.bind(buffer, actions, modes)
  for name, action in pairs(actions) do
    local key = config.keys[name]
    if key then
      local options = { buffer = buffer, nowait = true, desc = 'aiserve: ' .. name:gsub('_', ' ') }
      vim.keymap.set(modes or 'n', key, action, options)
    end
  end
end

---@alias aiserve.Chunk [string, string?] text and its highlight group

---Names keys, each given as its name and optionally a label.
---@param ... [string, string?]
---@return aiserve.Chunk[]
function M.hints(...)
  local chunks = {}
  for _, hint in ipairs({ ... }) do
    if config.keys[hint[1]] then
      table.insert(chunks, { config.keys[hint[1]], 'AiserveKey' })
      table.insert(chunks, { ' ' .. (hint[2] or hint[1]:gsub('_', ' ')) .. '  ', 'AiserveMuted' })
    end
  end
  return chunks
end

---Spells chunks for 'winbar' or 'statusline', where a % in the text must not be an item.
---@param chunks aiserve.Chunk[]
---@return string
function M.bar(chunks)
  local bar = ''
  for _, chunk in ipairs(chunks) do
    bar = bar .. (chunk[2] and '%#' .. chunk[2] .. '#' or '%*') .. chunk[1]:gsub('%c', ' '):gsub('%%', '%%%%')
  end
  return bar
end

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return count .. ' ' .. noun .. (count == 1 and '' or 's')
end

return M
