-- The connection: one server for all buffers, started from lsp/aiserve.lua whenever none is running.

local M = {}

local listeners = {} ---@type table<string, fun(event: aiserve.Event)> by progress token
local tokens = 0
local watching = false
local adopted ---@type vim.lsp.Client?

---@class aiserve.ServerConfig: vim.lsp.Config
---@field diagnostics_in fun(buffer: integer): table[]
---@field reload_clean_buffers fun()

---@return aiserve.ServerConfig
function M.config()
  return vim.lsp.config.aiserve --[[@as aiserve.ServerConfig]]
end

---@param buffer integer
---@return boolean
function M.is_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == '' and name ~= '' and not name:match('^%a[%w+.-]+://')
end

---@return string? advice if the server's program is not there
function M.missing()
  local command = M.config().cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    return command[1]
      .. ' was not found. Run "go install ./cmd/aiserve" in its repository and put it on PATH,'
      .. ' or say where it is: see :help aiserve-server.'
  end
end

---@param path? string a file or folder
---@return string?
function M.root(path)
  return vim.fs.root(path or vim.fn.getcwd(), M.config().root_markers or {})
end

---@param client vim.lsp.Client
local function adopt(client)
  client.handlers['$/progress'] = function(err, params, context)
    if listeners[params.token] then
      if params.value.applied or params.value.status == 'done' then
        M.config().reload_clean_buffers()
      end
      return listeners[params.token](params.value)
    end
    return vim.lsp.handlers['$/progress'](err, params, context)
  end
  client.handlers['aiserve/jobsChanged'] = function(_, news)
    require('aiserve.jobs').changed(news)
  end
  client.commands['aiserve.ask'] = function(command)
    local argument = command.arguments[1] --[[@as aiserve.Question]]
    require('aiserve.chat').ask({ text = argument.text, location = argument.location })
  end
  client.commands['aiserve.resume'] = function()
    require('aiserve.pickers').resume()
  end
  require('aiserve.inline').follow_typing(client)
  adopted = client
end

---@param buffer integer
local function wanted(buffer)
  local largest = 16 * 2 ^ 20 -- the server reads no more, and to send it would freeze Neovim
  return vim.api.nvim_buf_is_loaded(buffer)
    and M.is_file(buffer)
    and vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= largest
end

---Starts the server unless it runs, and shows it every open file: it would edit any other on disk.
---@return vim.lsp.Client?
local function start()
  local config = vim.deepcopy(M.config())
  config.root_dir = M.root(M.is_file(0) and vim.api.nvim_buf_get_name(0) or nil)
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  local client = id and vim.lsp.get_client_by_id(id)
  if not client then
    return nil
  elseif client ~= adopted then
    adopt(client)
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if not client.attached_buffers[buffer] and wanted(buffer) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
  return client
end

---Attaches the server to the files that are open, and to each that is opened from now on.
function M.watch()
  if watching then
    return
  end
  watching = true
  local function attach()
    if vim.iter(vim.api.nvim_list_bufs()):any(M.is_file) and not M.missing() then
      start()
    end
  end
  local group = vim.api.nvim_create_augroup('aiserve.server', {})
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
    group = group,
    callback = vim.schedule_wrap(attach),
  })
  vim.api.nvim_create_autocmd('LspAttach', {
    group = group,
    callback = function(event)
      if adopted and event.data.client_id == adopted.id then
        require('aiserve.inline').attach(event.buf)
      end
    end,
  })
  attach()
end

---@return boolean
function M.is_running()
  return adopted ~= nil and not adopted:is_stopped()
end

---@param text? string
---@return aiserve.Failure
local function offline(text)
  return { text = text or '', actions = { 'retry' }, offline = true }
end

local function stopped()
  return 'The server has stopped, and the next question starts it again. Its log is ' .. vim.lsp.log.get_filename()
end

---@return vim.lsp.Client? client once it is ready
---@return string? failure
function M.connect()
  M.watch()
  local missing = M.missing()
  local client = not missing and start() or nil
  vim.wait(5000, function()
    return not client or client.initialized or client:is_stopped()
  end, 2)
  if client and client.initialized and not client:is_stopped() then
    return client
  end
  return nil, missing or ('The server did not start. Its log is ' .. vim.lsp.log.get_filename())
end

---Calls `done` exactly once, even if the server is missing or dies.
---@param method string
---@param params table
---@param done fun(failure: aiserve.Failure?, result: any)
---@param on_event? fun(event: aiserve.Event)
---@return fun() cancel
function M.request(method, params, done, on_event)
  local client, failure = M.connect()
  if not client then
    done(offline(failure))
    return function() end
  end
  tokens = tokens + 1
  local token, watchdog = 'aiserve.' .. tokens, assert(vim.uv.new_timer())
  listeners[token] = on_event
  local function finish(...)
    if not watchdog:is_closing() then
      watchdog:close()
      listeners[token] = nil
      done(...)
    end
  end
  -- Neovim drops the requests of a server that has died.
  local function check()
    if client:is_stopped() then
      finish(offline(stopped()))
    end
  end
  watchdog:start(250, 250, vim.schedule_wrap(check))

  params = vim.tbl_extend('keep', vim.empty_dict(), params, { partialResultToken = on_event and token })
  ---@diagnostic disable-next-line: param-type-mismatch
  local _, id = client:request(method, params, function(err, result)
    finish(err and (type(err.data) == 'table' and err.data or { text = err.message, actions = { 'retry' } }), result)
  end)
  return function()
    if id and client.requests[id] then
      client:cancel_request(id)
    end
  end
end

---Like request, but tells the user of a failure.
---@param method string
---@param params table
---@param done? fun(result: any)
function M.call(method, params, done)
  M.request(method, params, function(failure, result)
    if failure then
      require('aiserve.ui').say(failure.text, vim.log.levels.ERROR)
    elseif done then
      done(result)
    end
  end)
end

---Like request, but waits for a moment.
---@param method string
---@param params table
---@param patience? integer in milliseconds
---@return any result
---@return string? failure
function M.await(method, params, patience)
  local answer = { waiting = true, failure = 'The server did not answer.' }
  M.request(method, params, function(failure, result)
    answer = { result = result, failure = failure and failure.text }
  end)
  vim.wait(patience or 2000, function()
    return not answer.waiting
  end, 2)
  return answer.result, answer.failure
end

function M.restart()
  if adopted then
    adopted:stop(true)
  end
  M.call('aiserve/status', {})
end

return M
