//! Evaluates expressions, left to right.

use std::rc::Rc;

use etho_compiler::ast::{self, Binary, Binding, Expr, ExprKind, Param, Statement, Type, TypeKind};
use etho_compiler::ir;
use etho_compiler::model::Amount;

use super::agent::Think;
use super::arithmetic::{binary, constant, equal, function, microseconds, negate, seconds_between, widen};
use super::behavior::Callee;
use super::element::fields;
use super::scope::{Kind, Meaning, Scope, as_call};
use crate::Value::{self, Bool, Float, Int};
use crate::generate::Sort;
use crate::{Call, Status, Verb};

impl<'a> Think<'a, '_> {
    pub(super) fn value(&mut self, text: &str, scope: &Scope<'a>) -> Value {
        self.evaluate(&self.behavior.expression(text), scope)
    }

    pub(super) fn holds(&mut self, condition: &str, scope: &Scope<'a>) -> bool {
        self.value(condition, scope).truth()
    }

    /// A condition that is left out holds.
    pub(super) fn allows(&mut self, condition: &Option<String>, scope: &Scope<'a>) -> bool {
        condition.as_ref().is_none_or(|condition| self.holds(condition, scope))
    }

    pub(super) fn number(&mut self, amount: Option<&Amount>, default: f32, scope: &Scope<'a>) -> f32 {
        match amount {
            None => default,
            Some(Amount::Number(number)) => *number as f32,
            Some(Amount::Expr(text)) => self.value(text, scope).number(),
        }
    }

    pub(super) fn count(&mut self, amount: &Amount, scope: &Scope<'a>) -> usize {
        match amount {
            Amount::Number(number) => *number as usize,
            Amount::Expr(text) => self.value(text, scope).whole().max(0) as usize,
        }
    }

    /// The moment that is `seconds` from now.
    pub(super) fn deadline(&mut self, seconds: Option<&Amount>, default: f32, scope: &Scope<'a>) -> u64 {
        let deadline = self.now.saturating_add(microseconds(self.number(seconds, default, scope)));
        self.note(|| super::Fact::Deadline(deadline));
        deadline
    }

    pub(super) fn arguments(&mut self, args: &[Expr], parameters: &[Param], scope: &Scope<'a>) -> Vec<Value> {
        args.iter().zip(parameters).map(|(arg, parameter)| widen(self.evaluate(arg, scope), &parameter.ty)).collect()
    }

    pub(super) fn evaluate(&mut self, expr: &Expr, scope: &Scope<'a>) -> Value {
        match &expr.kind {
            ExprKind::Not(operand) => {
                self.reach(format_args!("operator Not"));
                Bool(!self.evaluate(operand, scope).truth())
            }
            ExprKind::Negate(operand) => {
                self.reach(format_args!("operator Negate"));
                negate(&self.evaluate(operand, scope))
            }
            ExprKind::Binary(operator, a, b) => {
                self.reach(format_args!("operator {operator:?}"));
                let a = self.evaluate(a, scope);
                match operator {
                    Binary::And => Bool(a.truth() && self.evaluate(b, scope).truth()),
                    Binary::Or => Bool(a.truth() || self.evaluate(b, scope).truth()),
                    _ => binary(*operator, &a, &self.evaluate(b, scope)),
                }
            }
            ExprKind::Select(condition, yes, no) => {
                self.reach(format_args!("operator Select"));
                let chosen = if self.evaluate(condition, scope).truth() { yes } else { no };
                match self.evaluate(chosen, scope) {
                    Int(number) if matches!(self.kind(expr, scope), Kind::Float) => Float(number as f32),
                    value => value,
                }
            }
            ExprKind::Field(whole, field) => match (self.evaluate(whole, scope), self.kind(whole, scope)) {
                (record, Kind::Record(fields)) => record.parts()[position(fields, &field.text)].clone(),
                (vector, _) => Float(vector.vector()["xyz".find(&field.text).expect("it is an axis")]),
            },
            ExprKind::Index(list, index) => {
                let (elements, ty) = self.list(name_of(list));
                let index = self.place(index, scope);
                let element = index.and_then(|index| elements.parts().get(index));
                self.reach(format_args!("index {}", if element.is_some() { "inside" } else { "outside" }));
                element.cloned().unwrap_or_else(|| self.behavior.zero(ty))
            }
            ExprKind::In(element, list) => {
                let (wanted, list) = (self.evaluate(element, scope), self.list(&list.text).0);
                let is_in = list.parts().iter().any(|element| equal(&fields(element)[0], &fields(&wanted)[0]));
                self.reach(format_args!("in a list: {is_in}"));
                Bool(is_in)
            }
            _ if let Some((body, inner)) = self.def(expr, scope) => {
                self.reach(format_args!("def"));
                self.evaluate(&body, &inner)
            }
            ExprKind::Call(name, args) if name.text == "held" => Float(self.held(&args[0])),
            ExprKind::Call(name, _) if name.text == "start" => {
                self.reach(format_args!("function start"));
                self.starts.iter().find(|(of, _)| std::ptr::eq(*of, expr)).expect("it was captured").1.clone()
            }
            ExprKind::Name(name) => self.name(name, scope),
            ExprKind::Call(name, args) => self.function(&name.text, args, scope),
            ExprKind::Fold(name, binding, body) => self.fold(&name.text, binding, body, scope),
            _ => constant(expr),
        }
    }

    /// If `expr` is the use of a def: the expression that it stands for, and the scope of that.
    pub(super) fn def(&self, expr: &Expr, scope: &Scope<'a>) -> Option<(Rc<Expr>, Scope<'a>)> {
        let (name, args) = match &expr.kind {
            ExprKind::Name(name) if scope.meaning(name).is_none() => (name, &[][..]),
            ExprKind::Call(name, args) => (&name.text, &args[..]),
            _ => return None,
        };
        let (body, (_, signature)) = (self.behavior.defs.get(name)?, &self.behavior.signatures[name]);
        let call = ast::Call { name: signature.name.clone(), args: Some(args.to_vec()), span: expr.span };
        Some((body.clone(), scope.calling(signature, &Rc::new(Statement::Call(call)))))
    }

    fn name(&mut self, name: &str, scope: &Scope<'a>) -> Value {
        match scope.meaning(name) {
            Some(Meaning::Value(value, _)) => return value.clone(),
            Some(Meaning::Argument { parameter, call, position, caller }) => {
                self.reach(format_args!("tree argument"));
                return widen(self.evaluate(&as_call(call).args()[*position], caller), &parameter.ty);
            }
            None => {}
        }
        if let Some(key) = self.behavior.key(name) {
            return self.agent.blackboard[key].clone();
        }
        self.reach(format_args!("name {name}"));
        match name {
            "now" => Value::Moment(Some(self.now)),
            "dt" => Float(self.dt),
            "self" => Value::Entity(Some(self.agent.number as u64)),
            "succeeded" => Bool(scope.outcome == Some(Status::Success)),
            "failed" => Bool(scope.outcome == Some(Status::Failure)),
            "ended" => Bool(matches!(scope.outcome, Some(Status::Success | Status::Failure))),
            query => self.function(query, &[], scope),
        }
    }

    fn function(&mut self, name: &str, args: &[Expr], scope: &Scope<'a>) -> Value {
        if let Some((Callee::Query, query)) = self.behavior.signatures.get(name) {
            self.reach(format_args!("query"));
            let call = Call { verb: Verb::Query, name: name.into(), args: self.arguments(args, &query.params, scope) };
            let answer = self.answers.answer(self.agent.number, &call, sort(query.result.as_ref().unwrap()));
            self.agent.asked.push(call);
            return answer;
        }
        if let Some((Callee::Record, record)) = self.behavior.signatures.get(name) {
            return Value::Many(self.arguments(args, &record.params, scope).into());
        }
        self.reach(format_args!("function {name}"));
        let args: Vec<Value> = args.iter().map(|arg| self.evaluate(arg, scope)).collect();
        match (name, &args[..]) {
            ("random", [low, high]) => Float(low.number() + (high.number() - low.number()) * self.agent.stream.unit()),
            ("random_int", [low, high]) => Int(self.agent.stream.whole(low.whole(), high.whole())),
            ("chance", [odds]) => Bool(self.agent.stream.unit() < odds.number()),
            ("since", [Value::Moment(then)]) => {
                Float(then.map_or(f32::INFINITY, |then| seconds_between(then, self.now)))
            }
            ("got", [Value::Text(name)]) => Bool(self.delivered.iter().any(|event| event.name == **name)),
            ("claimed", [Value::Text(token), Value::Entity(key)]) => Bool(self.is_claimed(token, *key)),
            ("in", [Value::Text(state)]) => Bool(self.is_in(state, scope.machine.expect("a machine encloses it"))),
            _ => function(name, &args),
        }
    }

    fn fold(&mut self, name: &str, binding: &Binding, body: &Expr, scope: &Scope<'a>) -> Value {
        self.reach(format_args!("function {name}"));
        let (list, ty) = self.list(&binding.list.text);
        let (elements, kind) = (list.parts(), self.declared(ty));
        let bound = |element: &Value| scope.with(&binding.element.text, Meaning::Value(element.clone(), kind));
        let zero = self.behavior.zero(ty);
        let nothing = if matches!(self.kind(body, &bound(&zero)), Kind::Float) { Float(0.0) } else { Int(0) };
        let mut rounds = elements.iter().filter_map(|element| {
            if self.admits(binding, element, scope) {
                Some((self.evaluate(body, &bound(element)), element))
            } else {
                None
            }
        });
        let mut values = rounds.by_ref().map(|(value, _)| value);
        match name {
            "any" => Bool(values.any(|value| value.truth())),
            "all" => Bool(values.all(|value| value.truth())),
            "count" => Int(values.filter(Value::truth).count() as i32),
            "sum" => values.fold(nothing, |sum, value| binary(Binary::Add, &sum, &value)),
            "highest" => values.reduce(|a, b| function("max", &[a, b])).unwrap_or(nothing),
            "lowest" => values.reduce(|a, b| function("min", &[a, b])).unwrap_or(nothing),
            "best" => {
                let beats = |new: &Value, old: &Value| {
                    let is_nan = |value: &Value| matches!(value, Float(number) if number.is_nan());
                    binary(Binary::Greater, new, old).truth() || is_nan(old) && !is_nan(new)
                };
                let best = rounds.reduce(|best, next| if beats(&next.0, &best.0) { next } else { best });
                best.map_or(zero, |(_, element)| element.clone())
            }
            _ => panic!("no function `{name}` goes over a list"),
        }
    }

    /// The elements of a list, and their type.
    pub(super) fn list(&self, name: &str) -> (Value, &'a Type) {
        let key = self.behavior.key(name).expect("a list is a key");
        (self.agent.blackboard[key].clone(), &self.behavior.keys[key].declaration.ty)
    }

    pub(super) fn declared(&self, ty: &'a Type) -> Kind<'a> {
        match &ty.kind {
            TypeKind::Plain(ir::Type::Int) => Kind::Int,
            TypeKind::Plain(ir::Type::Float) => Kind::Float,
            TypeKind::Enum(variants) => Kind::Enum(variants),
            TypeKind::Named(name) => Kind::Record(self.behavior.fields(name)),
            _ => Kind::Other,
        }
    }

    /// The type of an expression without evaluating it. `c ? 1 : 0.5` is a float even when `c` holds.
    pub(super) fn kind(&self, expr: &Expr, scope: &Scope<'a>) -> Kind<'a> {
        let widest = |operands: &mut dyn Iterator<Item = &Expr>| {
            let kinds = operands.map(|operand| self.kind(operand, scope));
            kinds
                .reduce(|a, b| if matches!((a, b), (Kind::Int, _) | (Kind::Float, Kind::Other)) { b } else { a })
                .unwrap()
        };
        let answer = |name: &str| self.behavior.signatures.get(name).and_then(|(_, query)| query.result.as_ref());
        match &expr.kind {
            _ if let Some((body, inner)) = self.def(expr, scope) => self.kind(&body, &inner),
            ExprKind::Call(name, _)
                if let Some((Callee::Record, record)) = self.behavior.signatures.get(&name.text) =>
            {
                Kind::Record(&record.params)
            }
            ExprKind::Int(_) => Kind::Int,
            ExprKind::Float(_) => Kind::Float,
            ExprKind::Name(name) => match (scope.meaning(name), self.behavior.key(name)) {
                (Some(Meaning::Value(_, kind)), _) => *kind,
                (Some(Meaning::Argument { parameter, .. }), _) => self.declared(&parameter.ty),
                (None, Some(key)) => self.declared(&self.behavior.keys[key].declaration.ty),
                (None, None) if name == "dt" => Kind::Float,
                (None, None) => answer(name).map_or(Kind::Other, |ty| self.declared(ty)),
            },
            ExprKind::Negate(operand) | ExprKind::Index(operand, _) => self.kind(operand, scope),
            ExprKind::Binary(Binary::Divide, a, _) if matches!(self.kind(a, scope), Kind::Other) => Kind::Other,
            ExprKind::Binary(Binary::Divide, ..) => Kind::Float,
            ExprKind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Remainder, a, b)
            | ExprKind::Select(_, a, b) => widest(&mut [&**a, &**b].into_iter()),
            ExprKind::Field(whole, field) => match self.kind(whole, scope) {
                Kind::Record(fields) => self.declared(&fields[position(fields, &field.text)].ty),
                _ => Kind::Float,
            },
            ExprKind::Call(name, args) => match (answer(&name.text), &*name.text) {
                (Some(ty), _) => self.declared(ty),
                (_, "min" | "max" | "abs" | "clamp" | "start") => widest(&mut args.iter()),
                (_, "floor" | "ceil" | "round" | "len" | "random_int") => Kind::Int,
                (_, "sqrt" | "lerp" | "distance" | "length" | "dot" | "random" | "since") => Kind::Float,
                (_, "sin" | "cos" | "atan2" | "exp" | "pow" | "radians" | "held") => Kind::Float,
                _ => Kind::Other,
            },
            ExprKind::Fold(name, binding, body) => {
                let element = self.declared(self.list(&binding.list.text).1);
                match &*name.text {
                    "count" => Kind::Int,
                    "best" => element,
                    "sum" | "highest" | "lowest" => {
                        self.kind(body, &scope.with(&binding.element.text, Meaning::Value(Int(0), element)))
                    }
                    _ => Kind::Other,
                }
            }
            _ => Kind::Other,
        }
    }
}

pub(super) fn position(fields: &[Param], name: &str) -> usize {
    fields.iter().position(|field| field.name.text == name).expect("the field is declared")
}

/// The name that `expr` is known to be.
pub(super) fn name_of(expr: &Expr) -> &str {
    let ExprKind::Name(name) = &expr.kind else { panic!("{expr:?} is not a name") };
    name
}

fn sort(result: &Type) -> Sort {
    match &result.kind {
        TypeKind::Plain(ir::Type::Bool) => Sort::Bool,
        TypeKind::Plain(ir::Type::Int) => Sort::Int,
        TypeKind::Plain(ir::Type::Float) => Sort::Float,
        TypeKind::Plain(ir::Type::Vec3) => Sort::Vec3,
        TypeKind::Plain(ir::Type::Entity) => Sort::Entity,
        TypeKind::Plain(ir::Type::Text) => Sort::Text,
        TypeKind::Plain(_) => Sort::Moment,
        TypeKind::Enum(_) => Sort::Mood,
        TypeKind::Named(name) => panic!("a query cannot answer with a `{name}`"),
    }
}
