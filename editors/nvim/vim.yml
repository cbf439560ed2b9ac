# Tells selene about Neovim's global.
base: lua51
globals:
  vim:
    any: true
