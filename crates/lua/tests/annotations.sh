#!/usr/bin/env bash
# annotations.sh EXAMPLE ETHO..: with types/ as its library, the Lua language server finds nothing in the page's example,
# the other programs and what `etho bindings` writes, and in mistakes.lua just what that file lists.
set -euo pipefail
cd "$(dirname "$0")/../../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/game"
cp -r "$1" crates/lua/{types,examples,tests/{bench,drill,mistakes}.lua} "$work/game"
for source in behaviors/soldier.ron tests/hosts/awkward.json; do
    "${@:2}" bindings $source --lang lua -o "$work/game/$(basename "${source%.*}").lua"
done
echo '{"workspace.library": ["types"], "diagnostics.globals": ["love"], "diagnostics.libraryFiles": "Enable"}' > "$work/game/.luarc.json"
# It fails whenever it finds anything.
lua-language-server --check "$work/game" --checklevel Hint --check_format json --check_out_path "$work/found.json" \
    --logpath "$work/log" --metapath "$work/meta" > /dev/null || true
python3 -c '
import json, sys
for file, problems in json.load(sys.stdin).items():
    for problem in problems:
        print("%s:%d" % (file.split("/")[-1], problem["range"]["start"]["line"] + 1), problem["code"])
' < "$work/found.json" | sort -u |
    diff <(awk '/\) -- / { print "mistakes.lua:" NR, $NF }' crates/lua/tests/mistakes.lua | sort) -
echo "the language server agrees with the annotations"
