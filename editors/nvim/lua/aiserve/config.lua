-- The options: vim.g.aiserve over the defaults.

---@class aiserve.Config
local defaults = {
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
    close = 'q',
    help = 'g?',
    open = '<CR>',
    copy = 'yc',
    insert = 'gi',
    apply = 'ga',
    revise = 'ge',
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

---@type aiserve.Config
return vim.tbl_deep_extend('force', defaults, vim.g.aiserve or {})
