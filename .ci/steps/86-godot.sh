# The Godot add-on in real Godot, all on one release build: its tests, the page's example, the drill, the demo in the
# editor, under the studio and exported, and the benchmark.
. .ci/common.sh
godot=$(crates/godot/tests/get-godot)
tools=$cache/gdtoolkit
[ -x "$tools/bin/gdlint" ] || { python3 -m venv "$tools" && "$tools/bin/pip" install -q 'gdtoolkit==4.*'; }
# Godot checks the types: the projects make a declaration without one an error.
"$tools/bin/gdlint" crates/godot
"$tools/bin/gdformat" --check crates/godot

cargo build --locked --release -p etho-godot
[ -n "${ETHO:-}" ] && [ -n "${DRILL:-}" ] || cargo build --locked -q --bins --examples
built=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug
export ETHO=${ETHO:-$built/etho} DRILL=${DRILL:-$built/examples/drill}
headless=(timeout 300 "$godot" --headless --no-header)
# Runs a command, which must print no error or warning.
cleanly() {
    "$@" 2> "$work/errors" || { cat "$work/errors" >&2 && return 1; }
    if grep -A3 'ERROR\|WARNING' "$work/errors" >&2; then return 1; fi
}

tests=$work/tests
cp -R crates/godot/tests/project "$tests"
mkdir "$tests/page"
block docs/godot.md ron > "$tests/page/wolf.ron"
block docs/godot.md gdscript > "$tests/page/wolf.gd"
cleanly crates/godot/tests/prepare "$godot" "$tests"
# These print the errors that they expect.
"${headless[@]}" --fixed-fps 60 --path "$tests" -s run.gd 2> "$work/errors" || { cat "$work/errors" >&2 && exit 1; }
if grep 'leaked\|still in use' "$work/errors"; then exit 1; fi
cleanly "${headless[@]}" --fixed-fps 60 --path "$tests" -s page.gd
cleanly tests/hosts/compare "${headless[@]}" --path "$tests" -s drill.gd --

demo=$work/demo
cp -R crates/godot/demo "$demo"
cp crates/godot/tests/demo/* "$demo"
cp -R "$demo/ai" "$work/sources"
"$ETHO" check "$demo/ai"
cleanly crates/godot/tests/prepare "$godot" "$demo"
cleanly "${headless[@]}" --fixed-fps 60 --path "$demo" -s play.gd
cleanly "${headless[@]}" --path "$demo" -s studio.gd -- "$work/sources"
"${headless[@]}" --editor --path "$demo" -s editor.gd 2> "$work/errors" | grep 'follows the file'
grep -E '^ERROR: res://ai/guard.ron:[0-9]+:[0-9]+: error\[unknown-state\]' "$work/errors"

# An exported game holds packs and the game's own data, but no source, library or test.
echo '{"inputs": {"hp": "float"}}' > "$demo/ai/library.json"
echo '{"use": ["library.json"], "root": {"Check": "hp > 0"}}' > "$demo/ai/heir.json"
echo '(behavior: "guard.ron", tests: [])' > "$demo/ai/guard.test.ron"
echo '{"name": "sword"}' > "$demo/ai/data.json"
mkdir "$work/game"
cleanly "${headless[@]}" --path "$demo" --export-pack Linux "$work/game/demo.pck" > /dev/null
if grep -a 'guards strike in turn\|"Check"\|"inputs"\|tests: \[' "$work/game/demo.pck"; then exit 1; fi
(cd "$demo" && cp -R --parents addons/etho/bin "$work/game")
exported() { (cd "$work/game" && "${headless[@]}" --fixed-fps 60 --main-pack demo.pck -s "$1"); }
cleanly exported list.gd | diff - <(printf '%s\n' \
    'data.json guard.ron.etho guard.ron.remap heir.json.etho heir.json.remap' 'heir sword')
cleanly exported play.gd

if [ -n "${BENCH:-}" ]; then bench=("$BENCH"); else bench=(cargo run --locked --release -q -p etho-bench --); fi
"${bench[@]}" hosts --quick --host "godot=${headless[*]@Q} --fixed-fps 60 --path ${tests@Q} -s bench.gd --"

check_not_built_by_default godot
