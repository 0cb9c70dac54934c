# The studio's page: linted, typed, the same as the bundle that the binary embeds, and driven in Chromium.
. .ci/common.sh
command -v chromium >/dev/null || apt_install chromium
cargo build --locked -q --bins --examples
ETHO=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug/etho
export ETHO

cd crates/studio/web
[ -d node_modules ] || npm ci --no-audit --no-fund
npm run --silent lint
npm run --silent types
./bundle "$work"
diff -rq "$work" dist || { echo "dist/ is stale: run crates/studio/web/bundle" >&2 && exit 1; }
npm test --silent
# Only to see that it runs: the times of a debug build mean little.
node tests/bench.js 2
