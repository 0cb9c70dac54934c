//! Files as people really save them give the same pack as clean ones, and damaged ones never panic.

use etho_compiler::{FileKind, MemorySources, Options, check, compile, file_kind, model};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::render::{errors, render};

const RON: &str = r#"// Café
(
    think_every: 2.0,
    max_events: 4,
    inputs: {"hp": "float(0..100) = 100", "été": "bool"},
    commands: ["say(line: text)"],
    root: Sequence([
        Check("hp < 20 && été"),
        Repeat(times: 2, run: Wait(1.0)),
        Do("say('a \"b\" 😀')"),
        Machine(states: [(name: "a", transitions: [(to: "a", after: 1)])]),
    ]),
)
"#;

const JSON: &str = r#"{
    "think_every": 2, "max_events": 4.0,
    "inputs": {"\u00e9t\u00e9": "bool", "hp": "float(0..100) = 100"},
    "commands": ["say(line: text)"],
    "root": {"Sequence": [
        {"Check": "hp \u003c 20 && été"},
        {"Repeat": {"run": {"Wait": 1}, "times": 2.0}},
        {"Do": "say('a \"b\" \ud83d\ude00')"},
        {"Machine": {"states": [{"name": "a", "transitions": [{"to": ["a"], "after": 1, "when": null}]}]}}
    ]}
}"#;

#[track_caller]
fn pack_of(sources: &MemorySources, path: &str) -> Vec<u8> {
    let report = compile(sources, &[path], &Options::new().strip(true));
    report.pack().unwrap_or_else(|| panic!("{}", render(&report))).to_vec()
}

#[track_caller]
fn pack(path: &str, bytes: impl Into<Vec<u8>>) -> Vec<u8> {
    pack_of(&MemorySources::new().with(path, bytes), path)
}

#[test]
fn encodings_and_white_space_do_not_show_in_the_pack() {
    let clean = pack("a.ron", RON);
    for (path, text) in [("a.RON", RON), ("my földer/a.Json", JSON)] {
        let marked = format!("\u{feff}{text}");
        let forms: [Vec<u8>; 8] = [
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace("    ", "\t").into(),
            text.replace("    ", "\u{a0}").into(),
            text.replace("20 &&", "20\t&&").into(),
        ];
        for (number, form) in forms.into_iter().enumerate() {
            assert!(pack(path, form) == clean, "form {number} of {path}");
        }
    }
}

#[test]
fn longer_and_looser_spellings_do_not_show_in_the_pack() {
    let clean = pack("a.ron", RON);
    let ron = [
        ("times: 2", "times: Some(2)"),
        ("// Café\n(", "#![enable(implicit_some)]\n/* a /* nested */ comment */ Behavior("),
        ("Repeat(times: 2, run: Wait(1.0))", "Repeat((times: 2.0, run: Wait(1,),),)"),
        (r#"Check("hp < 20 && été")"#, r##"Check(r#"hp < 20 && été"#)"##),
        ("(name: \"a\",", "State(name: \"\\u{61}\", run: None, r#final: None,"),
        ("max_events: 4", "max_events: 0x4"),
    ];
    for (short, long) in ron {
        assert!(RON.contains(short) && pack("a.ron", RON.replace(short, long)) == clean, "{long}");
    }
    let json = [
        ("\n    ]}", ", // last\n    ],}, /* end */"),
        ("\"Wait\": 1", "\"Wait\": +.1e1"),
        ("\"think_every\"", "\"$schema\": \"x\", \"think_every\""),
    ];
    for (short, long) in json {
        assert!(JSON.contains(short) && pack("a.json", JSON.replace(short, long)) == clean, "{long}");
    }
}

#[test]
fn the_model_reads_back_what_it_writes() {
    let source: model::Source = model::ron_options().from_str(RON).unwrap();
    assert_eq!(pack("a.json", serde_json::to_string(&source).unwrap()), pack("a.ron", RON));
    assert_eq!(pack("a.ron", model::ron_options().to_string(&source).unwrap()), pack("a.ron", RON));
}

#[test]
fn backslashes_in_paths_are_separators() {
    let with = |path: &str, text: String| {
        let library = MemorySources::new().with("my lib/tools/new é.ron", r#"(actions: ["go"])"#);
        pack_of(&library.with(path, text), path)
    };
    let clean = with("x/a.ron", r#"(use: ["../my lib/tools/new é.ron"], root: Do("go"))"#.to_owned());
    for path in [r"..\\my lib\\tools\\new é.ron", r"..\my lib\tools\new \u00e9.ron"] {
        assert_eq!(with("x/a.ron", format!(r#"(use: ["{path}"], root: Do("go"))"#)), clean);
        assert_eq!(with("x/a.json", format!(r#"{{"use": ["{path}"], "root": {{"Do": "go"}}}}"#)), clean);
    }
}

#[test]
fn undecodable_bytes_are_reported_where_they_stand() {
    let report = check(&MemorySources::new().with("a.ron", &b"(\r\n  about: \"caf\xe9\")"[..]), &["a.ron"]);
    let at = report.diagnostics()[0].location();
    assert_eq!((errors(&report), at.line(), at.column()), (vec!["bad-encoding"], 2, 14));
    assert_eq!(errors(&check(&MemorySources::new().with("a.ron", &b"\xff\xfe(\0)"[..]), &["a.ron"])), ["bad-encoding"]);
}

#[test]
fn a_file_in_an_encoding_that_is_not_read_is_told_how_to_be_saved_and_is_not_skipped() {
    for (path, text) in [("a.ron", RON), ("a.json", JSON)] {
        let marked = format!("\u{feff}{text}");
        let mut forms: Vec<Vec<u8>> = Vec::new();
        forms.extend([u16::to_le_bytes, u16::to_be_bytes].map(|bytes| text.encode_utf16().flat_map(bytes).collect()));
        for text in [text, &marked] {
            forms.extend(
                [u32::to_le_bytes, u32::to_be_bytes].map(|bytes| text.chars().map(u32::from).flat_map(bytes).collect()),
            );
        }
        for form in forms {
            assert_eq!(file_kind(path, &form), FileKind::Source);
            let report = check(&MemorySources::new().with(path, form), &[path]);
            assert_eq!(
                (errors(&report), report.diagnostics()[0].help()),
                (vec!["bad-encoding"], Some("save it as UTF-8"))
            );
        }
    }
}

#[test]
fn foreign_json_is_told_from_a_behavior_with_a_typo() {
    let foreign = [
        r#"{"name": "game", "version": "1.0.0"}"#,
        r#"{"name": "game", "private": true, "scripts": {"test": "etho test ."}}"#,
        r#"{"extends": "./base.json", "compilerOptions": {"strict": true},}"#,
        r#"{"root": true, "rules": {}}"#,
        r#"{"Logging": {}, "Http": {"Timeout": 30}, "Policy": {"Retry": {"Count": 3}}}"#,
        r#"{"animations": [{"Idle": 3}], "fps": 12}"#,
        r#"{"Idle": {"frames": [1, 2]}}"#,
        r#"{"etho_manifest": 1, "inputs": {"hp": "float"}}"#,
        r#"[1, 2]"#,
        "",
        "{\"at\": 1}\n{\"at\": 2}\n",
        &etho_compiler::Schema::Source.to_json(),
    ];
    for text in foreign {
        assert!(matches!(file_kind("a.json", text.as_bytes()), FileKind::Foreign(_)), "{text}");
    }
    let ours = [
        r#"{"rot": "Idle"}"#,
        r#"{"Root": {"Sequnce": []}, "author": "me"}"#,
        r#"{"tree": {"Do": "flee"}}"#,
        r#"{"brain": {"Machine": {"states": []}}, "author": "me"}"#,
        r#"{"brain": {"Sequence": [{"Wait": 1}]}, "author": "me"}"#,
        r#"{"Wait": 1}"#,
        r#"{"name": "a", "inptus": {"hp": "flaot"}}"#,
        r#"{"version": "1.0", "vars": {"hp": "float"}}"#,
        r#"{"acitons": ["flee"], "comment": "x"}"#,
        r#"{"root": "Idle""#,
        "{}",
    ];
    for text in ours {
        assert_eq!(file_kind("a.json", text.as_bytes()), FileKind::Source, "{text}");
    }
    let by_name = ["a.Test.JSON", "a.scene.ron", "a.txt"].map(|path| file_kind(path, b"{}"));
    assert_eq!(by_name, [FileKind::Test, FileKind::Scene, FileKind::Other]);
}

#[test]
fn a_bevy_scene_is_foreign_whatever_its_components_hold() {
    let scene = br#"(resources: {}, entities: {1: (components: {"game::Mover": (mode: Repeat(Once))})})"#;
    assert!(matches!(file_kind("level.scn.ron", scene), FileKind::Foreign(_)));
}

#[test]
fn foreign_ron_is_told_from_a_behavior_with_a_typo() {
    let foreign = [
        r#"(name: "game", volume: 0.5, music: Repeat, first: Idle, spread: Random(1, 5), limit: Timeout(30))"#,
        r#"#![enable(implicit_some)] Config(title: "x", size: (800, 600), keys: {'w': Up}, inputs: {"jump": "Space"})"#,
        r#"{"sword": (damage: 3), "axe": (damage: 5)}"#,
        r#"[(x: 1, y: 2)]"#,
        r##"(inputs: {"jump": b' '}, magic: b"SAVE", salt: br#"x"#, levels: 1..=9, ages: 3..7)"##,
        r#"(root: "assets", width: 800, height: 600)"#,
        "(width: 800, height: ",
    ];
    for text in foreign {
        assert!(matches!(file_kind("a.ron", text.as_bytes()), FileKind::Foreign(_)), "{text}");
    }
    let ours = [
        "",
        "// later",
        r#"(root: Repeat(times: 1..=3, run: Wait(b"1")))"#,
        "(",
        r#"(name: "a", version: "1.0", root: Idel)"#,
        r#"(author: "me", team: "ai", main: Do("flee"))"#,
        r#"(author: "me", team: "ai", main: Sequence([Idle]))"#,
        r#"(author: "me", inputs: {"hp": "flaot"})"#,
        r#"(author: "me", trees: {"a": Idle})"#,
        r#"(author: "me", behavior: "cat.ron")"#,
        r#"Sequence([Wait(1)])"#,
        r#"author: "me", root: Idle)"#,
        r#"(author: "me" root Idle"#,
        "<<<<<<< HEAD\n(root: Idle)\n=======\n(root: Succeed)\n>>>>>>> theirs",
    ];
    for text in ours {
        assert_eq!(file_kind("a.ron", text.as_bytes()), FileKind::Source, "{text}");
    }
}

#[test]
fn a_behavior_that_is_cut_short_or_lacks_a_character_is_not_foreign() {
    for (path, text) in [("a.ron", RON), ("a.json", JSON)] {
        for (at, letter) in text.char_indices() {
            let without = [&text[..at], &text[at + letter.len_utf8()..]].concat();
            for damaged in [&text[..at + letter.len_utf8()], &without].into_iter().filter(|it| !it.trim().is_empty()) {
                assert_eq!(file_kind(path, damaged.as_bytes()), FileKind::Source, "{damaged}");
            }
        }
    }
    let huge = format!("(root: Sequence([{}]))", "Idle, ".repeat(6 << 20));
    assert_eq!(file_kind("a.ron", huge.as_bytes()), FileKind::Source);
}

const SAMPLES: [(&str, &str); 6] = [
    ("a.ron", RON),
    ("a.json", JSON),
    ("a.ron", include_str!("../../../../behaviors/boss.ron")),
    ("a.ron", include_str!("../../../../behaviors/guard.ron")),
    ("a.ron", crate::resolving::EVERYTHING),
    ("a.test.ron", include_str!("../../../../behaviors/boss.test.ron")),
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    /// Each edit drops some characters and puts a few from elsewhere in their place.
    #[test]
    fn a_mangled_file_gets_errors_or_compiles(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((0..9999_usize, 0..4_usize, 0..9999_usize, 0..4_usize), 1..4),
    ) {
        let (path, text) = SAMPLES[sample];
        let mut letters: Vec<char> = text.chars().collect();
        for (at, dropped, from, copied) in edits {
            let (at, from) = (at % (letters.len() - 4), from % (letters.len() - 4));
            letters.splice(at..at + dropped, letters[from..from + copied].to_vec());
        }
        let sources = MemorySources::new()
            .with("fighter.ron", include_str!("../../../../behaviors/fighter.ron"))
            .with("boss.ron", SAMPLES[2].1)
            .with(path, String::from_iter(letters));
        let report = check(&sources, &[path]);
        render(&report);
        if !path.contains(".test.") {
            let typed = etho_compiler::Session::new(&sources).behavior(path);
            prop_assert_eq!(typed.is_none(), report.has_errors());
        }
    }
}
