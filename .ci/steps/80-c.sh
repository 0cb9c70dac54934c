# The C library: the header is also C++; the example and tests are clean under AddressSanitizer, linked
# statically; the drill runs on the shared library.
. .ci/common.sh
command -v g++ >/dev/null || { apt-get update -qq && apt-get install -y -qq g++; }
cargo build --locked --release -p etho-capi
library=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
build_test_packs

strict=(-Wall -Wextra -Wpedantic -Wconversion -Werror -Icrates/capi/include)
static=("$library/libetho_c.a" -lpthread -ldl -lm)
echo '#include "etho.h"
int main() { return etho_crowd_tick(EthoCrowd{ETHO_NONE}, 0) != ETHO_ERROR_HANDLE; }' |
    g++ -std=c++11 "${strict[@]}" -x c++ - -x none "${static[@]}" -o "$work/cpp"
"$work/cpp"

for program in examples/soldiers tests/misuse tests/live; do
    gcc -std=c99 -g -fanalyzer -fsanitize=address,undefined -fno-sanitize-recover=all "${strict[@]}" \
        "crates/capi/$program.c" "${static[@]}" -o "$work/${program#*/}"
done
"$work/soldiers" "$work/pack.etho" | diff <(printf 'soldier %s hits #99\n' 0 1) -
"$work/misuse" "$work/pack.etho" "$work/larger.etho" 2>&1 | tee "$work/faults"
[ "$(grep -c '^etho: .*squad.ron:6: .*a list was given more' "$work/faults")" = 1 ]
"$work/live" "$work/live.etho" "$work/live.rec"
cargo run --locked -q -- replay "$work/live.rec"
block docs/c.md c | gcc -std=c99 -fopenmp "${strict[@]}" -x c -c - -o "$work/docs.o"

for program in drill bench features; do
    gcc -std=c99 -O2 "${strict[@]}" "crates/capi/tests/$program.c" -L"$library" -letho_c -Wl,-rpath,"$library" -o "$work/$program"
done
tests/hosts/compare "$work/drill"
crates/bench/hosts c -- --quick
