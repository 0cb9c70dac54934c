//! An import from start to end: decode, tell the format, translate, check the result, lay it out.

use etho_compiler::diagnostic::codes;
use etho_compiler::{MemorySources, Sources};
use etho_syntax::{Breaks, Notation, ValueKind};

use crate::Value;
use crate::report::{self, Report};
use crate::{Format, Options, Translation, btcpp, decode, detect, goap, scxml, xml};

/// Translates the file at `path` to an etho source that passes the compiler's checks, but for its `todo`s.
///
/// Files that it includes, and models, are read from `sources` too.
pub fn import(sources: &dyn Sources, path: &str, options: &Options) -> Translation {
    let mut report = Report::default();
    let source = translate(sources, path, options, &mut report).filter(|_| !report.has_errors());
    let notation = if options.json { Notation::Json } else { Notation::Ron };
    let output = source.and_then(|source| write(source, notation, &mut report));
    report.finish(output)
}

fn translate(sources: &dyn Sources, path: &str, options: &Options, report: &mut Report) -> Option<Value> {
    let file = match sources.read(path) {
        Ok(bytes) => decode::add_file(path, &bytes, report)?,
        Err(cause) => {
            let file = report.files.add(path, "".into());
            report.malformed(report::at(file, 0), format!("cannot read `{path}`: {cause}"));
            return None;
        }
    };
    let format = options.format.map_or_else(|| detect::format(report.files.text(file)), Ok);
    match format.map_err(|message| report.malformed(report::at(file, 0), message)).ok()? {
        Format::GoapSolver => goap::translate(file, report),
        Format::Scxml => scxml::translate(xml::read(file, report)?, report),
        Format::Btcpp => btcpp::translate(xml::read(file, report)?, options, sources, report),
    }
}

/// What the compiler refuses, such as a transition to a state that does not exist, is reported in the original.
fn write(mut source: Value, notation: Notation, report: &mut Report) -> Option<String> {
    // JSON has no comments, so there the ones at the top become `about`.
    if let (Notation::Json, ValueKind::Record(fields), [_, ..]) = (notation, &mut source.kind, &source.comments[..]) {
        fields.insert(0, ("about", Value::text(std::mem::take(&mut source.comments).join("\n"))));
    }
    let printed = source.write(notation);
    let origin = |offset| printed.origin(offset).unwrap_or_default();
    if let Some(place) = printed.lost_comment {
        report
            .ignored(place, "JSON has no comments, so all but those at the top are left out; a `.ron` file keeps them");
    }
    let path = if notation == Notation::Json { "imported.json" } else { "imported.ron" };
    let checked = etho_compiler::check(&MemorySources::new().with(path, printed.text.as_str()), &[path]);
    for error in checked.errors().filter(|error| error.code().name() != codes::UNFINISHED.name()) {
        let help = error.help().map_or(String::new(), |help| format!("; {help}"));
        report.add(error.code(), origin(error.location().bytes().start), format!("{}{help}", error.message()));
    }
    let laid_out = etho_syntax::format(&printed.text, notation, Breaks::Fresh);
    laid_out.map_err(|cause| report.malformed(origin(cause.bytes.start), cause.to_string())).ok()
}
