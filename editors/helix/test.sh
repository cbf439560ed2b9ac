#!/usr/bin/env bash
# Drives real Helix in tmux with languages.toml. Needs hx, tmux and toolwatch on PATH.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
terminal() { tmux -S "$scratch/socket" -f /dev/null -u "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$scratch"' EXIT

screen() { terminal capture-pane -p; }
shows() { grep -qF -- "$1" <<<"$(screen)"; }
lacks() { ! shows "$1"; }
is_committed() { git diff --quiet; }
is_edited() { ! is_committed; }
is_renamed() { [[ $(git grep -l find_order | wc -l) == 4 ]] && ! git grep -q lookup_order; }

eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)); then
      screen
      echo "helix: timed out on: $*" >&2
      exit 1
    fi
    sleep 0.1
  done
}

# A key that follows Escape at once would be read as Alt and that key.
escape() {
  terminal send-keys Escape
  eventually "$@"
}

mkdir -p "$scratch/config/helix" "$scratch/bin"
cp "$here/languages.toml" "$scratch/config/helix"
# Helix gets no other server, since their defaults download schemas.
ln -s "$(realpath "$(command -v toolwatch)")" "$scratch/bin/toolwatch"
cp -r "$here/../fixtures" "$scratch/repository"
cd "$scratch/repository"
export GIT_CONFIG_GLOBAL=/dev/null
git init --quiet --initial-branch=main
git add --all
git -c user.name=test -c user.email=test@example.com commit --quiet --message="Declare the tools"

terminal new-session -d -x 140 -y 40 env PATH="$scratch/bin" XDG_CONFIG_HOME="$scratch/config" \
  XDG_CACHE_HOME="$scratch/cache" "$(realpath "$(command -v hx)")" tools.yaml
eventually shows 'database: #'

terminal send-keys 8G gs miw c db
eventually shows 'db: #'
escape shows ' NOR '
terminal send-keys gs
eventually shows 'parameter renamed'
terminal send-keys :write Enter
eventually is_edited

terminal send-keys Space k
eventually shows 'The safe way'
escape lacks 'The safe way'

terminal send-keys Space a
eventually shows 'Revert'
terminal send-keys Enter
eventually shows 'database: #'
eventually lacks 'parameter renamed'
terminal send-keys :write Enter
eventually is_committed

terminal send-keys ':open library/server.py' Enter
eventually shows 'shelf: Literal'
terminal send-keys 11G x d gs
eventually shows '(param-removed)'
terminal send-keys :write Enter
eventually is_edited
terminal send-keys Space a
eventually shows 'Revert'
terminal send-keys Enter
eventually shows 'shelf: Literal'
terminal send-keys :write Enter
eventually is_committed

terminal send-keys ':open agent/orders.yaml' Enter
eventually shows 'name: lookup_order'
terminal send-keys 2G gl gr
eventually shows 'prompt.md'
eventually shows 'allowed.json'
escape lacks 'allowed.json'
terminal send-keys Space r
eventually shows 'rename-to:'
terminal send-keys C-u find_order Enter
eventually shows 'name: find_order'
terminal send-keys :write-all Enter
eventually is_renamed

echo 'helix: 3 passed, 0 failed'
