//! Checks sources held in strings, and shows each diagnostic under its line.

use std::fmt::Write;

use etho_compiler::{Location, MemorySources, Options, Report, check, compile};

/// Splits text at `// file: NAME` lines. Without any, it is `example.ron`.
pub fn sources(text: &str) -> (MemorySources, Vec<String>) {
    let files: Vec<(&str, &str)> = match text.strip_prefix("// file: ") {
        Some(rest) => rest.split("\n// file: ").map(|file| file.split_once('\n').unwrap()).collect(),
        None => vec![("example.ron", text)],
    };
    let sources = files.iter().fold(MemorySources::new(), |sources, (name, text)| sources.with(name, *text));
    (sources, files.iter().map(|(name, _)| name.to_string()).collect())
}

/// Checks every file, and builds them together if that finds nothing.
pub fn report(text: &str) -> Report {
    let (sources, paths) = sources(text);
    let checked = check(&sources, &paths);
    if !checked.diagnostics().is_empty() || paths.iter().any(|path| path.contains(".test.")) {
        return checked;
    }
    compile(&sources, &paths, &Options::new())
}

pub fn errors(report: &Report) -> Vec<&'static str> {
    let errors = report.diagnostics().iter().filter(|found| found.severity() == etho_compiler::Severity::Error);
    errors.map(|found| found.code().name()).collect()
}

pub fn render(report: &Report) -> String {
    let mut out = String::new();
    let show = |out: &mut String, at: &Location, label: &str| {
        let line = report.text(at.file()).unwrap().lines().nth(at.line() as usize - 1).unwrap_or("");
        let end = if at.end_line() == at.line() { at.end_column() } else { line.chars().count() as u32 + 1 };
        let skipped = (at.column() as usize).saturating_sub(100);
        let line: String = line.chars().skip(skipped).take(160).collect();
        let marks = "^".repeat((end - at.column()).clamp(1, 60) as usize);
        let under = format!("{}{marks} {label}", " ".repeat(at.column() as usize - 1 - skipped));
        writeln!(out, "  --> {at}\n   | {line}\n   | {}", under.trim_end()).unwrap();
    };
    for found in report.diagnostics() {
        writeln!(out, "{}[{}]: {}", found.severity(), found.code().name(), found.message()).unwrap();
        show(&mut out, found.location(), "");
        found.related().iter().for_each(|related| show(&mut out, related.location(), related.message()));
        found.help().into_iter().for_each(|help| writeln!(out, "help: {help}").unwrap());
    }
    out
}
