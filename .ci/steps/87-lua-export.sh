# Exported modules under each Lua and real Luau: the library's lint, the interface, every test file, the statechart suite,
# behaviors of 5,000 nodes, a share of the generated cases, the page's example, histories, and the module's size.
# Then a share of the benchmark's planning tasks. The Roblox and Dota 2 examples are played on the way.
# Luau's type checker is built from source, and reads the modules, scripts that use them and the Roblox example.
. .ci/common.sh
for program in lua5.1 lua5.2 lua5.3 lua5.4 luajit luacheck g++ python3; do
    command -v $program >/dev/null || apt_install lua5.{1,2,3,4} luajit lua-check g++ python3
done
target=${CARGO_TARGET_DIR:-$PWD/target}
if [ -z "${LUAU:-}" ]; then
    manifest=(--manifest-path tests/luau/Cargo.toml)
    cargo fmt "${manifest[@]}" --check
    cargo build "${manifest[@]}" --target-dir "$target/luau" --locked -q --release
    LUAU=$target/luau/release/luau
fi
if [ -z "${ETHO:-}" ]; then
    cargo build --locked -q --release -p etho-cli
    ETHO=$target/release/etho
fi
tests=$PWD/crates/export/tests
(cd crates/export && luacheck -q lua tests)
luacheck -q --std max crates/bench/src/exported
# The step for the native module has installed it.
PATH=$PATH:$cache/luals/bin lua-language-server --check "$PWD/crates/export" \
    --checklevel Warning --logpath "$work/log" --metapath "$work/meta" | tail -n 40
tests/luau/analyze/build.sh "$target/luau/analyze"
ETHO=$ETHO LUAU_ANALYZE=$target/luau/analyze/luau-analyze "$tests/engines/types/run.sh"

for to in lua luau; do
    mkdir "$work/$to"
    "$ETHO" export behaviors/neutral.ron --to $to -o "$work/$to/neutral.$to"
    [ "$(wc -c < "$work/$to/neutral.$to")" -lt 25000 ]
    "$ETHO" export behaviors/neutral.ron "$tests"/{scout,sentry}.ron --to $to -o "$work/$to/behaviors.$to"
    "$ETHO" export "$tests/courier.ron" --to $to -o "$work/$to/courier.$to"
    cp "$tests"/{interface,planning}.lua "$work/$to"
done
for lua in lua5.1 lua5.2 lua5.3 lua5.4 luajit; do
    (cd "$work/lua" && $lua interface.lua && $lua planning.lua)
done
"$LUAU" "$work/luau/interface.lua"
"$LUAU" "$work/luau/planning.lua"
ETHO=$ETHO LUAU=$LUAU "$tests/engines/run.sh"
"$LUAU" --codegen "$work/luau/interface.lua"

"$ETHO" export behaviors/neutral.ron --to lua --debug -o "$work/behaviors.lua"
block docs/lua-export.md lua > "$work/example.lua"
(cd "$work" && lua5.1 example.lua) | diff <(block docs/lua-export.md text) -

mkdir "$work/recent" "$work/large"
cp "$tests/scout.ron" "$work/recent"
"$ETHO" export "$tests/scout.ron" --to lua --debug -o "$work/behaviors.lua"
for lua in lua5.1 lua5.4; do
    (cd "$work" && $lua "$tests/recent.lua" recent)
    "$ETHO" test "$work/recent" | tail -n 1
done
"$ETHO" why "$work/recent/at_1000.test.ron" | grep -E 'searching|chasing' > /dev/null

lua5.1 "$tests/large.lua" "$work/large"
# A template's test names the file that the template will become.
mapfile -t files < <(git ls-files '*.test.ron' '*.test.json' ':!crates/ide/templates')
for lua in lua5.1 lua5.4 luajit "$LUAU"; do
    "$ETHO" test "${files[@]}" ../shared/suites/statecharts "$work/large" --lua "$lua" | tail -n 1
done
for lua in lua5.2 lua5.3 "$LUAU --codegen"; do
    "$ETHO" test behaviors "$tests" --lua "$lua" | tail -n 1
done
# The benchmark's step has built this, but may have found no interpreter.
LUAU=$LUAU cargo run --locked --release -q -p etho-bench -- lua- --quick
# `cargo test` has built this.
cargo run --locked -q --example exported -- 400 3 lua5.1 luajit "$LUAU"
cargo run --locked -q --example exported_plans -- 100 12 0 lua5.1 lua5.4 luajit "$LUAU"
