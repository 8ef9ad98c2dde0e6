-- The files that a turn has changed in buffers which also hold the user's own unsaved typing.

local shown = require('aiserve.shown')
local ui = require('aiserve.ui')

local M = {}

---The buffers of a notice that are still unsaved.
---@param turn aiserve.Turn
---@param notice aiserve.Event
---@return integer[]
local function buffers_of(turn, notice)
  return vim.tbl_filter(function(buffer)
    local name = vim.api.nvim_buf_get_name(buffer)
    local path = vim.bo[buffer].modified and vim.fs.relpath(turn.root or '', vim.fn.resolve(name))
    return vim.list_contains(notice.unsaved, path)
  end, vim.api.nvim_list_bufs())
end

---@param turn aiserve.Turn
---@param notice aiserve.Event
function M.save(turn, notice)
  for _, buffer in ipairs(buffers_of(turn, notice)) do
    vim.api.nvim_buf_call(buffer, function()
      local saved, failure = pcall(vim.cmd.update, { mods = { silent = true } })
      return saved or ui.say(failure, vim.log.levels.ERROR)
    end)
  end
  M.check()
end

---Takes away the warnings that are no longer true.
function M.check()
  for number, turn in ipairs(shown.current.turns) do
    for index, event in ipairs(turn.question and turn.events or {}) do
      if event.unsaved and not event.saved and #buffers_of(turn, event) == 0 then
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
