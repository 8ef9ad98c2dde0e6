-- :Aiserve and its subcommands.

local chat = require('aiserve.chat')
local conversations = require('aiserve.conversations')
local draft = require('aiserve.draft')
local panel = require('aiserve.panel')
local server = require('aiserve.server')
local source = require('aiserve.source')
local ui = require('aiserve.ui')

local M = {}

---@type table<string, fun(argument?: string, selection?: aiserve.Selection)>
local subcommands = {
  stop = chat.stop,
  retry = chat.retry,
  review = chat.review,
  resume = conversations.resume,
  history = conversations.history,
  rename = conversations.rename,
  delete = conversations.delete,
  model = conversations.model,
  restart = server.restart,
}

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
      table.insert(draft.images, { path = absolute })
      panel.focus()
    end
  end
  if path then
    return attach(path)
  end
  vim.ui.input({ prompt = 'Image: ', completion = 'file' }, attach)
end

function subcommands.yes()
  chat.decide(true)
end

function subcommands.no()
  chat.decide(false)
end

function subcommands.new(text, selection)
  chat.replace({}, {})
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
  elseif name == 'model' then
    local result = server.await('aiserve/models', { conversation = chat.current.id, location = source.location() })
    names = vim.tbl_map(function(model)
      return model.name
    end, result and result.models or {})
  elseif name then
    local result = server.await(
      'aiserve/complete',
      { text = argument, conversation = chat.current.id, location = source.location() }
    )
    return vim.tbl_map(function(item)
      return item.text
    end, result and result.items or {})
  end
  return vim.tbl_filter(function(each)
    return vim.startswith(each, word)
  end, names)
end

return M
