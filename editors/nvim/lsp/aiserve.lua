-- aiserve for Neovim 0.11 and later. The plugin starts the server from this file. It also works
-- alone: copy it to ~/.config/nvim/lsp/, and put vim.lsp.enable('aiserve') in init.lua.

local root_markers = { '.git', '.aiserve' }

local function is_answer(buffer)
  return vim.api.nvim_buf_get_name(buffer):match('[/\\]aiserve[^/\\]*[/\\].*answers[/\\]%w+%.md$') ~= nil
end

---@param buffer integer
---@param filter? vim.diagnostic.GetOpts
---@return table[]
local function diagnostics_in(buffer, filter)
  return vim.tbl_map(function(found)
    local range = { start = { line = found.lnum, character = 0 }, ['end'] = { line = found.end_lnum, character = 0 } }
    return { uri = vim.uri_from_bufnr(buffer), range = range, message = found.message, source = found.source }
  end, vim.diagnostic.get(buffer, filter))
end

-- Neovim gives a server only its own diagnostics, and aiserve has none.
local function pass_all_diagnostics(client)
  local request = client.request
  function client:request(method, params, handler, buffer)
    if method == 'textDocument/codeAction' then
      params = vim.deepcopy(params)
      params.context.diagnostics = vim.tbl_filter(function(found)
        return found.range.start.line <= params.range['end'].line and found.range['end'].line >= params.range.start.line
      end, diagnostics_in(vim.uri_to_bufnr(params.textDocument.uri)))
    end
    return request(self, method, params, handler, buffer)
  end
end

-- The model is told of the errors and warnings that follow its edits.
---@param client vim.lsp.Client
local function report_diagnostics(client)
  ---@param buffer integer
  local function report(buffer)
    local diagnostics = diagnostics_in(buffer, { severity = { min = vim.diagnostic.severity.WARN } })
    local file = { uri = vim.uri_from_bufnr(buffer), diagnostics = diagnostics }
    ---@diagnostic disable-next-line: param-type-mismatch
    client:notify('aiserve/diagnostics', { files = { file } })
  end
  for buffer in vim.iter(vim.api.nvim_list_bufs()) do
    if next(vim.diagnostic.count(buffer)) then
      report(buffer)
    end
  end
  vim.api.nvim_create_autocmd('DiagnosticChanged', {
    group = vim.api.nvim_create_augroup('aiserve.diagnostics', {}),
    callback = function(event)
      if not client:is_stopped() and vim.api.nvim_buf_is_valid(event.buf) then
        report(event.buf)
      end
    end,
  })
end

-- After its own menu in Visual mode, Neovim sleeps for four seconds, and the answer would wait.
local function leave_visual_mode_for_actions(client)
  local exec_cmd = client.exec_cmd
  function client:exec_cmd(...)
    if vim.fn.mode():match('[vV\22]') then
      vim.cmd('normal! \27')
    end
    return exec_cmd(self, ...)
  end
end

-- Every answer goes to one window, on the right. Any other file opens below the current window.
local function show_document(err, params, context)
  local buffer = vim.uri_to_bufnr(params.uri)
  local window = vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(each)
    local held = vim.api.nvim_win_get_buf(each)
    return held == buffer or is_answer(held) and is_answer(buffer)
  end) or vim.api.nvim_open_win(0, false, is_answer(buffer) and { split = 'right', win = -1 } or { split = 'below' })
  vim.fn.bufload(buffer)
  vim.api.nvim_win_set_buf(window, buffer)
  if is_answer(buffer) then
    vim.wo[window][0].linebreak = true
  end
  return vim.lsp.handlers['window/showDocument'](err, params, context)
end

-- Neovim ends a step of undo only when the user types in that buffer, so the edits of many turns would be one.
local function apply_edit(err, params, context)
  local function end_undo_step()
    local uris = vim.tbl_keys(params.edit.changes or {})
    for _, change in ipairs(params.edit.documentChanges or {}) do
      table.insert(uris, change.textDocument and change.textDocument.uri or change.uri)
    end
    for buffer in vim.iter(uris):map(vim.uri_to_bufnr) do
      if vim.api.nvim_buf_is_loaded(buffer) and not is_answer(buffer) then
        vim.api.nvim_buf_call(buffer, function()
          vim.cmd('let &l:undolevels = &l:undolevels') -- See :help undo-close-block.
        end)
      end
    end
  end
  end_undo_step()
  local result = vim.lsp.handlers['workspace/applyEdit'](err, params, context)
  end_undo_step()
  return result
end

-- The server asks for this after an edit to a buffer that had nothing unsaved.
local function save(_, params)
  local buffer, ignored = vim.uri_to_bufnr(params.uri), vim.o.eventignore
  if vim.bo[buffer].readonly or vim.lsp.util.buf_versions[buffer] ~= params.version then
    return { saved = false }
  end
  vim.opt.eventignore:append('BufWritePre') -- A formatter would change what the user has approved.
  vim.api.nvim_buf_call(buffer, function()
    -- The edit was merged with the file as it is on disk, so Neovim need not ask about a newer file.
    vim.cmd('silent! write!')
  end)
  vim.o.eventignore = ignored
  return { saved = not vim.bo[buffer].modified }
end

-- An unsaved answer would block :quit.
local function save_answers_on_quit()
  vim.api.nvim_create_autocmd('QuitPre', {
    group = vim.api.nvim_create_augroup('aiserve', {}),
    callback = function()
      for buffer in vim.iter(vim.api.nvim_list_bufs()):filter(is_answer) do
        vim.api.nvim_buf_call(buffer, function()
          vim.cmd('silent! noautocmd update')
        end)
      end
    end,
  })
end

-- Neovim looks for changed files only after its own shell commands, or when it regains the focus.
local function reload_clean_buffers()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local clean = vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == '' and not vim.bo[buffer].modified
    -- For a file that has gone, Neovim would only give an error.
    if clean and not is_answer(buffer) and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
      vim.cmd('silent! checktime ' .. buffer)
    end
  end
end

-- With no plugin, the end of a turn is the only news of a change on disk.
local function reload_after_turns(client)
  vim.api.nvim_create_autocmd('LspProgress', {
    group = vim.api.nvim_create_augroup('aiserve.reload', {}),
    pattern = 'end',
    callback = function(event)
      if event.data.client_id == client.id then
        vim.schedule(reload_clean_buffers)
      end
    end,
  })
end

local function add_root(client, buffer)
  local root = not is_answer(buffer) and vim.fs.root(buffer, root_markers)
  if root then
    local added = { { uri = vim.uri_from_fname(root), name = root } }
    client:notify('workspace/didChangeWorkspaceFolders', { event = { added = added, removed = {} } })
  end
end

return {
  cmd = { 'aiserve', '--stdio' },
  root_markers = root_markers,
  -- One server for all folders, so that the one which writes an answer is the one that can stop it.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  capabilities = { experimental = { aiserveSave = true } },
  handlers = { ['window/showDocument'] = show_document, ['workspace/applyEdit'] = apply_edit, ['aiserve/save'] = save },
  diagnostics_in = diagnostics_in, -- for the plugin
  reload_clean_buffers = reload_clean_buffers, -- for the plugin
  on_attach = add_root,
  on_init = function(client)
    pass_all_diagnostics(client)
    report_diagnostics(client)
    leave_visual_mode_for_actions(client)
    save_answers_on_quit()
    reload_after_turns(client)
  end,
}
