//! Draws each side's time against hand-written code, as an SVG.

use etho_xml::Element;

use super::{BASELINE, report::Report};

/// The sides that are drawn, and their colours.
const SIDES: [(&str, &str); 8] = [
    ("etho", "#d9480f"),
    ("branch-free", "#868e96"),
    ("boxed", "#1c7ed6"),
    ("bhv", "#0ca678"),
    ("luajit", "#7048e8"),
    ("bonsai-bt", "#c2255c"),
    ("dogoap", "#e0a100"),
    ("goap", "#5c940d"),
];
/// The axis spans these powers of ten.
const DECADES: std::ops::RangeInclusive<i32> = -1..=4;
const LEFT: f64 = 130.0;
const DECADE: f64 = 125.0;
const ROW: f64 = 30.0;
const TOP: f64 = 76.0;

pub fn chart(reports: &[Report]) -> String {
    let time = |report: &Report, side: &str| report.figures.iter().find(|it| it.side == side).map(|it| it.value);
    let rows: Vec<_> = reports.iter().filter(|it| time(it, BASELINE).and(time(it, "etho")).is_some()).collect();
    let x = |ratio: f64| LEFT + (ratio.log10() - f64::from(*DECADES.start())) * DECADE;
    let (bottom, width) = (TOP + ROW * rows.len() as f64, x(10f64.powi(*DECADES.end())) + 35.0);
    let text = |x: f64, y: f64, text: &str| Element::new("text").attribute("x", x).attribute("y", y).with_text(text);
    let line = |path: String, stroke: &str| Element::new("path").with("d", path).with("stroke", stroke);
    let dot = |x: f64, y: f64, fill: &str| {
        Element::new("circle").with("cx", format!("{x:.1}")).attribute("cy", y).with("r", "6").with("fill", fill)
    };
    let mut shapes = vec![
        Element::new("rect").with("width", "100%").with("height", "100%").with("fill", "white"),
        text(14.0, 24.0, "Time divided by that of hand-written Rust (less is better)").with("font-weight", "bold"),
    ];
    let mut left = 20.0;
    for (side, colour) in SIDES {
        shapes.extend([dot(left, 46.0, colour), text(left + 10.0, 50.0, side)]);
        left += 36.0 + 7.0 * side.len() as f64;
    }
    for ratio in DECADES.map(|decade| 10f64.powi(decade)) {
        let (at, stroke) = (x(ratio).round(), if ratio == 1.0 { "#212529" } else { "#dee2e6" });
        shapes.push(line(format!("M{at} {}V{bottom}", TOP - 6.0), stroke));
        shapes.push(text(at, bottom + 20.0, &format!("{ratio}×")).with("text-anchor", "middle"));
    }
    for (row, report) in rows.into_iter().enumerate() {
        let y = TOP + ROW * (row as f64 + 0.5);
        shapes.extend([line(format!("M100 {y}H{}", width - 35.0), "#f1f3f5"), text(14.0, y + 4.0, report.workload)]);
        // Backwards, so that etho is drawn on top.
        for (side, colour) in SIDES.into_iter().rev() {
            if let Some((own, hand)) = time(report, side).zip(time(report, BASELINE)) {
                shapes.push(dot(x(own / hand), y, colour).with("stroke", "white"));
            }
        }
    }
    let svg = Element::new("svg").with("xmlns", "http://www.w3.org/2000/svg").attribute("width", width);
    let svg = svg.attribute("height", bottom + 36.0).with("font-family", "sans-serif").with("font-size", "13");
    svg.with_children(shapes).to_xml(0)
}
