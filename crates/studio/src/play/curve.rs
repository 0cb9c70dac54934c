//! Rewrites the numbers of a dragged curve in its file, and no other byte.

use etho_compiler::ir::Span;
use etho_compiler::{Numbers, check};

use super::Play;
use crate::{encoding, view};

impl Play {
    /// `key` is a consideration's. A drag moves its range or its curve, never both, as they may be in two files.
    pub(super) fn bend(
        &mut self,
        seen: usize,
        key: &str,
        range: &[Option<f64>],
        curve: &[Option<f64>],
    ) -> Result<(), String> {
        let version = self.built.version.clone();
        let chart = self.replay.thinks().last().and_then(|think| self.charts.of(&version, &think.behavior.name));
        let chart = chart.filter(|chart| chart.number == seen);
        let consideration = chart.as_ref().and_then(|chart| view::consideration(&chart.behavior, chart.subject(key)?));
        let written =
            Numbers::of(consideration.ok_or("the file has been edited since this curve was drawn")?, version.files());
        let (spans, numbers) = if range.is_empty() { (written.curve, curve) } else { (written.range, range) };
        if spans.len() != numbers.len() {
            return Err("that curve has another shape in the file now".into());
        }
        let mut changes: Vec<(Span, f64)> =
            spans.into_iter().zip(numbers).filter_map(|(span, new)| Some((span, (*new)?))).collect();
        changes.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let Some((Span { file, .. }, _)) = changes.first() else { return Ok(()) };

        let (path, mut text) = (version.files().path(*file), version.files().text(*file).to_owned());
        for (span, number) in &changes {
            let bytes = span.start as usize..span.end as usize;
            let spelt = if text[bytes.clone()].ends_with(".0") { format!("{number:?}") } else { number.to_string() };
            text.replace_range(bytes, &spelt);
        }
        let report = check(&self.folder.reading().with(path, &text), &[path]);
        if let Some(error) = report.diagnostics().iter().find(|it| it.severity() == etho_compiler::Severity::Error) {
            return Err(format!("`{path}` is left as it was: {}", error.message()));
        }
        let cannot = |error: std::io::Error| format!("cannot save `{path}`: {error}");
        let bytes = encoding::encode_like(&self.folder.read(path).map_err(cannot)?, &text);
        let compiled = self.built.stamps.get(path).cloned().flatten().unwrap_or_default();
        if !self.folder.write(path, &bytes, Some(&compiled)).map_err(cannot)? {
            return Err(format!("`{path}` has changed since it was compiled, and is left as it is"));
        }
        self.refresh();
        Ok(())
    }
}
