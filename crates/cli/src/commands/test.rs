//! `etho test`.

use std::path::{Path, PathBuf};

use etho_export::Interpreter;
use etho_scenario::{Coverage, TestOptions, TestReport, Verdict};
use serde_json::{Value, json};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk, Holds, Kind};
use crate::report::junit::{self, Case};
use crate::report::{self, Format, Message};
use crate::terminal::{self, Colour, Paint, harmless};
use crate::{scenes, watch};

#[derive(clap::Args)]
pub struct Args {
    /// Test files, scenes, folders of them, or sources that have one beside them
    #[arg(required = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Run only the tests with this text in their name
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// How to print the results
    #[arg(long, default_value = "text", value_parser = Format::among(&[Format::Text, Format::Json, Format::Junit]))]
    pub format: Format,
    /// List the nodes, transitions, options and planner actions that no test reached
    #[arg(long)]
    coverage: bool,
    /// Write the coverage to this file in lcov's format
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    lcov: Option<PathBuf>,
    /// Fail if the coverage is below this
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// Run the tests on the exported module, under this interpreter of Lua or Luau
    #[arg(long, value_name = "PROGRAM", value_hint = clap::ValueHint::CommandName)]
    lua: Option<String>,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    force: files::Force,
    #[command(flatten)]
    exclude: files::Exclude,
}

pub fn run(args: &Args) -> Outcome {
    args.lcov.iter().try_for_each(|path| args.force.check(path, Holds::Coverage))?;
    watch::repeat(args.watch, &args.paths, &args.exclude, args.format, |disk| test(args, disk))
}

fn test(args: &Args, disk: &Disk) -> Outcome {
    let beside = args.paths.iter().flat_map(|path| tests_beside(path));
    let found = args.exclude.find(&args.paths.iter().cloned().chain(beside).collect::<Vec<_>>())?;
    let covers = args.coverage || args.lcov.is_some() || args.fail_under.is_some();
    let sources = if covers { disk.names(&found.sources)? } else { Vec::new() };
    let options = TestOptions::new().filter(args.filter.as_deref().unwrap_or("")).covering(&sources);
    let interpreter = args.lua.as_deref().map(Interpreter::find).transpose();
    let mut interpreter = interpreter.map_err(|text| Stop::usage(Message::error("bad-argument", text)))?;
    let peer = interpreter.as_mut().map(|interpreter| interpreter as _);
    let results = etho_scenario::run_tests_with(disk, &disk.names(&found.tests)?, &options, peer);
    // A scene needs the arena, which hosts only etho's own runtime.
    let scenes = if args.lua.is_some() { &[] } else { &found.scenes[..] };

    let mut errors = Message::errors(results.compilation());
    let mut cases = cases(&results, &errors);
    cases.extend(scenes::test(disk, scenes, args.filter.as_deref().unwrap_or(""), &mut errors)?);
    if cases.is_empty() && errors.is_empty() {
        return Err(no_tests(args));
    }
    let coverage = covers.then(|| results.coverage());
    if let Some((coverage, least)) = coverage.zip(args.fail_under).filter(|(found, least)| found.percent() < *least) {
        let text = format!("the coverage is {}, which is below {least}%", report::coverage::percent(coverage));
        errors.push(Message::error("low-coverage", text));
    }
    if let Some(path) = &args.lcov {
        args.force.write(path, Holds::Coverage, results.coverage().lcov())?;
    }
    print(args.format, &cases, &errors, coverage);
    Ok(if errors.is_empty() && cases.iter().all(Case::passed) { Exit::Fine } else { Exit::Failed })
}

/// `guard.test.ron` and `guard.test.json`, where they exist, for `guard.ron`.
fn tests_beside(path: &Path) -> Vec<PathBuf> {
    let is_source = path.is_file() && files::kind(path) == Some(Kind::Source);
    let candidates = ["test.ron", "test.json"].map(|ending| path.with_extension(ending));
    candidates.into_iter().filter(|test| is_source && test.is_file()).collect()
}

fn no_tests(args: &Args) -> Stop {
    Stop::usage(match &args.filter {
        Some(filter) => Message::error("no-tests", format!("no test has `{filter}` in its name")),
        None => Message::error("no-tests", "there are no tests in these paths")
            .help("tests are in files named `NAME.test.ron` or `NAME.test.json`; `etho init DIR` writes one"),
    })
}

fn cases(results: &TestReport, errors: &[Message]) -> Vec<Case> {
    let case = |test: &etho_scenario::TestResult| {
        let verdict = match test.verdict() {
            Verdict::Passed => junit::Verdict::Passed,
            Verdict::Failed(step) => {
                junit::Verdict::Failed(Message::of(step, |file| results.compilation().text(file)).into())
            }
            _ => {
                // If its own file has no errors, those of the behaviors kept it from running.
                let own = errors.iter().any(|error| error.file() == Some(test.file()));
                let blamed =
                    |file: &str| if own { file == test.file() } else { files::kind(file.as_ref()) != Some(Kind::Test) };
                junit::Verdict::Broken(
                    errors.iter().filter(|error| error.file().is_some_and(blamed)).take(10).cloned().collect(),
                )
            }
        };
        Case {
            file: test.file().into(),
            line: test.line(),
            name: test.name().into(),
            verdict,
            duration: test.duration(),
        }
    };
    results.tests().iter().map(case).collect()
}

fn print(format: Format, cases: &[Case], errors: &[Message], coverage: Option<&Coverage>) {
    let passed = cases.iter().filter(|case| case.passed()).count();
    let failed = cases.len() - passed;
    let messages: Vec<_> = errors.iter().chain(cases.iter().filter_map(Case::failure)).cloned().collect();
    let summary =
        coverage.map(report::coverage::text).unwrap_or_default() + &format!("{passed} passed, {failed} failed\n");
    match format {
        Format::Json => {
            let test =
                |case: &Case| json!({"file": case.file, "line": case.line, "name": case.name, "passed": case.passed()});
            let (tests, diagnostics) = (cases.iter().map(test).collect::<Value>(), report::to_json(&messages));
            let mut result = json!({"passed": passed, "failed": failed, "tests": tests, "diagnostics": diagnostics});
            if let Some(coverage) = coverage {
                result["coverage"] = report::coverage::json(coverage);
            }
            terminal::out_json(&result);
        }
        Format::Junit => {
            terminal::out(junit::render(cases));
            report::print(&messages, Format::Text);
            terminal::err(summary);
        }
        _ => {
            terminal::out(cases.iter().map(line).collect::<String>() + "\n");
            report::print(&messages, Format::Text);
            terminal::out(summary);
        }
    }
}

fn line(case: &Case) -> String {
    let (colour, word) = match case.verdict {
        junit::Verdict::Passed => (Colour::Green, "ok     "),
        junit::Verdict::Failed(_) => (Colour::Red, "FAILED "),
        junit::Verdict::Broken(_) => (Colour::Red, "NOT RUN"),
    };
    let name = if case.name == case.file { String::new() } else { format!(": {}", harmless(&case.name)) };
    format!("{} {}{name}\n", Paint::stdout().apply(colour, word), harmless(&case.file))
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}
