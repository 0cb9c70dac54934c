//! What `ron` and `serde_json` accept, the tree reads with the same meaning.

use std::collections::BTreeMap;

use etho_syntax::{Breaks, Notation, Tree, decode, encode_like, format};
use fastrand::Rng;
use ron::extensions::Extensions;
use serde::Deserialize;

use crate::{parse, pick};

/// Every kind of type that etho's models are made of.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
enum Model {
    Unit,
    Text(String),
    Letter(char),
    Float(f64),
    Single(f32),
    Whole(i64),
    Truth(bool),
    Any(serde_json::Value),
    Inner(Box<Model>),
    Pair(String, Box<Model>),
    List(Vec<Model>),
    Map(BTreeMap<String, Model>),
    Fields { r#type: Option<u64>, run: Option<Box<Model>> },
    Record(Record),
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    #[serde(default)]
    range: (f64, f64),
}

/// JSON has the first 13.
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "-0", "7", "-12", "1.5", "0.1", "-2.5e-3", "1E+2", "16777217.000000001", "9007199254740993",
    "18446744073709551615", "-9223372036854775808", "123456789012345678901234567890.5", "+3", ".5", "5.", "007",
    "1_000", "1_0.2_5e0_1", "0x1f32", "-0b1_01", "0o17", "1.5f32", "0.1f32", "2f64", "255u8", "-128i8", "0xffu16",
];
/// JSON has the first 16.
#[rustfmt::skip]
const STRING_PARTS: &[&str] = &[
    "a", "é😀", "'", " // ", "/*", "]", "\\\"", "\\\\", "\\n", "\\t", "\\r", "\\/", "\\b", "\\f", "\\u00e9",
    "\\ud83d\\ude00", "\\'", "\\0", "\\x41", "\\xc3\\xa9", "\\u{1F600}", "\r\n", "\\\n  ", "\t",
];
const RON_SPACES: &[&str] = &[" ", "\n", "\r\n", "\t", "\u{b}\u{85}\u{200e}\u{2028}", "// \"(\n", "/* a /* ) */ */"];

struct Writer {
    rng: Rng,
    ron: bool,
}

impl Writer {
    fn space(&mut self) -> &'static str {
        if self.rng.u8(..4) > 0 {
            ""
        } else {
            pick(&mut self.rng, if self.ron { RON_SPACES } else { &RON_SPACES[..4] })
        }
    }

    fn number(&mut self) -> String {
        pick(&mut self.rng, if self.ron { NUMBERS } else { &NUMBERS[..13] }).to_owned()
    }

    fn string(&mut self) -> String {
        let parts = if self.ron { STRING_PARTS } else { &STRING_PARTS[..16] };
        let body: String = (0..self.rng.u8(..3)).map(|_| pick(&mut self.rng, parts)).collect();
        if self.ron && self.rng.u8(..4) == 0 { format!("r##\"{body}\"#\"##") } else { format!("\"{body}\"") }
    }

    /// `brackets` are those of RON and then those of JSON.
    fn group(&mut self, brackets: &str, items: Vec<String>) -> String {
        let (open, close) = if self.ron { brackets[..2].split_at(1) } else { brackets[2..].split_at(1) };
        let comma = if self.ron && !items.is_empty() && self.rng.bool() { "," } else { "" };
        let items: Vec<String> = items.iter().map(|item| format!("{}{item}{}", self.space(), self.space())).collect();
        format!("{open}{}{comma}{}{close}", items.join(","), self.space())
    }

    fn optional(&mut self, name: &str, value: String) -> Option<String> {
        let value = match (self.rng.u8(..4), self.ron) {
            (0, _) => return None,
            (1, true) => "None".to_owned(),
            (1, false) => "null".to_owned(),
            (2, true) => format!("Some{}({value})", self.space()),
            _ => value,
        };
        let name = if self.ron { format!("{}{name}", pick(&mut self.rng, &["", "r#"])) } else { format!("\"{name}\"") };
        Some(format!("{name}{}:{}{value}", self.space(), self.space()))
    }

    fn model(&mut self, depth: u8) -> String {
        let (kind, count) = (self.rng.u8(..if depth == 0 { 8 } else { 13 }), self.rng.u8(..3));
        let (name, payload) = match kind {
            0 => return if self.ron { "Unit" } else { "\"Unit\"" }.to_owned(),
            1 => ("Text", self.string()),
            2..5 => (pick(&mut self.rng, &["Float", "Single", "Whole"]), self.number()),
            5 if self.ron => ("Letter", pick(&mut self.rng, &["'a'", "'\"'", "'\\''", "'\\u{e9}'"]).to_owned()),
            5 | 6 => ("Truth", self.rng.bool().to_string()),
            7 => {
                let numbers = vec![self.number(), self.number()];
                let range = format!("{}:{}", if self.ron { "range" } else { "\"range\"" }, self.group("()[]", numbers));
                ("Record", self.group("(){}", Vec::from_iter((count > 0).then_some(range))))
            }
            8 => ("Inner", self.model(depth - 1)),
            9 => {
                let items = vec![self.string(), self.model(depth - 1)];
                ("Pair", self.group("()[]", items))
            }
            10 => {
                let items = (0..count).map(|_| self.model(depth - 1)).collect();
                ("List", self.group("[][]", items))
            }
            11 => {
                let entries = (0..count).map(|_| format!("{}:{}", self.string(), self.model(depth - 1))).collect();
                ("Map", self.group("{}{}", entries))
            }
            _ => {
                let fields = [("type", self.number()), ("run", self.model(depth - 1))];
                let fields = fields.into_iter().filter_map(|(name, value)| self.optional(name, value)).collect();
                ("Fields", self.group("(){}", fields))
            }
        };
        match self.ron {
            true if payload.starts_with('(') => format!("{name}{}{payload}", self.space()),
            true => format!("{name}{}", self.group("()", vec![payload])),
            false => self.group("{}{}", vec![format!("\"{name}\":{payload}")]),
        }
    }
}

fn by_library(text: &str, notation: Notation) -> Option<Model> {
    let options =
        ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES);
    if notation == Notation::Ron { options.from_str(text).ok() } else { serde_json::from_str(text).ok() }
}

/// Whether the library accepts the text. If so the tree must agree, before and after formatting.
fn agrees(text: &str, notation: Notation) -> bool {
    let Some(expected) = by_library(text, notation) else { return false };
    for text in [text, &format(text, notation, Breaks::Keep).expect(text)] {
        let read: Model = parse(text, notation).root().deserialize().expect(text);
        assert_eq!(format!("{read:?}"), format!("{expected:?}"), "{text}");
    }
    true
}

#[test]
fn generated_and_mangled_texts_mean_what_they_mean_to_the_libraries() {
    for notation in [Notation::Ron, Notation::Json] {
        let (mut whole, mut mangled) = (0, 0);
        for seed in 0..4000 {
            let mut writer = Writer { rng: Rng::with_seed(seed), ron: notation == Notation::Ron };
            let header = if writer.ron { pick(&mut writer.rng, &["", "", "# ! [enable(implicit_some)]"]) } else { "" };
            let text = format!("{}{header}{}{}", writer.space(), writer.model(3), writer.space());
            whole += usize::from(agrees(&text, notation));
            let mut letters: Vec<char> = text.chars().collect();
            for _ in 0..3 {
                let (at, other) = (writer.rng.usize(..letters.len()), pick(&mut writer.rng, &letters));
                _ = letters.splice(at..at + writer.rng.usize(..2), writer.rng.bool().then_some(other));
                let text = String::from_iter(&letters);
                mangled += usize::from(agrees(&text, notation));
                // Whatever it has become, reading it ends without a panic.
                _ = Tree::recover(0, text.into(), notation, |_| None).map(|tree| tree.root().deserialize::<Model>());
            }
        }
        assert!(whole > 2000 && mangled > 500, "{notation:?}: {whole}, {mangled}");
    }
}

#[test]
fn a_number_that_may_be_of_any_type_has_the_same_value() {
    for number in NUMBERS {
        for (text, notation) in
            [(format!("Any({number})"), Notation::Ron), (format!("{{\"Any\": {number}}}"), Notation::Json)]
        {
            let Some(Model::Any(expected)) = by_library(&text, notation) else { continue };
            let read: Model = parse(&text, notation).root().deserialize().expect(&text);
            assert!(matches!(read, Model::Any(read) if read.as_f64() == expected.as_f64()), "{text}");
        }
    }
    for wrong in ["256u8", "-1u8", "128i8", "1u7", "2s", "1.5u8", "0x", "1e", "--1"] {
        assert_eq!(parse(wrong, Notation::Ron).root().number(), None, "{wrong}");
    }
}

#[test]
fn recovery_keeps_the_text_and_its_spans() {
    let text = "(\n  a: [1 2,, \"x],\n  b: ,\n  c: N(3";
    let tree = Tree::recover(0, text.into(), Notation::Ron, |_| None).unwrap();
    let entries: Vec<_> = tree.root().entries().map(|(key, value)| (key.source(), value.source())).collect();
    assert_eq!((&*tree.text, entries), (text, vec![("a", "[1 2,, \"x]"), ("b", ""), ("c", "N(3")]));
    assert_eq!(tree.root().field("a").item(2).content(), "x");
    assert_eq!(Vec::from_iter(tree.repairs.iter().map(|repair| repair.text)), [",", "", "\"", "_", ")", ")"]);
}

#[test]
fn a_text_is_written_in_the_encoding_that_it_was_read_in() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text[3..].into(),
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let old = encode(&format!("\u{feff}{}🐺", "名".repeat(999)));
        assert_eq!(decode(&old).unwrap(), "名".repeat(999) + "🐺");
        assert_eq!(encode_like(&old, "(name: \"ü\")"), encode("\u{feff}(name: \"ü\")"));
    }
}
