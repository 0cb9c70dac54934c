# The Bevy plugin in headless apps: its tests, the page's example and the drill, all from one debug build.
# The workspace's own run of clippy sees the crate without its features. Linting the rest as it is built spares Bevy's
# crates another pass.
. .ci/common.sh
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test --locked -p etho-bevy --features compiler,link
examples=${CARGO_TARGET_DIR:-target}/debug/examples
tests/hosts/compare "$examples/bevy_drill"
cargo run --locked --release -q -p etho-bench -- hosts --quick --host "bevy=$examples/bench"

check_not_built_by_default bevy_
