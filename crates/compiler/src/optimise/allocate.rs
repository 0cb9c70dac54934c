//! Gives temporaries as few columns as will do, by a linear scan. Jumps go forward, so only loops need care.

use etho_format::{Bit, Op, Operand, Word};

use super::draft::{Draft, Temporary};

/// Columns of one kind.
#[derive(Default)]
struct Pool {
    count: u32,
    free: Vec<u32>,
}

impl Pool {
    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }
}

pub(super) fn registers(draft: &mut Draft, state_bits: u32) {
    let program = &mut draft.program;
    let mut dying = deaths(&mut program.code, draft.temporaries as usize, &draft.pinned);
    let mut pools = [Pool::default(), Pool::default()];
    let mut columns: Vec<Option<u32>> = vec![None; draft.temporaries as usize];
    for pinned in &draft.pinned {
        columns[pinned.number] = Some(pools[usize::from(pinned.is_bit)].take());
    }
    for (position, op) in program.code.iter_mut().enumerate() {
        if position == program.handlers as usize {
            // Handlers run in the middle of the main code, so they must leave its temporaries alone.
            pools.iter_mut().for_each(|pool| pool.free.clear());
        }
        op.visit(&mut |operand| {
            let Some((temporary, _)) = Temporary::of(&operand) else { return };
            let column = *columns[temporary.number].get_or_insert_with(|| pools[usize::from(temporary.is_bit)].take());
            match operand {
                Operand::Bit(_, bit) => *bit = Bit(state_bits + column),
                Operand::Word(_, word) => *word = Word::temporary(column),
                _ => {}
            }
        });
        for temporary in std::mem::take(&mut dying[position]) {
            pools[usize::from(temporary.is_bit)].free.extend(columns[temporary.number]);
        }
    }
    [program.words, program.bits] = pools.map(|pool| pool.count);
}

/// For each position, the temporaries that are not needed after it.
fn deaths(code: &mut [Op], count: usize, pinned: &[Temporary]) -> Vec<Vec<Temporary>> {
    let mut lives: Vec<Option<(Temporary, usize, usize)>> = vec![None; count];
    // The first and last positions of the open loops, outermost first.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (position, op) in code.iter_mut().enumerate() {
        loops.retain(|open| open.1 >= position);
        if let Op::Each { end, .. } = op {
            loops.push((position, *end as usize - 1));
        }
        op.visit(&mut |operand| {
            let Some((temporary, _)) = Temporary::of(&operand) else { return };
            let (_, first, last) = lives[temporary.number].get_or_insert((temporary, position, position));
            // What a loop takes from outside, it needs again in its next round.
            let needed_until = loops.iter().find(|open| open.0 >= *first).map_or(position, |open| open.1);
            *last = needed_until.max(*last);
        });
    }
    pinned.iter().for_each(|temporary| lives[temporary.number] = None);
    let mut dying = vec![Vec::new(); code.len()];
    lives.into_iter().flatten().for_each(|(temporary, _, last)| dying[last].push(temporary));
    dying
}
