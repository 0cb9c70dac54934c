//! The formatter: what it keeps, what it changes, and that it settles in one pass.

use etho_ide::{convert, format_file};
use etho_syntax::{Breaks, Notation, format};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn ron(text: &str) -> String {
    format(text, Notation::Ron, Breaks::Keep).unwrap()
}

/// The text and notation of each behavior and test file that ships.
fn examples() -> Vec<(String, String, Notation)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../behaviors")).unwrap();
    let read = |path: std::path::PathBuf| {
        let notation = match path.extension()?.to_str()? {
            "ron" => Notation::Ron,
            "json" => Notation::Json,
            _ => return None,
        };
        Some((path.file_name()?.to_str()?.to_owned(), std::fs::read_to_string(&path).unwrap(), notation))
    };
    folder.filter_map(|entry| read(entry.unwrap().path())).collect()
}

#[test]
fn the_worked_examples_are_already_formatted() {
    let worked = ["beer.", "boss.", "fighter.", "guard.", "neutral.", "shooter.", "soldier.", "tactics."];
    let mut seen = 0;
    for (name, text, notation) in examples() {
        if worked.iter().any(|stem| name.starts_with(stem)) {
            assert_eq!(format(&text, notation, Breaks::Keep).unwrap(), text, "{name}");
            seen += 1;
        }
    }
    assert_eq!(seen, 15);
}

#[test]
fn fresh_layout_is_narrow_and_stable() {
    for (name, text, notation) in examples() {
        let fresh = format(&text, notation, Breaks::Fresh).unwrap();
        assert_eq!(format(&fresh, notation, Breaks::Keep).unwrap(), fresh, "{name}");
        let too_wide = |line: &&str| line.chars().count() > 120 && line.matches('"').count() > 4;
        assert_eq!(fresh.lines().find(too_wide), None, "{name}");
    }
}

#[test]
fn short_nodes_go_on_one_line() {
    assert_eq!(
        ron("(root:Timeout (\n\tseconds : 2 ,\n\trun: Do(\n\"a\",\n),\n))"),
        "(\n    root: Timeout(seconds: 2, run: Do(\"a\")),\n)\n"
    );
}

#[test]
fn comments_and_paragraphs_stay() {
    let text = "// top\n\n( // opening\n\n\n a: 1, // about a\n\n\n // about b\n b: /* odd */ [1 /* one */, /* two */ 2],\n // last\n) // end\n// more";
    let formatted = "// top\n\n( // opening\n    a: 1, // about a\n\n    // about b\n    /* odd */\n    b: [\n        1, /* one */\n        /* two */\n        2,\n    ],\n    // last\n) // end\n// more\n";
    assert_eq!(ron(text), formatted);
}

#[test]
fn strings_and_line_ends_are_left_alone() {
    let text =
        "#![enable(implicit_some)]\r\n(\r\n    about: \"a // b\r\n  c \\\" (\",\r\n    name: r#\"x\"y\"#,\r\n)\r\n";
    assert_eq!(ron(text), text);
}

#[test]
fn json_loses_trailing_commas_and_keeps_comments() {
    let formatted = format("{\"a\":[1,2,], // why\n\"b\":{},}", Notation::Json, Breaks::Keep).unwrap();
    assert_eq!(formatted, "{\n  \"a\": [1, 2], // why\n  \"b\": {}\n}\n");
}

#[test]
fn broken_text_is_refused_with_its_place() {
    let deep = "[".repeat(5000);
    for (text, offset, message) in [
        ("(a: 1 b: 2)", 6, "expected `,` or `)`, found `b`"),
        ("(a: [1", 4, "this `[` is never closed"),
        ("(a: \"x)", 4, "this string is never closed"),
        ("() /* /* */", 3, "this comment is never closed"),
        ("()()", 2, "expected the end of the file, found `(`"),
        ("", 0, "expected a value, found the end of the file"),
        (&deep, 1024, "more than 1024 nested brackets"),
    ] {
        let error = format(text, Notation::Ron, Breaks::Keep).unwrap_err();
        assert_eq!((error.bytes.start, &*error.to_string()), (offset, message));
    }
}

#[test]
fn the_deepest_text_is_formatted() {
    let text = "[".repeat(1024) + &"]".repeat(1024);
    assert_eq!(ron(&text).replace([' ', '\n', ','], ""), text);
}

#[test]
fn a_file_keeps_its_encoding() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let (messy, tidy) =
        ("\u{feff}(about:\"é😀\",\r\nroot:Idle)", "\u{feff}(\r\n    about: \"é😀\",\r\n    root: Idle,\r\n)\r\n");
    assert_eq!(format_file("a.RON", &utf16(messy)).unwrap(), utf16(tidy));
    assert_eq!(format_file("a.ron", messy.as_bytes()).unwrap(), tidy.as_bytes());
}

#[test]
fn the_examples_convert_there_and_back() {
    for (name, text, notation) in examples().into_iter().filter(|(name, ..)| !name.contains(".scene.")) {
        let (other, ending) = if notation == Notation::Ron { (Notation::Json, "json") } else { (Notation::Ron, "ron") };
        let renamed = format!("{}.{ending}", name.rsplit_once('.').unwrap().0);
        let there = convert(&name, text.as_bytes(), other).unwrap().text;
        assert_eq!(format(&there, other, Breaks::Keep).unwrap(), there, "{name}");
        let back = convert(&renamed, there.as_bytes(), notation).unwrap().text;
        assert_eq!(convert(&name, back.as_bytes(), other).unwrap().text, there, "{name}");
    }
}

#[test]
fn every_spelling_of_ron_becomes_plain_json() {
    let text = r##"#![enable(implicit_some)]
        (about: r#"a "b" \"#, think_every: Some(.5), max_events: 0x10, name: None, /* one */
         root: Named("it's", Timeout(seconds: 1_000, run: Machine(states: [(name: "a\tb", final: Success)])))) // two"##;
    let converted = convert("a.ron", text.as_bytes(), Notation::Json).unwrap();
    let machine = serde_json::json!({"Machine": {"states": [{"name": "a\tb", "final": "Success"}]}});
    let expected = serde_json::json!({
        "about": "a \"b\" \\", "think_every": 0.5, "max_events": 16, "name": null,
        "root": {"Named": ["it's", {"Timeout": {"seconds": 1000, "run": machine}}]},
    });
    assert_eq!((serde_json::from_str(&converted.text).ok(), converted.lost_comments), (Some(expected), 2));
}

#[test]
fn comments_in_json_reach_ron() {
    let text = r#"{"$schema": "x", // top
        "root": { // why
            "Guard": { // how
                "when": "'\u00e9' == '\/'", "run": "Idle"}}}"#;
    let converted = convert("a.json", text.as_bytes(), Notation::Ron).unwrap();
    let expected = "// top\n(\n    root: Guard(\n        // why\n        // how\n        when: \"'é' == '/'\",\n        run: Idle,\n    ),\n)\n";
    assert_eq!((converted.text.as_str(), converted.lost_schema), (expected, true));
}

#[test]
fn whatever_is_checked_is_converted() {
    for (path, text, expected) in [
        ("a.ron", "(root: Wait(1.5f32))", r#""root": {"Wait": 1.5}"#),
        ("a.ron", "(max_events: 2u8, root: Some(r#Wait(Some(1_0.5f64))))", r#""root": {"Wait": 10.5}"#),
        ("a.ron", r#"(about: "\u00e9\/\ud83d\ude00")"#, r#""about": "é/😀""#),
        ("a.ron", "(use: [\"lib\\tools\\\\new \\u00e9.ron\"],\u{200b})", r#""use": ["lib\\tools\\new é.ron"]"#),
        ("a.json", "{/* a /* b /*/ \"root\": \"Idle\"} /* /* */", "/* a / * b / */\n    root: Idle,\n) /* / * */"),
        ("a.json", "{\"about\": \"a\tb\\'\\f\"}", r#"about: "a\tb'\u{c}""#),
    ] {
        let to = if path == "a.ron" { Notation::Json } else { Notation::Ron };
        let converted = convert(path, text.as_bytes(), to).expect(text).text;
        assert!(converted.contains(expected), "{converted}");
    }
}

/// The tokens of a RON value.
fn tokens() -> impl Strategy<Value = Vec<String>> {
    let word = prop_oneof!["[1-9]", "\"[a-z (,/]{0,50}\""].prop_map(|word| vec![word]);
    word.prop_recursive(5, 60, 4, |inner| {
        (0..5usize, prop::collection::vec(inner, 1..4)).prop_map(|(kind, items)| {
            let (name, open, close) =
                [("", "[", "]"), ("", "{", "}"), ("", "(", ")"), ("N", "(", ")"), ("M", "(", ")")][kind];
            let mut tokens = vec![name.to_owned(), open.to_owned()];
            for (index, item) in items.into_iter().enumerate() {
                match kind {
                    1 => tokens.extend([format!("\"k{index}\""), ":".into()]),
                    2 | 3 => tokens.extend([format!("k{index}"), ":".into()]),
                    _ => {}
                }
                tokens.extend(item);
                tokens.push(",".into());
            }
            tokens.push(close.into());
            tokens
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn formatting_keeps_meaning_and_comments_and_is_idempotent(tokens in tokens(), spaces in prop::collection::vec(0..60usize, 97)) {
        let mut text = String::new();
        for (index, token) in tokens.iter().enumerate() {
            text += token;
            text += &match spaces[index % spaces.len()] {
                0 => format!("// @{index}@\n"),
                1 => format!("/* @{index}@ */"),
                2 => "\n\n".into(),
                3..8 => "\n".into(),
                _ => String::new(),
            };
        }
        let comments = |text: &str| text.split('@').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
        for breaks in [Breaks::Keep, Breaks::Fresh] {
            let formatted = format(&text, Notation::Ron, breaks).unwrap();
            prop_assert_eq!(&ron(&formatted), &formatted);
            prop_assert_eq!(comments(&formatted), comments(&text));
            prop_assert_eq!(ron::from_str::<ron::Value>(&formatted).unwrap(), ron::from_str::<ron::Value>(&text).unwrap());
        }
    }
}
