//! Measures whole processes of `pointsto`, Tai-e and SPARK on Java programs.
//!
//! `docs/benchmarks.md` gives the method.

mod chart;
#[path = "../common/mod.rs"]
mod common;
#[path = "../jvm/mod.rs"]
mod jvm;
mod tables;

use std::fs;
use std::process::ExitCode;

use clap::Parser;
use serde::{Deserialize, Serialize};

use crate::common::journal::{Effort, Journal};
use crate::common::{Result, is_chosen};
use crate::jvm::analysers::{ANALYSES, Analysis, Precision, TOOLS, Tool};
use crate::jvm::{Options, Subject};

/// Measures time, memory and precision beside Tai-e and Soot's SPARK. Needs JDK 17 and Maven.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    /// [default: all]
    #[arg(short, long, value_delimiter = ',', value_parser = ANALYSES.map(|analysis| analysis.name))]
    analyses: Vec<String>,
    #[arg(long, value_delimiter = ',', default_values = ["pointsto", "tai-e", "spark"])]
    tools: Vec<Tool>,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Serialize, Deserialize)]
struct Figures {
    precision: Precision,
    /// How many methods of the application were found, and how many ran.
    recall: (usize, usize),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.options.setup.run(|| {
        let work = &arguments.options.setup.work;
        let mut journal = Journal::open(&work.join("speed.jsonl"), arguments.effort)?;
        if arguments.effort.runs > 0 {
            measure(&arguments, &mut journal)?;
        }
        let tables = tables::all(&journal);
        print!("{tables}");
        fs::write(work.join("speed.md"), tables)?;
        Ok(fs::write(work.join("speed.svg"), chart::svg(&journal))?)
    })
}

fn measure(arguments: &Arguments, journal: &mut Journal<Figures>) -> Result<()> {
    arguments.options.for_each_subject(|subject| {
        let mut analyses = ANALYSES.into_iter().filter(|analysis| is_chosen(analysis.name, &arguments.analyses));
        analyses.try_for_each(|analysis| measure_tools(subject, analysis, arguments, journal))
    })
}

/// The tools take turns, so that a machine that slows down slows them all.
fn measure_tools(
    subject: &Subject,
    analysis: Analysis,
    arguments: &Arguments,
    journal: &mut Journal<Figures>,
) -> Result<()> {
    let tools = TOOLS.iter().filter(|tool| arguments.tools.contains(tool) && tool.offers(analysis));
    let mut jobs = tools.map(|tool| tool.job(subject, analysis, &arguments.options)).collect::<Result<Vec<_>>>()?;
    for _ in 0..arguments.effort.runs {
        for job in &mut jobs {
            journal.measure(&job.row, &job.version, &job.output.log, (&mut job.command, &[0]), || {
                let (precision, reachable) = job.output.read()?;
                let missed = job.row.file(&subject.folder, "missed.txt");
                Ok(Figures { precision, recall: subject.recall(&subject.application, &reachable, &missed)? })
            })?;
        }
    }
    Ok(())
}
