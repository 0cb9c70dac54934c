//! Draws each side's time against hand-written code, as an SVG.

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
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{}" font-family="sans-serif" font-size="13">"#,
            bottom + 36.0
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        r#"<text x="14" y="24" font-weight="bold">Time divided by that of hand-written Rust (less is better)</text>"#
            .into(),
    ];
    let mut left = 20;
    for (side, colour) in SIDES {
        lines.push(format!(
            r#"<circle cx="{left}" cy="46" r="6" fill="{colour}"/><text x="{}" y="50">{side}</text>"#,
            left + 10
        ));
        left += 36 + 7 * side.len();
    }
    for ratio in DECADES.map(|decade| 10f64.powi(decade)) {
        let (at, stroke) = (x(ratio), if ratio == 1.0 { "#212529" } else { "#dee2e6" });
        lines.push(format!(r#"<path d="M{at:.0} {}V{bottom}" stroke="{stroke}"/>"#, TOP - 6.0));
        lines.push(format!(r#"<text x="{at:.0}" y="{}" text-anchor="middle">{ratio}×</text>"#, bottom + 20.0));
    }
    for (row, report) in rows.into_iter().enumerate() {
        let y = TOP + ROW * (row as f64 + 0.5);
        lines.push(format!(r##"<path d="M100 {y}H{}" stroke="#f1f3f5"/>"##, width - 35.0));
        lines.push(format!(r#"<text x="14" y="{}">{}</text>"#, y + 4.0, report.workload));
        // Backwards, so that etho is drawn on top.
        for (side, colour) in SIDES.into_iter().rev() {
            if let Some((own, hand)) = time(report, side).zip(time(report, BASELINE)) {
                lines.push(format!(
                    r#"<circle cx="{:.1}" cy="{y}" r="6" fill="{colour}" stroke="white"/>"#,
                    x(own / hand)
                ));
            }
        }
    }
    lines.join("\n") + "\n</svg>\n"
}
