#!/usr/bin/env bash
# Builds FOLDER/luau-analyze. It needs Cargo, Python and g++. Usage: build.sh FOLDER
set -euo pipefail
shopt -s extglob
here=$(cd "$(dirname "$0")" && pwd)
luau=$(cargo metadata --manifest-path "$here/../Cargo.toml" --locked --format-version 1 | python3 -c '
import json, sys
print(*(it["manifest_path"] for it in json.load(sys.stdin)["packages"] if it["name"] == "luau-analyze"))')
luau=$(dirname "$luau")/luau
flags=(-std=c++17)
for folder in "$luau"/*/include; do flags+=(-isystem "$folder"); done
mkdir -p "$1"
cd "$1"

# Luau's headers take most of the time, so many files are compiled as one. Usage: unit NAME FILE..
unit() {
    local object=$1.o
    shift
    [ "$object" -nt "$here/build.sh" ] && [ "$object" -nt "$here/../Cargo.lock" ] ||
        printf '#include "%s"\n' "$@" | g++ "${flags[@]}" -w -x c++ -c - -o "$object"
}
# Files that define the same private name go into different units. Autocompletion is not needed.
unit analysis "$luau"/Analysis/src/!(*Autocomplete*|NonStrictTypeChecker|TypeInfer).cpp &
unit checkers "$luau"/Analysis/src/{NonStrictTypeChecker,TypeInfer}.cpp
unit syntax "$luau"/{Common,Ast,Config}/src/*.cpp
unit compiler "$luau"/Compiler/src/*.cpp
unit vm "$luau"/VM/src/!(lveclib).cpp
unit vectors "$luau"/VM/src/lveclib.cpp
g++ "${flags[@]}" -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -c "$here/main.cpp"
wait $!
g++ ./*.o -o luau-analyze
