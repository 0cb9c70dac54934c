//! Hover, definitions, references, the outline and formatting.

use etho_ide::{Item, definition, format, hover, outline, references};

use crate::{Project, guard};

#[test]
fn hover_describes_nodes_fields_and_names() {
    for (file, marked, code, about) in [
        ("guard.ron", "Mach|ine", "Machine(states: [..])", "A hierarchical state machine."),
        ("guard.ron", "|each", "each: \"..\"", "Written `f in foes`"),
        ("guard.ron", "> hp|", "hp: float(0..100) = 100", "Hit points."),
        ("guard.ron", "str|ike", "strike(whom: entity)", ""),
        ("guard.ron", "f.a|t", "at: vec3", ""),
        ("guard.ron", "event.dam|age", "damage: float", ""),
        ("guard.ron", "an|y(", "any(x in list, condition) -> bool", "Whether the condition"),
        ("guard.ron", "'lo|w'", "'low' of enum(low, high)", ""),
        ("guard.ron", "lib/ba|se", "base.ron", "What every guard has."),
        ("lib/base.ron", "li|st(", "list(element, capacity)", "Up to so many"),
        ("lib/base.ron", "flo|at(0", "float", "A 32-bit number."),
        ("guard.test.json", "\"exp|ect", "\"expect\": [..]", "Exactly these calls"),
        ("guard.test.json", "wh|o !=", "who: entity", ""),
    ] {
        let project = guard(file, marked);
        let found = hover(&project.sources, file, project.offset).expect(marked).description;
        assert!(found.code == code && found.about.starts_with(about), "{marked}: {found:?}");
    }
}

#[test]
fn definitions_are_found_across_files() {
    for (file, marked, target, declared) in [
        ("guard.ron", "pat|rol", "lib/base.ron", "patrol\", "),
        ("guard.ron", "in('fi|ght')", "guard.ron", "fight\", enter"),
        ("guard.ron", "f in foes, |f.at", "guard.ron", "f in foes, "),
        ("guard.ron", "strike(|f.who)", "guard.ron", "f in foes\""),
        ("guard.ron", "lib/ba|se", "lib/base.ron", "// What"),
        ("guard.test.json", "\"co|ol", "lib/base.ron", "cool"),
        ("guard.test.json", "{\"a|nn\": ", "guard.test.json", "ann\"}]"),
    ] {
        let project = guard(file, marked);
        let [place] = &definition(&project.sources, file, project.offset)[..] else { panic!("{marked}") };
        assert!(place.file == target && project.text(target)[place.bytes.start..].starts_with(declared), "{marked}");
    }
}

#[test]
fn a_replacement_comes_before_what_it_replaces() {
    let project = Project::new(&[
        ("base.ron", r#"(params: {"speed": "float = 1"})"#),
        ("fast.ron", r#"(extends: "base.ron", params: {"speed": "float = 2"}, root: Wait("spe|ed"))"#),
    ]);
    let places = definition(&project.sources, "fast.ron", project.offset);
    assert_eq!(places.iter().map(|place| &*place.file).collect::<Vec<_>>(), ["fast.ron", "base.ron"]);
}

#[test]
fn references_keep_to_what_is_meant() {
    let project = Project::new(&[
        (
            "a.ron",
            r#"(inputs: {"h|p": "int"}, trees: {"t(hp: int)": Check("hp > 1")}, root: Check("\u{68}p > (hp) && 'hp' == 'hp'"))"#,
        ),
        ("b.ron", r#"(inputs: {"hp": "int"}, root: Check("hp > 1"))"#),
        ("a.test.ron", r#"(behavior: "a.ron", tests: [(name: "hp", steps: [(set: [r"hp = 1"])])])"#),
    ]);
    let found = references(&project.sources, &project.files, "a.ron", project.offset);
    let shown =
        found.iter().map(|it| format!("{} {}", it.place.file, &project.text(&it.place.file)[it.place.bytes.clone()]));
    assert_eq!(shown.collect::<Vec<_>>(), ["a.ron hp", "a.ron \\u{68}p", "a.ron hp", "a.test.ron hp"]);
    assert_eq!(found.iter().map(|it| it.declares).collect::<Vec<_>>(), [true, false, false, false]);
}

#[test]
fn the_outline_nests_as_the_file_does() {
    fn shown(items: &[Item]) -> String {
        let one = |item: &Item| format!("{}[{}]", item.name, shown(&item.children)).replace("[]", "");
        items.iter().map(one).collect::<Vec<_>>().join(" ")
    }
    let project = guard("", "");
    assert_eq!(
        shown(&outline(&project.sources, "guard.ron")),
        "root[Machine[idle[Do] fight[Utility[near[Do] rest[Planner[g]]]]]]"
    );
    assert_eq!(shown(&outline(&project.sources, "guard.test.json")), "fights[ann]");
    assert!(
        shown(&outline(&project.sources, "lib/base.ron")).starts_with("records[foe] params[leash] inputs[hp foes] ")
    );
}

#[test]
fn formatting_touches_only_the_lines_that_change() {
    let mut project = Project::new(&[
        ("a.ron", "(\r\n    // é\r\n    actions:[ \"a\" ],\r\n    root: Do(\"a\"),\r\n)\r\n"),
        ("b.ron", "(root:"),
    ]);
    let edit = format(&project.sources, "a.ron").unwrap();
    assert_eq!(edit.text, "    actions: [\"a\"],\r\n");
    project.apply(&[edit]);
    assert_eq!((format(&project.sources, "a.ron"), format(&project.sources, "b.ron")), (None, None));
}
