//! Renaming.

use std::collections::BTreeSet;

use etho_ide::index::Index;
use etho_ide::{Edit, check, move_file, rename};

use crate::{Project, guard};

fn renamed(project: &Project, new: &str) -> Result<Vec<Edit>, String> {
    rename(&project.sources, &project.files, &project.file, project.offset, new)
}

#[test]
fn every_kind_of_name_is_renamed_wherever_it_is_meant() {
    assert_eq!(guard("", "").errors(), [""; 0]);
    for (file, marked, places) in [
        ("guard.ron", "> h|p", 3),
        ("guard.ron", "> le|ash", 3),
        ("guard.ron", "in fo|es", 4),
        ("guard.ron", "str|ike", 2),
        ("guard.ron", "to: \"fi|ght", 4),
        ("guard.ron", "\"|f in foes", 3),
        ("guard.ron", "any(|f in", 2),
        ("guard.ron", "f.sta|nce", 2),
        ("guard.ron", "event.dam|age", 3),
        ("guard.ron", "'an|gry'", 6),
        ("guard.ron", "'ca|lm'", 5),
        ("guard.ron", "\"bas|ics", 2),
        ("lib/base.ron", "\"fo|e(", 3),
        ("lib/base.ron", "alive(wh|om)", 3),
        ("lib/base.ron", "alive(wh|o:", 2),
        ("lib/base.ron", "\"co|ol", 2),
        ("guard.test.json", "start att|ack", 4),
        ("guard.test.json", "\"al|ive", 3),
        ("guard.test.json", "\"a|nn", 2),
    ] {
        let mut project = guard(file, marked);
        let edits = renamed(&project, "größer").expect(marked);
        project.apply(&edits);
        assert_eq!((edits.len(), project.errors()), (places, vec![]), "{marked}");
    }
}

#[test]
fn what_would_break_or_change_the_meaning_is_refused() {
    for (file, marked, new, why) in [
        ("guard.ron", "> h|p", "hit points", "cannot be the name of this input"),
        ("guard.ron", "> h|p", "none", "cannot be the name"),
        ("guard.ron", "to: \"fi|ght", "a\"b", "cannot be the name of this state"),
        ("guard.ron", "> h|p", "leash", "at base.ron:7, `leash` is declared twice"),
        ("guard.ron", "pat|rol", "strike", "declared twice"),
        ("guard.ron", "to: \"fi|ght", "idle", "two states named `idle`"),
        ("guard.ron", "> le|ash", "f", "cannot rename `leash` to `f`"),
        ("guard.ron", "on: \"h|it", "blow", "an `on` would match other events"),
        ("lib/base.ron", "hit.fi|re", "burn", "an `on` would match other events"),
        ("guard.ron", "an|y(", "some", "`any` is part of the language"),
        ("guard.ron", "Mach|ine", "Engine", "`Machine` is part of the language"),
        ("guard.ron", "lib/ba|se", "other", "is a file"),
    ] {
        let refusal = renamed(&guard(file, marked), new).expect_err(marked);
        assert!(refusal.contains(why), "{marked}: {refusal}");
    }
}

#[test]
fn a_name_may_neither_hide_nor_be_hidden_even_if_the_types_agree() {
    let text = r#"(inputs: {"|a": "float"}, trees: {"t(b: float)": Check("a > b")}, root: Sequence([Do("t(dt)")]))"#;
    let project = Project::new(&[("a.ron", text)]);
    assert!(renamed(&project, "b").unwrap_err().ends_with("at a.ron:1 it would mean something else"));
    assert!(renamed(&project, "dt").unwrap_err().ends_with("that name already means something else at a.ron:1"));
}

#[test]
fn a_user_that_cannot_be_read_stops_a_rename() {
    for user in [r#"(use: ["a.ron"], root: Check("1 < < hp"))"#, r#"(use: ["a.ron"], root: Check("hp > 1)"#] {
        let project = Project::new(&[("a.ron", r#"(inputs: {"h|p": "int"})"#), ("b.ron", user)]);
        assert!(renamed(&project, "life").unwrap_err().starts_with("b.ron:1 cannot be read"));
    }
}

#[test]
fn archetypes_trees_and_scenes_follow() {
    let library = r#"(records: ["foe(far: float)"], inputs: {"foes": "list(foe, 2)"}, trees: {"near": Check("f.far < 1 && in('on')")})"#;
    let base = r#"(use: ["library.ron"], params: {"speed": "float"}, root: Machine(states: [(name: "on", run: Utility(options: [(name: "o", each: "f in foes", run: Do("near"))]))]))"#;
    let fast = r#"(extends: "base.ron", params: {"speed": "float = 2"})"#;
    let scene = r#"(map: Open(4, 4), teams: ["t"], spawns: [(name: "s", team: "t", behavior: "fast.ron", at: (1, 1), params: {"speed": 3})],
        tests: [(name: "n", end: [(who: "s", state: "on", check: "speed > 1")])])"#;
    for (old, marked, places) in [("\"speed", "\"|speed", 4), ("\"on", "\"|on", 3), ("\"f in", "\"|f in", 2)] {
        let base = base.replace(old, marked);
        let project =
            Project::new(&[("base.ron", &base), ("fast.ron", fast), ("library.ron", library), ("a.scene.ron", scene)]);
        assert_eq!(renamed(&project, "other").map(|edits| edits.len()), Ok(places), "{marked}");
    }
}

#[test]
fn a_scene_s_stand_ins_follow() {
    let it = r#"(params: {"odds": "list(int, 2)"}, inputs: {"hour": "int"}, actions: ["nap"], commands: ["wave"],
        queries: ["luck -> bool"], events: ["call"], root: Idle)"#;
    let scene = r#"(map: Open(4, 4), teams: ["t"],
        spawns: [(name: "s", team: "t", behavior: "it.ron", at: (1, 1), lists: {"odds": [1]}, inputs: {"hour": Value(1)})],
        stand_ins: (actions: {"nap": Lasts(1)}, commands: {"wave": Ignored}, queries: {"luck": Value(true)},
            events: {"call": Scripted}, inputs: {"hour": Value(2)}),
        script: [(at: 1, do: Set(input: "hour", value: 3)), (at: 1, do: Send(event: "call"))])"#;
    for (name, places) in [("odds", 2), ("hour", 4), ("nap", 2), ("wave", 2), ("luck", 2), ("call", 3)] {
        let project = Project::new(&[("it.ron", &it.replace(name, &format!("|{name}"))), ("a.scene.ron", scene)]);
        assert_eq!(renamed(&project, "other").map(|edits| edits.len()), Ok(places), "{name}");
    }
}

/// The server's own check of a rename is the compiler's, so a use that the index does not know of shows as a refusal.
#[test]
fn every_name_in_the_examples_can_be_renamed() {
    let (all, mut count) = (Project::examples(), 0);
    for file in all.files.iter().filter(|file| !file.contains('/')) {
        let mut index = Index::new(&all.sources);
        let number = index.open(file).unwrap();
        let reaches = |other: &&String| check(&all.sources, &[other.to_string()]).files().any(|it| it == file);
        let project: Vec<String> = all.files.iter().filter(|it| !it.contains('/')).filter(reaches).cloned().collect();
        let mut kinds = BTreeSet::new();
        for symbol in index.file(number).symbols.iter().filter(|symbol| kinds.insert(symbol.kind.word())) {
            let edits = rename(&all.sources, &project, file, symbol.span.unwrap().start as usize, "renamed");
            assert!(edits.as_ref().is_ok_and(|edits| !edits.is_empty()), "{file}, {}: {edits:?}", symbol.name);
            count += 1;
        }
    }
    assert!(count > 50);
}

#[test]
fn a_use_inside_a_malformed_node_stops_a_rename() {
    let library = ("a.ron", r#"(inputs: {"h|p": "int"}, actions: ["go"])"#);
    for node in [
        r#"Guard("hp>1", Do("go"))"#,
        r#"Sequence(Check("hp>1"), Do("go"))"#,
        r#"While(when: "\u{68}p>1", run: Do("go"))"#,
        r#"Guard(condition: "hp>1", run: Idle)"#,
        r#"Check(["hp>1"])"#,
        r#"Sleep(hp)"#,
        r#""hp>1""#,
    ] {
        let project = Project::new(&[library, ("b.ron", &format!("(use: [\"a.ron\"],\nroot: {node})"))]);
        assert!(renamed(&project, "life").expect_err(node).starts_with("b.ron:2 cannot be read"), "{node}");
    }
    let json = Project::new(&[library, ("b.json", r#"{"use": ["a.ron"], "root": {"While": "hp>1"}}"#)]);
    assert!(renamed(&json, "life").unwrap_err().starts_with("b.json:1 cannot be read"));
    let other = Project::new(&[library, ("b.ron", r#"(use: ["a.ron"], about: "hp", root: While("max_hp>1"))"#)]);
    assert_eq!(renamed(&other, "life").map(|edits| edits.len()), Ok(1));
}

#[test]
fn nothing_in_a_sound_file_counts_as_unread() {
    for project in [Project::examples(), guard("", "")] {
        let mut index = Index::new(&project.sources);
        for file in &project.files {
            let number = index.open(file).unwrap();
            assert_eq!(index.file(number).unread, [], "{file}");
        }
    }
}

#[test]
fn what_an_on_matches_is_kept_in_files_that_have_errors_or_no_root() {
    let machine = r#"Machine(states: [(name: "a", transitions: [(on: "hit", to: "a")])])"#;
    for rest in [format!(r#"root: Sequence([Check("oops"), {machine}])"#), format!(r#"trees: {{"t": {machine}}}"#)] {
        let project = |events| Project::new(&[("a.ron", &format!("(events: [{events}], {rest})"))]);
        let (inside, outside) = (project(r#""|hit.fire", "hit.ice""#), project(r#""|burn", "hit.ice""#));
        assert!(renamed(&inside, "burn").unwrap_err().contains("an `on` would match other events"));
        assert!(renamed(&outside, "hit.fire").unwrap_err().contains("an `on` would match other events"));
        assert_eq!(renamed(&inside, "hit.flame").map(|edits| edits.len()), Ok(1));
    }
}

const WOLF: &str = r#"(shared: {"prey": "entity", "plan": "enum(hunt, rest)"}, tokens: {"bite": 1}, events: ["howl(how: enum(low, high))"],
    inputs: {"hp": "int"}, root: Claim(token: "bite", run: Guard(when: "prey != none && plan == 'hunt' && hp > 0", run: Do("broadcast howl('low')"))))"#;

#[test]
fn what_a_squad_matches_by_name_is_renamed_in_every_behavior() {
    for (name, places) in [("prey", 4), ("bite", 4), ("howl", 4), ("hunt", 4), ("low", 4), ("hp", 2)] {
        let mut project =
            Project::new(&[("wolf.ron", &WOLF.replacen(name, &format!("|{name}"), 1)), ("cub.ron", WOLF)]);
        let edits = renamed(&project, "other").expect(name);
        project.apply(&edits);
        let pack = etho_compiler::compile(&project.sources, &["wolf.ron", "cub.ron"], &Default::default());
        assert_eq!((edits.len(), pack.has_errors()), (places, false), "{name}");
    }
}

#[test]
fn a_rename_does_not_begin_to_share_with_a_squad_mate() {
    let wolf = WOLF.replacen("prey", "|prey", 1);
    let project = |cub| Project::new(&[("wolf.ron", &wolf), ("cub.ron", cub)]);
    let refusal = renamed(&project(r#"(shared: {"toy": "entity"})"#), "toy").unwrap_err();
    assert!(refusal.ends_with("already means something else at cub.ron:1"), "{refusal}");
    assert_eq!(renamed(&project(r#"(vars: {"toy": "entity", "prey": "int"})"#), "toy").map(|it| it.len()), Ok(2));
    for cub in [r#"(shard: {"prey": "entity"})"#, r#"(shared: {"a": "int" 'prey': "entity"})"#] {
        assert!(renamed(&project(cub), "toy").expect_err(cub).starts_with("cub.ron:1 cannot be read"));
    }
}

#[test]
fn a_file_without_text_stops_a_rename_if_a_use_may_be_in_it_or_behind_it() {
    let with = |user: &str, unreadable: &[u8]| {
        let mut project = Project::new(&[("a.ron", r#"(inputs: {"h|p": "int"})"#), ("b.ron", ""), ("c.ron", user)]);
        project.sources.insert("b.ron", unreadable);
        renamed(&project, "life").map(|edits| edits.len())
    };
    let refused = |place| Err(format!("{place} cannot be read, and may use `hp`; put it right first"));
    let latin_library = b"(use: [\"a.ron\"]) // caf\xe9";
    assert_eq!(with("()", b"(use: [\"a.ron\"], root: Check(\"hp > 1\")) // caf\xe9"), refused("b.ron"));
    assert_eq!(with("()", &vec![b' '; etho_compiler::limits::FILE_BYTES + 1]), refused("b.ron"));
    assert_eq!(with(r#"(use: ["b.ron"], root: Check("hp > 1"))"#, latin_library), refused("b.ron"));
    assert_eq!(with(r#"(use: ["aa.ron"], root: Check("hp > 1"))"#, b"()"), refused("aa.ron"));
    assert_eq!(with(r#"(uses: ["a.ron"], root: Check("hp > 1"))"#, b"()"), refused("c.ron:1"));
    assert_eq!(with(r#"use: "a.ron", root: Check "hp > 1""#, b"()"), refused("c.ron:1"));
    assert_eq!(with(r#"(inputs: {"hp": "int"},, root: Check("hp > 1"))"#, latin_library), Ok(1));
}

#[test]
fn names_are_renamed_in_keyed_claims_and_in_orders() {
    let source = r#"(tokens: {"bed": 1}, inputs: {"boss": "entity"}, events: ["done", "go to sleep"], root: Sequence([
        Check("!claimed('bed', boss) && got('go to sleep')"), Do("send go to sleep"), Do("send go to sleep to boss"),
        Claim(token: "bed", key: "boss", run: Do("send done to boss"))]))"#;
    for (name, places) in [("bed", 3), ("boss", 5), ("done", 2), ("go to sleep", 4)] {
        let mut project = Project::new(&[("it.ron", &source.replacen(name, &format!("|{name}"), 1))]);
        let edits = renamed(&project, "other").expect(name);
        project.apply(&edits);
        assert_eq!((edits.len(), project.errors()), (places, vec![]), "{name}");
    }
}

#[test]
fn names_that_nodes_bind_are_renamed_within_their_scope() {
    let source = r#"(
        records: ["spot(id: entity, gap: float)"], inputs: {"spots": "list(spot, 2)", "near": "float"}, actions: ["go(to: entity)"],
        root: Let(bind: ["near = near + 1", "top = best(s in spots, s.gap - near)"], run: Sequence([
            WaitUntil("top.gap < near"),
            ForEach(each: "one in spots", run: Do("go(one.id)")),
            Pick(each: "c in spots", consider: [(of: "c.gap")], run: Do("go(c.id)")),
        ])))"#;
    let cases =
        [("[\"ne|ar =", 3), ("= ne|ar + 1", 2), ("\"t|op.gap", 2), ("top.g|ap", 4), ("\"o|ne in", 2), ("go(|c.id", 3)];
    for (marked, places) in cases {
        let mut project = Project::new(&[("it.ron", &source.replacen(&marked.replace('|', ""), marked, 1))]);
        let edits = renamed(&project, "other").expect(marked);
        project.apply(&edits);
        assert_eq!((edits.len(), project.errors()), (places, vec![]), "{marked}");
    }
}

#[test]
fn enums_defs_and_the_fields_of_record_keys_are_renamed() {
    let source = r#"(
        enums: {"need": ["food", "rest"]}, records: ["noise(power: float, wakes: need)"],
        vars: {"noises": "list(noise, 2) = [noise(1, food)]", "loudest": "noise", "want": "need = food", "ranks": "list(int, 2)"},
        defs: {"worst": "best(n in noises where n.power > 0, n.power)", "loud(it: noise)": "it.power > ranks['food']"},
        root: Sequence([
            Do("push(noises, noise(worst.power, 'food'))"), Do("remove(old in noises, loud(old) && old.wakes == 'food')"),
            Do("loudest.power = 1"), Do("noises[0].wakes = 'food'"), Check("loud(loudest) && 2 in noises"),
            Let(bind: ["top = worst"], run: Check("top.power > 0")), Pick(each: "p in noises where p.power > 1", run: Idle),
        ]))"#;
    let test =
        r#"(behavior: "it.ron", tests: [(name: "t", steps: [(set: ["loudest.power = 2"], check: "loud(worst)")])])"#;
    let cases =
        [("\"ne|ed\"", 3), ("\"fo|od\"", 7), ("noise(pow|er", 9), ("\"wor|st", 4), ("\"lo|ud(", 4), ("\"noi|se(", 6)];
    for (marked, places) in
        cases.into_iter().chain([("\"noi|ses", 7), ("\"loud|est", 4), ("(o|ld in", 3), ("\"|p in", 2)])
    {
        let mut project =
            Project::new(&[("it.ron", &source.replacen(&marked.replace('|', ""), marked, 1)), ("it.test.ron", test)]);
        let edits = renamed(&project, "other").expect(marked);
        project.apply(&edits);
        assert_eq!((edits.len(), project.errors()), (places, vec![]), "{marked}");
    }
}

#[test]
fn moving_a_scene_rewrites_its_maps_path_only_if_that_is_a_string() {
    for (map, wanted) in [(r#"File("a.map")"#, &[r#""../a.map""#][..]), ("File(3)", &[])] {
        let project = Project::new(&[("a.scene.ron", &format!("(map: {map})"))]);
        let edits = move_file(&project.sources, &project.files, "a.scene.ron", "in/a.scene.ron").unwrap();
        assert_eq!(Vec::from_iter(edits.iter().map(|edit| &*edit.text)), wanted);
    }
}
