//! Prints figures as a table or as JSON.

use std::fmt;

use serde_json::Value;

use super::BASELINE;

/// What one side measured.
pub struct Figure {
    pub side: &'static str,
    pub value: f64,
    /// Shown beside it in the table.
    pub note: String,
}

/// The figures of one workload.
pub struct Report {
    pub workload: &'static str,
    pub about: &'static str,
    pub unit: &'static str,
    pub figures: Vec<Figure>,
}

/// `{workload: {side: figure}}`.
pub fn json(reports: &[Report]) -> Value {
    let sides = |report: &Report| report.figures.iter().map(|figure| (figure.side, figure.value)).collect::<Value>();
    reports.iter().map(|report| (report.workload, sides(report))).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: {} ({})", self.workload, self.about, self.unit)?;
        let baseline = self.figures.iter().find(|figure| figure.side == BASELINE);
        for Figure { side, value, note } in &self.figures {
            let ratio = baseline.map(|baseline| format!("{:.2} x {BASELINE}", value / baseline.value));
            writeln!(out, "  {side:<14}{value:>12.2}{:>18}   {note}", ratio.unwrap_or_default())?;
        }
        Ok(())
    }
}
