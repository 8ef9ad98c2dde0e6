-- :checkhealth aiserve. It calls no model.

local M = {}

function M.check()
  local health = vim.health
  health.start('aiserve')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Neovim 0.11 or later is needed.')
  end
  local server = require('aiserve.server')
  local status, failure = server.await('aiserve/status', {})
  if not status then
    return health.error(failure or '')
  end
  health.ok('The server is running: version ' .. assert(server.connect()).server_info.version)
  if status.error then
    health.error(status.error)
  elseif status.model then
    health.ok('Model: ' .. status.model)
  else
    health.warn('No model is set, so a local model server is looked for.', ':Aiserve setup helps you choose one.')
  end
  health.info('Workspace: ' .. (status.roots and status.roots[1] and table.concat(status.roots, ', ') or 'none yet'))
  health.info(('Index: %d files%s'):format(status.index.files, status.index.ready and '' or ', and still reading'))
  if not status.completion then
    health.info('Inline completion is off: see :help aiserve-inline.')
  elseif vim.lsp.inline_completion then
    health.ok('Inline completion: ' .. status.completion)
  else
    health.warn('Inline completion needs Neovim 0.12.')
  end
end

return M
