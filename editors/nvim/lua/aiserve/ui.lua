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
  Done = 'DiagnosticOk',
  Button = 'Identifier',
  Added = 'Added',
  Removed = 'Removed',
}) do
  vim.api.nvim_set_hl(0, 'Aiserve' .. name, { link = link, default = true })
end

---@param text string
---@param level? integer
function M.say(text, level)
  vim.notify('aiserve: ' .. text, level or vim.log.levels.WARN)
end

---@param text string
---@param width integer
---@return string
function M.shorten(text, width)
  text = text:gsub('%c', ' ')
  if vim.fn.strdisplaywidth(text) <= width then
    return text
  end
  return vim.fn.matchstr(text, ('^.*\\%%<%dv'):format(math.max(width, 1) + 1)) .. '…'
end

---Like say, for a message that may come while the user types. A longer one would wait for a key, and swallow it.
---@param text string
---@param level? integer
function M.mention(text, level)
  M.say(M.shorten(text, vim.v.echospace - #'aiserve: ' - 1), level)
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

---The milliseconds within which a second press counts as part of the first.
M.double_press = 600

local pressed ---@type string? the key whose action is running
local last = { at = 0 } ---@type { key?: string, at: integer }

---Notes a press that acts, and reports whether it only repeats the one before.
---@param name string stands for the key if the action came from a command
---@return boolean
function M.is_double_press(name)
  local previous = last
  vim.uv.update_time()
  last = { key = pressed or name, at = vim.uv.now() }
  local keys, namespace = pressed and vim.keycode(pressed), vim.api.nvim_create_namespace('aiserve.presses')
  vim.on_key(keys and function(_, typed) -- Any other key in between shows that the user means the next press.
    if not keys:find(typed, 1, true) then
      last = { at = 0 }
      vim.on_key(nil, namespace)
    end
  end, namespace)
  return last.key == previous.key and last.at - previous.at < M.double_press
end

---@param buffer integer
---@param modes string|string[]
---@param key string
---@param action function
---@param name string
function M.map(buffer, modes, key, action, name)
  vim.keymap.set(modes, key, function()
    pressed = key
    action()
    pressed = nil
  end, { buffer = buffer, nowait = true, desc = 'aiserve: ' .. name:gsub('_', ' ') })
end

---@param buffer integer
---@param actions table<string, function> by the name of their key
---@param modes? string|string[]
function M.bind(buffer, actions, modes)
  for name, action in pairs(actions) do
    local key = config.keys[name]
    if key then
      M.map(buffer, modes or 'n', key, action, name)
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

---@param milliseconds number
---@return string
function M.duration(milliseconds)
  local seconds = math.floor(milliseconds / 1000)
  return seconds < 60 and seconds .. ' s' or ('%d min %d s'):format(seconds / 60, seconds % 60)
end

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return count .. ' ' .. noun .. (count == 1 and '' or 's')
end

return M
