-- The files that a turn has changed in buffers which also hold the user's own unsaved typing.

local server = require('aiserve.server')
local shown = require('aiserve.shown')
local ui = require('aiserve.ui')

local M = {}

---By conversation, the notices that are still true. The server does not store them.
local standing = {} ---@type table<string, aiserve.Event[]?>

---The buffers of a notice that are still unsaved.
---@param notice aiserve.Event
---@return integer[]
local function buffers_of(notice)
  return vim.tbl_filter(function(buffer)
    local name = vim.api.nvim_buf_get_name(buffer)
    local path = vim.bo[buffer].modified and vim.fs.relpath(notice.root or '', vim.fn.resolve(name))
    return vim.list_contains(notice.unsaved, path)
  end, vim.api.nvim_list_bufs())
end

---@param id string the conversation's
---@param turn aiserve.Turn
---@param notice aiserve.Event
function M.remember(id, turn, notice)
  notice.root = turn.root
  standing[id] = vim.tbl_filter(function(old)
    return not vim.deep_equal(old.unsaved, notice.unsaved)
  end, standing[id] or {})
  table.insert(standing[id], notice)
end

---Puts the warnings that are still true at the end of a conversation that was read from the server.
---@param conversation aiserve.Conversation
function M.restore(conversation)
  local last = conversation.turns[#conversation.turns]
  for _, notice in ipairs(last and standing[conversation.id] or {}) do
    if #buffers_of(notice) > 0 and not vim.list_contains(last.events, notice) then
      table.insert(last.events, notice)
    end
  end
end

---@param notice aiserve.Event
function M.save(notice)
  for _, buffer in ipairs(buffers_of(notice)) do
    -- Neovim would ask about a newer file even if an edit has brought all of it into the buffer.
    local disk = server.await('aiserve/merged', { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
    local force = disk ~= nil and disk.merged and not vim.bo[buffer].readonly
    vim.api.nvim_buf_call(buffer, function()
      local saved, failure = pcall(vim.cmd.update, { bang = force, mods = { silent = true } })
      return saved or ui.say(failure, vim.log.levels.ERROR)
    end)
  end
  M.check()
end

---Takes away the warnings that are no longer true.
function M.check()
  for id, notices in pairs(standing) do
    standing[id] = vim.tbl_filter(function(notice)
      return #buffers_of(notice) > 0
    end, notices)
  end
  for number, turn in ipairs(shown.current.turns) do
    for index, event in ipairs(turn.events) do
      if event.unsaved and not event.saved and #buffers_of(event) == 0 then
        event.saved = true
        shown.update(shown.current, { turn = number, event = index })
      end
    end
  end
end

vim.api.nvim_create_autocmd('BufWritePost', {
  group = vim.api.nvim_create_augroup('aiserve.unsaved', {}),
  callback = vim.schedule_wrap(M.check),
})

return M
