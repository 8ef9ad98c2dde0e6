-- What the keys do in the panel.

local approval = require('aiserve.approval')
local buttons = require('aiserve.buttons')
local chat = require('aiserve.chat')
local draft = require('aiserve.draft')
local links = require('aiserve.links')
local panel = require('aiserve.panel')
local rows = require('aiserve.rows')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local ui = require('aiserve.ui')

local M = {}

local everywhere = {
  close = panel.close,
  help = function()
    vim.cmd.help('aiserve-keys')
  end,
}
for _, name in ipairs({ 'stop', 'retry', 'yes', 'no', 'review', 'new', 'history', 'model', 'mode', 'jobs' }) do
  everywhere[name] = function()
    vim.cmd.Aiserve(name)
  end
end

---@return aiserve.Row
local function row_here()
  return rows.list[vim.fn.line('.')] or { text = '' }
end

---Makes an action on the block at the cursor, or else the nearest one above it in the turn.
---@param act fun(lines: string[], block: aiserve.Block)
local function on_block(act)
  return function()
    local here = row_here()
    for index = math.min(vim.fn.line('.'), #rows.list), 1, -1 do
      local block = rows.list[index].block
      if rows.list[index].turn ~= here.turn then
        break
      elseif block and (block.fence or block == here.block) then
        return act(rows.code_of(block), block)
      end
    end
    ui.say('The cursor is on no code block.')
  end
end

---@param step integer
local function to_turn(step)
  return function()
    for index = vim.fn.line('.') + step, step > 0 and #rows.list or 1, step do
      local turn = rows.list[index].turn
      if turn and turn ~= (rows.list[index - 1] or {}).turn then
        return vim.cmd('normal! ' .. index .. 'Gzt')
      end
    end
  end
end

local actions = { next_turn = to_turn(1), previous_turn = to_turn(-1) }

actions.copy = on_block(function(lines)
  vim.fn.setreg(vim.v.register, lines, 'l')
  ui.say('Copied ' .. ui.count(#lines, 'line') .. '.', vim.log.levels.INFO)
end)

actions.insert = on_block(function(lines)
  local window = source.window()
  if not window then
    return ui.say('No window in this tab holds code.')
  end
  vim.api.nvim_set_current_win(window)
  vim.api.nvim_put(lines, 'l', true, false)
end)

actions.apply = on_block(function(lines, block)
  if ui.is_double_press('apply') then
    return
  elseif not block.closed then
    return ui.say('Only a complete code block of an answer can be applied.')
  end
  local text = table.concat({ '/apply', block.fence .. block.language, table.concat(lines, '\n'), block.fence }, '\n')
  chat.ask({ text = text, location = source.location() })
end)

function actions.open()
  local row, column = row_here(), vim.fn.col('.')
  if row.button then
    return buttons[row.button[1]](row.button[2])
  elseif row.place then
    local path = vim.fs.joinpath(row.turn.root or '.', row.place.path)
    if vim.fn.filereadable(path) == 0 and vim.fn.bufloaded(path) == 0 then
      return ui.say(row.place.path .. ' is not on disk.')
    end
    return source.jump(path, row.place.line)
  end
  local found = vim.fn.foldclosed('.') < 0 and links.find(row) or {}
  local link = vim.iter(found):find(function(each)
    return each.last >= column
  end) or found[#found]
  if link then
    source.jump(link.path, link.line)
  elseif vim.fn.foldlevel('.') > 0 then
    vim.cmd('normal! za')
    if row.fold then -- a visit to its end scrolls it into view
      vim.cmd(('keepjumps normal! %dG%dG'):format(row.fold.last, vim.fn.line('.')))
    end
  end
end

function actions.undo_turn()
  local changes = vim.iter((row_here().turn or {}).events or {}):find(function(event)
    return event.type == 'changes' and event.files
  end)
  if not changes then
    return ui.mention('The turn at the cursor has changed no files.')
  end
  chat.undo(changes.id)
end

function actions.revise()
  local turn = row_here().turn
  if turn then
    draft.revise(turn)
    panel.focus()
  end
end

---@param buffer integer
function M.chat(buffer)
  vim.bo[buffer].formatlistpat, vim.bo[buffer].tabstop = [[^\s*\(\d\+[.)]\|[-*+❯]\)\s\+]], 4
  ui.bind(buffer, everywhere)
  ui.bind(buffer, actions)
  ui.map(buffer, 'n', '<2-LeftMouse>', actions.open, 'open')
  for _, click in ipairs({ '<3-LeftMouse>', '<4-LeftMouse>' }) do -- A second double click would start Visual mode.
    vim.keymap.set('n', click, '<Nop>', { buffer = buffer })
  end
  for _, key in ipairs({ 'i', 'a', 'A', 'o' }) do
    vim.keymap.set('n', key, panel.focus, { buffer = buffer, desc = 'aiserve: write' })
  end
end

---@param buffer integer
function M.draft(buffer)
  vim.bo[buffer].completeopt = 'menuone,noselect'
  ui.bind(buffer, everywhere)
  ui.bind(buffer, { open = chat.send, undo_turn = chat.undo })
  ui.bind(buffer, { send = chat.send }, { 'n', 'i' })
  local function stop()
    vim.cmd(shown.current.running and 'Aiserve stop' or 'stopinsert')
  end
  ui.bind(buffer, { stop = stop }, 'i')
  vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, { buffer = buffer, callback = approval.follow_draft })
  vim.api.nvim_create_autocmd({ 'TextChangedI', 'TextChangedP' }, {
    buffer = buffer,
    callback = function()
      draft.complete(shown.current.id)
    end,
  })
end

return M
