//! An etho node in the making, with the few facts about it that the translation of its parent depends on.

use etho_syntax::ValueKind;

use crate::Value;
use crate::names::amount;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub value: Value,
    /// It may start an action, `Wait`, `Idle` or `Scope`, which makes a reactive node abort its running child.
    pub commits: bool,
    /// It may answer Running.
    pub runs: bool,
    /// It is made of statements alone, so it cannot fail.
    infallible: bool,
    /// How many nodes it holds, with trees in place.
    pub size: usize,
}

impl Node {
    pub fn answer(success: bool) -> Self {
        Self::around(Value::word(if success { "Succeed" } else { "Fail" }), [])
    }

    pub fn idle() -> Self {
        Self::around(Value::word("Idle"), []).committing()
    }

    pub fn check(condition: impl Into<String>) -> Self {
        Self::around(Value::variant("Check", Value::text(condition)), [])
    }

    pub fn statement(statement: impl Into<String>) -> Self {
        Self { infallible: true, ..Self::around(Value::variant("Do", Value::text(statement)), []) }
    }

    pub fn action(call: String) -> Self {
        Self::statement(call).committing()
    }

    /// The call of a tree with this body.
    pub fn tree(call: String, body: &Self) -> Self {
        Self::around(Self::statement(call).value, [body])
    }

    pub fn wait(seconds: &str) -> Self {
        Self::around(Value::variant("Wait", amount(seconds)), []).committing()
    }

    /// Running until the condition holds. Unlike `Wait`, it commits nothing.
    pub fn until(condition: impl Into<String>) -> Self {
        Self::check(condition).inside("Retry", [])
    }

    /// `Sequence`, `Race` and their kin.
    pub fn group(kind: &'static str, children: Vec<Self>) -> Self {
        let facts = Self::around(Value::word(kind), &children);
        Self { value: Value::variant(kind, Value::list(children.into_iter().map(|child| child.value))), ..facts }
    }

    /// A `Sequence`, written as briefly as it can be.
    pub fn steps(steps: impl IntoIterator<Item = Self>) -> Self {
        let mut steps: Vec<_> = steps.into_iter().filter(|step| step.constant() != Some(true)).collect();
        if steps.len() < 2 {
            return steps.pop().unwrap_or(Self::answer(true));
        }
        let infallible = steps.iter().all(|step| step.infallible);
        let facts = Self { infallible, ..Self::around(Value::word("Sequence"), &steps) };
        let flat = steps.into_iter().flat_map(|step| match step.value.kind {
            ValueKind::Variant("Sequence", list) if step.value.comments.is_empty() => match list.kind {
                ValueKind::List(inner) => inner,
                other => vec![other.into()],
            },
            _ => vec![step.value],
        });
        Self { value: Value::variant("Sequence", Value::list(flat)), ..facts }
    }

    /// A sequence of `self` and the statement.
    pub fn then(self, statement: impl Into<String>) -> Self {
        Self::steps([self, Self::statement(statement)])
    }

    /// A selector of `self` and `other`.
    pub fn or(self, other: Self) -> Self {
        if self.infallible || other.constant() == Some(false) {
            self
        } else {
            Self::group("Selector", vec![self, other])
        }
    }

    /// `Invert`, `ForceSuccess` or `ForceFailure` around it.
    pub fn wrapped(self, kind: &'static str) -> Self {
        let facts = Self::around(Value::word(kind), [&self]);
        Self { value: Value::variant(kind, self.value), ..facts }
    }

    /// A node of this kind with these fields, whose `run` is `self`.
    pub fn inside(self, kind: &'static str, fields: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        let facts = Self::around(Value::word(kind), [&self]);
        let fields = fields.into_iter().chain([("run", self.value)]).map(|(name, value)| (name, Some(value)));
        Self {
            value: Value::variant(kind, Value::record(fields)),
            runs: facts.runs || kind == "Repeat" || kind == "Retry",
            commits: facts.commits || kind == "Scope",
            ..facts
        }
    }

    pub fn guard(self, when: impl Into<String>) -> Self {
        self.inside("Guard", [("when", Value::text(when))])
    }

    /// A `Repeat` without an end around `self`.
    pub fn endlessly(self) -> Self {
        self.inside("Repeat", [])
    }

    pub fn choose(when: impl Into<String>, then: Self, otherwise: Self) -> Self {
        let facts = Self::around(Value::word("If"), [&then, &otherwise]);
        let otherwise = (otherwise.constant() != Some(true)).then_some(otherwise.value);
        let fields = [("when", Some(Value::text(when))), ("then", Some(then.value)), ("else", otherwise)];
        Self { value: Value::variant("If", Value::record(fields)), ..facts }
    }

    pub fn quorum(need: usize, children: Vec<Self>) -> Self {
        let facts = Self::around(Value::word("Quorum"), &children);
        let of = Value::list(children.into_iter().map(|child| child.value));
        let fields = [("need", Some(Value::bare(need))), ("of", Some(of))];
        Self { value: Value::variant("Quorum", Value::record(fields)), ..facts }
    }

    pub fn named(mut self, name: &str) -> Self {
        let comments = std::mem::take(&mut self.value.comments);
        let value = Value::variant("Named", Value::tuple([Value::text(name), self.value])).commented(&comments);
        Self { value, ..self }
    }

    /// Says in a comment what it was built to stand for.
    pub fn annotated(mut self, original: impl Into<String>) -> Self {
        self.value = self.value.commented(&[original.into()]);
        self
    }

    /// Its answer, if it is a bare `Succeed` or `Fail`.
    pub fn constant(&self) -> Option<bool> {
        match self.value.kind {
            ValueKind::Word(word @ ("Succeed" | "Fail")) if self.value.comments.is_empty() => Some(word == "Succeed"),
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.value.kind, ValueKind::Variant("Do", _))
    }

    /// Its condition, if it is a bare `Check`.
    pub fn condition(&self) -> Option<&str> {
        match &self.value.kind {
            ValueKind::Variant("Check", inner) if self.value.comments.is_empty() => match &inner.kind {
                ValueKind::Text(condition) => Some(condition),
                _ => None,
            },
            _ => None,
        }
    }

    fn around<'a>(value: Value, children: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut node = Self { value, commits: false, runs: false, infallible: false, size: 1 };
        for child in children {
            node.commits |= child.commits;
            node.runs |= child.runs;
            node.size += child.size;
        }
        node
    }

    fn committing(self) -> Self {
        Self { commits: true, runs: true, infallible: false, ..self }
    }
}
