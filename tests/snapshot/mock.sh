# The parts of a stdio MCP server. A test appends the script that plays them.

# Reads up to the next request, and sets $id.
await_any() {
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

# The same, for a server that does not know `server/discover`.
await() {
    await_any
    case $message in *'"method":"server/discover"'*)
        fail 'Method not found'
        await_any
    esac
}

# Answers the last request with the JSON in the file NAME.result.
reply() {
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$(cat "$1.result")"
}

# Answers the last request with a message, and an error code if it is not "method not found".
fail() {
    printf '{"jsonrpc":"2.0","id":%s,"error":{"code":%s,"message":"%s"}}\n' "$id" "${2:--32601}" "$1"
}

answer() {
    await
    reply "$1"
}

refuse() {
    await
    fail "$@"
}

# Starts a child that shares the server's pipes and ignores SIGTERM.
start_child() {
    (trap '' TERM; exec sleep 300) &
    echo $! >> pids
}

echo $$ >> pids
