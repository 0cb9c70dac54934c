//! Prints the instructions that compute a value or have an effect.

use etho_format::{Bit, Delivery, Op, Type, Unary, Word};

use crate::code::Code;
use crate::literal::{self, joined};
use crate::operands::due_again;
use crate::operators::Operators;
use crate::structure::enclose;
use crate::temporaries::Temporary;

impl Code<'_> {
    /// The statements for the instruction at a position.
    pub fn instruction(&mut self, position: u32) -> Vec<String> {
        let op = &self.program.code[position as usize];
        if let Op::Consider { to, so_far, of, consideration, .. } = *op {
            let how = &self.program.considerations[consideration as usize];
            let (to, so_far, of) = (self.word(to), self.word(so_far), self.word(of));
            vec![self.operators.combine(how.combine, &to, &so_far, &self.operators.score(how, &of))]
        } else if let Some((to, value)) = self.word_result(op, position) {
            self.set_word(to, &value)
        } else if let Some((to, value)) = self.bit_result(op) {
            self.set_bit(to, &value)
        } else {
            self.effect(op)
        }
    }

    fn word_result(&mut self, op: &Op, position: u32) -> Option<(Word, String)> {
        let operators = self.operators;
        let follows_payload = |word| {
            let before = position.checked_sub(1).map(|before| &self.program.code[before as usize]);
            matches!(before, Some(&Op::Payload { to, .. }) if to == word)
        };
        Some(match *op {
            Op::Unary { op: Unary::Widen, to, a, .. } if follows_payload(a) => {
                (to, format!("values.widen({})", self.word(a)))
            }
            Op::Unary { op, to, a, .. } => (to, operators.unary(op, &self.word(a))),
            Op::Binary { op, to, a, b, .. } => (to, operators.binary(op, &self.word(a), &self.word(b))),
            Op::Move { to, from, .. } => (to, self.word(from)),
            Op::Distance { to, ref points, .. } => (to, operators.distance(&self.words(points))),
            Op::Gather { to, first, stride, count, index, .. } => {
                let (is_inside, slot) = self.element([first, stride, count], index);
                (to, format!("{is_inside} and {slot} or 0"))
            }
            Op::Builtin { what, to, .. } => (to, operators.builtin(what)),
            Op::Since { to, low, .. } => (to, operators.since(&self.word(low))),
            Op::Postpone { low, since_low, .. } => {
                (low, format!("moments.postponed(crowd._now, {})", joined(self.words(&[low, since_low]))))
            }
            Op::Random { to, .. } => (to, "random.unit(a)".into()),
            Op::RandomInt { to, low, high, .. } => (to, format!("random.int(a, {})", joined(self.words(&[low, high])))),
            Op::Reply { to, word, .. } => (to, self.temporaries.name(Temporary::Reply(word))),
            Op::Payload { to, word, .. } => (to, format!("K.heard[K.heard_at + {}]", word + 1)),
            _ => return None,
        })
    }

    fn bit_result(&mut self, op: &Op) -> Option<(Bit, String)> {
        Some(match *op {
            Op::Reached { to, low, .. } => (to, format!("{} <= crowd._now", self.word(low))),
            Op::Got { to, event, .. } => (to, self.operators.got(event)),
            Op::EventIn { to, ref events, .. } => {
                let run = |run: &[u32]| match *run {
                    [first, .., last] => format!("K.heard[K.heard_at] >= {first} and K.heard[K.heard_at] <= {last}"),
                    _ => format!("K.heard[K.heard_at] == {}", run[0]),
                };
                let runs: Vec<_> = events.chunk_by(|a, b| a + 1 == *b).map(run).collect();
                (to, if runs.is_empty() { "false".into() } else { runs.join(" or ") })
            }
            Op::Spare { to, token, .. } => (to, token_call("is_spare", token, &[])),
            Op::HoldsKey { to, token, low, .. } => (to, token_call("holds_key", token, &[self.word(low)])),
            Op::AskKey { to, token, low, .. } => (to, token_call("ask_key", token, &[self.word(low)])),
            Op::Claimed { to, token, low, .. } => {
                let key = self.word(low);
                (to, self.operators.claimed(token, &key))
            }
            Op::Validate { to, planner, goal, .. } => {
                (to, format!("plans.validate(planners[{}], a, {goal})", planner + 1))
            }
            _ => return None,
        })
    }

    fn effect(&mut self, op: &Op) -> Vec<String> {
        let schema = self.operators.schema;
        let event_name = |event: u32| literal::string(&schema.events[event as usize].name);
        vec![match *op {
            Op::Scatter { from, first, stride, count, index, .. } => {
                let (is_inside, slot) = self.element([first, stride, count], index);
                format!("if {is_inside} then {slot} = {} end", self.word(from))
            }
            Op::Deadline { low, high, seconds, .. } => {
                let deadline = format!("crowd._now + moments.microseconds({})", self.word(seconds));
                return [self.set_word(low, &deadline), self.set_word(high, "0")].concat();
            }
            Op::BeginDraw { .. } => "K.offers.count = 0".into(),
            Op::Offer { weight, rank, choice, element, .. } => {
                format!(
                    "random.offer(K.offers, {}, {choice}, {})",
                    joined(self.words(&[weight, rank])),
                    self.word(element)
                )
            }
            Op::Draw { share, choice, element, weight, .. } => {
                format!(
                    "{} = random.draw(a, K.offers, {})",
                    joined(self.words(&[choice, element, weight])),
                    self.word(share)
                )
            }
            Op::Abort { site, state } => format!("{} = false\nA[{}](a)", self.bit(state), self.sites[site as usize]),
            Op::Command { site, ref args, .. } => {
                format!("C[{}]({})", self.sites[site as usize], self.arguments(site, args))
            }
            Op::Query { to, site, ref args, .. } => {
                let call = self.program.sites[site as usize].call;
                let results = match schema.calls[call as usize].result {
                    Some(Type::Bool) | None => self.target(to),
                    Some(ty) => joined((0..ty.words()).map(|word| self.temporaries.name(Temporary::Reply(word)))),
                };
                let words = self.words(args);
                let query = format!("{results} = {}", self.operators.query(call, &words));
                return [query].into_iter().chain(due_again(to)).collect();
            }
            Op::Post { how: Delivery::Send, event, ref args, .. } => {
                enqueue("true", &format!("events.send(a, {event})"), "a._events", &self.words(args))
            }
            Op::Post { how: Delivery::Raise(machine), event, ref args, .. } => {
                let is_listening = format!("K.machine == M[{}]", machine + 1);
                enqueue(&is_listening, &format!("machines.raise(K, {event})"), "K.raised", &self.words(args))
            }
            Op::Post { how: Delivery::Broadcast, event, ref args, .. } => {
                message("a._squad", ["messages.broadcast", &event_name(event), "false"], &self.words(args))
            }
            Op::PostTo { event, ref args, low, .. } => {
                let to = self.word(low);
                message(&format!("{to} ~= 0"), ["messages.send_to", &event_name(event), &to], &self.words(args))
            }
            Op::Share { key, update, ref args, .. } => {
                let (key, mut words) = (&schema.keys[key as usize], self.words(args));
                if key.ty == Type::Bool {
                    words[0] += " ~= 0";
                }
                let operator = update.operator(key.ty == Type::Int).map_or("false", Operators::function);
                message("a._squad", ["shares.write", &literal::string(&key.name), operator], &words)
            }
            Op::Enable { transition, .. } if self.is_in_think => format!("s = {}", transition + 1),
            Op::Enable { transition, .. } => format!("machines.enable(K.machine, {})", transition + 1),
            Op::Release { token, .. } => token_call("release", token, &[]),
            Op::ReleaseKey { token, low, .. } => token_call("release_key", token, &[self.word(low)]),
            Op::Rest { token, ref key, seconds, .. } => {
                let key = key.first().map_or("false".into(), |&low| self.word(low));
                token_call("rest", token, &[key, self.word(seconds)])
            }
            Op::Search { fresh, planner, goal, found, pending, .. } => {
                let (results, fresh) = (joined([self.target(found), self.target(pending)]), self.bit(fresh));
                let search = format!("{results} = plans.search(planners[{}], a, {goal}, {fresh})", planner + 1);
                return [search].into_iter().chain([found, pending].into_iter().find_map(due_again)).collect();
            }
            Op::DropSteps { planner, all, .. } => format!("plans.drop_steps(planners[{}], a, {all})", planner + 1),
            _ => unreachable!("the branching program of optimised code does not run {op:?}"),
        }]
    }

    /// Whether an index is below the count, and the slot of the state word that it picks.
    fn element(&mut self, [first, stride, count]: [u32; 3], index: Word) -> (String, String) {
        let index = self.word(index);
        let offset = if stride == 1 { index.clone() } else { format!("{index} * {stride}") };
        (format!("{index} >= 0 and {index} < {count}"), format!("a[{} + {offset}]", self.operators.slots.word(first)))
    }
}

fn token_call(function: &str, token: u32, more: &[String]) -> String {
    let more: String = more.iter().map(|argument| format!(", {argument}")).collect();
    format!("tokens.{function}(a, K.tokens[{}]{more})", token + 1)
}

/// Adds an event to a queue by a `call` that gives its position, or nil if it is refused.
fn enqueue(condition: &str, call: &str, queue: &str, payload: &[String]) -> String {
    let writes: String = (1..).zip(payload).map(|(at, word)| format!("{queue}[at + {at}] = {word}\n")).collect();
    let statements =
        if payload.is_empty() { call.into() } else { format!("local at = {call}\n{}", enclose("if at then", &writes)) };
    enclose(&format!("if {condition} then"), &statements)
}

fn message(condition: &str, arguments: [&str; 3], words: &[String]) -> String {
    let writes: String = (1..).zip(words).map(|(at, word)| format!("\nmessage[{at}] = {word}")).collect();
    enclose(&format!("if {condition} then"), &format!("local message = messages.add(a, {}){writes}", joined(arguments)))
}
