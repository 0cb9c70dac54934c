# What `cargo xtask dist` makes, unpacked outside the checkout: all of it for this machine, and the command and the C
# libraries for Windows, under Wine, and for ARM64, under qemu. Both must play the drill as this machine does.
. .ci/common.sh
for program in wine x86_64-w64-mingw32-gcc qemu-aarch64 aarch64-linux-gnu-gcc; do
    command -v $program > /dev/null || apt_install \
        wine wine64 gcc-mingw-w64-x86-64-win32 qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
done
[ -x "$cache/linters/bin/actionlint" ] || micromamba create -y -q -p "$cache/linters" -c conda-forge actionlint
"$cache/linters/bin/actionlint" .github/workflows/*.yml

export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LANG=C.UTF-8 LC_ALL=C.UTF-8
trap 'wineserver -k || true; rm -rf "$work"' EXIT
built=$(realpath -m "${CARGO_TARGET_DIR:-target}")
cargo build --locked -q --bins --examples
cargo build --locked -q -p etho-xtask
export DIST=$work/dist ETHO=$built/debug/etho DRILL=$built/debug/examples/drill
dist() { "$built/debug/etho-xtask" dist --output "$DIST" "$@"; }
check() { (cd tests/dist && python3 -B -m unittest "$@"); }
has_std() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

host=$(rustc --print host-tuple)
dist --target "$host" command c godot unity vscode
# The web's step has installed this toolchain, if the machine's own lacks the target.
if has_std wasm32-unknown-unknown; then dist npm; else PATH=$cache/wasm/bin:$PATH dist npm; fi
TARGET=$host GODOT=$(crates/godot/tests/get-godot) check command libraries scripts

cross_build() (
    if ! has_std "$1" && ! timeout 60 rustup target add "$1" 2> /dev/null; then
        # No standard library can be downloaded for the target, so cargo builds one.
        [ -d "$cache/cross/lib/rustlib/src" ] || micromamba create -y -q -p "$cache/cross" -c conda-forge \
            {rust,rust-src,"rust-std-$host"}=1.95.0
        export PATH=$cache/cross/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_abort
    fi
    CARGO_TARGET_DIR=$built/cross dist --target "$1" command c
)
drill=(-std=c99 -O2 -Icrates/capi/include crates/capi/tests/drill.c)

export TARGET=x86_64-pc-windows-gnu CC=x86_64-w64-mingw32-gcc RUNNER=wine
(unset CC && cross_build $TARGET)
mkdir "$WINEPREFIX"
# A server that stays saves each program the start of Wine's services, which would also hold its pipes open.
wineserver -p
wineboot --init > /dev/null 2>&1
system=$WINEPREFIX/drive_c/windows/system32
[ -f "$system/bcryptprimitives.dll" ] || $CC -shared tests/dist/process_prng.c -o "$system/bcryptprimitives.dll"
check command libraries.C
$CC "${drill[@]}" "$DIST/native/$TARGET/libetho_c.dll.a" -o "$DIST/native/$TARGET/drill.exe"
tests/hosts/compare bash -o pipefail -c 'wine "$@" | tr -d "\r"' wine "$DIST/native/$TARGET/drill.exe"

export TARGET=aarch64-unknown-linux-gnu CC=aarch64-linux-gnu-gcc RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
(unset CC && cross_build $TARGET)
check command libraries.C
$CC "${drill[@]}" "$DIST/native/$TARGET/libetho_c.a" -lm -o "$work/drill"
tests/hosts/compare $RUNNER "$work/drill"
