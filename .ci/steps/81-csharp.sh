# The C# wrapper on .NET 8, whose SDK brings the reference assemblies of netstandard2.1. The build runs the analysers.
if ! dotnet --list-sdks 2>/dev/null | grep -q '^8\.'; then
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/etho/dotnet
    [ -x "$prefix/lib/dotnet/dotnet" ] || micromamba create -y -q -p "$prefix" -c conda-forge 'dotnet-sdk=8'
    export DOTNET_ROOT=$prefix/lib/dotnet PATH=$prefix/lib/dotnet:$PATH
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true

cargo build --locked --release -p etho-capi
LD_LIBRARY_PATH=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
export LD_LIBRARY_PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo run --locked -q -- build behaviors/soldier.ron -o "$work/pack.etho"
cargo run --locked -q -- build behaviors/{soldier,beer}.ron tests/hosts/squad.ron -o "$work/larger.etho"

dotnet format whitespace crates/capi/csharp --folder --exclude '**/obj' --verify-no-changes
cargo run --locked -q -- build tests/hosts/awkward.json -o "$work/awkward.etho" 2>/dev/null
cargo run --locked -q -- bindings tests/hosts/awkward.json --lang csharp -o "$work/Names.cs"
for project in Example Tests; do
    dotnet build "crates/capi/csharp/$project" -c Release -o "$work" -v quiet --disable-build-servers -p:Names="$work/Names.cs"
done
dotnet "$work/Example.dll" "$work/pack.etho" | diff <(printf 'soldier %s hits #99\n' 0 1) -
dotnet "$work/Tests.dll" check "$work/pack.etho" "$work/larger.etho"
dotnet "$work/Tests.dll" names "$work/awkward.etho"
tests/hosts/compare dotnet "$work/Tests.dll" drill
crates/bench/hosts csharp -- --quick
