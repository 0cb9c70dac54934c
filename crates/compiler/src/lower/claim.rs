//! Lowers `Claim`, whose token is a squad's or, with a `key`, an entity's.

use etho_format::{self as format, Bit, Lifetime, Op, Type, Word};

use super::emit::Emitter;
use super::layout::{Layout, NodeLayout};
use super::node::Exits;
use super::truth::Truth;
use crate::ir::{Expr, Node};

/// Where a `Claim` keeps its state.
#[derive(Clone, Copy)]
struct ClaimCells {
    token: u32,
    using: Bit,
    /// The two words of the entity, if it has a `key`.
    key: Option<[Word; 2]>,
}

impl Layout {
    pub(super) fn add_claim_cells(&mut self, part: u32, token: u32, has_key: bool) {
        let [using_key, key] = format::Token::KEYED_CELLS;
        let using = Bit(self.add_cell(part, if has_key { using_key } else { "using" }, Type::Bool, Lifetime::Always));
        if has_key {
            self.add_cell(part, key, Type::Entity, Lifetime::WhileRunning);
        } else {
            self.schema.tokens[token as usize].users.push(using);
        }
    }
}

impl Emitter<'_> {
    fn claim_cells(&self, layout: NodeLayout, token: u32) -> ClaimCells {
        let [using_key, key] = format::Token::KEYED_CELLS;
        let key = self.layout.cell(layout.part, key).map(|at| [at, at + 1].map(Word::state));
        ClaimCells { token, using: Bit(self.cell(layout.part, if key.is_some() { using_key } else { "using" })), key }
    }

    pub(super) fn claim(
        &mut self,
        layout: NodeLayout,
        token: u32,
        [key, rest]: [Option<&Expr>; 2],
        run: &Node,
        lanes: Bit,
        exits: Exits,
    ) {
        let (cells, declared) = (self.claim_cells(layout, token), &self.layout.schema.tokens[token as usize]);
        let holds = match key.zip(cells.key) {
            Some((key, [low, high])) => {
                self.with(lanes, Truth::not(layout.running), |this, starting| {
                    let words = this.words(key, starting);
                    this.set_all(&[low, high], starting, words);
                });
                self.test(|to| Op::HoldsKey { to, lanes, token, low, high })
            }
            None => declared.holds.into(),
        };
        let asking = self.split(lanes, holds.negated());
        self.if_any(asking, |this| {
            // Still running without the token means that the agent has left its squad, or was loaded where none is free.
            this.abort_where(run, asking, true);
            this.remove(cells.using, asking);
            let is_spare = match cells.key {
                Some([low, high]) => this.test(|to| Op::AskKey { to, lanes: asking, token, low, high }),
                None => {
                    this.add(declared.asks, asking);
                    this.test(|to| Op::Spare { to, lanes: asking, token })
                }
            };
            this.keep(asking, is_spare, exits.failure);
            this.add(exits.running, asking);
            this.add(Bit::WAKE, asking);
        });
        self.add(cells.using, lanes);
        let was_running = rest.map(|_| self.those(lanes, self.layout.node(run).running));
        self.tick_then(run, lanes, exits, |this, ended, succeeded| {
            if let Some(used) = was_running {
                this.narrow(used, ended);
                this.add(used, succeeded);
                this.if_any(used, |this| this.rest(cells, rest, used));
            }
            this.release(cells, ended);
        });
    }

    /// What a `Claim` does after its child has been aborted.
    pub(super) fn abort_claim(&mut self, layout: NodeLayout, token: u32, rest: Option<&Expr>, aborted: Bit) {
        let cells = self.claim_cells(layout, token);
        self.with(aborted, cells.using, |this, lanes| {
            this.rest(cells, rest, lanes);
            this.release(cells, lanes);
        });
    }

    fn rest(&mut self, ClaimCells { token, key, .. }: ClaimCells, seconds: Option<&Expr>, lanes: Bit) {
        if let Some(seconds) = seconds {
            let seconds = self.word(seconds, lanes);
            self.op(Op::Rest { lanes, token, key: key.into_iter().flatten().collect(), seconds });
        }
    }

    fn release(&mut self, ClaimCells { token, using, key }: ClaimCells, lanes: Bit) {
        self.remove(using, lanes);
        self.op(key.map_or(Op::Release { lanes, token }, |[low, high]| Op::ReleaseKey { lanes, token, low, high }));
    }
}
