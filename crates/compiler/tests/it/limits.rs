//! Sources up to each limit are read, on a test thread's small stack, and those past it are refused.

use etho_compiler::{MemorySources, Session, check, limits};

use crate::render::{errors, render, report};

fn nested(open: &str, inner: &str, close: &str, depth: u32) -> String {
    format!("{}{inner}{}", open.repeat(depth as usize), close.repeat(depth as usize))
}

/// Trees `t0` to `tN`, each of which is `body` with NEXT standing for the next one.
fn chain(count: u32, params: &str, body: &str, last: &str, root: &str) -> String {
    let tree = |level| format!(r#""t{level}{params}": {},"#, body.replace("NEXT", &format!("t{}", level + 1)));
    let trees: String = (0..count).map(tree).collect();
    format!(r#"(inputs: {{"x": "int"}}, trees: {{{trees} "t{count}{params}": {last}}}, root: Do("{root}"))"#)
}

#[test]
fn the_deepest_nodes_compile() {
    let depth = limits::NODE_DEPTH;
    let forms = [
        ("Sequence([", "])", 1),
        ("Timeout(seconds: 1, run: ", ")", 1),
        (r#"Utility(options: [(name: "a", run: "#, ")])", 1),
        (r#"Machine(states: [(name: "a", run: "#, ")])", 2),
    ];
    for (open, close, levels) in forms {
        let with = |count| report(&format!("(root: {})", nested(open, "Idle", close, count)));
        assert_eq!(errors(&with((depth - 1) / levels)), [""; 0], "{open}");
        assert_eq!(errors(&with(depth / levels + 1)), ["too-deep"], "{open}");
    }
    let json = nested(r#"{"Random": [{"run": "#, r#""Idle""#, "}]}", depth - 1);
    assert_eq!(errors(&report(&format!("// file: a.json\n{{\"root\": {json}}}"))), [""; 0]);
}

#[test]
fn the_deepest_expressions_compile() {
    let depth = limits::EXPRESSION_DEPTH;
    for (open, close) in
        [("(", ")"), ("abs(", ")"), ("-", ""), ("", " + 1.5"), ("(", " + 1.5)"), ("ask(", ")"), ("n[", "]")]
    {
        let with = |count| {
            let wait = nested("Sequence([", &format!(r#"Wait("{}")"#, nested(open, "x", close, count)), "])", 13);
            report(&format!(
                r#"(inputs: {{"x": "int", "n": "list(int, 2)"}}, queries: ["ask(a: int) -> int"], root: {wait})"#
            ))
        };
        assert_eq!(errors(&with(depth - 1 - u32::from(close.ends_with("5)")))), [""; 0], "{open}{close}");
        assert_eq!(errors(&with(100_000)), ["expression-too-large"], "{open}{close}");
    }
}

#[test]
fn refusals_say_which_limit_is_passed() {
    let doubling = r#"Sequence([Do("NEXT"), Do("NEXT")])"#;
    let cases = [
        chain(80, "", doubling, "Idle", "t0"),
        chain(15, "", doubling, &format!(r#"Check("{}true")"#, " ".repeat(2000)), "t0"),
        chain(60, "(a: int)", r#"Do("NEXT(a + a)")"#, r#"Check("a > 0")"#, "t0(x)"),
        chain(200, "(a: int)", r#"Do("NEXT(a + 1 + 1)")"#, r#"Check("a > 0")"#, "t0(x)"),
        chain(3000, "", r#"Do("NEXT")"#, "Idle", "t0"),
        format!("(root: {})", nested("Once(", "Idle", ")", 100_000)),
        format!("(root: Sequence([{}]))", "Idle,".repeat(limits::NODES as usize)),
        format!("(root: Machine(transitions: [{}], states: []))", "(),".repeat(limits::NODES as usize)),
        format!(r#"(root: Wait("min({})"))"#, "1,".repeat(limits::STRING_TOKENS as usize)),
        " ".repeat(limits::FILE_BYTES + 1),
    ];
    let line = |text: &String| report(text).diagnostics().iter().map(|found| format!("{found}\n")).collect::<String>();
    insta::assert_snapshot!(cases.iter().map(line).collect::<String>());
}

#[test]
fn trees_may_expand_to_over_a_hundred_thousand_nodes() {
    let text = chain(15, "", r#"Sequence([Do("NEXT"), Do("NEXT")])"#, "Idle", "t0");
    let sources = MemorySources::new().with("a.ron", text);
    let behavior = Session::new(&sources).behavior("a.ron").unwrap();
    let last = std::iter::successors(behavior.root.as_ref(), |node| node.children().pop()).last().unwrap();
    assert_eq!(last.id + 1, (1 << 17) - 2);
}

#[test]
fn a_long_chain_of_files_is_followed() {
    let mut sources = MemorySources::new().with("3000.ron", r#"(actions: ["go"], root: Do("go"))"#);
    (0..3000).for_each(|file| sources.insert(&format!("{file}.ron"), format!(r#"(extends: "{}.ron")"#, file + 1)));
    assert_eq!(render(&check(&sources, &["0.ron"])), "");
}

#[test]
fn errors_stop_at_their_cap() {
    for node in [r#"Do("missing"),"#, "Missing,"] {
        let found = errors(&report(&format!("(root: Sequence([{}]))", node.repeat(5000))));
        assert_eq!((found.len(), found.last()), (limits::ERRORS + 1, Some(&"too-many-errors")));
    }
}
