-- A proposed edit in diff mode, in a tab of its own. A hunk that has been decided reads the same on
-- both sides, so the diff shows what is left. No file is touched here: the server applies the edit.

local latekeys = require('aiserve.latekeys')
local tabline = require('aiserve.tabline')
local ui = require('aiserve.ui')

local M = {}

---@class aiserve.File
---@field path string
---@field before string
---@field after string
---@field creates? boolean
---@field hunks aiserve.Hunk[]

---@class aiserve.Hunk
---@field before [integer, integer] its first line, from 0, and its count of lines
---@field after [integer, integer]
---@field accepted? boolean nil until it is decided

---@alias aiserve.Side 'before'|'after'

local files = {} ---@type aiserve.File[]
local shown = 1
local decided = {} ---@type { file: integer, hunks: aiserve.Hunk[] }[] for undo
local windows = {} ---@type table<aiserve.Side|'head', integer>
local home ---@type integer? the window to go back to
local answer ---@type fun(yes: boolean)

---@param text string
local function lines_of(text)
  return text == '' and {} or vim.split((text:gsub('\n$', '')), '\n', { plain = true })
end

---One side of a file with the decisions so far, and the first and last line of each open hunk in it.
---@param file aiserve.File
---@param side aiserve.Side
---@return string[], { hunk: aiserve.Hunk, first: integer, last: integer }[]
local function compose(file, side)
  local texts = { before = lines_of(file.before), after = lines_of(file.after) }
  local lines, open, copied = {}, {}, 0
  for _, hunk in ipairs(file.hunks) do
    vim.list_extend(lines, texts.before, copied + 1, hunk.before[1])
    local from, first = hunk.accepted == nil and side or hunk.accepted and 'after' or 'before', #lines + 1
    vim.list_extend(lines, texts[from], hunk[from][1] + 1, hunk[from][1] + hunk[from][2])
    if hunk.accepted == nil then
      table.insert(open, { hunk = hunk, first = first, last = math.max(first, #lines) })
    end
    copied = hunk.before[1] + hunk.before[2]
  end
  return vim.list_extend(lines, texts.before, copied + 1), open
end

---@return boolean inside whether it had the keyboard
local function close()
  local closing, inside = windows, vim.list_contains(vim.tbl_values(windows), vim.api.nvim_get_current_win())
  windows = {}
  for _, window in pairs(closing) do
    pcall(vim.api.nvim_win_close, window, true) -- the user may have closed it, or all the others
  end
  if inside and home and vim.api.nvim_win_is_valid(home) then
    vim.api.nvim_set_current_win(home)
  end
  tabline.restore()
  return inside
end

local actions = { close = close }

---Shows a file, at the first open hunk from `line` on.
---@param index integer
---@param line? integer
local function show(index, line)
  local file, open = files[index], {}
  shown = index
  for _, side in ipairs({ 'before', 'after' }) do
    local lines, buffer = nil, ui.scratch()
    lines, open = compose(file, side)
    ui.write(buffer, 0, lines)
    vim.bo[buffer].bufhidden = 'wipe'
    if not (windows[side] and vim.api.nvim_win_is_valid(windows[side])) then
      windows[side] = vim.api.nvim_open_win(buffer, false, { split = side == 'before' and 'left' or 'right' })
    end
    vim.api.nvim_win_set_buf(windows[side], buffer)
    vim.api.nvim_buf_set_name(buffer, ('aiserve://%s/%s'):format(side, file.path))
    vim.bo[buffer].filetype = vim.filetype.match({ filename = file.path, buf = buffer }) or ''
    ui.bind(buffer, actions)
    vim.api.nvim_win_call(windows[side], vim.cmd.diffthis)
  end
  local place = #files > 1 and (' (%d of %d)'):format(index, #files) or ''
  ui.set(
    windows.before,
    { winbar = ui.bar({ { ' ' .. file.path .. place .. (file.creates and ', a new file' or '') } }) }
  )
  ui.set(windows.after, { winbar = ' Proposed%=' .. ui.count(#open, 'hunk') .. ' left ' })
  local target = vim.iter(open):find(function(each)
    return each.last >= (line or 1)
  end) or open[1]
  vim.api.nvim_set_current_win(windows.after)
  vim.fn.cursor(target and target.first or 1, 1)
  vim.cmd('normal! zz')
end

---@param accepted boolean
---@param whole_file? boolean
local function decide(accepted, whole_file)
  local side, line = vim.api.nvim_get_current_win() == windows.before and 'before' or 'after', vim.fn.line('.')
  local _, open = compose(files[shown], side)
  -- Removed lines have no line of their own on the right, so the nearest hunk within a few lines counts.
  local hunks, nearest = {}, 4
  for _, each in ipairs(open) do
    local distance = math.max(each.first - line, line - each.last, 0)
    if whole_file then
      table.insert(hunks, each.hunk)
    elseif distance < nearest then
      hunks, nearest = { each.hunk }, distance
    end
  end
  if #hunks == 0 then
    return ui.say('The cursor is on no open hunk. ]c goes to the next.')
  end
  for _, hunk in ipairs(hunks) do
    hunk.accepted = accepted
  end
  table.insert(decided, { file = shown, hunks = hunks })
  for step = 0, #files - 1 do
    local index = (shown + step - 1) % #files + 1
    if #select(2, compose(files[index], side)) > 0 then
      return show(index, step == 0 and line or 1)
    end
  end
  answer(true)
end

function actions.accept_hunk()
  decide(true)
end

function actions.reject_hunk()
  decide(false)
end

function actions.accept_file()
  decide(true, true)
end

function actions.reject_file()
  decide(false, true)
end

function actions.yes()
  answer(true)
end

function actions.no()
  answer(false)
end

function actions.undo()
  local last = table.remove(decided)
  if last then
    for _, hunk in ipairs(last.hunks) do
      hunk.accepted = nil
    end
    show(last.file)
  end
end

function actions.next_file()
  show(shown % #files + 1)
end

function actions.previous_file()
  show((shown - 2) % #files + 1)
end

function actions.help()
  vim.cmd.help('aiserve-review')
end

---Puts the question, with any warning that it holds, and the keys above the diff.
---@param question string
local function head(question)
  local buffer = ui.scratch()
  local rows = {
    ui.hints({ 'accept_hunk' }, { 'reject_hunk' }, { 'accept_file' }, { 'reject_file' }),
    ui.hints({ 'yes', 'apply all' }, { 'no', 'discard all' }, { 'undo' }, { 'close', 'decide later' }),
  }
  ui.write(buffer, 0, { (question:gsub('\n', ' ')) })
  vim.bo[buffer].bufhidden = 'wipe'
  local namespace = vim.api.nvim_create_namespace('aiserve.review')
  vim.api.nvim_buf_set_extmark(buffer, namespace, 0, 0, { line_hl_group = 'AiserveApproval', virt_lines = rows })
  ui.bind(buffer, { yes = actions.yes, no = actions.no, close = close })
  windows.head = vim.api.nvim_open_win(buffer, false, { split = 'above', win = -1, style = 'minimal' })
  ui.set(windows.head, { wrap = true, linebreak = true, winfixheight = true })
  ui.set(windows.head, ui.rule)
  vim.api.nvim_win_set_height(windows.head, vim.api.nvim_win_text_height(windows.head, {}).all)
end

---@param approval aiserve.Event
---@param on_answer fun(yes: boolean)
function M.open(approval, on_answer)
  close()
  vim.cmd.stopinsert()
  files, answer, home = approval.files, on_answer, vim.api.nvim_get_current_win()
  vim.cmd('tabnew | setlocal bufhidden=wipe nobuflisted')
  windows.after = vim.api.nvim_get_current_win()
  tabline.name('Review')
  head(approval.text)
  show(shown)
end

---The hunks that a yes applies, or nil for all of them.
---@return table<string, integer[]>?
function M.hunks()
  local kept, partial = {}, false
  for _, file in ipairs(files) do
    for index, hunk in ipairs(file.hunks) do
      if hunk.accepted == false then
        partial = true
      else
        kept[file.path] = vim.list_extend(kept[file.path] or {}, { index - 1 })
      end
    end
  end
  return partial and kept or nil
end

function M.forget()
  if close() then
    local keys = { 'accept_hunk', 'reject_hunk', 'accept_file', 'reject_file', 'undo' }
    latekeys.drop(keys, 'The review has ended. :Aiserve undo takes back an applied edit.')
  end
  files, shown, decided = {}, 1, {}
end

return M
