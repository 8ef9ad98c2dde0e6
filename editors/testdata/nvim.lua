local function wait(what, condition)
  assert(vim.wait(30000, condition, 10), 'gave up waiting for ' .. what)
end

local function holds(buffer, text)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n'):find(text, 1, true) ~= nil
end

local function pick(title)
  wait('the server', function()
    return #vim.lsp.get_clients({ bufnr = 0, name = 'aiserve' }) == 1
  end)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == 'Ask AI: ' .. title
    end,
  })
end

local function main()
  vim.lsp.enable('aiserve')
  vim.cmd.edit('cart.go')
  local code = vim.api.nvim_get_current_buf()
  vim.api.nvim_win_set_cursor(0, { 3, 0 })
  vim.diagnostic.set(
    vim.api.nvim_create_namespace('other'),
    0,
    { { lnum = 2, col = 0, message = 'too dear', source = 'another server' } }
  )
  vim.cmd('normal! V')
  pick('Explain this problem: too dear')

  local window
  wait('half the answer', function()
    window = vim.api.nvim_list_wins()[2]
    return window and holds(vim.api.nvim_win_get_buf(window), 'Halfway')
  end)
  assert(
    vim.api.nvim_get_current_buf() == code and not vim.bo[code].modified,
    'the code lost the focus, or was changed'
  )
  assert(vim.fn.mode() == 'n', 'in Visual mode, Neovim would have slept after its menu')
  vim.api.nvim_set_current_win(window)
  assert(vim.fn.line('.') == vim.fn.line('$'), 'the cursor did not follow the answer')

  pick('Stop')
  wait('the stop', function()
    return holds(0, 'Stopped') and vim.lsp.status():find('Ask AI') ~= nil
  end)
  vim.api.nvim_set_current_line('Why so much?')
  pick('Send')
  wait('the follow-up', function()
    return holds(0, 'of tax.')
  end)

  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(choices, _, choose)
    choose(choices[1], 1)
  end
  vim.api.nvim_set_current_line('Mend it.')
  pick('Send')
  wait('the agent', function()
    return holds(0, 'Mended.')
  end)
  vim.api.nvim_buf_call(code, function()
    assert(not vim.bo.modified, 'the edit was not saved')
    vim.cmd('silent undo')
    assert(holds(0, 'shop') and not holds(0, 'Tax'), 'the edit took more than one step of undo')
    vim.cmd('silent redo')
  end)
  vim.fn.writefile({ 'before' }, 'notes.txt')
  local notes = vim.fn.bufadd('notes.txt')
  vim.fn.bufload(notes)
  vim.api.nvim_buf_set_lines(0, -2, -1, false, { '/run echo after > notes.txt' })
  pick('Send')
  wait('the reload', function()
    return holds(notes, 'after')
  end)
  assert(#vim.lsp.get_clients() == 1 and #vim.api.nvim_list_wins() == 2, 'there is a second server or a third window')
  vim.cmd.quitall() -- with no "!": an answer must not stand in the way
end

local ok, failure = pcall(main)
if not ok then
  io.stderr:write(failure, '\n')
  vim.cmd.cquit()
end
