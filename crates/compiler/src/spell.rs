//! Writes resolved expressions and statements back as text, for messages and diagrams.
//!
//! It serves the other etho crates and is not a stable interface. A tree's arguments appear in place of its parameters.

use std::fmt::{Display, Write};

use crate::ir::{
    Behavior, Binary, DefUse, Each, Effect, Expr, ExprKind, Function, Literal, Machine, Node, NodeKind, Planner,
    Signature, Statement, StatementKind, Type, Unary, Update,
};

/// Longer text is cut short with `…`.
const MAX_BYTES: usize = 400;
/// How tightly `!`, `-` and `.` bind; the binary operators come below.
const UNARY: u8 = 6;

/// Knows the names that an expression's numbers stand for.
#[derive(Clone, Copy)]
pub struct Speller<'a> {
    behavior: &'a Behavior,
    machine: Option<&'a Machine>,
    planner: Option<&'a Planner>,
}

impl<'a> Speller<'a> {
    /// For places outside any machine or planner.
    pub fn new(behavior: &'a Behavior) -> Self {
        Self { behavior, machine: None, planner: None }
    }

    /// For places whose nearest machine is this one.
    pub fn machine(self, machine: &'a Machine) -> Self {
        Self { machine: Some(machine), ..self }
    }

    /// For places whose nearest planner is this one.
    pub fn planner(self, planner: &'a Planner) -> Self {
        Self { planner: Some(planner), ..self }
    }

    /// As in `hp < 20 && target != none`.
    pub fn expr(self, expr: &Expr) -> String {
        self.text(|out| self.write(out, expr, 0))
    }

    /// As in `attack(target)`, or `flee` without arguments.
    pub fn call(self, callee: &Signature, args: &[Expr]) -> String {
        self.text(|out| if args.is_empty() { out.push_str(&callee.name) } else { self.apply(out, &callee.name, args) })
    }

    /// `f in foes`.
    pub fn each(&self, each: &Each) -> String {
        self.text(|out| self.write_filtered(out, each.local, each.filter.as_ref()))
    }

    /// What a `Do` of an action or a statement holds.
    pub fn done_by(self, node: &Node) -> Option<String> {
        if let NodeKind::Action(action, args) = &node.kind {
            return Some(self.call(&self.behavior.actions[*action as usize], args));
        }
        if let NodeKind::Statement(statement) = &node.kind { Some(self.statement(statement)) } else { None }
    }

    /// As in `hp += 1` or `send alarm`.
    pub fn statement(self, statement: &Statement) -> String {
        let event = |verb, event: &u32, args: &[Expr]| {
            format!("{verb} {}", self.call(&self.behavior.events[*event as usize], args))
        };
        match &statement.kind {
            StatementKind::Assign { key, update, value } => self.update(self.key(*key), *update, value),
            StatementKind::Store { target, update, value } => self.update(&self.expr(target), *update, value),
            StatementKind::Push(list, element) => format!("push({}, {})", self.key(*list), self.expr(element)),
            StatementKind::Remove { list, local, when } => match &*self.behavior.locals[*local as usize].name {
                "" => format!("clear({})", self.key(*list)),
                name => format!("remove({name} in {}, {})", self.key(*list), self.expr(when)),
            },
            StatementKind::Command(command, args) => self.call(&self.behavior.commands[*command as usize], args),
            StatementKind::Send(index, args) => event("send", index, args),
            StatementKind::SendTo(index, operands) => {
                let (args, recipient) = operands.split_at(operands.len() - 1);
                format!("{} to {}", event("send", index, args), self.expr(&recipient[0]))
            }
            StatementKind::Broadcast(index, args) => event("broadcast", index, args),
            StatementKind::Raise(index, args) => event("raise", index, args),
        }
    }

    fn write_filtered(self, out: &mut String, local: u32, filter: Option<&Expr>) {
        let local = &self.behavior.locals[local as usize];
        out.extend([&local.name, " in ", self.key(local.list)]);
        if let Some(filter) = filter {
            out.push_str(" where ");
            self.write(out, filter, 0);
        }
    }

    /// As in `money -= 10`.
    pub fn effect(self, effect: &Effect) -> String {
        self.update(self.key(effect.key), effect.update, &effect.value)
    }

    fn update(self, target: &str, update: Update, value: &Expr) -> String {
        let sign = Binary::of_update(update).map_or("", |op| operator(op).0);
        format!("{target} {sign}= {}", self.expr(value))
    }

    fn text(self, write: impl FnOnce(&mut String)) -> String {
        let mut out = String::new();
        write(&mut out);
        if out.len() > MAX_BYTES {
            out.truncate(out.floor_char_boundary(MAX_BYTES));
            out.push('…');
        }
        out
    }

    /// Puts parentheses around an expression that binds less tightly than `least`.
    fn write(self, out: &mut String, expr: &Expr, least: u8) {
        if out.len() > MAX_BYTES {
            return;
        }
        if let Some(DefUse { def, args, .. }) = self.behavior.def_uses.get(&expr.address()) {
            let name = &self.behavior.defs[*def as usize].signature.name;
            return if args.is_empty() { out.push_str(name) } else { self.apply(out, name, args) };
        }
        let binding = match &*expr.kind {
            ExprKind::Contains(..) => operator(Binary::Less).1,
            ExprKind::Unary(Unary::Widen, inner) => return self.write(out, inner, least),
            ExprKind::Select(..) | ExprKind::Cases(..) => 0,
            ExprKind::Chain(_, links) => operator(links[0].0).1,
            ExprKind::Binary(op, ..) => operator(*op).1,
            ExprKind::Unary(..) => UNARY,
            _ => UNARY + 1,
        };
        out.extend((binding < least).then_some('('));
        self.bare(out, expr, binding);
        out.extend((binding < least).then_some(')'));
    }

    fn bare(self, out: &mut String, expr: &Expr, binding: u8) {
        let behavior = self.behavior;
        let mut put = |before: &str, expr: &Expr, least: u8, after: &str| {
            out.push_str(before);
            self.write(out, expr, least);
            out.push_str(after);
        };
        match &*expr.kind {
            ExprKind::Unary(op, a) => put(if *op == Unary::Not { "!" } else { "-" }, a, UNARY, ""),
            ExprKind::Binary(op, a, b) => {
                put("", a, binding + u8::from(binding == operator(Binary::Equal).1), " ");
                put(&format!("{} ", operator(*op).0), b, binding + 1, "");
            }
            ExprKind::Chain(first, links) => {
                put("", first, binding, "");
                for (op, operand) in links.iter().take(MAX_BYTES) {
                    put(&format!(" {} ", operator(*op).0), operand, binding + 1, "");
                }
            }
            ExprKind::Cases(cases, last) => {
                for (when, value) in cases.iter().take(MAX_BYTES) {
                    put("", when, 1, " ? ");
                    put("", value, 1, " : ");
                }
                put("", last, 0, "");
            }
            ExprKind::Select(when, a, b) => {
                put("", when, 1, " ? ");
                put("", a, 1, " : ");
                put("", b, 0, "");
            }
            ExprKind::Field(of, field) => {
                let name = match of.ty {
                    Type::Record(record) => &behavior.records[record as usize].params[*field as usize].name,
                    _ => ["x", "y", "z"][*field as usize],
                };
                put("", of, UNARY + 1, &format!(".{name}"));
            }
            ExprKind::Index(list, index) => put(&format!("{}[", self.key(*list)), index, 0, "]"),
            ExprKind::Contains(list, element) => put("", element, binding + 1, &format!(" in {}", self.key(*list))),
            ExprKind::Held(condition) => put("held(", condition, 0, ")"),
            ExprKind::Record(fields) => match (behavior.record_key(expr), expr.ty) {
                (Some(key), _) => out.push_str(&key.name),
                (_, ty) => self.apply(out, &crate::typing::spell(behavior, ty), fields),
            },
            ExprKind::Fold { fold, local, body, .. } => {
                out.extend([&lower(fold), "("]);
                self.write_filtered(out, *local, behavior.locals[*local as usize].filter.as_ref());
                out.push_str(", ");
                self.write(out, body, 0);
                out.push(')');
            }
            ExprKind::Start { index, .. } => match self.planner.and_then(|it| it.starts.get(*index as usize)) {
                Some(of) => put("start(", of, 0, ")"),
                None => out.push_str("start(…)"),
            },
            ExprKind::Function(Function::RandomInt, args) => self.apply(out, "random_int", args),
            ExprKind::Function(function, args) => self.apply(out, &lower(function), args),
            ExprKind::Query(query, args) => self.apply(out, &behavior.queries[*query as usize].name, args),
            _ => self.word(out, expr),
        }
    }

    fn word(self, out: &mut String, expr: &Expr) {
        let behavior = self.behavior;
        // Writing to a string cannot fail.
        let _ = match &*expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => write!(out, "{value}"),
            ExprKind::Literal(Literal::Int(value)) => write!(out, "{value}"),
            ExprKind::Literal(Literal::Float(value)) => write!(out, "{value}"),
            ExprKind::Literal(Literal::Vec3([x, y, z])) => write!(out, "vec3({x}, {y}, {z})"),
            ExprKind::Literal(Literal::Entity(Some(entity))) => write!(out, "#{entity}"),
            ExprKind::Literal(Literal::Entity(None)) => write!(out, "none"),
            ExprKind::Literal(Literal::Text(text)) => write!(out, "'{text}'"),
            ExprKind::Literal(Literal::Never) => write!(out, "never"),
            ExprKind::Literal(Literal::Variant(variant)) => match expr.ty {
                Type::Enum(index) => write!(out, "'{}'", behavior.enums[index as usize][*variant as usize]),
                _ => write!(out, "{variant}"),
            },
            ExprKind::Key(key) => write!(out, "{}", self.key(*key)),
            ExprKind::Local(local) => write!(out, "{}", behavior.locals[*local as usize].name),
            ExprKind::Got(event) => write!(out, "got('{}')", behavior.events[*event as usize].name),
            ExprKind::Claimed(token, key) => {
                write!(out, "claimed('{}', {})", behavior.tokens[*token as usize].name, self.expr(key))
            }
            ExprKind::Payload(fields) => {
                let name = |&(event, field): &(u32, u32)| &*behavior.events[event as usize].params[field as usize].name;
                write!(out, "event.{}", fields.first().map_or("…", name))
            }
            ExprKind::InState { state, .. } => {
                let state = self.machine.and_then(|machine| machine.states.get(*state as usize));
                write!(out, "in('{}')", state.map_or("…", |state| &state.name))
            }
            ExprKind::RunAnswer { answer, .. } => write!(out, "{}", lower(answer)),
            ExprKind::Len(list) => write!(out, "len({})", self.key(*list)),
            ExprKind::SelfEntity => write!(out, "self"),
            ExprKind::Dt => write!(out, "dt"),
            _ => write!(out, "now"),
        };
    }

    fn apply(self, out: &mut String, name: &str, args: &[Expr]) {
        out.push_str(name);
        out.push('(');
        for (index, arg) in args.iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            self.write(out, arg, 0);
        }
        out.push(')');
    }

    fn key(self, key: u32) -> &'a str {
        &self.behavior.keys[key as usize].name
    }
}

/// The source's word for a variant that is named after it.
fn lower(variant: &impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

/// An operator's sign, and how tightly it binds.
fn operator(op: Binary) -> (&'static str, u8) {
    let &(_, sign, tightness) = Binary::SIGNS.iter().find(|(own, ..)| *own == op).expect("every operator has a sign");
    (sign, tightness)
}

/// The items with commas between.
pub fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `chase(#3)`, or `patrol` without arguments.
pub fn call_text(name: &str, args: &[impl Display]) -> String {
    if args.is_empty() { name.into() } else { format!("{name}({})", joined(args)) }
}
