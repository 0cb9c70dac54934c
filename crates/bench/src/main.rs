//! Times etho beside hand-written code and other libraries: `cargo run --release -p etho-bench`.
//!
//! To add measurements, write a module that returns [`Workload`]s and name it in [`workloads`].

mod battle;
mod behaviors;
mod checking;
mod crowds;
mod editing;
mod harness;
mod live;
mod planning;
mod world;

use std::process::ExitCode;

use clap::Parser;

use harness::{Settings, Workload};

fn workloads() -> Vec<Workload> {
    let mut all = Vec::new();
    all.extend(crowds::workloads());
    all.extend(planning::workloads());
    all.extend(live::workloads());
    all.extend(checking::workloads());
    all.extend(editing::workloads());
    all.extend(world::workloads());
    all.extend(battle::workloads());
    all
}

/// Times etho beside its peers. Sides take turns, and each figure is a median.
#[derive(Parser)]
struct Arguments {
    /// The workloads to run, by name or the start of a name (default: all)
    workloads: Vec<String>,
    /// The sides to run, separated by commas (default: all)
    #[arg(long, value_delimiter = ',')]
    sides: Vec<String>,
    /// A program for the workload `hosts`; the script crates/bench/hosts builds them and gives these
    #[arg(long, value_name = "NAME=COMMAND")]
    host: Vec<String>,
    /// Print `{workload: {side: time}}` instead of a table
    #[arg(long)]
    json: bool,
    /// Check that the sides agree, with small crowds and rough timings
    #[arg(long)]
    quick: bool,
    /// How many turns each side takes
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Count the thread's processor time rather than time on the wall, for a busy machine
    #[arg(long)]
    cpu_time: bool,
    /// Also draw the ratios to hand-written code in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<std::path::PathBuf>,
    /// List the workloads
    #[arg(long)]
    list: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut chosen = workloads();
    if let Some(unknown) = arguments.workloads.iter().find(|name| !chosen.iter().any(|w| w.name.starts_with(*name))) {
        eprintln!("error: no workload is named `{unknown}`; --list shows them");
        return ExitCode::from(2);
    }
    if !arguments.workloads.is_empty() {
        chosen.retain(|workload| arguments.workloads.iter().any(|name| workload.name.starts_with(name)));
    }
    if arguments.list {
        chosen.iter().for_each(|workload| println!("{:<14}{}", workload.name, workload.about));
        return ExitCode::SUCCESS;
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean little without --release");
    }

    let settings = Settings {
        quick: arguments.quick,
        rounds: arguments.rounds.unwrap_or(if arguments.quick { 3 } else { 21 }),
        cpu_time: arguments.cpu_time,
        sides: arguments.sides,
        hosts: arguments.host,
    };
    let mut reports = Vec::new();
    let mut status = ExitCode::SUCCESS;
    for workload in &chosen {
        match workload.measure(&settings) {
            Ok(report) if report.figures.is_empty() => {}
            Ok(report) if arguments.json => reports.push(report),
            Ok(report) => {
                println!("{report}");
                reports.push(report);
            }
            Err(disagreement) => {
                eprintln!("error: {}: {disagreement}", workload.name);
                status = ExitCode::FAILURE;
            }
        }
    }
    if arguments.json {
        println!("{:#}", harness::json(&reports));
    }
    if let Some(path) = &arguments.chart
        && let Err(error) = std::fs::write(path, harness::chart(&reports))
    {
        eprintln!("error: cannot write `{}`: {error}", path.display());
        return ExitCode::from(2);
    }
    if reports.is_empty() && status == ExitCode::SUCCESS {
        match settings.sides.join("` or `") {
            sides if sides.is_empty() => eprintln!("error: no host is given; the script crates/bench/hosts runs them"),
            sides => eprintln!("error: these workloads have no side named `{sides}`"),
        }
        return ExitCode::from(2);
    }
    status
}
