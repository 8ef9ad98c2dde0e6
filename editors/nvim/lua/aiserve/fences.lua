-- Finds code fences line by line, while an answer arrives. The rules are those of the server's
-- aiserve/markup, and a test compares the two.

local M = {}

---@class aiserve.Fence the one that has opened a block
---@field fence string
---@field indent string
---@field language string
---@field nested integer the blocks that are open inside it

---Returns the fence that is open after a line. It does not change `open`, since an unfinished line is read again.
---@param text string
---@param open? aiserve.Fence
---@return aiserve.Fence?
function M.after(text, open)
  local indent, fence, info = text:match('^(%s*)(```+)([^`]*)$')
  if not fence then
    indent, fence, info = text:match('^(%s*)(~~~+)([^`]*)$')
  end
  if not fence or open and not vim.startswith(fence, open.fence) then
    return open
  elseif not open then
    return { fence = fence, indent = indent, language = (info:match('%S+') or ''):lower(), nested = 0 }
  elseif info:find('%S') or open.nested > 0 then
    -- Models seldom lengthen the outer fence, so one that names a language opens a nested block.
    return vim.tbl_extend('force', open, { nested = open.nested + (info:find('%S') and 1 or -1) })
  end
  local deeper = vim.startswith(indent, open.indent) and indent:sub(#open.indent + 1) or indent
  return (#indent >= #open.indent + 4 or deeper:find('\t')) and open or nil
end

return M
