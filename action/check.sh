#!/usr/bin/env bash
# The action's gate. action.yml sets the variables.
set -euo pipefail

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

if ! base=${BASE:-$(base_of_event)}; then
    echo "::error title=toolwatch::A $GITHUB_EVENT_NAME event names no revision to compare with; set the input 'base'."
    exit 2
fi

check=("${BINARY:-$RUNNER_TEMP/toolwatch/bin/toolwatch}" check "--base=$base" "--fail-on=$FAIL_ON")
selected=(--)
while read -r path; do
    if [[ -n $path ]]; then selected+=("$path"); fi
done <<< "$PATHS"

# The second run gives the same errors and status.
"${check[@]}" --format markdown "${selected[@]}" >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
"${check[@]}" --format github "${selected[@]}"
