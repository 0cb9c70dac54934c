# The generated files are fresh, and an outside validator agrees with the schemas.
cargo xtask codegen --check

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python=python3
if ! python3 -c 'from jsonschema import Draft202012Validator' 2>/dev/null; then
    apt-get update -qq
    apt-get install -qq -y python3-jsonschema >/dev/null
    python=/usr/bin/python3
fi
mapfile -t examples < <(find behaviors -name '*.ron' -not -name '*.scene.ron')
cargo xtask json "${examples[@]}" >"$scratch/examples.json"
mapfile -t written < <(find behaviors ../shared/suites/statecharts -name '*.json' -not -name '*.scene.json')
"$python" .ci/validate_schemas.py "$scratch/examples.json" "${written[@]}"
