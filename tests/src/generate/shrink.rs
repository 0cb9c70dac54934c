//! Makes a failing case smaller, one piece at a time, for proptest.

use proptest::strategy::ValueTree;

use super::vocabulary::Sort;
use super::{Case, Document, Form};

/// Tries each simplification of the smallest failing case in turn, until a whole round brings nothing.
/// A simplification need not compile; the test then lets it pass.
pub struct Shrinker {
    smallest: Case,
    trial: Case,
    /// The number of the simplification on trial.
    turn: usize,
    /// Whether this round has made the case smaller.
    progress: bool,
}

impl Shrinker {
    pub(super) fn new(case: Case) -> Shrinker {
        Shrinker { smallest: case.clone(), trial: case, turn: 0, progress: false }
    }

    fn next_trial(&mut self) -> bool {
        self.trial = self.smallest.clone();
        if simplify(&mut self.trial, self.turn) {
            return true;
        }
        self.turn = 0;
        std::mem::take(&mut self.progress) && simplify(&mut self.trial, 0)
    }
}

impl ValueTree for Shrinker {
    type Value = Case;

    fn current(&self) -> Case {
        self.trial.clone()
    }

    fn simplify(&mut self) -> bool {
        self.smallest = self.trial.clone();
        self.progress = true;
        self.next_trial()
    }

    fn complicate(&mut self) -> bool {
        self.turn += 1;
        self.next_trial()
    }
}

/// Applies the simplification with this number, if there are so many. The boldest come first.
fn simplify(case: &mut Case, turn: usize) -> bool {
    let mut turn = Countdown(Some(turn));
    if case.scripts.len() > 1
        && let Some(index) = turn.among(case.scripts.len())
    {
        case.scripts = vec![case.scripts.swap_remove(index)];
    }
    if let [script] = &mut case.scripts[..] {
        if let Some(index) = turn.among(script.steps.len().saturating_sub(1)) {
            script.steps.truncate(index + 1);
        }
        let mut agents: Vec<_> = script.steps.iter().flat_map(|step| &step.orders).map(|order| order.agent).collect();
        agents.sort_unstable();
        agents.dedup();
        if let Some(index) = turn.among(agents.len()) {
            *script = script.filtered(|order| order.agent != agents[index]);
        }
    }
    if case.project.files.len() > 2
        && let Some(index) = turn.among(case.project.files.len() - 1)
    {
        case.project.files.remove(index + 1);
    }
    for (_, file) in case.project.files.iter_mut().rev() {
        file.visit(&mut |piece| simplify_piece(piece, &mut turn));
    }
    if let [script] = &mut case.scripts[..] {
        if let Some(index) = turn.among(script.steps.len().saturating_sub(1)) {
            let skipped = script.steps.remove(index);
            script.steps[index].orders.splice(0..0, skipped.orders);
        }
        for step in &mut script.steps {
            if let Some(index) = turn.among(step.orders.len()) {
                step.orders.remove(index);
            }
        }
    }
    turn.0.is_none()
}

fn simplify_piece(piece: &mut Document, turn: &mut Countdown) {
    let simplest: &[Form] = match &piece.form {
        Form::List | Form::Fields | Form::Map => {
            if let Some(index) = turn.among(piece.parts.len()) {
                piece.parts.remove(index);
            }
            return;
        }
        Form::Node(_) => &[Form::Node("Succeed"), Form::Node("Fail"), Form::Node("Idle")],
        Form::Code(Some(sort), _) => &constants(*sort),
        _ => return,
    };
    if piece.parts.is_empty() && simplest.contains(&piece.form) {
        return;
    }
    let mut inner = Vec::new();
    nearest_alike(piece, &piece.form, &mut inner);
    if let Some(index) = turn.among(simplest.len()) {
        *piece = Document::new(simplest[index].clone(), []);
    } else if let Some(index) = turn.among(inner.len()) {
        *piece = inner[index].clone();
    }
}

fn constants(sort: Sort) -> Vec<Form> {
    let texts: &[&str] = match sort {
        Sort::Bool => &["true", "false"],
        Sort::Int => &["0", "1"],
        Sort::Float => &["0.0", "1.0"],
        Sort::Vec3 => &["vec3(0, 0, 0)"],
        Sort::Entity => &["none"],
        Sort::Text => &["''"],
        Sort::Moment => &["now"],
        Sort::Mood => &["mood"],
    };
    texts.iter().map(|text| Form::Code(Some(sort), text.to_string())).collect()
}

/// Finds the outermost pieces inside `piece` that could stand where one of this shape does.
fn nearest_alike<'a>(piece: &'a Document, form: &Form, found: &mut Vec<&'a Document>) {
    for part in &piece.parts {
        match (&part.form, form) {
            (Form::Node(_), Form::Node(_)) => found.push(part),
            (Form::Code(inner, _), Form::Code(outer, _)) if inner == outer => found.push(part),
            _ => nearest_alike(part, form, found),
        }
    }
}

/// How many simplifications are still to be passed over, or `None` once one has been applied.
struct Countdown(Option<usize>);

impl Countdown {
    /// Offers `count` simplifications, and tells which of them to apply, if any.
    fn among(&mut self, count: usize) -> Option<usize> {
        let left = self.0?;
        self.0 = left.checked_sub(count);
        (left < count).then_some(left)
    }
}
