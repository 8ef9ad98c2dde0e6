-- Inline completion is Neovim's own, from 0.12 on. This switches it on, and keeps its suggestion in step with the text.

local server = require('aiserve.server')

local M = {}

---What is left of a suggestion in a line that has changed. Nothing is, unless the user has typed only its start.
---@param item { insertText: string, range: lsp.Range }
---@param asked string the line when the suggestion was asked for
---@param line string
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return lsp.InlineCompletionItem?
local function typed_through(item, asked, line, encoding)
  local from = vim.str_byteindex(asked, encoding, item.range.start.character, false)
  local to = vim.str_byteindex(asked, encoding, item.range['end'].character, false)
  local typed = item.insertText:sub(1, math.max(0, #line - #asked))
  local rest = item.insertText:sub(#typed + 1)
  if line ~= asked:sub(1, from) .. typed .. asked:sub(from + 1) or rest == asked:sub(from + 1, to) then
    return nil
  end
  local function position(byte)
    return { line = item.range.start.line, character = vim.str_utfindex(line, encoding, byte + #typed, false) }
  end
  return { insertText = rest, range = { start = position(from), ['end'] = position(to) } }
end

---By buffer, the function that gives Neovim the latest reply. With `true`, it withdraws that for good.
local latest = {} ---@type table<integer, fun(withdraw?: boolean)?>

---Neovim keeps a suggestion until the next reply, and would accept it at its old columns. So its
---handler is given the reply again at each change, before any further key is read.
---@param client vim.lsp.Client
---@param buffer integer
---@param row integer
---@param handler lsp.Handler
---@return lsp.Handler
local function following(client, buffer, row, handler)
  local asked, outdated = vim.fn.getbufoneline(buffer, row + 1), false
  local answered, item, context

  local function offer(withdraw)
    outdated = outdated or withdraw
    if vim.lsp.buf_is_attached(buffer, client.id) and vim.lsp.inline_completion.is_enabled({ bufnr = buffer }) then
      local line = vim.fn.getbufoneline(buffer, row + 1)
      local left = item and not outdated and typed_through(item, asked, line, client.offset_encoding)
      handler(nil, { items = { left or nil } }, context)
    end
  end

  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function(_, _, _, first, last, new_last)
      outdated = outdated or first ~= row or last ~= row + 1 or new_last ~= last
      if latest[buffer] == offer then
        offer()
      end
      return answered and latest[buffer] ~= offer or outdated -- true ends these calls
    end,
  })

  return function(failure, result, ctx)
    answered, item, context = true, result and result.items[1], ctx
    if failure then
      return handler(failure, result, ctx)
    end
    latest[buffer] = item and offer
    offer()
  end
end

---@param client vim.lsp.Client
function M.follow_typing(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  function client:request(method, params, handler, buffer)
    if method == 'textDocument/inlineCompletion' and params and handler and buffer then
      handler = following(self, buffer, params.position.line, handler)
    end
    return request(self, method, params, handler, buffer)
  end
  -- After CTRL-C Neovim still has its suggestion, and takes no reply until Insert mode is back.
  vim.api.nvim_create_autocmd('ModeChanged', {
    group = vim.api.nvim_create_augroup('aiserve.inline', {}),
    pattern = '[^i]*:i',
    callback = function(event)
      local offer = latest[event.buf]
      latest[event.buf] = nil
      if offer then
        offer(true)
      end
    end,
  })
end

---@param buffer integer
function M.attach(buffer)
  local inline = vim.lsp.inline_completion
  if not inline then
    return
  end
  -- The switch is for all of a buffer's servers, so it is left alone until the user has set a model.
  server.request('aiserve/status', {}, function(_, status)
    if status and status.completion and vim.api.nvim_buf_is_loaded(buffer) then
      inline.enable(true, { bufnr = buffer })
      local key = require('aiserve.config').keys.complete
      if key and vim.fn.maparg(key, 'i') == '' then
        require('aiserve.ui').bind(buffer, { complete = inline.get }, 'i')
      end
    end
  end)
end

return M
