//! Random edits to a generated project, and marks by which its enters and exits can be counted.

use etho_tests::generate::{Document, Form, Project, Rng};

/// The number that every `Scope` notes as it is entered. States note higher ones, and an exit notes the negative.
pub(super) const FIRST_MARK: i32 = 1_000_000;

fn is_entry(piece: &Document, name: &str) -> bool {
    matches!(&piece.form, Form::Entry(own) if own == name)
}

fn is_node(piece: &Document) -> bool {
    matches!(piece.form, Form::Node(_))
}

/// A state's mark goes by its name and all scopes share one, since a reload may take any scope for another.
pub(super) fn marked(project: &Project) -> Project {
    let mut project = project.clone();
    for (_, file) in &mut project.files {
        file.visit(&mut |piece| {
            if piece.form == Form::Node("Scope") {
                piece.parts[0].mark_enter_and_exit(FIRST_MARK);
            } else if is_entry(piece, "states") {
                for state in
                    piece.parts[0].parts.iter_mut().filter(|it| !it.parts.iter().any(|it| is_entry(it, "history")))
                {
                    let name = format!("{:?}", state.parts.iter().find(|part| is_entry(part, "name")));
                    state.mark_enter_and_exit(
                        FIRST_MARK + 1 + name.bytes().fold(0, |sum, byte| (sum * 31 + i32::from(byte)) % 99_991),
                    );
                }
            }
        });
    }
    project
}

/// One edit. The result need not compile.
pub(super) fn edited(project: &Project, rng: &mut Rng) -> Project {
    let mut project = project.clone();
    let file = &mut project.files[1].1;
    let holds_states = |piece: &Document| is_entry(piece, "states");
    match rng.below(13) {
        0..=2 => return project.edited(rng),
        3 => {
            let other = Project::generate(rng);
            (project.files[0], project.files[1]) = (other.files[0].clone(), other.files[1].clone());
        }
        4 => change_one(file, rng, is_node, |node, rng| {
            change_one(&mut node.clone(), rng, is_node, |inner, _| *node = inner.clone())
        }),
        5 => change_one(file, rng, is_node, |node, rng| *node = wrapped(node.clone(), rng)),
        6 => change_one(
            file,
            rng,
            |piece| is_node(piece) && piece.parts.first().is_some_and(|it| it.form == Form::List),
            |node, rng| {
                node.form = Form::Node(rng.pick(&[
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
            rng,
            |piece| ["options", "goals", "actions", "states"].iter().any(|name| is_entry(piece, name)),
            |entry, rng| {
                let members = &mut entry.parts[0].parts;
                rng.shuffle(members);
                members.truncate(members.len().saturating_sub(rng.below(2)));
            },
        ),
        8 | 9 => {
            let mut moved = None;
            change_one(file, rng, holds_states, |entry, _| moved = entry.parts[0].parts.pop());
            change_one(file, rng, holds_states, |entry, _| entry.parts[0].parts.extend(moved.take()));
            loosen(file, rng);
        }
        10 => change_one(file, rng, holds_states, |entry, rng| {
            let name = Document::new(Form::Text(format!("around{}", rng.below(1000))), []);
            let parent =
                Document::new(Form::Fields, [Document::new(Form::Entry("name".into()), [name]), entry.clone()]);
            entry.parts[0].parts = vec![parent];
        }),
        _ => {
            change_one(
                file,
                rng,
                |piece| piece.form == Form::Fields && piece.parts.iter().any(holds_states),
                |state, _| match state.parts.iter().position(|part| is_entry(part, "parallel")) {
                    Some(at) => drop(state.parts.remove(at)),
                    None => state.parts.push(Document::new(
                        Form::Entry("parallel".into()),
                        [Document::new(Form::Plain("true".into()), [])],
                    )),
                },
            );
            loosen(file, rng);
        }
    }
    project
}

/// Drops what would often keep a machine from compiling once its states have moved.
fn loosen(file: &mut Document, rng: &mut Rng) {
    let drops_transitions = rng.percent(50);
    file.visit(&mut |piece| {
        piece.parts.retain(|part| !(is_entry(part, "initial") || drops_transitions && is_entry(part, "transitions")))
    });
}

fn wrapped(node: Document, rng: &mut Rng) -> Document {
    let entry = |name: &str, value| Document::new(Form::Entry(name.into()), [value]);
    let (kind, inside) =
        match rng.pick(&["Sequence", "ReactiveSelector", "Race", "Invert", "Once", "Scope", "Timeout", "Cooldown"]) {
            kind @ ("Invert" | "Once") => (kind, node),
            kind @ "Scope" => (kind, Document::new(Form::Fields, [entry("run", node)])),
            kind @ ("Timeout" | "Cooldown") => {
                let seconds = entry("seconds", Document::new(Form::Plain("1".into()), []));
                (kind, Document::new(Form::Fields, [seconds, entry("run", node)]))
            }
            kind => {
                let first = Document::new(Form::Node(rng.pick(&["Idle", "Fail", "Succeed"])), []);
                (kind, Document::new(Form::List, [first, node]))
            }
        };
    Document::new(Form::Node(kind), [inside])
}

/// Changes one of the pieces that pass a test, if any does.
fn change_one(
    within: &mut Document,
    rng: &mut Rng,
    test: impl Fn(&Document) -> bool,
    mut change: impl FnMut(&mut Document, &mut Rng),
) {
    let mut count = 0;
    within.visit(&mut |piece| count += usize::from(test(piece)));
    let mut left = rng.below(count.max(1)) + 1;
    within.visit(&mut |piece| {
        if left > 0 && test(piece) {
            left -= 1;
            if left == 0 {
                change(piece, rng);
            }
        }
    });
}
