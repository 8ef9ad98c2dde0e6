-- Inline completion is Neovim's own, from 0.12 on. This only switches it on.

local server = require('aiserve.server')

local M = {}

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
