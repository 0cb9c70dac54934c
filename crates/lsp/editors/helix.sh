#!/usr/bin/env bash
# Types into Helix, set up as docs/editors.md says, in a copy of the example behaviors: renames `health` to `vigor`.
set -euo pipefail
log=$PWD/helix.log
screen=$PWD/helix.screen

await() {
    for _ in $(seq 600); do
        grep -qs "$1" "$2" && return
        sleep 0.1
    done
    echo "waited in vain for $1 in $2" >&2
    return 1
}

keys() {
    await 'etho <- .*publishDiagnostics' "$log"
    printf '/health\r r'
    # The log has the server's answer sooner than the prompt is there to take keys.
    await 'rename-to' "$screen"
    printf '\025vigor\r'
    await 'etho <- .*"changes"' "$log"
    printf ':write-all\r'
    await vigor soldier.test.ron
    printf ':quit-all\r'
}

keys | TERM=xterm timeout 120 script -qefc "stty rows 40 cols 120; hx -vv --log '$log' soldier.ron" "$screen" > /dev/null
echo "Helix renamed"
