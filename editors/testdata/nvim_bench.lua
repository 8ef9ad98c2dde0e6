-- Runs a second Neovim with the plugin on a pseudo-terminal, and times what appears on it.
-- Prints lines of "value unit" for BenchmarkNeovim.

local function now()
  local seconds, microseconds = vim.uv.gettimeofday()
  return seconds * 1e3 + microseconds / 1e3
end

local function report(name, samples)
  assert(#samples > 0, 'no samples of ' .. name)
  table.sort(samples)
  io.write(samples[math.ceil(#samples / 2)], ' ', name, '-ms\n')
  if #samples >= 100 then
    io.write(samples[math.ceil(#samples * 0.95)], ' ', name, '-p95-ms\n')
  end
end

local function start_up()
  local samples = {}
  for _ = 1, 21 do
    local log = vim.fn.tempname()
    vim.system({ 'nvim', '--headless', '-i', 'NONE', '--startuptime', log, '+quit' }):wait()
    local line = assert(table.concat(vim.fn.readfile(log), '\n'):match('[^\n]*plugin/aiserve.lua'))
    table.insert(samples, tonumber(line:match('^%S+%s+(%S+)')))
  end
  return samples
end

local function store_turns(count)
  local conversation
  for index = 1, count do
    local result, failure =
      require('aiserve.server').await('aiserve/chat', { text = 'Question ' .. index, conversation = conversation })
    conversation = assert(result, failure).conversation
  end
end

local tail, delays, seen = '', {}, {}
local terminal, awaited, finished

local function on_output(_, data)
  local arrived, output = now(), tail .. table.concat(data, '\n')
  tail, finished = output:sub(-20), finished or output:find('Finished')
  for stamp in output:gmatch('T(%d+)T') do -- the model writes the time into its answer
    if not seen[stamp] then
      seen[stamp] = true
      table.insert(delays, arrived - tonumber(stamp) / 1e3)
    end
  end
  if awaited and output:find(awaited) then
    tail, awaited = '', nil
  end
end

local function time(keys, until_text)
  local start = now()
  awaited = until_text
  vim.fn.chansend(terminal, keys)
  local shown = vim.wait(60000, function()
    return not awaited
  end, 0)
  assert(shown, 'gave up waiting for ' .. until_text)
  return now() - start
end

-- Types a key every 30 ms. Each is a character that is not on the screen yet.
local function typing(count)
  local samples = {}
  for index = 1, count do
    local key = vim.fn.nr2char(0x4e00 + index)
    table.insert(samples, time(key, key))
    vim.wait(30)
  end
  time('\21x§', '§')
  return samples
end

report('start-up', start_up())
vim.cmd.edit('cart.go')
store_turns(250)
local command = { 'nvim', '-n', '-i', 'NONE', 'cart.go' }
terminal = vim.fn.jobstart(command, { pty = true, width = 200, height = 60, on_stdout = on_output })
time('', 'Total')
time(':Aiserve\r', 'commands')
report('idle-key', typing(200))
report('reopen', { time('\28\14:Aiserve resume\r', 'Question 250') })
time('ccGo on\19', 'T%d+T')
report('streaming-key', typing(200))
assert(not finished, 'the answer ended before the typing did')
time('', 'Finished')
report('model-to-screen', delays)
vim.fn.jobstop(terminal)
