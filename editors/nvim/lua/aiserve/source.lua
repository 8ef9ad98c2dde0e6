-- The user's code: which window holds it, and which place in it a question is about.

local server = require('aiserve.server')

local M = {}

---@class aiserve.Selection
---@field buffer integer
---@field first integer[] a position as getpos() gives it
---@field last integer[]
---@field linewise boolean

local last_window ---@type integer?
local held ---@type { selection: aiserve.Selection, stamp: string }?

---@param window? integer
local function holds_code(window)
  return window ~= nil
    and vim.list_contains(vim.api.nvim_tabpage_list_wins(0), window)
    and vim.api.nvim_win_get_config(window).relative == ''
    and vim.bo[vim.api.nvim_win_get_buf(window)].buftype == ''
end

vim.api.nvim_create_autocmd('WinLeave', {
  group = vim.api.nvim_create_augroup('aiserve.source', {}),
  callback = function()
    local window = vim.api.nvim_get_current_win()
    last_window = holds_code(window) and window or last_window
  end,
})

---The window of this tab in which the user last had code.
---@return integer?
function M.window()
  local current = vim.api.nvim_get_current_win()
  return vim.iter({ current, last_window or current, unpack(vim.api.nvim_tabpage_list_wins(0)) }):find(holds_code)
end

---A value that changes when the user moves or types in a window.
---@param window integer
---@return string
local function stamp(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  return table.concat({ window, buffer, vim.b[buffer].changedtick, unpack(vim.api.nvim_win_get_cursor(window)) }, ' ')
end

---@param first integer
---@param last integer
---@return aiserve.Selection
function M.lines(first, last)
  return {
    buffer = vim.api.nvim_get_current_buf(),
    first = { 0, first, 1, 0 },
    last = { 0, last, 1, 0 },
    linewise = true,
  }
end

---A command's range, to the character if it came from Visual mode.
---@param command vim.api.keyset.create_user_command.command_args
---@return aiserve.Selection?
function M.selected(command)
  local first, last = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  -- ":3,4" arrives just as ":'<,'>" does, but only the second has put the cursor on the mark.
  local visual = vim.fn.visualmode() == 'v' and first[2] == command.line1 and last[2] == command.line2
  if command.range == 0 then
    return nil
  elseif visual and vim.deep_equal(vim.fn.getpos('.'), first) then
    return { buffer = vim.api.nvim_get_current_buf(), first = first, last = last, linewise = false }
  end
  return M.lines(command.line1, command.line2)
end

---Makes a selection the subject of questions, until the user moves or types in its window.
---@param selection aiserve.Selection
function M.hold(selection)
  held = { selection = selection, stamp = stamp(vim.api.nvim_get_current_win()) }
end

---@param window integer
local function held_in(window)
  return held and held.stamp == stamp(window) and held.selection or nil
end

---@param selection aiserve.Selection
local function lines_of(selection)
  local first, last = selection.first[2], selection.last[2]
  return ':' .. first .. (last > first and '-' .. last or '')
end

---A selection as words of a question: a mention, or its text if it is in no file of the workspace.
---@param selection aiserve.Selection in the current buffer
---@return string
function M.quote(selection)
  local name = vim.api.nvim_buf_get_name(selection.buffer)
  if server.is_file(selection.buffer) then
    local path = vim.fs.relpath(server.root() or vim.fn.getcwd(), name) or name
    return '@' .. (path:find('%s') and '"' .. path .. '"' or path) .. lines_of(selection) .. ' '
  end
  local lines = vim.fn.getregion(selection.first, selection.last, { type = selection.linewise and 'V' or 'v' })
  return '\n````' .. vim.bo[selection.buffer].filetype .. '\n' .. table.concat(lines, '\n') .. '\n````\n'
end

---@return integer? buffer
---@return integer window
local function file()
  local window = M.window()
  local buffer = window and vim.api.nvim_win_get_buf(window)
  return buffer and server.is_file(buffer) and buffer or nil, window or 0
end

---Names what a question would be about.
---@return string?
function M.label()
  local buffer, window = file()
  local selection = held_in(window)
  return buffer and vim.fs.basename(vim.api.nvim_buf_get_name(buffer)) .. (selection and lines_of(selection) or '')
end

---The selection, or else the cursor.
---@return lsp.Location?
function M.location()
  local buffer, window = file()
  if not buffer then
    return nil
  end
  local client = server.connect()
  local function position(line, byte)
    local text = vim.fn.getbufoneline(buffer, line)
    return {
      line = line - 1,
      character = vim.str_utfindex(text, client and client.offset_encoding or 'utf-8', byte, false),
    }
  end
  local start, selection = position(unpack(vim.api.nvim_win_get_cursor(window))), held_in(window)
  local finish = start
  if selection then
    local first, last = selection.first, selection.last
    local rest = selection.linewise and '' or vim.fn.getbufoneline(buffer, last[2]):sub(last[3])
    local width = vim.o.selection == 'exclusive' and 0 or #vim.fn.strcharpart(rest, 0, 1, true)
    start = position(first[2], first[3] - 1)
    finish = rest == '' and position(last[2] + 1, 0) or position(last[2], last[3] - 1 + width)
  end
  return { uri = vim.uri_from_bufnr(buffer), range = { start = start, ['end'] = finish } }
end

---The whole text of a location's buffer.
---@param location? lsp.Location
---@return string?
function M.text_at(location)
  return location
    and table.concat(vim.api.nvim_buf_get_lines(vim.uri_to_bufnr(location.uri), 0, -1, true), '\n') .. '\n'
end

---What all servers and linters have reported, the current file's first.
---@return table[]
function M.diagnostics()
  local convert, current = server.config().diagnostics_in, file()
  local all = current and convert(current) or {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if buffer ~= current and server.is_file(buffer) then
      vim.list_extend(all, convert(buffer))
    end
  end
  return all
end

---A file's listed buffer. A new one is named from the current folder, as if the user had opened it.
---@param path string absolute
---@return integer
local function buffer_of(path)
  local name = vim.fn.fnamemodify(path, ':.')
  local buffer = vim.fn.bufadd(vim.startswith(name, '~') and path or name)
  vim.bo[buffer].buflisted = true
  return buffer
end

---Shows a file beside the code. It leaves the focus and every other window's buffer as they are.
---@param path string absolute
function M.reveal(path)
  local buffer = buffer_of(path)
  if vim.fn.bufwinid(buffer) < 0 then
    pcall(vim.api.nvim_open_win, buffer, false, { split = 'below', win = M.window() or -1 }) -- There may be no room.
  end
end

---Shows a line of a file in the code's window.
---@param path string absolute
---@param line integer
function M.jump(path, line)
  local buffer, window = buffer_of(path), M.window()
  vim.api.nvim_set_current_win(window or vim.api.nvim_open_win(buffer, false, { split = 'left', win = -1 }))
  vim.cmd("normal! m'")
  vim.cmd.buffer({ count = buffer, mods = { hide = true, keepjumps = true } })
  vim.api.nvim_win_set_cursor(0, { math.max(1, math.min(line, vim.fn.line('$'))), 0 })
  vim.cmd('normal! ^zvzz')
end

return M
