-- The panel's two windows: the conversation, and below it the draft.

local config = require('aiserve.config')
local paint = require('aiserve.paint')
local transcript = require('aiserve.transcript')
local ui = require('aiserve.ui')

local M = {}

local group = vim.api.nvim_create_augroup('aiserve.panel', {})
local buffers = {} ---@type table<'chat'|'draft', integer>
local windows = {} ---@type table<'chat'|'draft', integer>
local made = {} ---@type { fold: aiserve.Fold, last: integer }[] the folds that the window has

---@param part 'chat'|'draft'
---@return integer
function M.buffer(part)
  if not (buffers[part] and vim.api.nvim_buf_is_loaded(buffers[part])) then
    buffers[part] = ui.scratch(part)
    require('aiserve.keys')[part](buffers[part])
    vim.bo[buffers[part]].filetype = 'aiserve_' .. part
    transcript.changed = part == 'chat' and 1 or transcript.changed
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

---Brings the current window's folds up to date. They are made by hand, since Neovim computes
---none while the user is in Insert mode.
local function refold()
  local folds = transcript.folds
  for index = math.max(1, #made), #folds do
    local fold, old = folds[index], made[index]
    if fold.last > fold.first and not (old and old.fold == fold and old.last == fold.last) then
      if vim.fn.foldlevel(fold.first) > 0 then
        fold.open = vim.fn.foldclosed(fold.first) < 0
        vim.cmd(('keepjumps normal! %dGzD'):format(fold.first))
      end
      vim.cmd.fold({ range = { fold.first, fold.last } })
      if fold.open then
        vim.cmd.foldopen({ range = { fold.first } })
      end
    end
    made[index] = { fold = fold, last = fold.last }
  end
end

local function write()
  local buffer = M.buffer('chat')
  local first, lines = transcript.changed, {}
  for index = first, #transcript.rows do
    transcript.rows[index].painted = false
    table.insert(lines, transcript.rows[index].text)
  end
  -- Marks go by where they start: the background of the row above ends in this one.
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, paint.namespace, { first - 1, 0 }, -1, {})) do
    vim.api.nvim_buf_del_extmark(buffer, paint.namespace, mark[1])
  end
  ui.write(buffer, first - 1, lines)
  transcript.changed = #transcript.rows + 1
  if #transcript.rows == 0 then
    local welcome = {
      { { 'Ask about the code at the cursor.', 'AiserveMuted' } },
      {
        { '/', 'AiserveKey' },
        { ' for commands, ', 'AiserveMuted' },
        { '@', 'AiserveKey' },
        { ' to add code', 'AiserveMuted' },
      },
      {},
      ui.hints({ 'history' }, { 'model' }, { 'help' }),
    }
    vim.api.nvim_buf_set_extmark(buffer, paint.namespace, 0, 0, { virt_lines = welcome })
  end
end

---Shows what is new in the transcript. The view follows it, unless the user has moved up.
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
    if #made > 0 and made[#made].fold ~= transcript.folds[#made] then
      made = {}
      vim.cmd('normal! zE')
    end
    write()
    refold()
    vim.fn.winrestview(view)
    if follow then
      vim.fn.cursor(vim.fn.line('$'), vim.v.maxcol)
      vim.cmd('normal! zb')
    end
    paint.visible()
  end)
end

function M.close()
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
  ui.set(windows[part], { winbar = ("%%{%%v:lua.require'aiserve.chat'.bar('%s')%%}"):format(part) })
  ui.set(windows[part], options)
end

---Opens the panel in this tab, and leaves the focus where it is.
function M.open()
  if M.is_open() then
    return
  end
  M.close()
  local width = config.width > 1 and config.width or vim.o.columns * config.width
  split('chat', { split = config.side, win = -1, width = math.floor(width) }, {
    smoothscroll = true,
    breakindentopt = 'list:-1,min:10',
    conceallevel = 2,
    concealcursor = 'nc',
    foldenable = true,
    foldmethod = 'manual',
    foldtext = '',
    fillchars = 'eob: ,fold: ,foldopen:▾,foldclose:▸,foldsep: ,stl:─,stlnc:─',
    statusline = '%#WinSeparator#%=',
    winhighlight = 'Folded:AiserveNone,FoldColumn:AiserveMuted,WinBar:Normal,WinBarNC:Normal',
  })
  split('draft', { split = 'below', win = windows.chat, height = 5 }, {
    winfixheight = true,
    statusline = '%#Normal# ' .. ui.bar(ui.hints({ 'send' }, { 'stop' }, { 'help' })) .. '%<',
    winhighlight = 'WinBar:Normal,WinBarNC:Normal',
  })
  made = {}
  vim.api.nvim_win_call(windows.chat, function()
    vim.cmd('normal! zE')
  end)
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
        if vim.api.nvim_win_is_valid(window) and transcript.changed > #transcript.rows then
          vim.api.nvim_win_call(window, paint.visible)
        end
      end)
    end
    return false
  end,
})

return M
