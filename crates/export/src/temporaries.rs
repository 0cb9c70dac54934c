//! Names a program's temporaries. Most are locals of a function, and the rest are in the table `T`.

use std::collections::{BTreeSet, HashMap};

use etho_format::branching::Branching;
use etho_format::{Bit, Program, Word};

use crate::liveness::Liveness;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Temporary {
    Bit(u32),
    Word(usize),
    /// A word of the last query's reply.
    Reply(u32),
    /// How the exact value of a word that holds an approximate score is found.
    Source(usize),
    /// What the approximated instruction at a position has read. Its exact function reads it again.
    Operand(u32),
    /// The block that control is going to.
    Go,
    /// Where the handler that is being run ends.
    Stop,
}

pub struct Temporaries {
    /// Those that some function may read before it has written them: the values that a think computes once.
    shared: BTreeSet<Temporary>,
    /// Positions in `T`, by the function that owns the temporary, if one does. The program's flags come before them.
    positions: HashMap<(Option<usize>, Temporary), usize>,
    flags: usize,
    functions: usize,
    scope: Scope,
}

/// The function that is being printed.
#[derive(Default)]
pub struct Scope {
    number: usize,
    /// The temporaries that it has used. `None` if it keeps all in `T`.
    locals: Option<BTreeSet<Temporary>>,
}

impl Temporaries {
    /// Bits from `first_bit` on are temporaries.
    pub fn new(branching: &Branching, program: &Program, first_bit: u32) -> Self {
        let functions = [&branching.main].into_iter().chain(&branching.handlers);
        let mut shared: BTreeSet<_> =
            functions.flat_map(|function| Liveness::new(function, program, first_bit).at_entry()).collect();
        shared.extend(program.links.iter().filter(|link| link.only.0 >= first_bit).map(|it| Temporary::Bit(it.only.0)));
        Self { shared, positions: HashMap::new(), flags: program.flags as usize, functions: 0, scope: Scope::default() }
    }

    /// Gives the scope that was being printed, for [`end_function`](Self::end_function).
    pub fn begin_function(&mut self, has_locals: bool) -> Scope {
        self.functions += 1;
        std::mem::replace(&mut self.scope, Scope { number: self.functions, locals: has_locals.then(BTreeSet::new) })
    }

    /// Gives the locals that the function must declare.
    pub fn end_function(&mut self, outer: Scope) -> Vec<String> {
        let locals = std::mem::replace(&mut self.scope, outer).locals.into_iter().flatten();
        locals.filter(|&local| local != Temporary::Stop).map(local_name).collect()
    }

    /// Whether another function may read a temporary word.
    pub fn is_shared(&self, word: Word) -> bool {
        self.shared.contains(&Temporary::Word(word.index()))
    }

    pub fn is_shared_bit(&self, bit: Bit) -> bool {
        self.shared.contains(&Temporary::Bit(bit.0))
    }

    pub fn name(&mut self, temporary: Temporary) -> String {
        let is_shared = self.shared.contains(&temporary) || matches!(temporary, Temporary::Operand(_));
        let owner = (!is_shared).then_some(self.scope.number);
        if let Some(locals) = self.scope.locals.as_mut().filter(|_| owner.is_some()) {
            locals.insert(temporary);
            return local_name(temporary);
        }
        let next = self.flags + self.positions.len() + 1;
        format!("T[{}]", self.positions.entry((owner, temporary)).or_insert(next))
    }
}

fn local_name(temporary: Temporary) -> String {
    match temporary {
        Temporary::Bit(bit) => format!("b{bit}"),
        Temporary::Word(word) => format!("t{word}"),
        Temporary::Reply(word) => format!("r{word}"),
        Temporary::Source(word) => format!("e{word}"),
        Temporary::Operand(position) => format!("o{position}"),
        Temporary::Go => "go".into(),
        Temporary::Stop => "stop".into(),
    }
}
