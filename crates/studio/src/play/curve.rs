//! Rewrites the numbers of a dragged curve in its file, and no other byte.

use etho_compiler::check;
use etho_ide::CurveNumbers;

use super::Play;
use crate::view;

impl Play {
    /// `key` is a consideration's. A drag moves its range or its curve, never both, as they may be in two files.
    pub(super) fn edit_curve(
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
        let written = CurveNumbers::of(
            consideration.ok_or("the file has been edited since this curve was drawn")?,
            version.files(),
        );
        let Some((file, edits)) = written.edits(range, curve, version.files())? else { return Ok(()) };
        let path = version.files().path(file);
        let text = etho_syntax::apply(version.files().text(file), &edits).ok_or("that curve cannot be edited")?;
        let report = check(&self.folder.reading().with(path, &text), &[path]);
        if let Some(error) = report.errors().next() {
            return Err(format!("`{path}` is left as it was: {}", error.message()));
        }
        let cannot = |error: std::io::Error| format!("cannot save `{path}`: {error}");
        let bytes = etho_syntax::encode_like(&self.folder.read(path).map_err(cannot)?, &text);
        let compiled = self.built.stamps.get(path).cloned().flatten().unwrap_or_default();
        if !self.folder.write(path, &bytes, Some(&compiled)).map_err(cannot)? {
            return Err(format!("`{path}` has changed since it was compiled, and is left as it is"));
        }
        self.refresh();
        Ok(())
    }
}
