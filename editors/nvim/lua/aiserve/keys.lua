-- What the keys do in the panel.

local chat = require('aiserve.chat')
local draft = require('aiserve.draft')
local links = require('aiserve.links')
local panel = require('aiserve.panel')
local source = require('aiserve.source')
local transcript = require('aiserve.transcript')
local ui = require('aiserve.ui')

local M = {}

local everywhere = {
  close = panel.close,
  help = function()
    vim.cmd.help('aiserve-keys')
  end,
}
for _, name in ipairs({ 'stop', 'retry', 'yes', 'no', 'review', 'new', 'history', 'model' }) do
  everywhere[name] = function()
    vim.cmd.Aiserve(name)
  end
end

---@return aiserve.Row
local function row_here()
  return transcript.rows[vim.fn.line('.')] or { text = '' }
end

---Makes an action on the block at the cursor, or else the nearest one above it in the turn.
---@param act fun(lines: string[], block: aiserve.Block)
local function on_block(act)
  return function()
    local here = row_here()
    for index = vim.fn.line('.'), here.turn and here.turn.first or math.huge, -1 do
      local block = transcript.rows[index].block
      if block and (block.fence or block == here.block) then
        return act(transcript.code(block), block)
      end
    end
    ui.say('The cursor is on no code block.')
  end
end

---@param step integer
local function to_turn(step)
  return function()
    for index = vim.fn.line('.') + step, step > 0 and #transcript.rows or 1, step do
      local turn = transcript.rows[index].turn
      if turn ~= (transcript.rows[index - 1] or {}).turn then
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
  if not block.closed then
    return ui.say('Only a complete code block of an answer can be applied.')
  end
  local text = table.concat({ '/apply', block.fence .. block.language, table.concat(lines, '\n'), block.fence }, '\n')
  chat.ask({ text = text, location = source.location() })
end)

function actions.open()
  local row, column = row_here(), vim.fn.col('.')
  if row.choice == '' then
    return chat.review()
  elseif row.choice then
    return chat.decide(row.choice)
  elseif row.place then
    local path = links.resolve(row.turn, row.place.path)
    if not path then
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
      vim.cmd(('keepjumps normal! %dG%dG'):format(row.fold.last, row.fold.first))
    end
  end
end

function actions.revise()
  local turn = row_here().turn
  if turn then
    draft.set(turn.text)
    draft.from = turn.id -- nil if it was never stored, so it is simply asked anew
    panel.focus()
  end
end

---@param buffer integer
function M.chat(buffer)
  vim.bo[buffer].formatlistpat, vim.bo[buffer].tabstop = [[^\s*\(\d\+[.)]\|[-*+❯]\)\s\+]], 4
  ui.bind(buffer, everywhere)
  ui.bind(buffer, actions)
  vim.keymap.set('n', '<2-LeftMouse>', actions.open, { buffer = buffer })
  for _, key in ipairs({ 'i', 'a', 'A', 'o' }) do
    vim.keymap.set('n', key, panel.focus, { buffer = buffer, desc = 'aiserve: write' })
  end
end

---@param buffer integer
function M.draft(buffer)
  vim.bo[buffer].completeopt = 'menuone,noselect'
  ui.bind(buffer, everywhere)
  ui.bind(buffer, { open = chat.send })
  ui.bind(buffer, { send = chat.send }, { 'n', 'i' })
  local function stop()
    vim.cmd(chat.current.running and 'Aiserve stop' or 'stopinsert')
  end
  ui.bind(buffer, { stop = stop }, 'i')
  vim.api.nvim_create_autocmd({ 'TextChangedI', 'TextChangedP' }, {
    buffer = buffer,
    callback = function()
      draft.complete(chat.current.id)
    end,
  })
end

return M
