//! The committed header is the one that the source gives. `ETHO_WRITE_HEADER=1` rewrites it.

use std::{env, fs, path::Path};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    let path = root.join("include/etho.h");
    if env::var_os("ETHO_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(fs::read(&path).unwrap() == generated, "include/etho.h is stale; run this test with ETHO_WRITE_HEADER=1");
}
