-- The user's init.lua in the plugin's tests: no set-up, only commands that play the world around it.

vim.o.cmdheight = 3 -- so that Neovim's own message about a crash waits for no key

vim.api.nvim_create_user_command('Blame', function()
  local problem = { lnum = vim.fn.line('.') - 1, col = 0, message = 'too dear', source = 'another server' }
  vim.diagnostic.set(vim.api.nvim_create_namespace('other'), 0, { problem })
  print('blamed')
end, {})

vim.api.nvim_create_user_command('Act', function(command)
  vim.wait(30000, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = 'aiserve' }) == 1
  end)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == 'Ask AI: ' .. command.args
    end,
  })
end, { nargs = 1 })

vim.api.nvim_create_user_command('Crash', function()
  for _, child in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
    vim.uv.kill(child, 'sigkill')
  end
end, {})

-- Presses keys at the worst moment: as soon as the panel holds a text.
vim.api.nvim_create_user_command('PressAt', function(command)
  local keys, text = command.args:match('(%S+) (.*)')
  local buffer = vim.fn.bufnr('aiserve://chat')
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function()
      if table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n'):find(text, 1, true) then
        vim.api.nvim_input(keys)
        return true
      end
    end,
  })
end, { nargs = 1 })
