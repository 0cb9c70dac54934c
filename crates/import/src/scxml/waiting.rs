//! Where the events of a delayed `<send>` wait, and the expressions that find the next to deliver.
//!
//! Each waiting event has a number, which counts the delayed sends that the chart has done.

use crate::names::call;

/// Events of one `<send>` that can wait at once, if nothing in the chart keeps it to one.
pub(super) const MOST_WAITING: usize = 64;
/// The built-in names that [`Waiting::Many`] uses.
pub(super) const LIST_FUNCTIONS: [&str; 8] = ["any", "best", "clear", "highest", "len", "lowest", "push", "remove"];
/// Deadlines are ordered in units of a second divided by this, so that rounding does not part two that are equal.
const RESOLUTION: u32 = 10_000;

#[derive(Clone)]
pub(super) enum Waiting {
    /// Two vars. `pending` is the event's number or zero, or a bool in a chart that needs no numbers.
    One { pending: String, sent_at: String },
    /// A list of records, whose `fields` follow the number and the moment. `item` is the name of an element in loops.
    Many { list: String, record: String, item: String, fields: Vec<String> },
}

impl Waiting {
    /// No statement can depend on a condition, so an event that is not to wait is pushed too, with the number zero, and
    /// then removed. That takes one place more.
    pub fn list_type(record: &str) -> String {
        format!("list({record}, {})", MOST_WAITING + 1)
    }

    /// The declaration of its record.
    pub fn record(&self) -> Option<String> {
        let Self::Many { record, fields, .. } = self else { return None };
        Some(call(record, &[&["number: int".to_owned(), "sent_at: moment".to_owned()], &fields[..]].concat()))
    }

    /// The condition that the time of one of its events has come.
    pub fn any_due(&self, delay: &str) -> String {
        match self {
            Self::One { .. } => self.is_due(delay),
            Self::Many { list, item, .. } => format!("any({item} in {list}, {})", self.is_due(delay)),
        }
    }

    /// The statement that raises `overdue` to how late its latest event is.
    pub fn find_latest(&self, delay: &str, overdue: &str) -> String {
        let (due, late) = (self.is_due(delay), self.lateness(delay));
        match self {
            Self::One { .. } => format!("{overdue} = {due} ? max({overdue}, {late}) : {overdue}"),
            Self::Many { list, item, .. } => {
                format!("{overdue} = max({overdue}, highest({item} in {list} where {due}, {late}))")
            }
        }
    }

    /// The statement that lowers `next` to the number of its first event that is as late as `overdue`.
    pub fn find_first(&self, delay: &str, overdue: &str, next: &str) -> String {
        let (due, late, number) = (self.is_due(delay), self.lateness(delay), self.event().0);
        let wins = format!("{due} && {late} == {overdue} && ({next} == 0 || {number} < {next})");
        match self {
            Self::One { .. } => format!("{next} = {wins} ? {number} : {next}"),
            Self::Many { list, item, .. } => {
                format!(
                    "{next} = any({item} in {list}, {wins}) ? lowest({item} in {list} where {wins}, {number}) : {next}"
                )
            }
        }
    }

    /// The condition that it holds the event with the number `next`, and the statement that forgets that event.
    pub fn take(&self, next: &str) -> (String, String) {
        match self {
            Self::One { pending, .. } => (format!("{pending} == {next}"), format!("{pending} = 0")),
            Self::Many { list, item, .. } => {
                (format!("{next} in {list}"), format!("remove({item} in {list}, {item}.number == {next})"))
            }
        }
    }

    /// The number and the moment of its event, or of the one that a loop is at.
    fn event(&self) -> (String, String) {
        match self {
            Self::One { pending, sent_at } => (pending.clone(), sent_at.clone()),
            Self::Many { item, .. } => (format!("{item}.number"), format!("{item}.sent_at")),
        }
    }

    fn is_due(&self, delay: &str) -> String {
        let has_passed = format!("since({}) >= {delay}", self.event().1);
        if let Self::One { pending, .. } = self { format!("{pending} > 0 && {has_passed}") } else { has_passed }
    }

    fn lateness(&self, delay: &str) -> String {
        format!("round((since({}) - {delay}) * {RESOLUTION})", self.event().1)
    }
}
