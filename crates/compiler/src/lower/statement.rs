//! Lowers statements.

use etho_format::{Bit, Delivery, Op, Role, Site, Type, Word, WordKind};

use super::emit::Emitter;
use crate::ir::{Expr, ExprKind, Statement, StatementKind, Update};

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement], lanes: Bit) {
        let outer = self.span;
        for statement in statements {
            self.span = statement.span;
            match &statement.kind {
                StatementKind::Assign { key, update, value } => self.assignment(*key, *update, value, lanes),
                StatementKind::Store { target, update, value } => self.store(target, *update, value, lanes),
                StatementKind::Push(list, element) => self.push_element(*list, element, lanes),
                StatementKind::Remove { local, when, .. } => self.remove_elements(*local, when, lanes),
                StatementKind::Command(command, args) => {
                    let site = self.call_site(self.source.actions.len() as u32 + command, 0, args);
                    let args = self.arguments(args, lanes);
                    self.op(Op::Command { lanes, site, args });
                }
                StatementKind::Send(event, args) => self.post(Delivery::Send, *event, args, lanes),
                StatementKind::SendTo(event, operands) => {
                    let words = self.arguments(operands, lanes);
                    if let [ref args @ .., low, high] = *words {
                        self.op(Op::PostTo { lanes, event: *event, args: args.into(), low, high });
                    }
                }
                StatementKind::Broadcast(event, args) => self.post(Delivery::Broadcast, *event, args, lanes),
                StatementKind::Raise(event, args) => self.post(Delivery::Raise(self.machine), *event, args, lanes),
            }
        }
        self.span = outer;
    }

    pub(super) fn call_site(&mut self, call: u32, track: u32, args: &[Expr]) -> u32 {
        let params = &self.layout.schema.calls[call as usize].params;
        let outputs = (0..).zip(params.iter().zip(args)).filter_map(|(position, (param, arg))| match *arg.kind {
            ExprKind::Key(key) if param.output => Some((position, key)),
            _ => None,
        });
        self.site(Site { call, track, outputs: outputs.collect() })
    }

    fn post(&mut self, how: Delivery, event: u32, args: &[Expr], lanes: Bit) {
        let args = self.arguments(args, lanes);
        self.op(Op::Post { how, lanes, event, args });
    }

    /// `key = value` and its kin, clamped to the key's range.
    pub(super) fn assignment(&mut self, key: u32, update: Update, value: &Expr, lanes: Bit) {
        let declared = &self.layout.schema.keys[key as usize];
        let is_shared = declared.role == Role::Shared;
        if declared.ty == Type::Bool {
            let truth = self.truth(value, lanes);
            if is_shared {
                let args = [self.word_of_truth(truth, lanes)].into();
                self.op(Op::Share { lanes, key, update, args });
            }
            self.assign(Bit(declared.at), lanes, truth);
            return self.probe_assignment(key, value, lanes);
        }

        let (home, words) = (self.key_words(key), self.words(value, lanes));
        if is_shared {
            let args = words.iter().copied().cycle().take(home.len()).collect();
            self.op(Op::Share { lanes, key, update, args });
        }
        let ty = self.source.keys[key as usize].ty;
        let words = self.combined_and_clamped(ty, declared.range, update, [home.clone(), words], lanes);
        self.set_all(&home, lanes, words);
        self.probe_assignment(key, value, lanes);
    }

    /// Sets several words at once, even from one another, as `p = vec3(p.y, p.x, 0)` does.
    pub(super) fn set_all(&mut self, home: &[Word], lanes: Bit, mut words: Vec<Word>) {
        for (position, word) in words.iter_mut().enumerate() {
            if word.kind() == WordKind::State && home[..position].contains(word) {
                *word = self.variable(lanes, *word);
            }
        }
        for (&to, from) in home.iter().zip(words) {
            self.set(to, lanes, from);
        }
    }

    /// Sets the state words from `at` on.
    pub(super) fn set_state(&mut self, at: u32, lanes: Bit, words: Vec<Word>) {
        (at..).zip(words).for_each(|(to, from)| self.set(Word::state(to), lanes, from));
    }
}
