# What `etho bindings` writes for awkward names compiles and binds, in C, C++ and Rust. The steps of the other
# languages do the same.
. .ci/common.sh
cargo build --locked -q --bins --lib
cargo build --locked -q --release -p etho-capi
target=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)
"$target/debug/etho" build tests/hosts/awkward.json -o "$work/pack.etho" 2>/dev/null
names=names_while_1_ue9

"$target/debug/etho" bindings tests/hosts/awkward.json --lang c -o "$work/names.h"
g++ -std=c++11 -Wall -Wextra -Werror -fsyntax-only -Icrates/capi/include -x c++ "$work/names.h"
gcc -std=c99 -Wall -Wextra -Wpedantic -Werror -Icrates/capi/{include,tests} -I"$work" -o "$work/c" -x c - \
    -x none "$target/release/libetho_c.a" -lpthread -ldl -lm <<SOURCE
#include "names.h"
#include "support.h"
int main(void) {
    EthoCrowd crowd;
    NamesWhile1Ue9 names;
    OK(etho_crowd_new(load_pack("$work/pack.etho"), 0, 0, &crowd));
    OK(${names}_bind(crowd, &names));
    return names.event_hit_fire.id == names.event_hit_fire_2.id;
}
SOURCE
"$work/c"

"$target/debug/etho" bindings tests/hosts/awkward.json --lang rust -o "$work/main.rs"
cat >> "$work/main.rs" <<SOURCE
fn main() {
    let pack = etho_runtime::Pack::load(include_bytes!("pack.etho")).unwrap();
    let names = NamesWhile1Ue9::bind(&mut etho_runtime::Crowd::new(&pack)).unwrap();
    assert_ne!(names.action_return, names.action_default);
}
SOURCE
rustc --edition 2024 -D warnings -L "$target/debug/deps" --extern etho_runtime="$target/debug/libetho_runtime.rlib" \
    "$work/main.rs" -o "$work/rust"
"$work/rust"
echo "the generated names bind in C and Rust"
