//! Random edits to a generated project, and marks by which its enters and exits can be counted.

use etho_tests::generate::{Dice, Document, Project, Shape};

/// The number that every `Scope` notes as it is entered. States note higher ones, and an exit notes the negative.
pub(super) const FIRST_MARK: i32 = 1_000_000;

fn is_entry(piece: &Document, name: &str) -> bool {
    matches!(&piece.shape, Shape::Entry(own) if own == name)
}

fn is_node(piece: &Document) -> bool {
    matches!(piece.shape, Shape::Node(_))
}

/// A state's mark goes by its name and all scopes share one, since a reload may take any scope for another.
pub(super) fn marked(project: &Project) -> Project {
    let mark = |fields: &mut Document, mark: i32| {
        for (name, mark) in [("enter", mark), ("exit", -mark)] {
            let old = fields.parts.iter().position(|part| is_entry(part, name)).map(|at| fields.parts.remove(at));
            let note = Document::new(Shape::Text(format!("note({mark})")), []);
            let rest = old.into_iter().flat_map(|entry| entry.parts).flat_map(|list| list.parts);
            fields.parts.push(Document::new(
                Shape::Entry(name.into()),
                [Document::new(Shape::List, [note].into_iter().chain(rest))],
            ));
        }
    };
    let mut project = project.clone();
    for (_, file) in &mut project.files {
        file.visit(&mut |piece| {
            if piece.shape == Shape::Node("Scope") {
                mark(&mut piece.parts[0], FIRST_MARK);
            } else if is_entry(piece, "states") {
                for state in
                    piece.parts[0].parts.iter_mut().filter(|it| !it.parts.iter().any(|it| is_entry(it, "history")))
                {
                    let name = format!("{:?}", state.parts.iter().find(|part| is_entry(part, "name")));
                    mark(
                        state,
                        FIRST_MARK + 1 + name.bytes().fold(0, |sum, byte| (sum * 31 + i32::from(byte)) % 99_991),
                    );
                }
            }
        });
    }
    project
}

/// One edit. The result need not compile.
pub(super) fn edited(project: &Project, dice: &mut Dice) -> Project {
    let mut project = project.clone();
    let file = &mut project.files[1].1;
    let holds_states = |piece: &Document| is_entry(piece, "states");
    match dice.below(12) {
        0..=2 => return project.edited(dice),
        3 => {
            let other = Project::generate(dice);
            (project.files[0], project.files[1]) = (other.files[0].clone(), other.files[1].clone());
        }
        4 => change_one(file, dice, is_node, |node, dice| {
            change_one(&mut node.clone(), dice, is_node, |inner, _| *node = inner.clone())
        }),
        5 => change_one(file, dice, is_node, |node, dice| *node = wrapped(node.clone(), dice)),
        6 => change_one(
            file,
            dice,
            |piece| is_node(piece) && piece.parts.first().is_some_and(|it| it.shape == Shape::List),
            |node, dice| {
                node.shape = Shape::Node(dice.pick(&[
                    "Sequence",
                    "Selector",
                    "ReactiveSequence",
                    "ReactiveSelector",
                    "Parallel",
                    "Race",
                ]));
            },
        ),
        7 => change_one(
            file,
            dice,
            |piece| ["options", "goals", "actions", "states"].iter().any(|name| is_entry(piece, name)),
            |entry, dice| {
                let members = &mut entry.parts[0].parts;
                dice.shuffle(members);
                members.truncate(members.len().saturating_sub(dice.below(2)));
            },
        ),
        8 | 9 => {
            let mut moved = None;
            change_one(file, dice, holds_states, |entry, _| moved = entry.parts[0].parts.pop());
            change_one(file, dice, holds_states, |entry, _| entry.parts[0].parts.extend(moved.take()));
            loosen(file, dice);
        }
        _ => {
            change_one(
                file,
                dice,
                |piece| piece.shape == Shape::Fields && piece.parts.iter().any(holds_states),
                |state, _| match state.parts.iter().position(|part| is_entry(part, "parallel")) {
                    Some(at) => drop(state.parts.remove(at)),
                    None => state.parts.push(Document::new(
                        Shape::Entry("parallel".into()),
                        [Document::new(Shape::Plain("true".into()), [])],
                    )),
                },
            );
            loosen(file, dice);
        }
    }
    project
}

/// Drops what would often keep a machine from compiling once its states have moved.
fn loosen(file: &mut Document, dice: &mut Dice) {
    let drops_transitions = dice.percent(50);
    file.visit(&mut |piece| {
        piece.parts.retain(|part| !(is_entry(part, "initial") || drops_transitions && is_entry(part, "transitions")))
    });
}

fn wrapped(node: Document, dice: &mut Dice) -> Document {
    let entry = |name: &str, value| Document::new(Shape::Entry(name.into()), [value]);
    let (kind, inside) =
        match dice.pick(&["Sequence", "ReactiveSelector", "Race", "Invert", "Once", "Scope", "Timeout", "Cooldown"]) {
            kind @ ("Invert" | "Once") => (kind, node),
            kind @ "Scope" => (kind, Document::new(Shape::Fields, [entry("run", node)])),
            kind @ ("Timeout" | "Cooldown") => {
                let seconds = entry("seconds", Document::new(Shape::Plain("1".into()), []));
                (kind, Document::new(Shape::Fields, [seconds, entry("run", node)]))
            }
            kind => {
                let first = Document::new(Shape::Node(dice.pick(&["Idle", "Fail", "Succeed"])), []);
                (kind, Document::new(Shape::List, [first, node]))
            }
        };
    Document::new(Shape::Node(kind), [inside])
}

/// Changes one of the pieces that pass a test, if any does.
fn change_one(
    within: &mut Document,
    dice: &mut Dice,
    test: impl Fn(&Document) -> bool,
    mut change: impl FnMut(&mut Document, &mut Dice),
) {
    let mut count = 0;
    within.visit(&mut |piece| count += usize::from(test(piece)));
    let mut left = dice.below(count.max(1)) + 1;
    within.visit(&mut |piece| {
        if left > 0 && test(piece) {
            left -= 1;
            if left == 0 {
                change(piece, dice);
            }
        }
    });
}
