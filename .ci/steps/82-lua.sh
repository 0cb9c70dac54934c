# The Lua module in Lua 5.1, Lua 5.4 and LuaJIT: its annotations, its tests, the page's example, the drill and the benchmark;
# then the studio's link and the LÖVE game.
. .ci/common.sh
for program in luajit lua5.1 lua5.4 love luacheck; do
    command -v $program >/dev/null || apt_install luajit lua5.1 lua5.4 love lua-check
done
(cd crates/lua && luacheck -q .)
# The workspace's own run of clippy sees this crate without a feature, and so empty.
cargo clippy --locked -p etho-lua --features luajit -- -D warnings

if [ -n "${ETHO:-}" ]; then etho=("$ETHO"); else etho=(cargo run --locked -q --); fi
tests=crates/lua/tests
mkdir "$work/edited"
sed 's/work(load/toil(load/' $tests/worker.ron > "$work/edited/worker.ron"
"${etho[@]}" build $tests/worker.ron behaviors/beer.ron -o "$work/worker.etho"
"${etho[@]}" build "$work/edited/worker.ron" behaviors/beer.ron -o "$work/edited.etho"
"${etho[@]}" build behaviors/soldier.ron -o "$work/soldier.etho"
block docs/lua.md lua > "$work/example.lua"
if ! command -v lua-language-server >/dev/null; then
    prefix=$cache/luals
    [ -x "$prefix/bin/lua-language-server" ] || micromamba create -y -q -p "$prefix" -c conda-forge lua-language-server=3.17.1
    PATH=$PATH:$prefix/bin
fi
$tests/annotations.sh "$work/example.lua" "${etho[@]}"

export LUA_CPATH="$work/?.so"
for lua in lua5.1 lua5.4 luajit; do
    cargo build --locked --release -p etho-lua --features ${lua/./}
    cp "${CARGO_TARGET_DIR:-target}/release/libetho_lua.so" "$work/etho.so"
    $lua $tests/check.lua "$work/worker.etho" "$work/edited.etho" crates/lua/types/etho.lua "$work/worker.rec"
    "${etho[@]}" replay "$work/worker.rec"
    (cd "$work" && $lua example.lua 2>&1) | diff <(block docs/lua.md text) -
    tests/hosts/compare $lua $tests/drill.lua
    [ $lua = lua5.1 ] || crates/bench/hosts $lua -- --quick
done
"${etho[@]}" build $tests/worker.ron -o "$work/linked.etho"
python3 $tests/link.py luajit "$work/linked.etho" "${etho[@]}"
$tests/love.sh "${etho[@]}"
