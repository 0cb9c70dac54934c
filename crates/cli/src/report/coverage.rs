//! The coverage of tests, for a person and as JSON.

use etho_scenario::{Coverage, CoverageItem};
use serde_json::{Value, json};

use crate::terminal::harmless;

pub fn text(coverage: &Coverage) -> String {
    let line = |item: &CoverageItem| {
        format!("  {}\n", harmless(&format!("{}: {} {}", item.location(), item.kind(), item.label())))
    };
    let lines: Vec<_> = missed(coverage).map(line).collect();
    let (total, heading) = (coverage.items().len(), if lines.is_empty() { "" } else { "not reached:\n" });
    format!("{heading}{}coverage: {} ({} of {total})\n", lines.concat(), percent(coverage), total - lines.len())
}

pub fn json(coverage: &Coverage) -> Value {
    let item = |item: &CoverageItem| {
        let (kind, place) = (item.kind().to_string(), item.location());
        json!({"kind": kind, "label": item.label(), "file": place.file(), "line": place.line(), "column": place.column()})
    };
    let (missed, total) = (missed(coverage).map(item).collect::<Vec<_>>(), coverage.items().len());
    json!({"percent": coverage.percent(), "reached": total - missed.len(), "total": total, "missed": missed})
}

/// Rounded down, so that only complete coverage reads as 100%.
pub fn percent(coverage: &Coverage) -> String {
    format!("{}%", (coverage.percent() * 10.0).floor() / 10.0)
}

fn missed(coverage: &Coverage) -> impl Iterator<Item = &CoverageItem> {
    coverage.items().iter().filter(|item| item.hits() == 0)
}
