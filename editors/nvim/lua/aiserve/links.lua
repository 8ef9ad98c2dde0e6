-- Finds path:line in an answer.

local M = {}

---@class aiserve.Link
---@field first integer its bytes in the line, from 1
---@field last integer
---@field path string absolute
---@field line integer

---The file that a turn means by a path. Models often leave out the folders of one that they were sent.
---@param turn aiserve.Turn
---@param path string
---@return string?
function M.resolve(turn, path)
  local candidates = { path }
  for _, slice in ipairs(turn.slices or {}) do
    if vim.endswith(slice.path, '/' .. path) then
      table.insert(candidates, slice.path)
    end
  end
  for _, candidate in ipairs(candidates) do
    local absolute = vim.fn.isabsolutepath(candidate) == 1 and candidate or vim.fs.joinpath(turn.root or '.', candidate)
    -- On Windows, even to look at //host/share sends that host the user's name.
    if not absolute:find('^[/\\][/\\]') and (vim.uv.fs_stat(absolute) or {}).type == 'file' then
      return absolute
    end
  end
end

---@param row aiserve.Row
---@return aiserve.Link[]
function M.find(row)
  local links = {}
  for first, path, line, after in row.text:gmatch('()([^%c:]+):(%d+)[%d-]*()') do
    -- Where a path starts is unclear, since it may hold spaces and brackets. The longest that exists wins.
    local start = math.max(1, #path - 200) ---@type integer?
    while start do
      local file = M.resolve(row.turn, path:sub(start))
      if file then
        table.insert(links, { first = first + start - 1, last = after - 1, path = file, line = tonumber(line) })
        break
      end
      start = path:match('[%s`*"\'(<@%[\128-\191]()[^\128-\191]', start)
    end
  end
  return links
end

return M
