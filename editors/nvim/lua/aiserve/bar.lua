-- The 'winbar' of each of the panel's windows.

local draft = require('aiserve.draft')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local ui = require('aiserve.ui')

local M = {}

---In a narrow panel the title is cut, so that the mode and the model stay.
---@return string
function M.chat()
  local conversation = shown.current
  local state = conversation.state
  local right = {
    { ' ' .. (state.mode or ''), state.mode == 'auto' and 'AiserveApproval' or 'AiserveTool' },
    { state.mode and ' · ' .. (state.model or 'no model') .. ' ' or '', 'AiserveMuted' },
  }
  local room = vim.api.nvim_win_get_width(0) - vim.fn.strdisplaywidth(right[1][1] .. right[2][1]) - 2
  local title = ui.shorten(conversation.title or 'New conversation', room)
  return ui.bar({ { ' ' .. title, 'AiserveMuted' } }) .. '%=' .. ui.bar(right)
end

---@return aiserve.Chunk[]
local function activity()
  local conversation, chunks = shown.current, {}
  local elsewhere = vim.iter(shown.background):filter(function(each)
    return each.running ~= nil
  end)
  for each in elsewhere do
    chunks = each.approval and { { ' Another one needs you ', 'AiserveApproval' } }
      or chunks[1] and chunks
      or { { ' Another one is running ', 'AiserveMuted' } }
  end
  if conversation.approval then
    local text = conversation.approval.hurried and ' That question is new. Read it first ' or ' Waiting for you '
    table.insert(chunks, { text, 'AiserveApproval' })
  elseif conversation.running then
    local waited = ui.duration(vim.uv.now() - conversation.running.since)
    vim.list_extend(chunks, { { ' Answering… ' .. waited .. '  ', 'AiserveNotice' }, unpack(ui.hints({ 'stop' })) })
  end
  return chunks
end

---@return string
function M.draft()
  local about = { draft.from and 'Changing an earlier question' or source.label() }
  for _, image in ipairs(draft.images) do
    table.insert(about, image.name)
  end
  return ui.bar({ { ' ' .. table.concat(about, ' + '), 'AiserveMuted' } }) .. '%=' .. ui.bar(activity())
end

return M
