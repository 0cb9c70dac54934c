# The npm package: built, linted, packed, and then used from a folder outside the checkout, in Node, Chromium and Firefox.
. .ci/common.sh
root=$PWD
{ command -v chromium && command -v firefox-esr; } > /dev/null || apt_install chromium firefox-esr
toolchain=$PATH
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown" ]; then
    prefix=$cache/wasm
    [ -d "$prefix/lib/rustlib/wasm32-unknown-unknown" ] ||
        micromamba create -y -q -p "$prefix" -c conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    toolchain=$prefix/bin:$PATH
fi

cd crates/wasm
[ -x node_modules/.bin/wasm-opt ] && [ -x node_modules/.bin/vite ] || npm ci --no-audit --no-fund
PATH=$toolchain ./build-modules runtime &
PATH=$toolchain ./build-modules compiler full
wait $!
# The workspace's own run of clippy does not see the code that only these modules have.
PATH=$toolchain RUSTFLAGS="-C target-feature=+simd128 --cfg etho_small" cargo clippy --locked -p etho-wasm \
    --no-default-features --features full --target wasm32-unknown-unknown \
    --target-dir "${CARGO_TARGET_DIR:-$root/target}/web-full" -- -D warnings
npm run --silent build:scripts
npm run --silent lint
npm pack --silent --pack-destination "$work"

cd "$root"
[ -n "${ETHO:-}" ] || cargo build --locked -q --bins --examples
export ETHO=${ETHO:-${CARGO_TARGET_DIR:-$root/target}/debug/etho}
cp crates/wasm/tests/*.js behaviors/{boss,fighter,soldier}.ron tests/traps/pickaxe.ron "$work"
block docs/web.md ts > "$work/example.ts"
(
    cd "$work"
    "$ETHO" build boss.ron -o boss.etho
    echo '{"type": "module"}' > package.json
    npm install --offline --no-audit --no-fund --silent ./etho-*.tgz
    ln -s "$root"/crates/wasm/node_modules/{puppeteer-core,esbuild,vite,@types} node_modules/
    "$ETHO" bindings "$root/tests/hosts/awkward.json" --lang typescript > names.ts
    "$root/crates/wasm/node_modules/.bin/tsc" --strict --module nodenext --target es2022 --types node example.ts names.ts
    node example.js | diff <(block "$root/docs/web.md" text) -
    node --test --test-reporter=spec --test-concurrency=1 --test-timeout=240000 ./*.test.js
)
for host in node chromium firefox; do
    tests/hosts/compare node "$work/play.js" $host
done
cargo run --locked --release -q -p etho-bench -- hosts --quick \
    --host "node=node $work/bench-host.js node" --host "chromium=node $work/bench-host.js chromium"
