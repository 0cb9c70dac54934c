# Imports the public suites: each chart must pass the test beside it, as imported and again after an export, and each
# of Nav2's trees must check, build and run, with and without the model.
. .ci/common.sh
cargo build --quiet --locked -p etho-cli
etho=${CARGO_TARGET_DIR:-target}/debug/etho
charts=../shared/suites/statecharts
nav2=../shared/suites/nav2

# Shows a command's messages only if it fails; warnings are expected here.
quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log"; return 1; }
}

# Runs the suite's tests on the imports in a folder. A test may send events that its chart does not name, so the
# behavior that it runs extends the import with those.
test_charts() {
    local folder=$1 chart name sent
    for chart in "$charts"/*.scxml; do
        name=$(basename "$chart" .scxml)
        cp "$charts/$name.test.json" "$folder"
        sent=$(grep -o '"send": \[[^]]*' "$folder/$name.test.json" | cut -d[ -f2 | tr -d ' ' | tr , '\n' || true)
        sed -n '/^    events:/,/^    root:/p' "$folder/$name.ron" | sed '$d' |
            tr -d ' []' | tr ,: '\n\n' >"$work/declared"
        echo "{\"extends\": \"$name.ron\", \"events\": [$(grep -vxFf "$work/declared" <<<"$sent" | sort -u | paste -sd,)]}" \
            >"$folder/$name.json"
    done
    quietly "$etho" test "$folder"/*.test.json
    tail -n 1 "$work/log"
}

quietly "$etho" import "$charts"/*.scxml -o "$work/charts"
for source in "$work"/charts/*.ron; do
    quietly "$etho" export "$source" --to scxml -o "$work/exported/$(basename "$source" .ron).scxml"
done
quietly "$etho" import "$work"/exported/*.scxml -o "$work/back"
test_charts "$work/charts"
test_charts "$work/back"

quietly "$etho" import "$nav2"/trees/*.xml --model "$nav2/nav2_tree_nodes.xml" -o "$work/modelled"
quietly "$etho" import "$nav2"/trees/*.xml -o "$work/inferred"
quietly "$etho" check "$work/modelled" "$work/inferred"
quietly "$etho" build "$work/modelled" -o "$work/all.pack"
for tree in "$work"/modelled/*.ron "$work"/inferred/*.ron; do
    quietly "$etho" build "$tree" -o "$work/one.pack"
    quietly "$etho" run "$work/one.pack" --agents 8 --ticks 600
done
echo "$(find "$work/modelled" -name '*.ron' | wc -l) trees check, build and run"
