//! Writes a layout as SVG. It has no style sheet or script, so that it looks the same wherever it is embedded.

use super::{colours, is_frame, printable};
use crate::layout::{CHARACTER, Edge, LINE, Layout, PADDING, Placed, Point, Rect, Segment};
use crate::outline::{Item, Kind, LinkKind, Plot};

const INK: &str = "#1c2433";
const FAINT: &str = "#5d6779";
const ARROW: &str = "#3d4a61";
pub(super) const FONT: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
/// From the top of a line of text to its baseline.
const BASELINE: f32 = 12.0;

/// A picture that needs nothing else.
pub fn svg(layout: &Layout) -> String {
    let (width, height) = (layout.size.x.ceil(), layout.size.y.ceil());
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         role=\"img\" font-family=\"{FONT}\" font-size=\"12\" fill=\"{INK}\">\n<title>{}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"#ffffff\"/>\n",
        escaped(&layout.outline.name)
    );
    for (item, placed) in layout.outline.items.iter().zip(&layout.boxes) {
        out += &item_box(item, placed);
    }
    for (_, edge) in &layout.branches {
        out += &format!("<path d=\"{}\" fill=\"none\" stroke=\"#8a93a5\" stroke-width=\"1.2\"/>\n", path_data(edge));
    }
    for (link, edge) in layout.outline.links.iter().zip(&layout.edges) {
        let colour = if link.kind == LinkKind::Enables { "#b85f1c" } else { ARROW };
        out += &format!("<path d=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.3\"/>", path_data(edge));
        out += &format!("<polygon points=\"{}\" fill=\"{colour}\"/>\n", arrowhead_points(edge));
    }
    let edges = layout.branches.iter().map(|(_, edge)| edge).chain(&layout.edges);
    for label in edges.filter_map(|edge| edge.label.as_ref()) {
        out += &rect(label.rect, 4.0, "fill=\"#f0f2f6\"");
        let columns = label.lines.iter().map(|line| unicode_width::UnicodeWidthStr::width(&**line)).max().unwrap_or(0);
        let text = Point { x: columns as f32 * CHARACTER, y: label.lines.len() as f32 * LINE };
        let inset = Point { x: (label.rect.size.x - text.x) / 2.0, y: (label.rect.size.y - text.y) / 2.0 };
        out += &lines(&label.lines, label.rect.at + inset, "");
        out.push('\n');
    }
    out + "</svg>\n"
}

fn item_box(item: &Item, placed: &Placed) -> String {
    let (fill, stroke) = colours(item.kind);
    let Rect { at, size } = placed.rect;
    let radius = match item.kind {
        Kind::Start | Kind::AnyState | Kind::History | Kind::Goal => 12f32.min(size.y / 2.0),
        kind if kind.holds_children() || kind == Kind::Final => 8.0,
        _ => 4.0,
    };
    let dashes = if matches!(item.kind, Kind::Parallel | Kind::AnyState) { " stroke-dasharray=\"5 3\"" } else { "" };
    let mut out = String::from("<g>");
    if is_frame(item) {
        // The header is tinted, and the inside left white, so that deep nesting stays readable.
        let inside =
            Rect { at: at + Point { x: 0.0, y: placed.header }, size: size + Point { x: 0.0, y: -placed.header } };
        out += &rect(placed.rect, radius, &format!("fill=\"{fill}\""));
        out += &rect(inside, radius, "fill=\"#ffffff\"");
        out += &rect(Rect { size: Point { y: radius, ..size }, ..inside }, 0.0, "fill=\"#ffffff\"");
    }
    let fill = if is_frame(item) { "none" } else { fill };
    out += &rect(placed.rect, radius, &format!("fill=\"{fill}\" stroke=\"{stroke}\"{dashes}"));
    if item.kind == Kind::Final {
        let inner = Rect { at: at + Point { x: 3.0, y: 3.0 }, size: size + Point { x: -6.0, y: -6.0 } };
        out += &rect(inner, radius - 3.0, &format!("fill=\"none\" stroke=\"{stroke}\""));
    }
    let is_bold =
        item.kind.holds_children() || matches!(item.kind, Kind::Name | Kind::Final | Kind::History | Kind::Goal);
    out += &lines(&placed.title, at + PADDING, if is_bold { " font-weight=\"bold\"" } else { "" });
    let below = at + PADDING + Point { x: 0.0, y: placed.title.len() as f32 * LINE };
    out += &lines(&placed.details, below, &format!(" fill=\"{FAINT}\""));
    if let (Some(plot), Some(area)) = (&item.plot, placed.plot) {
        out += &curve(plot, area);
    }
    out + "</g>\n"
}

fn curve(plot: &Plot, area: Rect) -> String {
    let place = |(x, y): (f32, f32)| area.at + Point { x: x * area.size.x, y: (1.0 - y) * area.size.y };
    let line = points(plot.points.iter().copied().map(place));
    let floor = points([(1.0, 0.0), (0.0, 0.0)].map(place));
    let (fill, stroke) = colours(Kind::Option);
    let end = |x: f32, anchor: &str, value: f32| {
        let (x, y) = (number(x), number(area.end().y + BASELINE));
        format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\" font-size=\"10\" fill=\"{FAINT}\">{value}</text>")
    };
    format!("<polygon points=\"{line} {floor}\" fill=\"{fill}\"/>")
        + &rect(area, 0.0, "fill=\"none\" stroke=\"#dfe3ea\"")
        + &format!(
            "<polyline points=\"{line}\" fill=\"none\" stroke=\"{stroke}\" stroke-width=\"2\" stroke-linejoin=\"round\"/>"
        )
        + &end(area.at.x, "start", plot.ends.0)
        + &end(area.end().x, "end", plot.ends.1)
}

/// A triangle at the end of an edge, pointing the way that it arrives, as the `points` of a polygon.
pub fn arrowhead_points(edge: &Edge) -> String {
    let (mut before, mut tip) = (edge.start, edge.start);
    for segment in &edge.segments {
        (before, tip) = match *segment {
            Segment::Line(end) => (tip, end),
            Segment::Curve(_, control, end) => (control, end),
        };
    }
    let length = (tip.x - before.x).hypot(tip.y - before.y).max(0.01);
    let (x, y) = ((before.x - tip.x) / length, (before.y - tip.y) / length);
    let corner = |side: f32| tip + Point { x: 8.0 * x + side * y, y: 8.0 * y - side * x };
    points([tip, corner(3.8), corner(-3.8)])
}

/// An edge as the `d` of a path.
pub fn path_data(edge: &Edge) -> String {
    let segments = edge.segments.iter().map(|segment| match *segment {
        Segment::Line(end) => format!("L{}", points([end])),
        Segment::Curve(first, second, end) => format!("C{}", points([first, second, end])),
    });
    format!("M{}", points([edge.start])) + &segments.collect::<String>()
}

fn points(points: impl IntoIterator<Item = Point>) -> String {
    points.into_iter().map(|point| format!("{},{}", number(point.x), number(point.y))).collect::<Vec<_>>().join(" ")
}

fn rect(rect: Rect, radius: f32, paint: &str) -> String {
    let [x, y, width, height] = [rect.at.x, rect.at.y, rect.size.x, rect.size.y].map(number);
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" {paint}/>")
}

/// Lines of text from a top left corner. SVG drops leading spaces, so an indent becomes an offset.
fn lines(lines: &[String], corner: Point, paint: &str) -> String {
    let line = |(row, line): (usize, &String)| {
        let text = line.trim_start_matches(' ');
        let x = number(corner.x + (line.len() - text.len()) as f32 * CHARACTER);
        let y = number(corner.y + row as f32 * LINE + BASELINE);
        format!("<text x=\"{x}\" y=\"{y}\"{paint}>{}</text>", escaped(text))
    };
    lines.iter().enumerate().filter(|(_, line)| !line.is_empty()).map(line).collect()
}

fn number(value: f32) -> f32 {
    (value * 10.0).round() / 10.0
}

fn escaped(text: &str) -> String {
    printable(text).collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
