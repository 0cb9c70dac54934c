//! Writes an outline as a Mermaid flowchart, the one kind of its diagrams in which states can hold trees.

use std::collections::BTreeMap;

use super::{Step, branches, colours, is_cluster, lines, printable, steps};
use crate::outline::{Kind, Outline};

/// A `flowchart`.
pub fn mermaid(outline: &Outline) -> String {
    let mut out = String::from("flowchart TB\n");
    let mut classes: BTreeMap<String, Kind> = BTreeMap::new();
    for (step, depth) in steps(outline) {
        out += &"    ".repeat(depth + 1);
        out += &match step {
            // Mermaid leaves room for one line above a subgraph.
            Step::Open(index) => {
                format!("subgraph n{index}[{}]\n", quoted([lines(outline, &outline.items[index]).join(" · ")]))
            }
            Step::Close => "end\n".into(),
            Step::Plain(index) => {
                let item = &outline.items[index];
                let (open, close) = match item.kind {
                    Kind::Start => ("((", "))"),
                    Kind::Final => ("[[", "]]"),
                    Kind::History | Kind::AnyState | Kind::Goal => ("([", "])"),
                    _ => ("(", ")"),
                };
                let class = format!("etho{:?}", item.kind);
                classes.insert(class.clone(), item.kind);
                format!("n{index}{open}{}{close}:::{class}\n", quoted(lines(outline, item)))
            }
        };
    }
    let label = |lines: &[String]| if lines.is_empty() { String::new() } else { format!("|{}|", quoted(lines)) };
    for (parent, child) in branches(outline) {
        out += &format!("    n{parent} ---{} n{child}\n", label(outline.items[child].role.as_slice()));
    }
    for link in &outline.links {
        out += &format!("    n{} -->{} n{}\n", link.from, label(&link.label), link.to);
    }
    for (class, kind) in classes {
        let (fill, stroke) = colours(kind);
        out += &format!("    classDef {class} fill:{fill},stroke:{stroke},color:#1c2433\n");
    }
    for (index, item) in outline.items.iter().enumerate().filter(|&(index, _)| is_cluster(outline, index)) {
        out += &format!("    style n{index} fill:none,stroke:{}\n", colours(item.kind).1);
    }
    out
}

/// Lines as one label. Whatever Mermaid could read as markup, Markdown, maths or a directive becomes an entity code.
fn quoted(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let escaped = |line: &str| {
        let letters: Vec<char> = printable(line).collect();
        let is_inner = |at: usize| {
            at > 0 && letters[at - 1].is_alphanumeric() && letters.get(at + 1).is_some_and(|it| it.is_alphanumeric())
        };
        let spell = |(at, &letter): (usize, &char)| match letter {
            '_' | '.' if is_inner(at) => letter.to_string(),
            '+' | '-' if at > 0 => letter.to_string(),
            _ if letter.is_ascii_punctuation() && !"(),'=?!/".contains(letter) => format!("#{};", u32::from(letter)),
            _ => letter.to_string(),
        };
        letters.iter().enumerate().map(spell).collect::<String>()
    };
    let text = lines.into_iter().map(|line| escaped(line.as_ref())).collect::<Vec<_>>().join("<br>");
    format!("\"{}\"", if text.is_empty() { " " } else { &text })
}
