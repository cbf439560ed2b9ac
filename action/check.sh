#!/usr/bin/env bash
# The action's gate. action.yml sets the variables.
set -euo pipefail

export BINARY=${BINARY:-$RUNNER_TEMP/toolwatch/bin/toolwatch}

refuse() {
    echo "::error title=toolwatch::$1"
    exit 2
}

base_of_event() {
    case $GITHUB_EVENT_NAME in
        pull_request) echo "origin/$GITHUB_BASE_REF" ;;
        merge_group) echo "$QUEUE_BASE" ;;
        # A new branch has nothing before it.
        push) if [[ $PUSH_BASE =~ ^0*$ ]]; then echo "origin/$DEFAULT_BRANCH"; else echo "$PUSH_BASE"; fi ;;
        # A guess could compare a commit with itself, and always pass.
        *) return 1 ;;
    esac
}

is_force_push() {
    [[ $GITHUB_EVENT_NAME == push && $base == "$PUSH_BASE" ]] &&
        ! git merge-base --is-ancestor "$base" HEAD 2> /dev/null
}

# Replaces this process, and so leaves its tokens behind. The arguments are the baseline and the gate's status.
check_snapshots() {
    unset COMMENT_TOKEN GITHUB_TOKEN GH_TOKEN "${!ACTIONS_@}"
    exec bash "$GITHUB_ACTION_PATH/action/snapshots.sh" "$@"
}

[[ $SNAPSHOTS =~ ^(true|false)$ ]] || refuse "The input 'snapshots' is true or false."

if ! base=${BASE:-$(base_of_event)}; then
    # These run on the repository's own commits, and only the servers can have changed.
    if [[ $SNAPSHOTS == true && $GITHUB_EVENT_NAME =~ ^(schedule|workflow_dispatch)$ ]]; then
        check_snapshots HEAD 0
    fi
    refuse "A $GITHUB_EVENT_NAME event names no revision to compare with; set the input 'base'."
fi

check=("$BINARY" check "--base=$base" "--fail-on=$FAIL_ON")
if is_force_push; then
    # No branch leads to the old commit any more, so the checkout lacks it.
    git cat-file -e "$base" 2> /dev/null || git fetch --quiet --no-tags origin "$base" ||
        refuse "The commit before this push, $base, cannot be fetched; set the input 'base'."
    # After a rollback, the merge base is HEAD itself.
    check+=(--no-merge-base)
fi
selected=(--)
while read -r path; do
    if [[ -n $path ]]; then selected+=("$path"); fi
done <<< "$PATHS"

# Each run gives the same errors and status.
report=$(mktemp "$RUNNER_TEMP/toolwatch-XXXXXX")
"${check[@]}" --format markdown "${selected[@]}" > "$report" 2> /dev/null || true
cat "$report" >> "$GITHUB_STEP_SUMMARY"
status=0
"${check[@]}" --format github "${selected[@]}" || status=$?

if [[ -n $COMMENT_TOKEN ]]; then
    is_empty=$("${check[@]}" --format json "${selected[@]}" 2> /dev/null |
        jq '.changes + .errors + .unread == []' || true)
    # A fork's pull request gets a token that cannot write, and must still get the gate's own verdict.
    bash "$GITHUB_ACTION_PATH/action/comment.sh" "$report" "$is_empty" ||
        echo "::warning title=toolwatch::The comment was not written; the token needs 'pull-requests: write'."
fi

if [[ $SNAPSHOTS == true ]]; then check_snapshots "$base" "$status"; fi
exit "$status"
