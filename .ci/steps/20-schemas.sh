# The generated files are fresh, and an outside validator agrees with the schemas.
. .ci/common.sh
cargo xtask codegen --check

find_jsonschema
mapfile -t examples < <(find behaviors -name '*.ron' -not -name '*.scene.ron')
cargo xtask json "${examples[@]}" >"$work/examples.json"
mapfile -t written < <(find behaviors ../shared/suites/statecharts -name '*.json' -not -name '*.scene.json')
"$python" .ci/validate_schemas.py "$work/examples.json" "${written[@]}"
