#!/usr/bin/env bash
# Has both of Luau's type solvers check exported modules, scripts that use them, and the Roblox example.
# Usage: ETHO=PROGRAM LUAU_ANALYZE=PROGRAM run.sh
set -euo pipefail
shopt -s extglob
here=$(cd "$(dirname "$0")" && pwd)
export=$here/../../..
behaviors=$export/../../behaviors
roblox=$export/examples/roblox
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$here"/{uses,mistakes,histories}.luau "$roblox/src/server" .

# The parts of the library that are written for Luau, after what they use of the files into which they are linked.
{
    echo '--!nolint LocalUnused'
    echo '--!nolint FunctionUnused'
    echo 'local Agent: { [string]: any }, floats, vectors, close = {}, {}, {}, coroutine.close'
    cat "$export"/lua/!(types).luau
} > library.luau

for debug in "" --debug; do
    write() { "$ETHO" export "${@:2}" --to luau $debug -o "$1"; }
    write neutral.luau "$behaviors/neutral.ron"
    write server/Guards/Behaviors.luau "$roblox/behaviors"
    # With the colonist, it has a guided search and is longer than the new solver will follow.
    write behaviors.luau "$behaviors"/{neutral,colony/colonist}.ron "$export"/tests/{scout,courier}.ron "$here/rest.ron"
    # A module is `--!nocheck`, which would hide a fault in its types too, so these are also checked alone.
    sed '/^--!/d; /^if false /,$d' behaviors.luau > types.luau
    grep -q '^export type Queries' types.luau
    for solver in old new; do
        echo "Luau's $solver solver${debug:+, with $debug}"
        check() { "$LUAU_ANALYZE" $solver "$here/roblox.d.luau" "$@"; }
        check {library,types,neutral,behaviors,uses}.luau ${debug:+histories.luau} server/{,Guards/}*.luau
        diff <(grep -n -e '-- wrong$' mistakes.luau | cut -d: -f1) <(check mistakes.luau | cut -d: -f2 | sort -nu)
    done
done
