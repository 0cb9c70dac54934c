#!/usr/bin/env bash
# love.sh ETHO..: plays the LÖVE game headless while its behavior is edited and its pack damaged. It needs LUA_CPATH.
set -euo pipefail
game=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null; wait; rm -rf "$game"' EXIT
cp "$(dirname "$0")"/../examples/sheep/*.{lua,ron} "$game"

await() {
    for _ in {1..300}; do
        "$@" && return
        sleep 0.1
    done
    echo "gave up waiting for: $*"
    cat "$game"/*.log
    exit 1
}

"$@" build --watch "$game/sheep.ron" -o "$game/sheep.etho" > "$game/build.log" 2>&1 &
started+=($!)
await test -s "$game/sheep.etho"
XDG_DATA_HOME=$game love "$game" --headless > "$game/game.log" 2>&1 &
started+=($!)
await grep -qs "begins to flee" "$game/game.log"
truncate -s 100 "$game/sheep.etho"
await grep -q "kept the old pack" "$game/game.log"
sed -i 's/Do("flee(dog)")/Do("follow(dog)")/; s/< 120/< 500/' "$game/sheep.ron"
await grep -q "begins to follow" "$game/game.log"
if grep failed "$game/game.log"; then exit 1; fi
echo "LÖVE took up the edit"
