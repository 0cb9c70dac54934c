//! How a think reads its inputs from the table that `crowd:bind_inputs` has given the agent.
//!
//! Each is read before the main code runs, and keeps that value, so a wrong type has no effect but an error.
//! A bool or a float that only the think's own code tests is held in a local, the float unrounded; the fast path fills
//! those that it tests. Any other input is converted into its slots when it has changed. A change between 0 and -0
//! cannot be seen, so adding 0 makes both 0.

use std::collections::{BTreeMap, BTreeSet};

use etho_format::{Behavior, Compare, Key, Role, Type};

use crate::literal::{float, joined, string};
use crate::operators::Operators;
use crate::structure::{enclose, indent};

/// Interpreters limit a function's locals.
const MOST_LOCALS: usize = 32;

/// Finds out, while the code is printed, which inputs can be locals.
#[derive(Clone, Default)]
pub struct Inputs {
    /// The names of the bools and floats, by slot.
    candidates: BTreeMap<u32, String>,
    /// Each with the range that it is clamped to, which all its uses would do.
    locals: BTreeMap<u32, Option<[f32; 2]>>,
    /// The slots that have a use which needs no clamping, or another.
    unclamped: BTreeSet<u32>,
    /// The slots that some code reads.
    in_slots: BTreeSet<u32>,
    /// While the fast path is being printed, the locals that its present statement needs.
    unread: Option<BTreeSet<u32>>,
    /// The locals that the fast path may have filled.
    read_early: BTreeSet<u32>,
}

impl Inputs {
    /// Planners read their facts from slots.
    pub fn new(Behavior { schema, .. }: &Behavior, operators: Operators) -> Self {
        let is_plain = |key: &Key| matches!(key.ty, Type::Bool | Type::Float) && key.list.is_none();
        let keys = used(operators).filter(|(_, key)| is_plain(key) && schema.planners.is_empty());
        let candidates = keys.map(|(index, key)| (operators.slots.key(index), string(&key.name))).collect();
        Self { candidates, ..Self::default() }
    }

    /// The local that holds the input of a slot, if one may, and whether it is clamped to `range`.
    pub fn local(&mut self, slot: u32, range: Option<[f32; 2]>) -> Option<(String, bool)> {
        let has_room = self.locals.len() < MOST_LOCALS || self.locals.contains_key(&slot);
        if !has_room || !self.candidates.contains_key(&slot) || self.in_slots.contains(&slot) {
            return None;
        }
        let clamped = *self.locals.entry(slot).or_insert(range.filter(|_| !self.unclamped.contains(&slot)));
        self.unclamped.extend((clamped != range).then_some(slot));
        self.unread.iter_mut().for_each(|unread| _ = unread.insert(slot));
        Some((format!("v{slot}"), clamped.is_some()))
    }

    pub fn read_when_tested(&mut self, is_on: bool) {
        self.unread = is_on.then(BTreeSet::new);
    }

    /// Whether the fast path is being printed.
    pub fn is_read_when_tested(&self) -> bool {
        self.unread.is_some()
    }

    /// In the fast path, the statements that must come before what has just been printed. They never leave nil.
    pub fn reads(&mut self, operators: Operators) -> Vec<String> {
        let unread = self.unread.as_mut().map(std::mem::take).unwrap_or_default();
        self.read_early.extend(&unread);
        let read = |slot: u32| {
            let or = if slot > operators.slots.bits() { "" } else { " or false" };
            format!("v{slot} = row[{}]{or}", self.candidates[&slot])
        };
        unread.into_iter().map(read).collect()
    }

    pub fn read_from_slot(&mut self, slot: u32) {
        self.in_slots.extend(self.candidates.contains_key(&slot).then_some(slot));
    }

    pub fn keep_all_in_slots(&mut self) {
        (self.candidates, self.locals) = Default::default();
    }

    /// If a use of an input has come up that its local does not suit, what to print all the code again with.
    pub fn for_another_pass(&self) -> Option<Self> {
        let is_unsuited = |(slot, range): (&u32, &Option<_>)| {
            self.in_slots.contains(slot) || range.is_some() && self.unclamped.contains(slot)
        };
        self.locals.iter().any(is_unsuited).then(|| Self {
            locals: BTreeMap::new(),
            read_early: BTreeSet::new(),
            ..self.clone()
        })
    }

    pub fn declaration(&self) -> Option<String> {
        (!self.locals.is_empty())
            .then(|| format!("local {}", joined(self.locals.keys().map(|slot| format!("v{slot}")))))
    }

    /// The statements that fill the locals from `row`, or without one from the slots. `from_row` goes with the former.
    pub fn read(&self, operators: Operators, mut from_row: Vec<String>) -> String {
        let (mut from_slots, mut clamps) = (Vec::new(), String::new());
        for (&slot, range) in &self.locals {
            // A sum raises an error unless the field is a number or a numeral, and so does a comparison.
            let check = if slot > operators.slots.bits() && range.is_none() { " + 0" } else { "" };
            let field = format!("row[{}]", self.candidates[&slot]);
            from_row.push(match self.read_early.contains(&slot) {
                false => format!("v{slot} = {field}{check}"),
                true if check.is_empty() => format!("if v{slot} == nil then v{slot} = {field} end"),
                true => format!("v{slot} = v{slot} or {field}{check}"),
            });
            from_slots.push(format!("v{slot} = a[{slot}]"));
            clamps.extend(range.map(|range| format!("\n{}", clamp(&format!("v{slot}"), range))));
        }
        if from_row.is_empty() {
            return String::new();
        }
        let from_row = format!("if row then{}", indent(&from_row.join("\n")));
        if from_slots.is_empty() {
            return from_row + "\nend";
        }
        enclose(&format!("{from_row}\nelse"), &from_slots.join("\n")) + &clamps
    }

    /// The statements that bring each of the other inputs up to date from `row`. They use the local `v`.
    pub fn copies(&self, operators: Operators) -> Vec<String> {
        let keys = used(operators).filter(|&(index, _)| !self.locals.contains_key(&operators.slots.key(index)));
        keys.map(|(index, key)| copy(operators, key, operators.slots.key(index), operators.slots.given(index)))
            .collect()
    }
}

/// The inputs that the bytecode reads, each with its position among the keys.
fn used<'a>(operators: Operators<'a>) -> impl Iterator<Item = (usize, &'a Key)> {
    operators.schema.keys.iter().enumerate().filter(|(_, key)| key.role == Role::Input && key.is_used())
}

fn copy(operators: Operators, key: &Key, slot: u32, given: Option<u32>) -> String {
    let name = string(&key.name);
    let put = format!("rows.put(a, {name}, v)");
    match (key.ty, given) {
        // A pause may have moved the moment in the slot.
        _ if key.list.is_some() || key.ty == Type::Moment => format!("v = row[{name}]\n{put}"),
        (Type::Bool, _) => format!("a[{slot}] = not not row[{name}]"),
        (_, None) => format!("v = row[{name}]\nif v ~= a[{slot}] then {put} end"),
        (Type::Float, Some(given)) => {
            let rounded = operators.round_into(&format!("a[{slot}]"), "v + 0");
            format!("v = row[{name}]\nif v ~= a[{given}] then {rounded} a[{given}] = v end")
        }
        (Type::Vec3, Some(x)) => format!(
            "v = row[{name}]\nif v.x ~= a[{x}] or v.y ~= a[{}] or v.z ~= a[{}] then vectors.read(a, {slot}, {x}, v) end",
            x + 1,
            x + 2
        ),
        (Type::Entity, Some(given)) => format!(
            "v = row[{name}] or false\nif v ~= a[{given}] then\n\t\
             if v == v and v ~= 0 then a[{slot}] = v or 0 else {put} end\n\ta[{given}] = v\nend"
        ),
        (_, Some(given)) => format!("v = row[{name}] or false\nif v ~= a[{given}] then {put} a[{given}] = v end"),
    }
}

/// The statement that brings a variable into a range. NaN stays.
pub fn clamp(name: &str, range: [f32; 2]) -> String {
    let [low, high] = range.map(float);
    format!("if {name} > {high} then {name} = {high} elseif {name} < {low} then {name} = {low} end")
}

/// A double that compares with any unrounded value as `bound` does with the rounded one, and the operator to compare
/// by. `is_first` says that `bound` stands on the left of `op`.
pub fn unrounded_bound(op: Compare, bound: f32, is_first: bool) -> Option<(f64, &'static str)> {
    let is_strict = match op {
        Compare::FloatLess => true,
        Compare::FloatLessEqual => false,
        Compare::Same | Compare::FloatEqual | Compare::IntLess | Compare::UnsignedLess => return None,
    };
    // The least float on the upper side of the comparison, then the least double that rounds to it.
    let least = if is_strict == is_first { bound.next_up() } else { bound };
    let middle = f64::from(least).midpoint(least.next_down().into());
    let least = if middle as f32 >= least { middle } else { middle.next_up() };
    least.is_finite().then_some((least, if is_first { "<=" } else { "<" })).filter(|_| bound.abs() < f32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_compares_with_the_unrounded_bound_as_its_float_does_with_the_bound() {
        let some = [0.0, 1e-45, 3e-45, f32::MIN_POSITIVE, 0.1, 0.125, 1.0, 20.0, 16_777_215.0, f32::MAX.next_down()];
        for bound in some.into_iter().flat_map(|bound| [bound, -bound]) {
            let floats = [bound.next_down(), bound, bound.next_up()].map(f64::from);
            let middles = floats.windows(2).map(|pair| pair[0].midpoint(pair[1]));
            let near = middles.chain(floats).flat_map(|it| [it.next_down(), it, it.next_up()]);
            for value in near.chain([f64::NAN, f64::MAX, f64::MIN]) {
                let rounded = value as f32;
                let cases = [
                    (Compare::FloatLess, false, rounded < bound),
                    (Compare::FloatLess, true, bound < rounded),
                    (Compare::FloatLessEqual, false, rounded <= bound),
                    (Compare::FloatLessEqual, true, bound <= rounded),
                ];
                for (op, is_first, expected) in cases {
                    let found = match unrounded_bound(op, bound, is_first).unwrap() {
                        (wide, "<=") if is_first => wide <= value,
                        (wide, "<") if !is_first => value < wide,
                        other => panic!("{other:?}"),
                    };
                    assert_eq!(found, expected, "{value:e}, {op:?}, {bound:e}, {is_first}");
                }
            }
        }
    }
}
