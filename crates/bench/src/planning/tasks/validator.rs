//! Checks a plan by interpreting the task's text. It shares only the parser with etho.

use std::collections::HashMap;

use etho_compiler::ast::{self, Binary, Expr, ExprKind, Statement, TypeKind, Update};

use super::Task;

/// The value of each fact. A bool is 0 or 1, and a variant a hash of its name.
pub type State = HashMap<String, f64>;

impl Task {
    pub fn start(&self) -> State {
        let value = |declaration: &str| match ast::key_declaration(declaration).unwrap() {
            ast::KeyDeclaration { default: Some(default), .. } => evaluate(&default, &State::new()),
            ast::KeyDeclaration { ty: ast::Type { kind: TypeKind::Enum(variants), .. }, .. } => {
                variant(&variants[0].text)
            }
            _ => 0.0,
        };
        self.facts.iter().map(|(name, declaration)| (name.clone(), value(declaration))).collect()
    }

    /// The cost of a plan, or what is wrong with it.
    pub fn validate<'a>(&self, plan: impl IntoIterator<Item = &'a str>) -> Result<f64, String> {
        let value = |text: &str, state: &State| evaluate(&ast::expression(text).unwrap(), state);
        let (mut state, mut cost) = (self.start(), 0.0);
        for (number, name) in (1..).zip(plan) {
            let action =
                self.actions.iter().find(|action| action.name == name).ok_or(format!("no action is named {name}"))?;
            if let Some(need) = action.needs.iter().find(|need| value(need, &state) == 0.0) {
                return Err(format!("{}: step {number}, {name}, needs `{need}`", self.name));
            }
            cost += value(&action.cost, &state);
            action.effects.iter().for_each(|effect| self.apply(effect, &mut state));
        }
        match self.want.iter().find(|want| value(want, &state) == 0.0) {
            Some(want) => Err(format!("{}: `{want}` does not hold after the plan", self.name)),
            None => Ok(cost),
        }
    }

    fn apply(&self, effect: &str, state: &mut State) {
        let Ok(Statement::Assign { key, update, value }) = ast::statement(effect) else {
            panic!("`{effect}` is no effect")
        };
        let (old, value) = (state[&key.text], evaluate(&value, state));
        let new = match update {
            Update::Set => value,
            Update::Add => old + value,
            Update::Subtract => old - value,
            Update::Multiply => old * value,
        };
        let (_, declaration) = self.facts.iter().find(|fact| fact.0 == key.text).unwrap();
        let range = ast::key_declaration(declaration).unwrap().ty.range;
        state.insert(key.text, range.map_or(new, |(low, high)| new.clamp(low, high)));
    }
}

fn variant(name: &str) -> f64 {
    name.bytes().fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)).into()
}

/// It knows only what the tasks use. Their numbers are exact in any precision.
pub fn evaluate(expr: &Expr, state: &State) -> f64 {
    let value = |expr: &Expr| evaluate(expr, state);
    match &expr.kind {
        ExprKind::Bool(bool) => (*bool).into(),
        ExprKind::Int(int) => (*int).into(),
        ExprKind::Float(float) => (*float).into(),
        ExprKind::Text(name) => variant(name),
        ExprKind::Name(name) => state.get(name).copied().unwrap_or_else(|| variant(name)),
        ExprKind::Not(a) => (value(a) == 0.0).into(),
        ExprKind::Negate(a) => -value(a),
        ExprKind::Select(when, a, b) => value(if value(when) != 0.0 { a } else { b }),
        ExprKind::Binary(op, a, b) => binary(*op, value(a), value(b)),
        ExprKind::Chain(first, links) => links.iter().fold(value(first), |a, (op, b)| binary(*op, a, value(b))),
        ExprKind::Cases(cases, last) => {
            value(cases.iter().find(|case| value(&case.0) != 0.0).map_or(last, |case| &case.1))
        }
        ExprKind::Call(name, args) if name.text == "abs" => value(&args[0]).abs(),
        ExprKind::Call(name, args) if name.text == "min" => value(&args[0]).min(value(&args[1])),
        other => panic!("the validator does not know {other:?}"),
    }
}

fn binary(op: Binary, a: f64, b: f64) -> f64 {
    match op {
        Binary::Or => a.max(b),
        Binary::And => a.min(b),
        Binary::Equal => (a == b).into(),
        Binary::NotEqual => (a != b).into(),
        Binary::Less => (a < b).into(),
        Binary::LessEqual => (a <= b).into(),
        Binary::Greater => (a > b).into(),
        Binary::GreaterEqual => (a >= b).into(),
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Remainder => a.rem_euclid(b),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_plan_that_can_run_and_meets_the_goal_has_a_cost() {
        let mut task = super::super::written().swap_remove(1);
        task.want = vec!["bench".into()];
        assert_eq!(task.validate(["fell", "saw", "bench"]), Ok(3.0));
        assert_eq!(
            task.validate(["fell", "saw", "split", "bench"]).unwrap_err(),
            "pickaxe: step 4, bench, needs `planks >= 4`"
        );
        assert_eq!(task.validate(["fell", "saw"]).unwrap_err(), "pickaxe: `bench` does not hold after the plan");
    }
}
