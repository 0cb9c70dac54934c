# The runtime builds without std, and the embedding example is short and runs from a built pack.
. .ci/common.sh
cargo clippy --locked -p etho-format -p etho-runtime --no-default-features -- -D warnings
if cargo tree --locked -p etho-runtime --no-default-features -e normal,features | grep 'feature "std"'; then
    echo "a dependency of the runtime still asks for std" >&2
    exit 1
fi

test "$(wc -l < crates/runtime/examples/embed.rs)" -lt 50
cargo run --locked -q -- build behaviors/soldier.ron -o "$work/soldier.etho"
cargo run --locked -q --example embed -- "$work/soldier.etho" | tee "$work/output"
grep -q '#2 stops chase' "$work/output"
grep -q 'and hits #99' "$work/output"
