-- :Aiserve and its subcommands.

local approval = require('aiserve.approval')
local chat = require('aiserve.chat')
local conversations = require('aiserve.conversation')
local draft = require('aiserve.draft')
local jobs = require('aiserve.jobs')
local panel = require('aiserve.panel')
local pickers = require('aiserve.pickers')
local server = require('aiserve.server')
local setup = require('aiserve.setup')
local shown = require('aiserve.shown')
local source = require('aiserve.source')
local ui = require('aiserve.ui')

local M = {}

---@type table<string, fun(argument?: string, selection?: aiserve.Selection)>
local subcommands = {
  stop = chat.stop,
  retry = chat.retry,
  review = approval.review,
  resume = pickers.resume,
  history = pickers.history,
  rename = pickers.rename,
  delete = pickers.delete,
  mode = pickers.mode,
  jobs = jobs.pick,
  detach = draft.drop_images,
  restart = server.restart,
}

function subcommands.model(name)
  pickers.model(name)
end

function subcommands.setup()
  setup.start()
end

function subcommands.undo()
  chat.undo()
end

function subcommands.ask(text, selection)
  local quoted = ''
  if selection and server.is_file(selection.buffer) then
    source.hold(selection)
  elseif selection then
    quoted = source.quote(selection)
  end
  if text then
    return chat.send(text .. quoted)
  elseif quoted ~= '' then
    draft.append(quoted)
  end
  panel.focus()
end

function subcommands.chat(text, selection)
  if panel.is_open() and not (text or selection) then
    return panel.close()
  end
  subcommands.ask(text, selection)
end

function subcommands.edit(instruction, selection)
  if not server.is_file(0) and (selection or not source.label()) then
    return ui.say('Only a buffer with a file name can be edited.')
  elseif not instruction then
    draft.set('/edit ' .. draft.text():gsub('^/edit ', ''))
  end
  subcommands.ask(instruction and '/edit ' .. instruction, selection)
end

function subcommands.add(_, selection)
  draft.append(source.quote(selection or source.lines(1, vim.fn.line('$'))))
  panel.open()
end

function subcommands.image(path)
  local function attach(name)
    local absolute = name and vim.fs.abspath(vim.fs.normalize((name:gsub('\\ ', ' '))))
    if absolute and vim.fn.filereadable(absolute) == 0 then
      ui.say(name .. ' is not a file that can be read.')
    elseif absolute then
      table.insert(draft.images, { path = absolute, name = vim.fs.basename(absolute) })
      panel.focus()
    end
  end
  if path then
    return attach(path)
  end
  vim.ui.input({ prompt = 'Image: ', completion = 'file' }, attach)
end

function subcommands.yes()
  approval.decide(true)
end

function subcommands.no(reason)
  approval.decide(false, reason)
end

function subcommands.new(text, selection)
  shown.show(conversations.new())
  subcommands.ask(text, selection)
end

---@param command vim.api.keyset.create_user_command.command_args
---@param names string[]
function M.run(command, names)
  local name, argument = vim.trim(command.args):match('^(%S*)%s*(.*)')
  local subcommand = subcommands[name == '' and 'chat' or name]
  if not subcommand then
    return ui.say(name .. ' is not one of ' .. table.concat(names, ', ') .. '.', vim.log.levels.ERROR)
  end
  subcommand(argument ~= '' and argument or nil, source.selected(command))
end

---@param word string
---@param line string up to the cursor
---@param names string[]
---@return string[]
function M.complete(word, line, names)
  local name, argument = line:match('Ai%a*%s+(%S+)%s+(.*)')
  if name == 'image' then
    return vim.fn.getcompletion(word, 'file')
  end
  local place = { conversation = shown.current.id, location = name and source.location() }
  local named ---@type { name: string }[]?
  if name == 'detach' then
    named = draft.images
  elseif name == 'model' then
    named = (server.await('aiserve/models', place) or {}).models or {}
  elseif name == 'mode' then
    named = (server.await('aiserve/state', place) or {}).modes or {}
  elseif name then
    place.text = argument
    local result = server.await('aiserve/complete', place)
    -- The command line replaces all since its last space, which may be more than the mention, or less.
    return vim.tbl_map(function(item)
      return word:sub(1, #word - #result.word) .. item.text
    end, result and #result.word <= #word and result.items or {})
  end
  names = named and vim.tbl_map(function(each)
    return each.name
  end, named) or names
  return vim.tbl_filter(function(each)
    return vim.startswith(each, word)
  end, names)
end

return M
