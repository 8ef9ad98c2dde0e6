-- The panel's lines, each with what it stands for. Rows change only from some row to the end, so
-- the cost of a token does not grow with the conversation.

local ui = require('aiserve.ui')

local M = {}

---@class aiserve.Block a run of code
---@field language string
---@field first integer the rows of the code, without any fences
---@field last integer
---@field fence? string
---@field indent? string
---@field closed? boolean

---@class aiserve.Fold
---@field last integer its last row
---@field open? boolean
---@field made? integer the row at which a window has it

---@class aiserve.Row
---@field text string
---@field turn? aiserve.Turn
---@field chunks? aiserve.Chunk[] the colours of text that is shown as it is
---@field markdown? boolean
---@field block? aiserve.Block
---@field fold? aiserve.Fold that starts here
---@field place? { path: string, line: integer }
---@field button? [string, any] the name of an action in buttons.lua, and its argument
---@field painted? boolean

M.list = {} ---@type aiserve.Row[]
M.changed = 1 ---@type number the first row that the buffer lacks, or math.huge
M.turn = nil ---@type aiserve.Turn? the one that new rows belong to

---@param size integer
function M.truncate(size)
  if size < #M.list then
    M.changed = math.min(M.changed, size + 1)
  end
  for index = #M.list, size + 1, -1 do
    M.list[index] = nil
  end
end

---@param row aiserve.Row
---@return aiserve.Row
function M.add(row)
  row.turn = M.turn
  table.insert(M.list, row)
  M.changed = math.min(M.changed, #M.list)
  return row
end

---@param chunks aiserve.Chunk[]
---@return aiserve.Row
function M.line(chunks)
  local text = ''
  for _, chunk in ipairs(chunks) do
    chunk[1] = chunk[1]:gsub('\n', '↵')
    text = text .. chunk[1]
  end
  return M.add({ text = text, chunks = chunks })
end

---@param text string
---@return string[]
function M.split(text)
  return vim.split((text:gsub('\r\n', '\n'):gsub('\n+$', '')), '\n', { plain = true })
end

function M.gap()
  if #M.list > 0 and M.list[#M.list].text ~= '' then
    M.add({ text = '' })
  end
end

---@param text string
---@param group? string
function M.paragraph(text, group)
  M.gap()
  for _, each in ipairs(M.split(text)) do
    M.line({ { each, group } })
  end
end

---Starts a one-line step. Steps that follow each other stand together.
---@param chunks aiserve.Chunk[]
---@return aiserve.Row
function M.step(chunks)
  local last = M.list[#M.list]
  if last.markdown or last.block and last.block.fence then
    M.gap()
  end
  return M.line(chunks)
end

---Adds a row that acts when it is pressed.
---@param label string
---@param button [string, any]
---@param key? string the name of a key that does the same
function M.button(label, button, key)
  M.line({ { '  ' }, { '[' .. label .. ']', 'AiserveButton' }, { ' ' }, unpack(ui.hints({ key or '', '' })) }).button =
    button
end

---Makes the last row the head of a fold. The fold is kept in `owner`, so that it stays as the user left it.
---@param owner { fold?: aiserve.Fold }|table
---@param open? boolean at first
---@return aiserve.Fold
function M.fold(owner, open)
  owner.fold = owner.fold or { last = 0, open = open }
  owner.fold.last, M.list[#M.list].fold = #M.list, owner.fold
  return owner.fold
end

---@param lines string[]
---@param language string
function M.code(lines, language)
  local block = { language = language, first = #M.list + 1, last = #M.list + #lines }
  for _, text in ipairs(lines) do
    M.add({ text = text, block = block })
  end
end

---A block's code, without the indentation of the list that it is in.
---@param block aiserve.Block
---@return string[]
function M.code_of(block)
  local lines, indent = {}, block.indent or ''
  for index = block.first, block.last do
    local text = M.list[index].text
    table.insert(lines, vim.startswith(text, indent) and text:sub(#indent + 1) or text)
  end
  return lines
end

return M
