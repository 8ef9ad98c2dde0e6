-- Reads a JSON list of Markdown texts, and prints the lines of each one's fences as the panel finds them.

local fences = dofile(arg[1])

for _, text in ipairs(vim.json.decode(io.read('*a'))) do
  local open
  for number, line in ipairs(vim.split(text, '\n')) do
    local after = fences.after(line, open)
    if (after == nil) ~= (open == nil) then
      io.write(number, ' ')
    end
    open = after
  end
  io.write('\n')
end
