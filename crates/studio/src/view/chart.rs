//! Gives each part of a behavior a key for the page, which stays the same through edits of other parts.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use etho_compiler::ir::{Behavior, Span};
use etho_debugger::Version;
use etho_graph::{Kind, LinkKind, Outline, Subject};

/// The versions that a play has run, numbered from 0, with a chart of each behavior that has been looked at.
pub struct Charts {
    versions: Vec<Arc<Version>>,
    charts: HashMap<(usize, String), Rc<Chart>>,
}

impl Charts {
    pub fn new(first: &Arc<Version>) -> Self {
        Self { versions: vec![first.clone()], charts: HashMap::new() }
    }

    pub fn add(&mut self, version: &Arc<Version>) {
        self.versions.push(version.clone());
    }

    pub fn versions(&self) -> impl Iterator<Item = &Arc<Version>> {
        self.versions.iter()
    }

    pub fn of(&mut self, version: &Arc<Version>, behavior: &str) -> Option<Rc<Chart>> {
        self.numbered(self.versions.iter().rposition(|known| Arc::ptr_eq(known, version))?, behavior)
    }

    pub fn newest(&mut self, behavior: &str) -> Option<Rc<Chart>> {
        self.numbered(self.versions.len() - 1, behavior)
    }

    pub fn numbered(&mut self, number: usize, name: &str) -> Option<Rc<Chart>> {
        let version = self.versions.get(number)?;
        let behavior = version.behavior(name)?;
        let chart = self.charts.entry((number, name.into()));
        Some(chart.or_insert_with(|| Chart::new(number, version, behavior).into()).clone())
    }
}

/// One version of one behavior.
pub struct Chart {
    pub number: usize,
    pub version: Arc<Version>,
    pub behavior: Arc<Behavior>,
    /// The behavior's parts, each after its parent.
    pub entries: Vec<Entry>,
    by_subject: HashMap<Subject, usize>,
    by_key: HashMap<String, usize>,
}

/// A node, state, transition, option, consideration, goal or planner action.
pub struct Entry {
    pub key: String,
    pub subject: Subject,
    pub span: Span,
    /// `None` for a transition.
    pub kind: Option<Kind>,
    pub title: String,
    pub details: Vec<String>,
    /// A position in [`Chart::entries`].
    pub parent: Option<usize>,
}

impl Chart {
    fn new(number: usize, version: &Arc<Version>, behavior: &Arc<Behavior>) -> Self {
        let (version, (entries, by_subject, by_key)) = (version.clone(), Default::default());
        let mut chart = Self { number, version, behavior: behavior.clone(), entries, by_subject, by_key };
        let (outline, mut twins) = (Outline::of(behavior), HashMap::new());
        for item in outline.items.iter().filter(|item| item.kind != Kind::Start) {
            let parent = item.parent.and_then(|parent| chart.by_subject.get(&outline.items[parent].subject).copied());
            let (title, details) = (item.title.clone(), item.details.clone());
            let key = String::new();
            chart.add(
                Entry { key, subject: item.subject, span: item.span, kind: Some(item.kind), title, details, parent },
                &mut twins,
            );
        }
        let mut arrows: HashMap<Subject, (Vec<&str>, &[String])> = HashMap::new();
        for link in outline.links.iter().filter(|link| link.kind == LinkKind::Transition) {
            arrows.entry(link.subject).or_insert((Vec::new(), &link.label)).0.push(&outline.items[link.to].title);
        }
        let (written, copies): (Vec<_>, _) =
            behavior.subjects().into_iter().partition(|&it| behavior.original(it) == it);
        for subject in written {
            let (Subject::Transition(machine, state, _), Some(span)) = (subject, behavior.span_of(subject)) else {
                continue;
            };
            let parents = [Subject::State(machine, state), Subject::Node(machine)];
            let parent = parents.iter().find_map(|parent| chart.by_subject.get(parent).copied());
            let (title, details) = match arrows.get(&subject) {
                Some((targets, label)) => (format!("to {}", targets.join(", ")), label.to_vec()),
                None => ("transition without a target".into(), Vec::new()),
            };
            chart.add(Entry { key: String::new(), subject, span, kind: None, title, details, parent }, &mut twins);
        }
        for copy in copies {
            let position = chart.by_subject.get(&behavior.original(copy)).copied();
            chart.by_subject.extend(position.map(|position| (copy, position)));
        }
        chart
    }

    /// A key follows from the parent's, the title, and how many siblings before it have that title too.
    fn add(&mut self, entry: Entry, twins: &mut HashMap<u64, u32>) {
        let mut hasher = DefaultHasher::new();
        (entry.parent.map(|parent| &self.entries[parent].key), entry.kind.map(|kind| kind as u8), &entry.title)
            .hash(&mut hasher);
        let earlier = twins.entry(hasher.finish()).or_default();
        let key = format!("{:x}-{earlier}", hasher.finish());
        *earlier += 1;
        self.by_subject.insert(entry.subject, self.entries.len());
        self.by_key.insert(key.clone(), self.entries.len());
        self.entries.push(Entry { key, ..entry });
    }

    pub fn entry(&self, subject: Subject) -> Option<&Entry> {
        self.by_subject.get(&subject).map(|&position| &self.entries[position])
    }

    pub fn key(&self, subject: Subject) -> Option<&str> {
        self.entry(subject).map(|entry| &*entry.key)
    }

    pub fn subject(&self, key: &str) -> Option<Subject> {
        self.by_key.get(key).map(|&position| self.entries[position].subject)
    }
}
