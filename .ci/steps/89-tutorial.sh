# Follows docs/tutorial.md to both of its ends, and checks the recipes of docs/cookbook.md, with the builds and tools of
# earlier steps. After a change of what etho prints, give it `--update` to rewrite the outputs that the page shows.
. .ci/common.sh
target=$(realpath "${CARGO_TARGET_DIR:-target}")
[ -n "${ETHO:-}" ] || cargo build --locked -q --release -p etho-cli
[ -n "${GODOT_LIBRARY:-}" ] || cargo build --locked -q --release -p etho-godot
export GODOT_LIBRARY=${GODOT_LIBRARY:-$target/release/libetho_godot.so}

lint_python .ci/tutorial
"$cache/docs/bin/mypy" --strict --cache-dir /dev/null .ci/tutorial
"$cache/gdtoolkit/bin/gdlint" .ci/tutorial
"$cache/gdtoolkit/bin/gdformat" --check .ci/tutorial

ln -s "$(realpath "${ETHO:-$target/release/etho}")" "$work/etho"
ln -s "$(command -v "${LUA:-lua5.4}")" "$work/lua"
ln -s "$(crates/godot/tests/get-godot)" "$work/godot"
PATH=$work:$PATH python3 .ci/tutorial/follow.py "$@"
