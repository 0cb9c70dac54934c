//! Declarations that nothing uses, vars that nothing writes, and events that nothing handles.
//!
//! Dead nodes count as uses: they have warnings of their own.

use std::collections::HashSet;
use std::sync::Arc;

use super::codes::{UNHANDLED_EVENT, UNUSED_ACTION, UNUSED_EVENT, UNUSED_KEY, UNUSED_TREE, UNWRITTEN_VAR};
use super::findings::{Findings, Question};
use crate::diagnostic::Problem;
use crate::ir::{
    Behavior, Declaration, DeclarationKind, Expr, ExprKind, Machine, Node, NodeKind, Planner, Role, Signature, Span,
    Statement, StatementKind, Trigger, Utility,
};

/// Judges the behavior's declarations, and the statements that send and raise events.
pub fn check(behavior: &Behavior, root: &Node, findings: &mut Findings) {
    for declaration in &behavior.declarations {
        findings.record(declaration.span, Question::Used, unused(declaration));
    }
    let mut usage = Usage {
        behavior,
        findings,
        seen: HashSet::new(),
        first_read: vec![None; behavior.keys.len()],
        written: vec![false; behavior.keys.len()],
        handled: vec![false; behavior.events.len()],
        sent: Vec::new(),
    };
    usage.node(root);
    for (event, span) in std::mem::take(&mut usage.sent) {
        let problem = (!usage.handled[event as usize]).then(|| usage.unhandled(event, span, "nothing", "send"));
        usage.findings.record(span, Question::Handled, problem);
    }
    for ((key, read), written) in behavior.keys.iter().zip(usage.first_read).zip(usage.written) {
        let problem = read.filter(|_| key.role == Role::Var && !written).map(|read| {
            Problem::new(&UNWRITTEN_VAR, key.span, format!("var `{}` is read but never written", key.name))
                .related(read, "it is read here")
                .help("assign it in a statement or an effect; if only the game sets it, make it an input or a param")
        });
        findings.record(key.span, Question::Written, problem);
    }
}

fn unused(declaration: &Declaration) -> Option<Problem> {
    let Declaration { name, span, .. } = declaration;
    let (code, kind) = match declaration.kind {
        _ if declaration.used => return None,
        DeclarationKind::Key => (&UNUSED_KEY, "key"),
        DeclarationKind::Action => (&UNUSED_ACTION, "action"),
        DeclarationKind::Command => (&UNUSED_ACTION, "command"),
        DeclarationKind::Query => (&UNUSED_ACTION, "query"),
        DeclarationKind::Tree => (&UNUSED_TREE, "tree"),
        DeclarationKind::Event => {
            let problem = Problem::new(&UNUSED_EVENT, *span, format!("event `{name}` is never handled or sent"));
            return Some(problem.help(format!("handle it with `on: \"{name}\"` or `got('{name}')`, or remove it")));
        }
        _ => return None,
    };
    let problem = Problem::new(code, *span, format!("{kind} `{name}` is never used"));
    Some(problem.help("remove it, or move it to a library if other behaviors need it"))
}

struct Usage<'a> {
    behavior: &'a Behavior,
    findings: &'a mut Findings,
    /// Expressions that stand at several places, as a tree's arguments do, and have been walked.
    seen: HashSet<*const ExprKind>,
    first_read: Vec<Option<Span>>,
    written: Vec<bool>,
    handled: Vec<bool>,
    /// Each `send`. A broadcast is not among them: another behavior may handle it.
    sent: Vec<(u32, Span)>,
}

impl Usage<'_> {
    fn node(&mut self, node: &Node) {
        use NodeKind::*;
        match &node.kind {
            Check(expr) | Wait(expr) | Quorum { need: expr, .. } | If { when: expr, .. } | Guard { when: expr, .. } => {
                self.exprs([expr]);
            }
            Timeout { seconds, .. } | Cooldown { seconds, .. } => self.exprs([seconds]),
            Repeat { times, .. } | Retry { times, .. } => self.exprs(times),
            Action(action, args) => self.call(&self.behavior.actions[*action as usize], args),
            Statement(statement) => self.statements([statement]),
            Random(choices) => self.exprs(choices.iter().flat_map(|choice| choice.rest.iter().chain([&choice.weight]))),
            Scope { enter, exit, .. } => self.statements(enter.iter().chain(exit)),
            Every { seconds, statements, .. } => {
                self.exprs([seconds]);
                self.statements(statements);
            }
            Machine(machine) => self.machine(machine),
            Utility(utility) => self.utility(utility),
            Planner(planner) => self.planner(planner),
            _ => {}
        }
        node.children().into_iter().for_each(|child| self.node(child));
    }

    fn machine(&mut self, machine: &Machine) {
        let transitions = || machine.states.iter().flat_map(|state| &state.transitions);
        let mut handled = HashSet::new();
        for transition in transitions() {
            self.exprs(&transition.when);
            match &transition.trigger {
                Trigger::Event { events, .. } => handled.extend(events.iter().copied()),
                Trigger::Polled { after } => self.exprs(after),
                Trigger::Immediate => {}
            }
        }
        let hooks = machine.states.iter().flat_map(|state| state.enter.iter().chain(&state.exit));
        for statement in hooks.chain(transitions().flat_map(|transition| &transition.statements)) {
            self.statements([statement]);
            if let StatementKind::Raise(event, _) = statement.kind {
                let problem = (!handled.contains(&event))
                    .then(|| self.unhandled(event, statement.span, "no transition of this machine", "raise"));
                self.findings.record(statement.span, Question::Handled, problem);
            }
        }
        handled.into_iter().for_each(|event| self.handled[event as usize] = true);
    }

    fn utility(&mut self, utility: &Utility) {
        self.exprs([&utility.margin, &utility.min_time, &utility.retry_after]);
        for option in &utility.options {
            self.exprs(option.when.iter().chain(&option.needs).chain([&option.weight, &option.cooldown]));
            self.exprs(option.consider.iter().map(|consideration| &consideration.of));
            if let Some(each) = &option.each {
                let local = &self.behavior.locals[each.local as usize];
                self.read(local.list, local.span);
            }
        }
    }

    fn planner(&mut self, planner: &Planner) {
        self.exprs(planner.goals.iter().flat_map(|goal| goal.when.iter().chain([&goal.want])));
        self.exprs(planner.starts.iter().chain([&planner.retry_after]));
        for action in &planner.actions {
            self.exprs(action.needs.iter().chain([&action.cost, &action.reward, &action.priority]));
            action.effects.iter().for_each(|effect| self.assign(effect.key, &effect.value));
        }
    }

    fn statements<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>) {
        let behavior = self.behavior;
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign { key, value, .. } => self.assign(*key, value),
                StatementKind::Command(command, args) => self.call(&behavior.commands[*command as usize], args),
                StatementKind::Send(event, args)
                | StatementKind::Broadcast(event, args)
                | StatementKind::Raise(event, args) => self.call(&behavior.events[*event as usize], args),
            }
            if let StatementKind::Send(event, _) = statement.kind {
                self.sent.push((event, statement.span));
            }
        }
    }

    fn assign(&mut self, key: u32, value: &Expr) {
        self.written[key as usize] = true;
        self.exprs([value]);
    }

    fn call(&mut self, callee: &Signature, args: &[Expr]) {
        for (param, arg) in callee.params.iter().zip(args) {
            if let (true, ExprKind::Key(key)) = (param.output, &*arg.kind) {
                self.written[*key as usize] = true;
            }
        }
        self.exprs(args);
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        let mut pending: Vec<&Expr> = exprs.into_iter().collect();
        pending.reverse();
        while let Some(expr) = pending.pop() {
            if Arc::strong_count(&expr.kind) > 1 && !self.seen.insert(Arc::as_ptr(&expr.kind)) {
                continue;
            }
            match *expr.kind {
                ExprKind::Key(key) | ExprKind::Len(key) | ExprKind::Index(key, _) => self.read(key, expr.span),
                ExprKind::Fold { local, .. } => self.read(self.behavior.locals[local as usize].list, expr.span),
                ExprKind::Got(event) => self.handled[event as usize] = true,
                _ => {}
            }
            pending.extend(expr.operands().into_iter().rev());
        }
    }

    fn read(&mut self, key: u32, span: Span) {
        self.first_read[key as usize].get_or_insert(span);
    }

    fn unhandled(&self, event: u32, span: Span, subject: &str, verb: &str) -> Problem {
        let Signature { name, span: declared, .. } = &self.behavior.events[event as usize];
        let or_got = if verb == "send" { format!(" or check `got('{name}')`") } else { String::new() };
        Problem::new(&UNHANDLED_EVENT, span, format!("{subject} handles event `{name}`"))
            .related(*declared, "it is declared here")
            .help(format!("add a transition with `on: \"{name}\"`{or_got}, or remove the `{verb}`"))
    }
}
