//! Follows `use` and `extends` from one file to all that it needs.

use std::collections::HashMap;
use std::sync::Arc;

use crate::Session;
use crate::diagnostic::Problem;
use crate::diagnostic::codes::USE_CYCLE;
use crate::ir::Span;
use crate::model::Source;
use crate::read::Document;
use crate::sources;

/// A file with all that it reaches.
pub(crate) struct Linked {
    /// Each after those that it uses or extends, so the first file is last.
    pub units: Vec<Unit>,
    /// A file is missing or has errors.
    pub damaged: bool,
    /// Declarations may have been lost.
    pub incomplete: bool,
}

pub(crate) struct Unit {
    pub document: Arc<Document<Source>>,
    pub base: Option<usize>,
    /// All that it names, the base included.
    pub needs: Vec<usize>,
}

/// A file whose paths are being followed. A chain of files may be long, so these stand in for recursion.
struct Visit {
    file: u32,
    unit: Unit,
    /// The paths still to follow, last first, each with whether it is the base.
    paths: Vec<(String, Span, bool)>,
    /// Where it was named, and whether as a base.
    via: Option<(Span, bool)>,
}

pub(crate) fn link(session: &mut Session, path: &str, via: Option<Span>) -> Option<Linked> {
    let (file, document) = session.source(path, via)?;
    let mut linked = Linked { units: Vec::new(), damaged: false, incomplete: false };
    // `None` while the file is being visited.
    let mut positions = HashMap::from([(file, None)]);
    let mut visits = vec![Visit::new(file, document, None)];
    while let Some(visit) = visits.last_mut() {
        let Some((relative, span, is_base)) = visit.paths.pop() else {
            let Visit { file, unit, via, .. } = visits.pop()?;
            if let Some((user, (_, is_base))) = visits.last_mut().zip(via) {
                user.unit.add(linked.units.len(), is_base);
            }
            positions.insert(file, Some(linked.units.len()));
            linked.damaged |= unit.document.damaged;
            linked.incomplete |= unit.document.incomplete;
            linked.units.push(unit);
            continue;
        };
        let path = sources::join(session.files().path(visit.file), &relative);
        let Some((file, document)) = session.source(&path, Some(span)) else {
            (linked.damaged, linked.incomplete) = (true, true);
            continue;
        };
        match positions.get(&file) {
            Some(Some(position)) => visit.unit.add(*position, is_base),
            Some(None) => {
                linked.damaged = true;
                let circle = visits.iter().position(|visit| visit.file == file).unwrap_or(0);
                session.report(cycle(session, &visits[circle..], span));
            }
            None => {
                positions.insert(file, None);
                visits.push(Visit::new(file, document, Some((span, is_base))));
            }
        }
    }
    Some(linked)
}

/// Reported at the same link from whichever file the circle is entered, so that it is reported once.
fn cycle(session: &Session, circle: &[Visit], closing: Span) -> Problem {
    const SHOWN: usize = 8;
    let mut links: Vec<Span> = circle[1..].iter().filter_map(|visit| Some(visit.via?.0)).chain([closing]).collect();
    let first = (0..links.len()).min_by_key(|&position| links[position].file).unwrap_or(0);
    links.rotate_left(first);
    let name = |link: &Span| sources::split(session.files().path(link.file)).1;
    let names: Vec<&str> = links.iter().take(SHOWN).map(name).chain((links.len() > SHOWN).then_some("…")).collect();
    let message = format!("these files use each other in a cycle: {} -> {}", names.join(" -> "), names[0]);
    let problem = Problem::new(&USE_CYCLE, links[0], message).help("move what they share into a file of its own");
    links[1..].iter().take(SHOWN).fold(problem, |problem, link| problem.related(*link, "the cycle goes on here"))
}

impl Visit {
    fn new(file: u32, document: Arc<Document<Source>>, via: Option<(Span, bool)>) -> Self {
        let (source, root) = (&document.model, document.tree.root());
        let base = source.extends.iter().map(|path| (path.clone(), root.field("extends").span(), true));
        let uses = source.uses.iter().zip(root.field("use").items()).map(|(path, at)| (path.clone(), at.span(), false));
        let mut paths: Vec<_> = base.chain(uses).collect();
        paths.reverse();
        Self { file, unit: Unit { document, base: None, needs: Vec::new() }, paths, via }
    }
}

impl Unit {
    fn add(&mut self, position: usize, is_base: bool) {
        self.needs.push(position);
        self.base = self.base.or(is_base.then_some(position));
    }
}

impl Linked {
    /// The first file, then its base, then that one's.
    pub fn lineage(&self) -> impl Iterator<Item = &Document<Source>> {
        let units = std::iter::successors(self.units.last(), |unit| Some(&self.units[unit.base?]));
        units.map(|unit| &*unit.document)
    }

    /// For each unit, whether `unit` inherits from it: it is the base, or the base reaches it.
    pub fn inherited_by(&self, unit: usize) -> Vec<bool> {
        let mut reached = vec![false; self.units.len()];
        let mut pending: Vec<usize> = self.units[unit].base.into_iter().collect();
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut reached[next], true) {
                pending.extend(&self.units[next].needs);
            }
        }
        reached
    }
}
