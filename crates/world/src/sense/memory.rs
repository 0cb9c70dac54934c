//! Last known positions, which fade and are forgotten.

use crate::Vec3;

/// What is remembered of one thing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recollection<Id> {
    /// What it was.
    pub id: Id,
    /// Where it was last noticed.
    pub position: Vec3,
    /// The seconds since then.
    pub age: f32,
    /// From 1, just seen, down to 0, forgotten.
    pub confidence: f32,
}

/// A few last known positions, each of which fades evenly.
#[derive(Clone, Debug, PartialEq)]
pub struct Memory<Id> {
    span: f32,
    capacity: usize,
    entries: Vec<Recollection<Id>>,
}

impl<Id: PartialEq> Memory<Id> {
    /// Remembers up to `capacity` things. Full confidence fades to nothing in `span` seconds.
    pub fn new(capacity: usize, span: f32) -> Self {
        Self { span: span.max(f32::MIN_POSITIVE), capacity, entries: Vec::new() }
    }

    /// Notes where something is, with a confidence up to 1: say 1 for a sighting and less for a sound.
    ///
    /// A known thing moves there and keeps the higher confidence. A new one, if memory is full, displaces the faintest
    /// unless it is fainter still. A position that is not finite, or a confidence that is not positive, is ignored.
    pub fn notice(&mut self, id: Id, position: Vec3, confidence: f32) {
        if !position.is_finite() || confidence.is_nan() || confidence <= 0.0 {
            return;
        }
        let fresh = Recollection { id, position, age: 0.0, confidence: confidence.min(1.0) };
        if let Some(known) = self.entries.iter_mut().find(|known| known.id == fresh.id) {
            *known = Recollection { confidence: known.confidence.max(fresh.confidence), ..fresh };
        } else if self.entries.len() < self.capacity {
            self.entries.push(fresh);
        } else if let Some(faintest) = self.entries.iter_mut().min_by(|a, b| a.confidence.total_cmp(&b.confidence))
            && faintest.confidence <= fresh.confidence
        {
            *faintest = fresh;
        }
    }

    /// Lets time pass, and forgets what has faded away.
    pub fn fade(&mut self, seconds: f32) {
        let seconds = seconds.max(0.0);
        self.entries.retain_mut(|entry| {
            entry.age += seconds;
            entry.confidence -= seconds / self.span;
            entry.confidence > 0.0
        });
    }

    /// Forgets something at once.
    pub fn forget(&mut self, id: &Id) {
        self.entries.retain(|entry| entry.id != *id);
    }

    /// What is remembered of one thing.
    pub fn recall(&self, id: &Id) -> Option<&Recollection<Id>> {
        self.entries.iter().find(|entry| entry.id == *id)
    }

    /// The thing of which it is surest.
    pub fn strongest(&self) -> Option<&Recollection<Id>> {
        self.entries.iter().max_by(|a, b| a.confidence.total_cmp(&b.confidence))
    }

    /// All that is remembered.
    pub fn recollections(&self) -> &[Recollection<Id>] {
        &self.entries
    }
}
