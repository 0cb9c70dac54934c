//! Lowers a utility node: scores all options, decides whether the running one stays, and ticks the choice.

mod score;

use etho_format::{Binary, Bit, Compare, Op, ProbeKind, Range, Word};

use super::{emit::Emitter, layout::NodeLayout, node::Exits, truth::Truth};
use crate::ir::{Node, Pick, Utility, UtilityOption};
pub use score::{considerations, curve};

/// One option, with where its state is.
#[derive(Clone, Copy)]
struct Entry<'u> {
    option: &'u UtilityOption,
    /// The utility node's id and the option's index.
    at: [u32; 2],
    part: u32,
    running: Bit,
}

/// What scoring finds out, for each lane.
struct Scores {
    best: Word,
    /// The index of the best candidate's element.
    element: Word,
    /// The score of the running candidate; zero if there is none.
    current: Word,
    /// The index of the running candidate's element, or [`score::LEFT`]. Only if some option has `keep`.
    current_element: Option<Word>,
    /// The ranks of the best and of the running candidate, unless all ranks are the same.
    ranks: Option<(Word, Word)>,
    is_weighted: bool,
}

impl Emitter<'_> {
    fn entries<'u>(&self, utility: &'u Utility) -> Vec<Entry<'u>> {
        let entry = |option: &'u UtilityOption| {
            let index = self.layout.part(self.layout.node(&option.run).part).parent;
            let part = self.layout.part(index);
            Entry { option, at: [part.node, part.index], part: index, running: part.running }
        };
        utility.options.iter().map(entry).collect()
    }

    pub(super) fn utility(&mut self, node: &Node, utility: &Utility, lanes: Bit, exits: Exits) {
        let entries = self.entries(utility);
        let min_time = self.layout.cell(self.layout.node(node).part, "min_time");
        let locked = self.split_locked(node, lanes);
        let (scores, mut wins) = self.score_all(utility, &entries, lanes, true);
        self.span = node.span;
        let margin = self.word(&utility.margin, lanes);

        let zero = self.float(0.0);
        let stays = self.compare(Compare::FloatLess, lanes, zero, scores.current);
        let stays = self.those(lanes, stays);
        let contested = self.copy(stays);
        let is_outranked = match scores.ranks {
            Some((best, current)) => self.compare(Compare::IntLess, lanes, current, best),
            None => false.into(),
        };
        if let Pick::Weighted(share) = utility.pick {
            // Zero times an infinite score would be NaN.
            let is_zero = share as f32 == 0.0;
            let share = self.float(share as f32);
            let least = if is_zero { share } else { self.binary(Binary::Multiply, contested, share, scores.best) };
            let is_close = self.compare(Compare::FloatLessEqual, contested, least, scores.current);
            let is_among = self.and(is_close, is_outranked.negated());
            let among = self.split(contested, is_among);
            let drawing = self.those(lanes, Truth::not(among));
            wins = self.draw(&scores, share, entries.len(), drawing);
        }
        self.if_any(contested, |this| {
            let enough = this.binary(Binary::Add, contested, scores.current, margin);
            let is_beaten = this.compare(Compare::FloatLess, contested, enough, scores.best);
            let has_had_time = min_time.map_or(true.into(), |deadline| this.reached(deadline, contested));
            let is_beaten = this.and(is_beaten, has_had_time);
            let loses = this.or(is_beaten, is_outranked);
            this.narrow(contested, loses);
            for (entry, &win) in entries.iter().zip(&wins) {
                let own = this.those(win, entry.running);
                if let Some(each) = &entry.option.each {
                    let mut is_same = this.is_element(each.local, &this.kept_element(entry.part), scores.element, own);
                    if let Some(current) = scores.current_element.filter(|_| entry.option.keep) {
                        // An element that has left its list is the same only as itself.
                        let [has_left, wins] = [current, scores.element].map(|it| this.is_int(own, it, score::LEFT));
                        let is_listed_and_same = this.and(has_left.negated(), is_same);
                        is_same = this.or(is_listed_and_same, wins);
                    }
                    this.narrow(own, is_same);
                }
                this.remove(contested, own);
            }
            this.remove(stays, contested);
        });

        let changing = self.those(lanes, Truth::not(stays));
        self.add(stays, locked);
        for entry in
            entries.iter().filter(|entry| self.layout.locks.contains_key(&entry.option.run.id)).collect::<Vec<_>>()
        {
            if let Some(each) = &entry.option.each {
                self.with(locked, entry.running, |this, lanes| {
                    _ = this.follow_kept_element(entry.part, each.local, lanes)
                });
            }
        }
        // The winning element is read before any abort can change its list.
        let mut snapshots = vec![Vec::new(); entries.len()];
        for ((entry, &win), snapshot) in entries.iter().zip(&wins).zip(&mut snapshots) {
            self.narrow(win, changing);
            if let Some(each) = &entry.option.each {
                self.if_any(win, |this| *snapshot = this.snapshot(each.local, scores.element, win));
                // A change of element is not a use, so it passes by the option's cooldown.
                self.abort_where(&entry.option.run, win, true);
            }
        }
        if let Some((first, last)) = entries.first().zip(entries.last()) {
            let aborts = &self.draft.program.aborts;
            let all = Range { start: aborts[last.part as usize].start, end: aborts[first.part as usize].end };
            self.run(all, changing, true, self.layout.node(node).running);
        }
        for ((entry, &win), snapshot) in entries.iter().zip(&wins).zip(snapshots) {
            self.span = entry.option.span;
            self.if_any(win, |this| {
                this.remove(changing, win);
                this.set_all(&this.kept_element(entry.part), win, snapshot);
                if let Some(each) = &entry.option.each {
                    this.probe_element(this.list_of(each.local), win, scores.element);
                }
                this.probe(ProbeKind::OptionStarted, win, [entry.at[0], entry.at[1], 0], None);
                min_time.into_iter().for_each(|deadline| this.set_deadline(deadline, win, &utility.min_time));
            });
            self.add_where(win, stays, entry.running);
            self.if_any(win, |this| this.tick_option(utility, entry, win, exits));
        }
        self.add(exits.failure, changing);
    }

    /// `Pick`.
    pub(super) fn pick(&mut self, layout: NodeLayout, pick: &Utility, lanes: Bit, exits: Exits) {
        let (entry, is_new) = (self.entries(pick)[0], self.is_new(layout));
        let local = entry.option.each.as_ref().expect("a `Pick` has an `each`").local;
        self.with(lanes, is_new, |this, starting| {
            let (scores, mut wins) = this.score_all(pick, &[entry], starting, false);
            if let Pick::Weighted(share) = pick.pick {
                let share = this.float(share as f32);
                wins = this.draw(&scores, share, 1, starting);
            }
            let snapshot = this.snapshot(local, scores.element, wins[0]);
            this.set_all(&this.kept_element(entry.part), wins[0], snapshot);
            this.probe_element(this.list_of(local), wins[0], scores.element);
            this.probe(ProbeKind::OptionStarted, wins[0], [entry.at[0], 0, 0], None);
            this.remove(starting, wins[0]);
            this.remove(lanes, starting);
            this.add(exits.failure, starting);
        });
        self.if_any(lanes, |this| this.tick(&entry.option.run, lanes, exits));
    }

    /// Draws the winner, which takes the place of the best. Returns the lanes that each option wins.
    fn draw(&mut self, scores: &Scores, share: Word, options: usize, lanes: Bit) -> Vec<Bit> {
        let [choice, element, weight] = [(); 3].map(|()| self.draft.word());
        self.op(Op::Draw { lanes, share, choice, element, weight });
        self.set(scores.best, lanes, weight);
        self.set(scores.element, lanes, element);
        let won_by = |index| {
            let is_this = self.is_int(lanes, choice, index);
            self.those(lanes, is_this)
        };
        (0..options as i32).map(won_by).collect()
    }

    fn tick_option(&mut self, utility: &Utility, entry: &Entry, lanes: Bit, exits: Exits) {
        let (option, cooldown) = (entry.option, self.named_timer(entry.part, "cooldown"));
        let (succeeded, failed) = self.tick_and_cool(&option.run, cooldown, &option.cooldown, lanes, exits.running);
        self.add(exits.success, succeeded);
        self.if_any(failed, |this| {
            this.add(exits.running, failed);
            this.arm(this.named_timer(entry.part, "retry"), failed, &utility.retry_after);
            if let Some(table) = option.each.as_ref().and_then(|each| this.failures(entry.part, each.local)) {
                this.note_failure(&table, &this.kept_element(entry.part), &utility.retry_after, failed);
            }
        });
    }

    pub(super) fn abort_utility(&mut self, utility: &Utility) {
        for entry in self.entries(utility).iter().rev() {
            self.draft.program.aborts[entry.part as usize] = self.range(|this| {
                let used = this.those(Bit::GIVEN, entry.running);
                this.abort(&entry.option.run);
                this.arm(this.named_timer(entry.part, "cooldown"), used, &entry.option.cooldown);
            });
        }
    }
}
