//! The outline of each version of a behavior, by which the subjects of a trace become the keys of the page.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use etho_compiler::ir::Behavior;
use etho_debugger::Version;
use etho_graph::{Item, Outline, Subject};

/// The versions that a play has run, numbered from 0, with a chart of each behavior that has been looked at.
pub struct Charts {
    pub versions: Vec<Arc<Version>>,
    charts: HashMap<(usize, String), Rc<Chart>>,
}

impl Charts {
    pub fn new(first: &Arc<Version>) -> Self {
        Self { versions: vec![first.clone()], charts: HashMap::new() }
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
    pub outline: Outline,
    /// Positions among the outline's items, and after those among its transitions.
    by_subject: HashMap<Subject, usize>,
}

impl Chart {
    fn new(number: usize, version: &Arc<Version>, behavior: &Arc<Behavior>) -> Self {
        let outline = Outline::of(behavior);
        let mut by_subject = HashMap::new();
        for (position, item) in outline.items.iter().chain(&outline.transitions).enumerate() {
            item.subject.into_iter().for_each(|subject| _ = by_subject.entry(subject).or_insert(position));
        }
        for copy in behavior.subjects() {
            let position = by_subject.get(&copy).or_else(|| by_subject.get(&behavior.original(copy))).copied();
            by_subject.extend(position.map(|position| (copy, position)));
        }
        Self { number, version: version.clone(), behavior: behavior.clone(), outline, by_subject }
    }

    pub fn entry(&self, subject: Subject) -> Option<&Item> {
        let (position, Outline { items, transitions, .. }) = (*self.by_subject.get(&subject)?, &self.outline);
        items.get(position).or_else(|| transitions.get(position - items.len()))
    }

    pub fn key(&self, subject: Subject) -> Option<&str> {
        self.entry(subject).map(|entry| &*entry.key)
    }

    /// All subjects that are drawn as the same part as this one.
    pub fn copies(&self, subject: Subject) -> Vec<Subject> {
        let position = self.by_subject.get(&subject);
        self.by_subject.iter().filter(|it| Some(it.1) == position).map(|it| *it.0).collect()
    }

    pub fn subject(&self, key: &str) -> Option<Subject> {
        self.outline.parts().find(|item| item.key == key)?.subject
    }
}
