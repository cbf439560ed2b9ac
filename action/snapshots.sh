#!/usr/bin/env bash
# Checks the snapshots against the servers that the baseline declares. check.sh ends by running this.
set -euo pipefail

base=$1 gate_status=$2
# Past this size, GitHub drops the whole summary.
summary_bytes=$((1024 * 1024))

summary=$GITHUB_STEP_SUMMARY
# Through these files, a server could set the variables and programs of later steps.
unset GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH GITHUB_STATE GITHUB_STEP_SUMMARY

status=0
report=$("$BINARY" snapshot --all --check "--base=$base" --format markdown) || status=$?
echo "$report"

section=$'\n## Snapshots against their servers\n\n'$report
if (($(wc -c < "$summary") + $(wc -c <<< "$section") >= summary_bytes)); then
    section=$'\nThe report on the snapshots is too long for this page; it is in the log.'
fi
echo "$section" >> "$summary"

case $status in
    0) ;;
    1) echo "::error title=toolwatch::A snapshot is out of date; run 'toolwatch snapshot --all' and commit it." ;;
    *) echo "::error title=toolwatch::A server could not be checked; the log says why." ;;
esac
exit $((status > gate_status ? status : gate_status))
