# The parts of a stdio MCP server. A test appends the script that plays them.

# Reads up to the next request, and sets $id.
await() {
    while IFS= read -r message; do
        printf '%s\n' "$message" >> requests.log
        case $message in '{"jsonrpc":"2.0","id":'*)
            id=${message#*'"id":'}
            id=${id%%,*}
            return
        esac
    done
    exit 0
}

# Answers the next request with the JSON in the file NAME.result.
answer() {
    await
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$(cat "$1.result")"
}

refuse() {
    await
    printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"%s"}}\n' "$id" "$1"
}

# Starts a child that shares the server's pipes and ignores SIGTERM.
start_child() {
    (trap '' TERM; exec sleep 300) &
    echo $! >> pids
}

echo $$ >> pids
