-- The places in files that an answer names. The server finds them.

local server = require('aiserve.server')

local M = {}

---@class aiserve.Link
---@field first integer its bytes in the line, from 1
---@field last integer
---@field path string absolute
---@field line integer

---@param row aiserve.Row
local function params_for(row)
  local paths = vim.tbl_map(function(slice)
    return slice.path
  end, row.turn.slices or {})
  return { text = row.text, root = row.turn.root, paths = paths }
end

---Finds the server's links in a row, in order. It gives the longest first, since one may hold another.
---@param text string
---@param found { text: string, path: string, line: integer }[]
---@return aiserve.Link[]
local function place(text, found)
  local links = {}
  for _, link in ipairs(found) do
    text = text:gsub('()' .. vim.pesc(link.text) .. '%f[%D]', function(first)
      table.insert(links, { first = first, last = first + #link.text - 1, path = link.path, line = link.line })
      return (' '):rep(#link.text)
    end)
  end
  table.sort(links, function(a, b)
    return a.first < b.first
  end)
  return links
end

---A row's links, if they are known. Otherwise they are asked for, and `arrived` is called if there are any.
---@param row aiserve.Row
---@param arrived fun()
---@return aiserve.Link[]
function M.known(row, arrived)
  local turn = row.turn
  if not (turn and row.text:find(':%d')) then
    return {}
  end
  turn.links = turn.links or {}
  if not turn.links[row.text] and server.is_running() then
    turn.links[row.text] = {}
    server.request('aiserve/markup', params_for(row), function(_, result)
      if result and result.links[1] then
        turn.links[row.text] = place(row.text, result.links)
        arrived()
      end
    end)
  end
  return turn.links[row.text] or {}
end

---A row's links as they are now.
---@param row aiserve.Row
---@return aiserve.Link[]
function M.find(row)
  local result = row.turn and row.text:find(':%d') and server.await('aiserve/markup', params_for(row))
  return result and place(row.text, result.links) or {}
end

return M
