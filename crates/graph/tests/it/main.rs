//! Diagrams: what they show, that nothing overlaps, and that users' text stays text.

use etho_compiler::ir::Keyword;
use etho_compiler::read::{FileSchema, ValueType};
use etho_compiler::{MemorySources, Session};
use etho_graph::{Kind, Layout, LinkKind, Outline, Point, Rect, Segment, Subject};

fn folded(text: &str, is_folded: &dyn Fn(&str) -> bool) -> Outline {
    let sources = MemorySources::new().with("a.ron", text).with("fighter.ron", example("fighter"));
    let mut session = Session::new(&sources);
    let behavior = session.behavior("a.ron").unwrap_or_else(|| panic!("{:#?}", session.finish().diagnostics()));
    Outline::folded(&behavior, is_folded)
}

fn outline(text: &str) -> Outline {
    folded(text, &|_| false)
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../behaviors/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn links(outline: &Outline, kind: LinkKind) -> Vec<String> {
    let links = outline.links.iter().filter(|link| link.kind == kind);
    let title = |item: usize| &outline.items[item].title;
    links.map(|link| format!("{} -> {}: {}", title(link.from), title(link.to), link.label.join(", "))).collect()
}

fn holds(outer: Rect, point: Point, margin: f32) -> bool {
    let across = (outer.at.x - margin..=outer.end().x + margin).contains(&point.x);
    across && (outer.at.y - margin..=outer.end().y + margin).contains(&point.y)
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.at.x + 1.0 < b.end().x && b.at.x + 1.0 < a.end().x && a.at.y + 1.0 < b.end().y && b.at.y + 1.0 < a.end().y
}

/// Boxes lie within their frames and apart, labels cover no box or label, and arrows end on their boxes' borders.
fn assert_tidy(outline: &Outline) {
    let layout = Layout::of(outline);
    let picture = Rect { at: Point::default(), size: layout.size };
    let labels: Vec<Rect> = layout.edges.iter().filter_map(|edge| Some(edge.label.as_ref()?.rect)).collect();
    for (index, placed) in layout.boxes.iter().enumerate() {
        let item = &outline.items[index];
        let frames: Vec<usize> =
            outline.ancestry(index).skip(1).filter(|&at| outline.items[at].kind.holds_children()).collect();
        let frame = frames.first().map_or(picture, |&frame| layout.boxes[frame].rect);
        assert!(holds(frame, placed.rect.at, 0.0) && holds(frame, placed.rect.end(), 0.0), "{item:?}");
        let apart = (0..index).filter(|other| !frames.contains(other)).map(|other| layout.boxes[other].rect);
        assert!(
            !apart
                .chain(labels.iter().copied().filter(|_| item.children.is_empty()))
                .any(|it| overlap(it, placed.rect)),
            "{item:?}"
        );
    }
    assert!((0..labels.len()).all(|index| labels[..index].iter().all(|&other| !overlap(other, labels[index]))));
    for (link, edge) in outline.links.iter().zip(&layout.edges) {
        let (Segment::Line(end) | Segment::Curve(_, _, end)) = *edge.segments.last().unwrap();
        let (from, to) = (layout.boxes[link.from].rect, layout.boxes[link.to].rect);
        assert!(holds(from, edge.start, 0.5) && holds(to, end, 0.5) && !holds(to, end, -0.5), "{link:?}");
    }
    roxmltree::Document::parse(&etho_graph::svg(&layout)).unwrap();
}

#[test]
fn the_examples_are_tidy() {
    for name in ["beer", "boss", "guard", "neutral", "soldier", "tactics"] {
        assert_tidy(&outline(&example(name)));
    }
}

#[test]
fn tangled_machines_are_tidy() {
    let mut state = 7u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    // The last is too large for dagre.
    for count in (2..30).chain([150]) {
        let mut states = String::new();
        let mut open = 0;
        for index in 0..count {
            let transition = |_| format!(r#"(to: "s{}", after: {}),"#, below(count), 10usize.pow(below(6) as u32));
            let transitions: String = (0..1 + index % 2).map(transition).collect();
            states +=
                &format!(r#"(name: "s{index}", parallel: {}, transitions: [{transitions}], states: ["#, index % 7 == 6);
            let closed = if count > 100 { 1 } else { below(open + 2) };
            states += &"]),".repeat(closed);
            open = open + 1 - closed;
        }
        assert_tidy(&outline(&format!("(root: Machine(states: [{states}{}]))", "]),".repeat(open))));
    }
}

#[test]
fn transitions_are_labelled() {
    let transitions = links(&outline(&example("guard")), LinkKind::Transition);
    assert_eq!(transitions.len(), 7);
    for expected in
        ["any state -> dead: when hp <= 0", "idle -> patrol: after 5 s", "alert -> as_before: when target == none"]
    {
        assert!(transitions.iter().any(|link| link == expected), "{transitions:?}");
    }
}

#[test]
fn an_action_enables_only_what_it_can_make_true() {
    // `BuyBeer` assigns `money` too, but only ever lowers it.
    let expected =
        ["GetDocument -> BuyBeer: has_document", "GetMoney -> BuyBeer: money", "BuyBeer -> goal one_more: beer"];
    assert_eq!(links(&outline(&example("beer")), LinkKind::Enables), expected);
}

#[test]
fn a_descending_range_is_plotted_over_ascending_inputs() {
    let boss = outline(&example("boss"));
    let plot = boss.items.iter().find_map(|item| item.plot.as_ref()).unwrap();
    assert_eq!(plot.ends, (0.0, 100.0));
    let half = plot.points.iter().find(|point| point.1 <= 0.501).unwrap();
    assert!((half.0 - 0.3).abs() < 0.001, "the panic curve is at its midpoint when hp is 30: {half:?}");
}

#[test]
fn a_folded_state_takes_over_its_transitions() {
    let text = example("guard");
    let calm = outline(&text).items.into_iter().find(|item| item.subject == Some(Subject::State(0, 1))).unwrap();
    let outline = folded(&text, &|key| key == calm.key);
    let keys = |outline: &Outline| Vec::from_iter(outline.transitions.iter().map(|it| it.key.clone()));
    assert_eq!(keys(&outline), keys(&self::outline(&text)));
    let calm = outline.items.iter().find(|item| item.folded).unwrap();
    assert!(calm.children.is_empty() && text[calm.span.start as usize..].contains("calm"));
    assert!(links(&outline, LinkKind::Transition).contains(&"alert -> calm: when target == none".into()));
    assert_eq!(outline.items.iter().filter(|item| item.kind == Kind::Action).count(), 2);
    assert_tidy(&outline);
}

#[test]
fn names_stay_text() {
    let outline = outline(r#"(name: "</title>", root: Named("<b>\"]; &lt; \\N `%%{`\u{1b}", Idle))"#);
    let svg = etho_graph::svg(&Layout::of(&outline));
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let texts: Vec<&str> = svg.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
    assert!(texts.contains(&"</title>") && texts.contains(&"<b>\"]; &lt; \\N `%%{`\u{fffd}"), "{texts:?}");
    assert!(etho_graph::dot(&outline).contains("label=\"<b>\\\"]; &amp;lt; \\\\N `%%{`\u{fffd}\""));
    let entities = "(\"#60;b#62;#34;#93;#59; #38;lt#59; #92;N #96;#37;#37;#123;#96;\u{fffd}\")";
    assert!(etho_graph::mermaid(&outline).contains(entities));
}

fn titles(outline: &Outline) -> Vec<String> {
    outline.items.iter().map(|item| format!("{}{}", if item.is_disabled { "~" } else { "" }, item.title)).collect()
}

#[test]
fn a_tree_is_shown_with_its_arguments() {
    let outline = outline(
        r#"(inputs: {"hp": "float"}, actions: ["say(n: float, what: text)"],
            trees: {"twice(n: float)": Guard(when: "n * 2 > 1", run: Do("say(n, 'n')"))},
            root: Sequence([Do("twice(hp + 1)"), Do("twice(hp)")]))"#,
    );
    let expected =
        "Sequence|tree twice|Guard (hp + 1) * 2 > 1|say(hp + 1, 'n')|tree twice|Guard hp * 2 > 1|say(hp, 'n')";
    assert_eq!(titles(&outline).join("|"), expected);
    assert!((0..).zip(&outline.items).all(|(id, item)| item.subject == Some(Subject::Node(id))));
}

#[test]
fn disabled_parts_are_shown_as_such() {
    let outline = outline(
        r#"(root: Machine(states: [(name: "a", transitions: [(to: "a", when: "gone", disabled: true)],
            run: Sequence([Disabled(Invert(Do("gone"))), Idle]))]))"#,
    );
    assert_eq!(titles(&outline), ["Machine", "", "a", "Sequence", "~Invert", "~gone", "Idle"]);
    assert_eq!(links(&outline, LinkKind::Transition), ["a -> a: disabled, when gone"]);
    assert_eq!(outline.items[6].subject, Some(Subject::Node(2)));
    assert_tidy(&outline);
}

#[test]
fn a_behavior_with_errors_has_an_outline() {
    let text = r#"(trees: {"again": Do("again")}, curves: {"c": Curve("c")}, root: Sequence([Guard(when: "", run: Do("")),
        Do("again"), Machine(states: []), Utility(options: [(name: "", consider: [(of: "x", curve: Curve("c"))], run: Idle)])]))"#;
    let sources = MemorySources::new().with("a.ron", text);
    let outline = Outline::of_files(&Session::new(&sources).source_files("a.ron").unwrap(), None, None, &|_| false);
    assert_eq!(titles(&outline).join("|"), "Sequence|Guard …|Do …|tree again|tree again|Machine|Utility|…|x|Idle");
    assert_tidy(&outline);
}

#[test]
fn an_error_leaves_a_planner_the_arrows_that_it_does_not_touch() {
    let sources = MemorySources::new().with("a.ron", example("beer").replace("has_document = true", "has_document ="));
    let mut broken = Outline::of_files(&Session::new(&sources).source_files("a.ron").unwrap(), None, None, &|_| false);
    broken.keep_enablings(&outline(&example("beer")));
    assert_eq!(links(&broken, LinkKind::Enables), ["GetMoney -> BuyBeer: money", "BuyBeer -> goal one_more: beer"]);
}

#[test]
fn every_node_of_the_model_has_a_keyword() {
    let Some(ValueType::Choice(nodes)) = FileSchema::of_source().named("Node") else { panic!("nodes are variants") };
    assert_eq!(Vec::from_iter(nodes.iter().map(|it| &it.0).filter(|it| Keyword::parse(it).is_none())), [""; 0]);
}
