# What selene must know of Neovim. lua-language-server checks the rest.
base: lua51
globals:
  vim:
    any: true
  io.stderr.write:
    method: true
    args:
      - type: "..."
