-- The options: vim.g.aiserve over the defaults.

---@class aiserve.Config
local config = {
  autostart = true,
  side = 'right', ---@type 'left'|'right'
  width = 0.4,
  ---@type table<string, string|false>
  keys = {
    send = '<C-s>',
    stop = '<C-c>',
    retry = 'gr',
    yes = 'gy',
    no = 'gn',
    review = 'gd',
    new = 'gN',
    history = 'gh',
    model = 'gm',
    mode = 'gM',
    jobs = 'gJ',
    close = 'q',
    help = 'g?',
    open = '<CR>',
    copy = 'yc',
    insert = 'gi',
    apply = 'ga',
    revise = 'ge',
    undo_turn = 'gU',
    next_turn = ']]',
    previous_turn = '[[',
    accept_hunk = 'ga',
    reject_hunk = 'gr',
    accept_file = 'gA',
    reject_file = 'gR',
    undo = 'u',
    next_file = ']f',
    previous_file = '[f',
    complete = '<C-l>',
  },
}

---Sets the options that fit, and names each that does not.
---@param options table<string, any>
---@param given table<string, any>
---@param path string
local function merge(options, given, path)
  for name, value in pairs(given) do
    local default = options[name]
    local fits = type(value) == type(default) or value == false and default and options == config.keys
    if not fits or name == 'side' and value ~= 'left' and value ~= 'right' then
      vim.notify(
        ('aiserve: %s.%s is unknown or invalid. See :help aiserve-options.'):format(path, name),
        vim.log.levels.WARN
      )
    elseif type(value) == 'table' then
      merge(default, value, path .. '.' .. name)
    else
      options[name] = value
    end
  end
end

merge(config, vim.g.aiserve or {}, 'vim.g.aiserve')
return config
