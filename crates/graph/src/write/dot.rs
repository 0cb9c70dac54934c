//! Writes an outline for Graphviz. A frame is a cluster, with an unseen node at which its arrows end.

use super::{Step, branches, colours, is_cluster, lines, printable, steps};
use crate::outline::{Kind, LinkKind, Outline};

pub(super) const SETTINGS: &str = "    graph [compound=true, fontname=monospace, fontsize=11, labeljust=l];";

/// A `digraph`.
pub fn dot(outline: &Outline) -> String {
    let mut out = format!("digraph {} {{\n", quoted([&outline.name]));
    out += &format!("{SETTINGS}\n");
    out += "    node [shape=box, style=\"rounded,filled\", fontname=monospace, fontsize=11, height=0.3];\n";
    out += "    edge [fontname=monospace, fontsize=10];\n";
    for (step, depth) in steps(outline) {
        let indent = "    ".repeat(depth + 1);
        let (Step::Open(index) | Step::Plain(index)) = step else {
            out += &format!("{indent}}}\n");
            continue;
        };
        let item = &outline.items[index];
        let (label, (fill, stroke)) = (quoted(lines(outline, item)), colours(item.kind));
        if let Step::Open(_) = step {
            let style = if item.kind == Kind::Parallel { "rounded,dashed" } else { "rounded" };
            out += &format!("{indent}subgraph cluster_{index} {{\n");
            out += &format!("{indent}    graph [label={label}, style=\"{style}\", color=\"{stroke}\"];\n");
            out += &format!("{indent}    n{index} [shape=point, style=invis, width=0, height=0];\n");
        } else {
            let shape = match item.kind {
                Kind::Start => ", shape=point, width=0.12, height=0.12",
                Kind::Final => ", peripheries=2",
                Kind::Composite => ", ordering=out",
                _ => "",
            };
            out += &format!("{indent}n{index} [label={label}, fillcolor=\"{fill}\", color=\"{stroke}\"{shape}];\n");
        }
    }
    for (parent, child) in branches(outline) {
        out += &edge(outline, parent, child, format!("label={}, arrowhead=none", quoted(&outline.items[child].role)));
    }
    for link in &outline.links {
        let colour = if link.kind == LinkKind::Enables { colours(Kind::Goal).1 } else { "black" };
        out += &edge(outline, link.from, link.to, format!("label={}, color=\"{colour}\"", quoted(&link.label)));
    }
    out + "}\n"
}

fn edge(outline: &Outline, from: usize, to: usize, mut attributes: String) -> String {
    for (name, end, other) in [("ltail", from, to), ("lhead", to, from)] {
        // Graphviz cannot stop an edge at the border of a cluster that holds its other end.
        if is_cluster(outline, end) && outline.ancestry(other).all(|around| around != end) {
            attributes += &format!(", {name}=cluster_{end}");
        }
    }
    format!("    n{from} -> n{to} [{attributes}];\n")
}

/// Lines as one string. Graphviz reads backslash escapes and `&name;` entities in labels.
fn quoted(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let escaped = |line: &str| {
        printable(line).collect::<String>().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", lines.into_iter().map(|line| escaped(line.as_ref())).collect::<Vec<_>>().join("\\n"))
}
