-- This runs at every start of Neovim, so it loads nothing: not even vim.lsp or vim.keymap.

if vim.g.loaded_aiserve then
  return
end
vim.g.loaded_aiserve = true

-- stylua: ignore
local subcommands = {
  'chat', 'ask', 'edit', 'add', 'image', 'detach', 'stop', 'retry', 'review', 'yes', 'no', 'undo',
  'new', 'resume', 'history', 'rename', 'delete', 'model', 'mode', 'jobs', 'setup', 'restart',
}

vim.api.nvim_create_user_command('Aiserve', function(command)
  require('aiserve').run(command, subcommands)
end, {
  nargs = '*',
  range = true,
  desc = 'Ask AI',
  complete = function(word, line, column)
    return require('aiserve').complete(word, line:sub(1, column), subcommands)
  end,
})

for _, name in ipairs(subcommands) do
  local plug = '<Plug>(aiserve-' .. name .. ')'
  vim.api.nvim_set_keymap('n', plug, '<Cmd>Aiserve ' .. name .. '<CR>', { noremap = true })
  vim.api.nvim_set_keymap('x', plug, ':Aiserve ' .. name .. '<CR>', { noremap = true, silent = true })
end

-- A timer waits until Neovim is idle, so the first screen does not wait for the server.
vim.fn.timer_start(1, function()
  if require('aiserve.config').autostart then
    require('aiserve.server').watch()
  end
end)
