-- The panel's two windows: the conversation, and below it the draft.

local config = require('aiserve.config')
local paint = require('aiserve.paint')
local rows = require('aiserve.rows')
local ui = require('aiserve.ui')

local M = {}

local group = vim.api.nvim_create_augroup('aiserve.panel', {})
local buffers = {} ---@type table<'chat'|'draft', integer>
local windows = {} ---@type table<'chat'|'draft', integer>

---@param part 'chat'|'draft'
---@return integer
function M.buffer(part)
  if not (buffers[part] and vim.api.nvim_buf_is_loaded(buffers[part])) then
    buffers[part] = ui.scratch(part)
    require('aiserve.keys')[part](buffers[part])
    vim.bo[buffers[part]].filetype = 'aiserve_' .. part
  end
  return buffers[part]
end

---@param part 'chat'|'draft'
---@return integer?
function M.window(part)
  return windows[part] and vim.api.nvim_win_is_valid(windows[part]) and windows[part] or nil
end

---@return boolean
function M.is_open()
  return vim.list_contains(vim.api.nvim_tabpage_list_wins(0), M.window('chat'))
end

local function greet()
  local lines = {
    { { 'Ask about the code at the cursor.', 'AiserveMuted' } },
    {
      { '/', 'AiserveKey' },
      { ' commands  ', 'AiserveMuted' },
      { '@', 'AiserveKey' },
      { ' add code', 'AiserveMuted' },
    },
    ui.hints({ 'send' }, { 'history' }, { 'model' }, { 'mode' }),
  }
  vim.api.nvim_buf_set_extmark(0, paint.namespace, 0, 0, { virt_lines = lines })
end

---Notes which folds of the current window the user has opened or closed, from a row on.
---@param first number
local function remember_folds(first)
  for index = first, #rows.list do
    local row = rows.list[index]
    local made = row.fold and row.fold.made
    if made and vim.fn.foldlevel(made) > 0 then
      row.fold.open = vim.fn.foldclosed(made) < 0
    end
  end
end

---Writes the changed rows into the current window. Folds go with their lines and are made again by
---hand, since Neovim computes none while the user is in Insert mode.
local function write()
  local first, lines, folds = rows.changed, {}, {}
  remember_folds(first)
  for index = first, #rows.list do
    local row = rows.list[index]
    row.painted = false
    table.insert(lines, row.text)
    folds[index] = row.fold
  end
  vim.api.nvim_buf_clear_namespace(0, paint.namespace, first - 1, -1)
  ui.write(0, first - 1, {}) -- a line that is only replaced would keep its fold
  ui.write(0, first - 1, lines)
  rows.changed = math.huge
  for index, fold in pairs(folds) do
    fold.made = index
    vim.cmd(('%d,%dfold'):format(index, fold.last) .. (fold.open and ('|%dfoldopen'):format(index) or ''))
  end
  if #rows.list == 0 then
    greet()
  end
end

---Shows what is new in the transcript. The view follows it, unless the user has moved up.
---This runs in any mode, Terminal mode too, so it must not use :normal.
---@param to_end? boolean
function M.draw(to_end)
  local window = M.window('chat')
  if not window then
    return
  end
  local focused = window == vim.api.nvim_get_current_win()
  vim.api.nvim_win_call(window, function()
    local view = vim.fn.winsaveview()
    local at = focused and math.max(view.lnum, vim.fn.foldclosedend(view.lnum)) or vim.fn.line('w$') + 1
    local follow = to_end or at >= vim.fn.line('$')
    if rows.changed < math.huge then
      write()
    end
    vim.fn.winrestview(view)
    if follow then -- a jump from the top fills the window, with the last line at its foot
      vim.fn.winrestview({ topline = 1, skipcol = 0 })
      vim.fn.cursor(vim.fn.line('$'), vim.v.maxcol)
    end
    paint.visible()
  end)
end

function M.close()
  if M.window('chat') then
    vim.api.nvim_win_call(windows.chat, function()
      remember_folds(1)
    end)
  end
  local closing = windows
  windows = {}
  for _, window in pairs(closing) do
    if vim.api.nvim_win_is_valid(window) and not pcall(vim.api.nvim_win_close, window, true) then
      vim.api.nvim_open_win(vim.api.nvim_create_buf(true, false), true, { split = 'left', win = -1 }) -- it was the last
      vim.api.nvim_win_close(window, true)
    end
  end
end

---@param part 'chat'|'draft'
---@param layout vim.api.keyset.win_config
---@param options table<string, any>
local function split(part, layout, options)
  layout.style = 'minimal'
  windows[part] = vim.api.nvim_open_win(M.buffer(part), false, layout)
  ui.set(windows[part], { wrap = true, linebreak = true, breakindent = true, scrolloff = 0, foldcolumn = '1' })
  ui.set(windows[part], { winfixbuf = true, winfixwidth = true, diff = false, scrollbind = false, cursorbind = false })
  ui.set(windows[part], { winbar = ("%%{%%v:lua.require'aiserve.bar'.%s()%%}"):format(part) })
  ui.set(windows[part], options)
end

---Opens the panel in this tab, and leaves the focus where it is.
function M.open()
  if M.is_open() or vim.fn.getcmdwintype() ~= '' then -- No window can open beside the command-line window.
    return
  end
  M.close()
  local width = config.width > 1 and config.width
    or math.max(vim.o.columns * config.width, math.min(40, vim.o.columns / 2))
  split('chat', { split = config.side, win = -1, width = math.floor(width) }, {
    smoothscroll = true,
    breakindentopt = 'list:-1,min:10',
    conceallevel = 2,
    concealcursor = 'nc',
    foldenable = true,
    foldmethod = 'manual',
    foldminlines = 0,
    foldtext = '',
    statuscolumn = "%{%v:virtnum == 0 ? '%C' : ' '%}", -- A wrapped line would repeat its fold's arrow.
  })
  ui.set(windows.chat, ui.rule)
  split('draft', { split = 'below', win = windows.chat, height = 5 }, {
    winfixheight = true,
    statusline = '%#Normal# ' .. ui.bar(ui.hints({ 'send' }, { 'help' })) .. '%<',
    winhighlight = 'WinBar:Normal,WinBarNC:Normal,StatusLine:Normal,StatusLineNC:Normal',
  })
  rows.changed = 1
  M.draw(true)
end

---Opens the panel, with the cursor at the end of the draft.
function M.focus()
  M.open()
  vim.api.nvim_set_current_win(windows.draft)
  vim.fn.cursor(vim.fn.line('$'), 1)
  vim.cmd('startinsert!')
end

vim.api.nvim_create_autocmd('WinClosed', {
  group = group,
  callback = function(event)
    local closed, closing = tonumber(event.match), windows
    if closed == windows.chat or closed == windows.draft then
      vim.schedule(function()
        if windows == closing then
          M.close()
        end
      end)
    end
  end,
})

vim.api.nvim_create_autocmd({ 'WinResized', 'TabEnter' }, {
  group = group,
  callback = vim.schedule_wrap(function()
    M.draw()
  end),
})

-- The panel alone must not keep Neovim from quitting.
vim.api.nvim_create_autocmd('QuitPre', {
  group = group,
  callback = function()
    local others = vim.tbl_filter(function(window)
      return window ~= windows.chat and window ~= windows.draft and vim.api.nvim_win_get_config(window).relative == ''
    end, vim.api.nvim_tabpage_list_wins(0))
    if M.is_open() and vim.deep_equal(others, { vim.api.nvim_get_current_win() }) then
      M.close()
    end
  end,
})

-- No autocommand tells of an opened fold, and nothing may be changed during a redraw.
vim.api.nvim_set_decoration_provider(paint.namespace, {
  on_win = function(_, window, buffer)
    if buffer == buffers.chat then
      vim.schedule(function()
        if vim.api.nvim_win_is_valid(window) and rows.changed == math.huge then
          vim.api.nvim_win_call(window, paint.visible)
        end
      end)
    end
    return false
  end,
})

return M
