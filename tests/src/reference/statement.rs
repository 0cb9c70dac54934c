//! Runs statements, and calls the game.

use etho_compiler::ast::{self, Delivery, Expr, Statement};

use super::Fact;
use super::agent::{Event, Think};
use super::arithmetic::updated;
use super::behavior::Section;
use super::expression::name_of;
use super::scope::{Kind, Meaning, Scope, as_call};
use crate::{Call, Status, Value, Verb};

impl<'a> Think<'a, '_> {
    pub(super) fn run_all(&mut self, statements: &[String], scope: &Scope<'a>) {
        for text in statements {
            self.run(&self.behavior.statement(text), scope);
        }
    }

    pub(super) fn run(&mut self, statement: &Statement, scope: &Scope<'a>) {
        match statement {
            Statement::Store { target, update, value } => self.store(target, *update, value, scope),
            Statement::Assign { key, update, value }
                if matches!(self.kind(&Expr::of_name(key), scope), Kind::Record(_)) =>
            {
                self.store(&Expr::of_name(key), *update, value, scope)
            }
            Statement::Call(call) if !self.behavior.signatures.contains_key(&call.name.text) => {
                self.change_list(call, scope)
            }
            Statement::Assign { key, update, value } => {
                let operand = self.evaluate(value, scope);
                let number = self.assigned(&key.text, scope);
                let key = &self.behavior.keys[number];
                self.reach(format_args!("assign {update:?} {:?}", key.section));
                self.agent.blackboard[number] =
                    updated(&self.agent.blackboard[number], *update, &operand, &key.declaration.ty);
                self.note_write(|| Fact::Assigned(key.name.clone()));
                if key.section == Section::Shared {
                    self.agent.shared_writes.push((key, *update, operand));
                }
            }
            Statement::Call(command) => drop(self.call(Verb::Command, command, scope)),
            Statement::SendTo(call, recipient) => {
                let event = self.event(call, scope);
                if let Value::Entity(recipient @ Some(_)) = self.evaluate(recipient, scope) {
                    self.agent.broadcasts.push((event, recipient));
                }
            }
            Statement::Event(delivery, call) => {
                self.reach(format_args!("event {delivery:?}"));
                let event = self.event(call, scope);
                match delivery {
                    Delivery::Send => self.agent.receive(event),
                    Delivery::Broadcast => self.agent.broadcasts.push((event, None)),
                    Delivery::Raise => self.raise(event, scope.machine.expect("a machine encloses it")),
                }
            }
        }
    }

    fn event(&mut self, call: &ast::Call, scope: &Scope<'a>) -> Event {
        let payload = self.arguments(call.args(), &self.behavior.events[&call.name.text].params, scope);
        Event { name: call.name.text.clone(), payload }
    }

    /// The key that an assignment to `name` writes. A tree's parameter stands for the key that it was given.
    pub(super) fn assigned(&self, name: &str, scope: &Scope<'a>) -> usize {
        match scope.meaning(name) {
            Some(Meaning::Argument { call, position, caller, .. }) => {
                self.assigned(name_of(&as_call(call).args()[*position]), caller)
            }
            _ => self.behavior.key(name).expect("the key is declared"),
        }
    }

    /// Tells the game of a command, or of an action's start, update or abort, and takes what it does in return.
    pub(super) fn call(&mut self, verb: Verb, written: &ast::Call, scope: &Scope<'a>) -> Status {
        self.reach(format_args!("call {verb:?}"));
        let parameters = &self.behavior.signatures[&written.name.text].1.params;
        let args = if verb == Verb::Abort { Vec::new() } else { self.arguments(written.args(), parameters, scope) };
        let call = Call { verb, name: written.name.text.as_str().into(), args };
        let reply = self.answers.reply(self.agent.number, &call);
        self.note(|| Fact::Answered(call.name.to_string(), reply.status));
        self.agent.calls.push(call);

        if let Some((name, value)) = reply.write
            && let Some(key) = self.behavior.key(name)
        {
            self.reach(format_args!("the game sets a var inside a call"));
            self.agent.blackboard[key] = value;
            self.note_write(|| Fact::SetByGame(name.into()));
        }
        if let Some(value) = reply.output
            && let Some(position) = parameters.iter().position(|parameter| parameter.output)
        {
            self.reach(format_args!("the game sets an out parameter"));
            let key = self.assigned(name_of(&written.args()[position]), scope);
            self.agent.blackboard[key] = value;
            let name = &self.behavior.keys[key].name;
            self.note_write(|| Fact::SetByGame(name.clone()));
        }
        self.agent.sent_by_game.extend(reply.alarm.then(|| Event { name: "alarm".into(), payload: Vec::new() }));
        reply.status
    }
}
