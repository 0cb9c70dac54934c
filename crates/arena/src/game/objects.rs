//! Objects, which have entities but no bodies, and the search for the nearest objects and agents of a kind.

use etho_world::{Nearby, Vec2};

use super::World;

/// Farther than any map is wide.
const ANYWHERE: f32 = 1e5;

impl World {
    /// The position in the scene's objects of the one with this id, if it is there now.
    pub fn object(&self, id: usize) -> Option<usize> {
        let object = id.checked_sub(self.actors.len())?;
        (*self.absent_until.get(object)? <= self.seconds()).then_some(object)
    }

    pub fn exists(&self, id: usize) -> bool {
        self.living(id).is_some() || self.object(id).is_some()
    }

    /// Where an agent or an object is, or was last.
    pub fn position_of(&self, id: usize) -> Option<Vec2> {
        match id.checked_sub(self.actors.len()) {
            None => Some(self.actors[id].position),
            Some(object) => self.layout.objects.get(object).map(|object| object.position),
        }
    }

    /// The kind of an agent or an object.
    pub fn kind_of(&self, id: usize) -> usize {
        self.actors.get(id).map_or_else(|| self.layout.objects[id - self.actors.len()].kind, |actor| actor.group)
    }

    pub(super) fn remove_object(&mut self, object: usize) {
        self.absent_until[object] = self.seconds() + self.layout.objects[object].returns_after.unwrap_or(f64::INFINITY);
    }

    pub(super) fn index_kinds(&mut self) {
        let mut indexes = std::mem::take(&mut self.by_kind);
        for (kind, index) in self.layout.kinds.iter().zip(&mut indexes).filter(|(kind, _)| kind.is_sought) {
            let present = kind.ids.clone().filter(|&id| self.exists(id));
            index.rebuild(present.filter_map(|id| Some((id, self.position_of(id)?.with_z(0.0)))));
        }
        self.by_kind = indexes;
    }

    /// The ids of at most `most` others of these kinds, nearest to an agent first.
    pub fn nearest(&self, id: usize, kinds: &[usize], in_sight: bool, most: usize) -> Vec<usize> {
        let (eye, facing) = (self.actors[id].position.with_z(0.0), self.actors[id].facing.with_z(0.0));
        let (mut all, mut found) = (Vec::<Nearby>::new(), Vec::new());
        for index in kinds.iter().map(|&kind| &self.by_kind[kind]) {
            match in_sight {
                true => self.group(id).vision.look(eye, facing, index, &self.grid, most, |it| it != id, &mut found),
                false => index.nearest(eye, ANYWHERE, most, |it| it != id, &mut found),
            }
            all.append(&mut found);
        }
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all.iter().take(most).map(|near| near.id).collect()
    }
}
