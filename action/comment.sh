#!/usr/bin/env bash
# Keeps the report on the pull request as one comment. An empty report updates a comment, but starts none.
set -euo pipefail

report=$1 is_empty=$2
page_size=100
# GitHub refuses a comment of more than 65,536 characters.
report_bytes=65000

number=$(jq '.pull_request.number // empty' "$GITHUB_EVENT_PATH")
if [[ -z $number ]]; then exit 0; fi
issues=repos/$GITHUB_REPOSITORY/issues

# The token goes in by standard input, since other processes can read a command line.
api() {
    local path=$1
    shift
    curl --silent --show-error --fail --max-time 30 --header @- \
        --header "Accept: application/vnd.github+json" --header "Content-Type: application/json" \
        "$@" "$GITHUB_API_URL/$path" <<< "Authorization: Bearer $COMMENT_TOKEN"
}

# Uses of the action that report on different files keep a comment each.
scope=$(printf '%s\n' "${PWD#"${GITHUB_WORKSPACE:-}"}" "$PATHS" | git hash-object --stdin)
marker="<!-- toolwatch ${scope:0:12} -->"

# Anyone can post the marker, and could edit the report afterwards. An app's token has no user to ask for.
login=$(api user 2> /dev/null | jq --raw-output .login || true)
comment='' page=1 listed=$page_size
while [[ -z $comment && $listed == "$page_size" ]]; do
    comments=$(api "$issues/$number/comments?per_page=$page_size&page=$page")
    page=$((page + 1))
    listed=$(jq length <<< "$comments")
    comment=$(jq --arg marker "$marker" --arg login "$login" '
        map(select(if $login == "" then .user.type == "Bot" else .user.login == $login end))
        | map(select(.body // "" | startswith($marker)))[0].id // empty' <<< "$comments")
done
if [[ -z $comment && $is_empty == true ]]; then exit 0; fi

{
    echo "$marker"
    if (($(wc -c < "$report") > report_bytes)); then
        # At the top, since the cut may fall inside a folded part.
        printf 'This report is cut short. The job summary has the rest.\n\n'
        head -c "$report_bytes" "$report" | sed '$d'
    else
        cat "$report"
    fi
} | jq --raw-input --slurp '{body: .}' > "$report.json"

if [[ -n $comment ]]; then
    api "$issues/comments/$comment" --request PATCH --data-binary "@$report.json" > /dev/null
else
    api "$issues/$number/comments" --data-binary "@$report.json" > /dev/null
fi
