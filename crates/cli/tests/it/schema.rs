//! `etho schema`.

use crate::folder::{etho, repository};

#[test]
fn prints_the_schemas_that_the_repository_holds() {
    for (args, file) in [(&["schema"][..], "source"), (&["schema", "test"], "test")] {
        let held = std::fs::read_to_string(repository().join(format!("schemas/{file}.schema.json"))).unwrap();
        assert!(etho(args).out == held, "schemas/{file}.schema.json is stale: run `cargo xtask codegen`");
    }
}
