//! The example of every code gets that code, and its message is held as a snapshot.

use std::collections::HashSet;

use etho_compiler::{Code, Severity};

use crate::render::{errors, render, report};

#[test]
fn the_example_of_each_error_gets_that_error_alone() {
    let mut shown = String::new();
    for code in Code::all().filter(|code| code.severity() == Severity::Error && !code.example().is_empty()) {
        let report = report(code.example());
        assert_eq!(errors(&report), [code.name()], "{}", render(&report));
        shown += &format!("=== {}\n{}\n\n{}\n", code.name(), code.example(), render(&report));
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn codes_are_unique_and_in_kebab_case() {
    let mut seen = HashSet::new();
    for name in Code::all().map(Code::name) {
        assert!(seen.insert(name), "{name} is declared twice");
        assert!(name.split('-').all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase())));
    }
}
