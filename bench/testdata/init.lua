-- All that Neovim is told about either server.
vim.api.nvim_create_autocmd('VimEnter', {
  callback = function()
    local config = vim.json.decode(vim.env.LSP_CONFIG)
    config.on_attach = function()
      print('The server is attached.')
    end
    vim.lsp.start(config)
  end,
})
