# What the steps share. A step reads it first, at the top of the checkout.

# The tools that steps install, which later runs find again.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/etho
# A folder that lasts as long as the step.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# `block PAGE LANGUAGE` prints the code blocks of a page that are in that language.
block() { sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$1"; }

apt_install() { apt-get update -qq && apt-get install -y -qq --no-install-recommends "$@"; }

# Sets `python` to one that has the package jsonschema.
find_jsonschema() {
    python=python3
    if ! python3 -c 'from jsonschema import Draft202012Validator' 2>/dev/null; then
        apt-get update -qq
        apt-get install -qq -y python3-jsonschema >/dev/null
        python=/usr/bin/python3
    fi
}

# Lints a folder of Python, with the ruff that the step for the docs installs.
lint_python() {
    "$cache/docs/bin/ruff" check --no-cache --line-length 120 "$1"
    "$cache/docs/bin/ruff" format --no-cache --line-length 120 --check "$1"
}

# The packs that the tests of the C library and of its C# wrapper load.
build_test_packs() {
    cargo run --locked -q -- build behaviors/soldier.ron -o "$work/pack.etho"
    cargo run --locked -q -- build behaviors/{soldier,beer}.ron tests/hosts/squad.ron -o "$work/larger.etho"
    cargo run --locked -q -- build tests/hosts/{scout,walker}.ron -o "$work/live.etho"
}

# Fails if a plain `cargo build` or `cargo test` compiles a crate whose name begins so.
check_not_built_by_default() {
    local tree
    tree=$(cargo tree --locked --prefix none)
    if grep "^$1" <<< "$tree"; then
        echo "a default member depends on $1" >&2
        exit 1
    fi
}
