-- Colours a row once, when it comes into view. A highlighter on the whole buffer would parse the
-- conversation again for each token, and a block that one answer left open would spoil the next.

local links = require('aiserve.links')
local rows = require('aiserve.rows')
local ui = require('aiserve.ui')

local M = {}

M.namespace = vim.api.nvim_create_namespace('aiserve')

local longest = 2000 -- bytes of a line that is still coloured
local lead_in = 60 -- lines of a block that are read before those in view

---@alias aiserve.Mark fun(line: integer, from: integer, to: integer, group: string?, conceal: string?)

---@param lines string[]
---@param language string
---@param first integer the first line to mark
---@param mark aiserve.Mark
local function by_parser(lines, language, first, mark)
  local text = table.concat(lines, '\n') .. '\n'
  local parser = vim.treesitter.get_string_parser(text, language)
  parser:parse(true)
  parser:for_each_tree(function(tree, owner)
    local query = vim.treesitter.query.get(owner:lang(), 'highlights')
    if not query then
      return
    end
    for id, node, metadata in query:iter_captures(tree:root(), text, first - 1, #lines) do
      local top, left, bottom, right = node:range()
      local name, conceal = query.captures[id], metadata.conceal or metadata[id] and metadata[id].conceal
      local group = not (name:find('^_') or name:find('spell$')) and '@' .. name .. '.' .. owner:lang() or nil
      for line = math.max(top + 1, first), math.min(bottom + 1, #lines) do
        local from, to = line == top + 1 and left or 0, line == bottom + 1 and right or #lines[line]
        mark(line, from, to, group, conceal --[[@as string?]])
      end
    end
  end)
end

local readers = {} ---@type table<string, integer> a hidden buffer for each syntax

---Neovim comes with few parsers, but with a syntax file for nearly every language.
---@param lines string[]
---@param filetype string
---@param first integer
---@param mark aiserve.Mark
local function by_syntax(lines, filetype, first, mark)
  if not (readers[filetype] and vim.api.nvim_buf_is_loaded(readers[filetype])) then
    readers[filetype] = ui.scratch()
    vim.bo[readers[filetype]].syntax = filetype
  end
  ui.write(readers[filetype], 0, lines)
  vim.api.nvim_buf_call(readers[filetype], function()
    for line = first, #lines do
      local from, id = 0, 0
      for column = 0, #lines[line] do
        local next_id = vim.fn.synID(line, column + 1, 1)
        if next_id ~= id and id ~= 0 then
          mark(line, from, column, vim.fn.synIDattr(id, 'name'))
        end
        from, id = next_id == id and from or column, next_id
      end
    end
  end)
end

---@type table<string, string|false>
local filetypes = { [''] = false, ['c#'] = 'cs', console = 'sh', csharp = 'cs', golang = 'go', shell = 'sh' }

---A model names the language, and syntax/ also holds scripts such as 2html, so only a real file type counts.
---@param language string
---@return string|false
local function filetype_of(language)
  language = language:lower()
  if filetypes[language] == nil then
    filetypes[language] = #vim.api.nvim_get_runtime_file('ftplugin/' .. language .. '.{vim,lua}', false) > 0
        and language
      or vim.filetype.match({ filename = 'block.' .. language })
      or false
  end
  return filetypes[language]
end

---@param buffer integer
---@param offset integer what to add to a line to get its row
---@param shift? integer what to add to its columns. Only prose has one: nothing in code may be concealed
---@return aiserve.Mark
local function marker(buffer, offset, shift)
  return function(line, from, to, group, conceal)
    local options = { end_col = to + (shift or 0), hl_group = group, conceal = shift and conceal, strict = false }
    vim.api.nvim_buf_set_extmark(buffer, M.namespace, offset + line - 1, from + (shift or 0), options)
  end
end

---@param buffer integer
---@param block aiserve.Block
---@param first integer
---@param last integer
local function paint_code(buffer, block, first, last)
  local filetype = filetype_of(block.language)
  if not filetype then
    return
  end
  local offset, lines = math.max(block.first, first - lead_in) - 1, {}
  for index = offset + 1, last do
    table.insert(lines, rows.list[index].text:sub(1, longest))
  end
  local language = vim.treesitter.language.get_lang(filetype) or filetype
  if vim.treesitter.language.add(language) and vim.treesitter.query.get(language, 'highlights') then
    by_parser(lines, language, first - offset, marker(buffer, offset))
  else
    by_syntax(lines, filetype, first - offset, marker(buffer, offset))
  end
end

---@param buffer integer
---@param index integer
---@param block aiserve.Block
local function paint_frame(buffer, index, block)
  local text, options = rows.list[index].text, { line_hl_group = 'AiserveCode', hl_mode = 'combine' }
  if index < block.first or index > block.last then -- a fence
    local mark = marker(buffer, index - 1, 0)
    mark(1, 0, #text, 'AiserveMuted')
    mark(1, 0, select(2, text:find('[`~]+')) or 0, nil, '')
  end
  if index < block.first then
    options.virt_text, options.virt_text_pos = ui.hints({ 'copy' }, { 'insert' }, { 'apply' }), 'eol_right_align'
  end
  vim.api.nvim_buf_set_extmark(buffer, M.namespace, index - 1, 0, options)
end

---@param text string
local function as_letters(text)
  return ('x'):rep(#text)
end

---@param text string a line of Markdown with no indentation
---@param mark aiserve.Mark
local function paint_prose(text, mark)
  -- Markdown takes __init__.py for emphasis, and takes none after Chinese punctuation. Letters stand in for both.
  local plain = text:gsub('[\128-\255]+', as_letters):gsub('[%w_]*[%w_][./][%w_./]*%w', as_letters)
  local box, state = text:match('^[-*+] ()%[([ xX])%] ')
  by_parser({ box and plain:gsub('%[.%]', as_letters, 1) or plain }, 'markdown', 1, mark)
  if box then
    mark(1, box - 1, box + 2, 'AiserveDone', state == ' ' and '☐' or '☑')
  end
  for first, after in text:gsub('`[^`]*`', as_letters):gmatch('()<[bB][rR] ?/?>()') do
    mark(1, first - 1, after - 1, 'AiserveMuted', '↵')
  end
end

---@param buffer integer
---@param index integer
local function paint_row(buffer, index)
  local row, mark = rows.list[index], marker(buffer, index - 1)
  if row.block then
    paint_frame(buffer, index, row.block)
  elseif row.chunks then
    local column = 0
    for _, chunk in ipairs(row.chunks) do
      mark(1, column, column + #chunk[1], chunk[2])
      column = column + #chunk[1]
    end
  elseif row.text ~= '' and #row.text <= longest then
    local indent, text = row.text:match('^(%s*)(.*)') -- alone, a nested item would be read as code
    paint_prose(text, marker(buffer, index - 1, #indent))
    local function underline()
      -- The row may have moved or been drawn again while the server was asked.
      if (rows.list[index] or {}).text == row.text and vim.api.nvim_buf_is_loaded(buffer) and index < rows.changed then
        for _, link in ipairs(links.known(row, underline)) do
          mark(1, link.first - 1, link.last, 'AiserveLink')
        end
      end
    end
    underline()
  end
end

---Paints what the current window shows.
function M.visible()
  local buffer, index = vim.api.nvim_get_current_buf(), vim.fn.line('w0')
  local bottom = math.min(vim.fn.line('w$') + 1, #rows.list)
  local runs = {} ---@type table<aiserve.Block, [integer, integer]>
  while index <= bottom do
    local row = rows.list[index]
    if not row.painted then
      row.painted = true
      paint_row(buffer, index)
      if row.block and index >= row.block.first and index <= row.block.last then
        runs[row.block] = { runs[row.block] and runs[row.block][1] or index, index }
      end
    end
    index = math.max(index, vim.fn.foldclosedend(index)) + 1
  end
  for block, run in pairs(runs) do
    paint_code(buffer, block, run[1], run[2])
  end
end

return M
