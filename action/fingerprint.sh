#!/usr/bin/env bash
# The cache key of the action's binary. `hashFiles` sees only the workspace, and the action is not in it.
set -euo pipefail

cd "$GITHUB_ACTION_PATH"
sources=$(find Cargo.toml Cargo.lock build.rs src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
# A binary from a newer image may need a newer C library.
echo "key=toolwatch-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$sources" >> "$GITHUB_OUTPUT"
