//! Files as editors save them, and files that are broken.

use etho_compiler::MemorySources;
use etho_import::{Options, import};

use crate::{imported, output, says, tree};

const CHART: &str = "<!-- Café -->\n<scxml>\n  <state id=\"entrée\"/>\n</scxml>\n";

#[test]
fn every_encoding_gives_the_same_source() {
    let plain = imported(CHART);
    assert!(output(&plain).contains("// Café") && output(&plain).contains("\"entrée\""));
    let declared = |encoding: &str| format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n{CHART}");
    let utf_16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let latin_1 = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let variants = [
        format!("\u{feff}{CHART}").into_bytes(),
        CHART.replace('\n', "\r\n").into_bytes(),
        format!("\n{}", declared("UTF-8")).into_bytes(),
        utf_16(&format!("\u{feff}{}", declared("UTF-16")), u16::to_le_bytes),
        utf_16(&format!("\u{feff}{CHART}"), u16::to_be_bytes),
        latin_1(&declared("ISO-8859-1")),
        CHART
            .replace("<scxml", "<s:scxml xmlns:s='http://www.w3.org/2005/07/scxml'")
            .replace("</", "</s:")
            .replace("<st", "<s:st")
            .into(),
    ];
    for variant in variants {
        let translation = imported(variant);
        assert_eq!((output(&translation), translation.diagnostics()), (output(&plain), &[][..]));
    }
    says(&imported(latin_1(CHART)), "main:1:9: error", "save it as UTF-8");
    says(&imported(utf_16(CHART, u16::to_le_bytes)), "main:1:1: error", "save it as UTF-8");
}

#[test]
fn raw_operators_in_attributes_are_read_and_keep_columns_right() {
    let raw = imported(tree(r#"<!-- a -- b --><ScriptCondition code="a < 2 && b &lt; 3 &amp;&amp; c"/>"#));
    assert!(output(&raw).contains(r#"Check("a < 2 && b < 3 && c")"#) && output(&raw).contains("// a -- b"));
    says(&imported(tree(r#"<A _skipIf="a<1&&b" _while="x & 1"/>"#)), "main:2:21: error", "bitwise `&`");
}

#[test]
fn malformed_files_are_reported_at_their_line() {
    says(&imported("<scxml>\n<state id='a'>\n</scxml>"), "main:3:1: error", "malformed XML");
    says(&imported("<scxml>\n<state id='a'/>\n"), "main:2:15: error", "ends before");
    says(&imported("<scxml>\n<x:state/></scxml>"), "main:2:2: error", "prefix");
    says(&imported("{\"actions\": [\n{,}]}"), "main:2:2: error", "malformed JSON");
    says(&imported(""), "main:1:1: error", "not SCXML");
    says(&imported("<html/>"), "main:1:1: error", "neither");
    says(&imported("[gd_resource type=\"BehaviorTree\" format=3]"), "main:1:1: error", "looks like a LimboAI tree");
    says(&imported(r#"{"initial": "a", "states": {"a": {"actions": []}}}"#), "main:1:1: error", "XState");
    says(&imported("[settings]\nspeed = 3"), "main:1:1: error", "the formats that etho reads");
    says(&imported([0xFF, 0xFE, b'<']), "main:1:1: error", "cut short");
}

#[test]
fn no_prefix_of_a_file_panics() {
    let chart =
        "<!DOCTYPE scxml [<!ENTITY é 'b'>]><scxml><state id='&é;'><transition cond=\"'é' < 1\"/></state></scxml>";
    for file in [chart, &tree("<Script code=\"é := 'a'\"/>"), "[{\"name\": \"é\", \"effects\": {}}]"] {
        (0..file.len()).for_each(|end| assert!(imported(&file.as_bytes()[..end]).output().is_none()));
    }
}

#[test]
fn entities_are_bounded_and_never_fetched() {
    let with = |entities: &str, id: &str| format!("<!DOCTYPE scxml [{entities}]>\n<scxml><state id='{id}'/></scxml>");
    assert!(output(&imported(with("<!ENTITY who 'guard'>", "&who;"))).contains("\"guard\""));
    let sources =
        MemorySources::new().with("main", with("<!ENTITY who SYSTEM 'name.txt'>", "&who;")).with("name.txt", "a");
    says(&import(&sources, "main", &Options::new()), "main:2:19: error", "none is fetched");
    let laughs: String = (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    says(&imported(with(&format!("<!ENTITY e0 'ha'>{laughs}"), "&e9;")), "main:1:64: error", "too often");
    let wide = with(&format!("<!ENTITY e '{}'>", "a".repeat(100_000)), &"&e;".repeat(10_000));
    says(&imported(wide), "main:1:18: error", "could expand");
}

#[test]
fn the_deepest_tree_fits_an_ordinary_stack() {
    let deep = tree(&format!("{}<A/>{}", "<Sequence><B/>".repeat(97), "</Sequence>".repeat(97)));
    assert_eq!(output(&imported(deep)).matches("Sequence(").count(), 97);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    says(
        &imported(tree(&format!("{}<A/>{}", "<Inverter>".repeat(5000), "</Inverter>".repeat(5000)))),
        "main:2:981: error",
        "nested",
    );
    says(&imported(tree(&format!("<ScriptCondition code='{}'/>", "(".repeat(5000)))), "main:2:18: error", "operators");
    let doubling = |n| {
        format!("<BehaviorTree ID='T{n}'><Sequence>{}</Sequence></BehaviorTree>", format!("<T{}/>", n + 1).repeat(2))
    };
    says(
        &imported(format!("<root>{}</root>", (0..30).map(doubling).collect::<String>())),
        "main:1:7: error",
        "over 20000 nodes",
    );
}

#[test]
fn includes_are_relative_read_once_and_may_not_cycle() {
    let main = r#"<root BTCPP_format="4"><include path="lib/a.xml"/><include path="lib/../lib/b.xml"/>
        <BehaviorTree ID="Main"><SubTree ID="B"/></BehaviorTree></root>"#;
    let sources = MemorySources::new()
        .with("main", main)
        .with("lib/a.xml", "<root><include path='b.xml'/></root>")
        .with("lib/b.xml", "<root><BehaviorTree ID='B'><Go/></BehaviorTree></root>");
    assert!(output(&import(&sources, "main", &Options::new())).contains(r#""B": Do("Go")"#));
    let cycle = sources.clone().with("lib/b.xml", "<root>\n<include path='../main'/></root>");
    says(&import(&cycle, "main", &Options::new()), "lib/b.xml:2:1: error", "main -> lib/a.xml -> lib/b.xml -> main");
    let missing = sources.with("lib/a.xml", "<root>\n\n<include path='c.xml'/></root>");
    says(&import(&missing, "main", &Options::new()), "lib/a.xml:3:1: error", "cannot read `lib/c.xml`");
}
