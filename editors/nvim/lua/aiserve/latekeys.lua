-- Drops keys that were meant for a window which has just closed. Where they land, they mean something else.

local config = require('aiserve.config')
local ui = require('aiserve.ui')

local M = {}

local namespace = vim.api.nvim_create_namespace('aiserve.latekeys')
local patience = 3000 -- milliseconds after which a key is meant for the window that it lands in
local release ---@type fun()? gives the keys back

---Maps a key in a buffer, and returns what gives it back its meaning.
---@param buffer integer the current one
---@param key string
---@param action function
---@return fun()
local function borrow(buffer, key, action)
  local old = vim.fn.maparg(key, 'n', false, true)
  vim.keymap.set('n', key, action, { buffer = buffer, nowait = true })
  return function()
    if vim.api.nvim_buf_is_loaded(buffer) then
      vim.api.nvim_buf_call(buffer, function()
        pcall(vim.keymap.del, 'n', key, { buffer = buffer }) -- Two names may have the same key.
        if old.buffer == 1 then
          vim.fn.mapset(old)
        end
      end)
    end
  end
end

---Makes keys only show a message in the current buffer, until the user pauses or presses any other key.
---@param names string[] of the keys
---@param message string
function M.drop(names, message)
  if release then
    release()
  end
  local timer, keys, borrowed, told = assert(vim.uv.new_timer()), {}, {}, false
  local function give_back()
    if timer:is_closing() then
      return
    end
    timer:close()
    vim.on_key(nil, namespace)
    for index = #borrowed, 1, -1 do
      borrowed[index]()
    end
    if told and vim.fn.mode() == 'n' then
      vim.api.nvim_echo({ { '' } }, false, {})
    end
  end
  local function wait()
    timer:start(patience, 0, vim.schedule_wrap(give_back))
  end
  local function tell()
    told = true
    ui.mention(message)
    wait() -- A key that is held down never gets through.
  end
  for _, name in ipairs(names) do
    local key = config.keys[name]
    if key then
      table.insert(keys, vim.keycode(key))
      table.insert(borrowed, borrow(vim.api.nvim_get_current_buf(), key, tell))
    end
  end
  vim.on_key(function(_, typed)
    if typed ~= '' and not vim.list_contains(keys, typed) then
      give_back()
    end
  end, namespace)
  release = give_back
  wait()
end

return M
