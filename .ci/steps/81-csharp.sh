# The C# wrapper on .NET 8, whose SDK brings the reference assemblies of netstandard2.1. The build runs the analysers.
# Then the Unity package, compiled as Unity would and run under Mono.
. .ci/common.sh
if ! dotnet --list-sdks 2>/dev/null | grep -q '^8\.'; then
    prefix=$cache/dotnet
    [ -x "$prefix/lib/dotnet/dotnet" ] || micromamba create -y -q -p "$prefix" -c conda-forge 'dotnet-sdk=8'
    export DOTNET_ROOT=$prefix/lib/dotnet PATH=$prefix/lib/dotnet:$PATH
fi
[ -f /usr/lib/mono/4.5/System.Numerics.dll ] && [ -f /usr/lib/mono/4.5/System.Core.dll ] ||
    apt_install mono-runtime libmono-system-{core,numerics}4.0-cil
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true

cargo build --locked --release -p etho-capi
LD_LIBRARY_PATH=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
export LD_LIBRARY_PATH
build_test_packs
etho=${CARGO_TARGET_DIR:-target}/debug/etho

dotnet format whitespace crates/capi/csharp --folder --exclude '**/obj' --verify-no-changes
cargo run --locked -q -- build tests/hosts/awkward.json -o "$work/awkward.etho" 2>/dev/null
cargo run --locked -q -- bindings tests/hosts/awkward.json --lang csharp -o "$work/Names.cs"
for project in Example Tests; do
    dotnet build "crates/capi/csharp/$project" -c Release -o "$work" -v quiet --disable-build-servers -p:Names="$work/Names.cs"
done
dotnet "$work/Example.dll" "$work/pack.etho" | diff <(printf 'soldier %s hits #99\n' 0 1) -
run_tests() {
    "$@" check "$work/pack.etho" "$work/larger.etho"
    "$@" live "$work/live.etho" "$work/live.rec"
    "$etho" replay "$work/live.rec"
    "$@" names "$work/awkward.etho"
    tests/hosts/compare "$@" drill
}
run_tests dotnet "$work/Tests.dll"
install -D -t "$work/ai" tests/hosts/{scout,walker}.ron
dotnet "$work/Tests.dll" studio "$work/live.etho" "$etho" "$work/ai"

package=$work/package
cargo xtask unity "$package" "x86_64-unknown-linux-gnu=$LD_LIBRARY_PATH"
diff <(find "$package" -mindepth 1 ! -name '*.meta' | sort) <(find "$package" -name '*.meta' | sed 's/.meta$//' | sort)
[ -z "$(grep -rh '^guid: ' --include='*.meta' "$package" | sort | uniq -d)" ]
awk -v to="$work/docs" '/^```/ { file = $0 == "```csharp" ? to (++count) ".cs" : ""; next } file { print > file }' docs/csharp.md
tail -n +3 crates/capi/csharp/Example/Program.cs | diff - "$work/docs1.cs"
rm "$work/docs1.cs"

# Unity compiles with Roslyn, as C# 9, against .NET Standard 2.1, and with no project file to turn nullable types on.
sdk=$(dotnet --list-sdks | sed -n 's/^\(8[^ ]*\) \[\(.*\)\]$/\2\/\1/p' | tail -n 1)
csc() { dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -langversion:9 -warnaserror -optimize -unsafe "$@"; }
standard=$sdk/../../packs/NETStandard.Library.Ref/2.1.0/ref/netstandard2.1/netstandard.dll
game=("-r:$standard" -target:library -out:"$work/game.dll" "$package"/Runtime/*.cs crates/capi/csharp/Engines/*.cs)
csc '-define:UNITY_5_3_OR_NEWER;UNITY_IOS' "${game[@]}" "$work"/docs*.cs
csc -define:GODOT "${game[@]}"

csc -r:/usr/lib/mono/4.5/{mscorlib,System,System.Core,System.Numerics}.dll -nullable -out:"$work/Tests.exe" \
    "$package"/Runtime/*.cs crates/capi/csharp/Tests/{Checks,Drill,Live,Program}.cs "$work/Names.cs"
run_tests env LD_LIBRARY_PATH="$package/Runtime/Plugins/Linux/x86_64" mono "$work/Tests.exe"

crates/bench/hosts csharp -- --quick
