//! The best known route to each state of a search, and which of two routes is the better.
//!
//! Routes form a tree. Each expanded state has a shortcut to an ancestor, placed as in a skew-binary random-access
//! list, so the step at which two routes part is found in a number of hops that is logarithmic in their length.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// The last step of a route.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub parent: u32,
    pub action: u32,
}

/// What a route adds up to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Total {
    pub cost: u64,
    pub reward: i64,
    pub steps: u32,
    /// [`OPEN`] or [`GOAL`] until the state is expanded, and then its shortcut.
    pub mark: u32,
}

pub(super) const OPEN: u32 = u32::MAX;
/// The goal holds in the state, so it is never expanded.
pub(super) const GOAL: u32 = u32::MAX - 1;

impl Total {
    #[inline(always)]
    pub fn is_expanded(self) -> bool {
        self.mark < GOAL
    }
}

/// By state. State 0 is the start.
#[derive(Clone, Debug, Default)]
pub(super) struct Routes {
    pub links: Vec<Link>,
    /// Not kept where costs and rewards are uniform.
    pub totals: Vec<Total>,
}

impl Routes {
    pub fn reset(&mut self) {
        self.links.clear();
        self.links.push(Link::default());
        self.totals.clear();
        self.totals.push(Total { cost: 0, reward: 0, steps: 0, mark: OPEN });
    }

    /// Marks a state as expanded, which makes its route final.
    #[inline(always)]
    pub fn close(&mut self, state: u32) {
        let mut shortcut = self.links[state as usize].parent;
        if state != 0 {
            let parent = self.totals[shortcut as usize];
            let near = self.totals[parent.mark as usize];
            if parent.steps - near.steps == near.steps - self.totals[near.mark as usize].steps {
                shortcut = near.mark;
            }
        }
        self.totals[state as usize].mark = shortcut;
    }

    /// Whether a route is better than the known one to `rival`. Adds the hops that it takes to `hops`.
    #[inline(always)]
    pub fn beats(&self, link: Link, total: Total, rival: u32, hops: &mut u64) -> bool {
        let (rival_link, rival) = (self.links[rival as usize], self.totals[rival as usize]);
        match (total.cost, rival.reward).cmp(&(rival.cost, total.reward)) {
            Ordering::Less => true,
            Ordering::Greater => false,
            Ordering::Equal => self.comes_first((link, total.steps), (rival_link, rival.steps), hops),
        }
    }

    /// For two routes, by last step and length, of which neither begins with the other as they cost the same: the steps
    /// at which they part decide.
    #[inline(always)]
    fn comes_first(&self, ours: (Link, u32), theirs: (Link, u32), hops: &mut u64) -> bool {
        let common = ours.1.min(theirs.1);
        let mut cut = |(last, steps): (Link, u32)| {
            if steps > common { self.step_number(common, last.parent, hops) } else { last }
        };
        let (mut ours, mut theirs) = (cut(ours), cut(theirs));
        while ours.parent != theirs.parent {
            // States that are equally deep have shortcuts that are equally long.
            let parents = [ours.parent, theirs.parent];
            let shortcuts = [self.totals[ours.parent as usize].mark, self.totals[theirs.parent as usize].mark];
            let next = if shortcuts[0] == shortcuts[1] { parents } else { shortcuts };
            [ours, theirs] = [self.links[next[0] as usize], self.links[next[1] as usize]];
            *hops += 1;
        }
        ours.action < theirs.action
    }

    /// One step, counted from 1, of the route to an expanded state.
    fn step_number(&self, number: u32, mut state: u32, hops: &mut u64) -> Link {
        while let Total { steps, mark: shortcut, .. } = self.totals[state as usize]
            && steps > number
        {
            let overshoots = self.totals[shortcut as usize].steps < number;
            state = if overshoots { self.links[state as usize].parent } else { shortcut };
            *hops += 1;
        }
        self.links[state as usize]
    }
}
