//! Finds which atoms of the goal are best achieved before others, as the lower blocks of a tower are.
//!
//! One comes before another if it cannot be achieved while the other is true, but the other can while it is. That is
//! judged by which pairs of atoms can hold together, as in the h² heuristic.

use alloc::{vec, vec::Vec};

use super::relaxation::{Measure, Operator, Relaxation};
use crate::plan::search::actions as bits;

/// Goals are not ordered in a relaxation with more conditions, or if there are more of them.
const MAX_CONDITIONS: usize = 2048;
const MAX_GOALS: usize = 128;
/// The analysis of pairs stops after this much work.
const MAX_WORK: u64 = 1 << 24;

/// For each condition, a bit for each atom that can hold with it.
struct Pairs<'a> {
    model: &'a Relaxation,
    rows: Vec<Vec<u64>>,
    /// The atoms that can hold at all.
    reached: Vec<u64>,
}

impl Relaxation {
    /// For each condition of the goal, the length of the longest chain of conditions that come after it. `levels` are
    /// those of the quantities at the start.
    pub(super) fn goal_ranks(&self, levels: &[f64], work: &mut u64) -> Vec<usize> {
        let goals = &self.operators[self.operators.len() - 1].needs;
        let atoms: Vec<usize> = (0..goals.len()).filter(|&goal| self.is_atom(goals[goal].0)).collect();
        let mut ranks = vec![0; goals.len()];
        if !(2..=MAX_GOALS).contains(&atoms.len()) || self.conditions.len() > MAX_CONDITIONS {
            return ranks;
        }
        let pairs = Pairs::new(self, levels, work);
        // By goal: the atoms that can hold right after it has been achieved.
        let (mut survivors, mut after) = (vec![vec![0; pairs.reached.len()]; goals.len()], Vec::new());
        for &goal in &atoms {
            for &(achiever, _) in &self.conditions[goals[goal].0].achievers {
                pairs.after(&self.operators[achiever], &mut after);
                survivors[goal].iter_mut().zip(&after).for_each(|(all, these)| *all |= these);
            }
        }
        let survives = |late: usize, early: usize| has(&survivors[early], goals[late].0);
        let mut orders: Vec<_> = atoms.iter().flat_map(|&early| atoms.iter().map(move |&late| (early, late))).collect();
        orders.retain(|&(early, late)| !survives(late, early) && survives(early, late));
        for &(early, late) in orders.iter().cycle().take(orders.len() * atoms.len()) {
            ranks[early] = ranks[early].max(ranks[late] + 1).min(atoms.len());
        }
        ranks
    }

    fn is_atom(&self, condition: usize) -> bool {
        matches!(self.quantities[self.conditions[condition].quantity].measure, Measure::Atom(..))
    }
}

impl<'a> Pairs<'a> {
    fn new(model: &'a Relaxation, levels: &[f64], work: &mut u64) -> Self {
        let (count, words) = (model.conditions.len(), model.conditions.len().div_ceil(64));
        let holds = |&it: &usize| model.is_atom(it) && levels[model.conditions[it].quantity] > 0.0;
        let mut this = Self { model, rows: vec![vec![0; words]; count], reached: vec![0; words] };
        (0..count).filter(holds).for_each(|atom| this.reached[atom / 64] |= 1 << (atom % 64));
        (0..count).filter(holds).for_each(|atom| this.rows[atom].clone_from(&this.reached));
        let (mut after, mut has_changed, limit) = (Vec::new(), true, *work + MAX_WORK);
        while core::mem::take(&mut has_changed) && *work < limit {
            for operator in &model.operators {
                *work += ((operator.needs.len() + operator.achieves.len()) * (2 + words) + operator.deletes.len())
                    as u64
                    / 2;
                this.after(operator, &mut after);
                for &(added, _) in &operator.achieves {
                    for (word, &these) in after.iter().enumerate() {
                        let new = these & !this.rows[added][word];
                        this.rows[added][word] |= new;
                        has_changed |= new != 0;
                        for other in bits(word, new).filter(|_| model.is_atom(added)) {
                            this.rows[other][added / 64] |= 1 << (added % 64);
                            this.reached[added / 64] |= 1 << (added % 64);
                        }
                    }
                }
            }
        }
        this
    }

    /// The atoms that can hold after an operator: none if it cannot run. Conditions on numbers are taken to hold.
    fn after(&self, operator: &Operator, atoms: &mut Vec<u64>) {
        let measure = |condition: usize| &self.model.quantities[self.model.conditions[condition].quantity].measure;
        atoms.clone_from(&self.reached);
        for need in operator.needs.iter().filter(|need| matches!(measure(need.0), Measure::Atom(..) | Measure::Any)) {
            atoms.iter_mut().zip(&self.rows[need.0]).for_each(|(atoms, row)| *atoms &= row);
        }
        if atoms.iter().all(|&word| word == 0)
            || operator.needs.iter().any(|need| self.model.is_atom(need.0) && !has(atoms, need.0))
        {
            return atoms.fill(0);
        }
        operator.deletes.iter().for_each(|atom| atoms[atom / 64] &= !(1 << (atom % 64)));
        for &(atom, _) in operator.achieves.iter().filter(|it| self.model.is_atom(it.0)) {
            atoms[atom / 64] |= 1 << (atom % 64);
        }
    }
}

fn has(set: &[u64], bit: usize) -> bool {
    set[bit / 64] >> (bit % 64) & 1 == 1
}
