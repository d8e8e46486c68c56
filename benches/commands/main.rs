//! Measures every reader, writer and command of `pointsto`, on a tiny input and on a large one.
//!
//! `docs/benchmarks.md` gives the method.

#[path = "../common/mod.rs"]
mod common;
mod inputs;
#[path = "../jvm/mod.rs"]
mod jvm;
mod questions;
mod tables;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use serde::{Deserialize, Serialize};

use crate::common::journal::{Effort, Journal, Row};
use crate::common::{Result, Setup, files, pointsto, process};
use crate::inputs::{Input, SIZES, Size};
use crate::questions::Names;

/// The parts of the benchmark, which are its tables.
const READERS: &str = "Readers";
const WRITERS: &str = "Writers";
const QUESTIONS: &str = "Questions";

/// Measures every reader, writer and command. Needs JDK 17, Maven and clang.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// Measure the inputs of one size alone
    #[arg(long)]
    only: Option<Size>,
    /// A large folder of Doop's facts
    #[arg(long, value_name = "PATH", value_parser = common::absolute)]
    doop: Option<PathBuf>,
    #[command(flatten)]
    effort: Effort,
}

/// What a run read or wrote, where that is its point.
#[derive(Default, Serialize, Deserialize)]
struct Figures {
    bytes: Option<u64>,
    /// Of reading or writing alone.
    seconds: Option<f64>,
    /// Of `cp` on what was written.
    copy_seconds: Option<f64>,
}

fn main() -> ExitCode {
    let Arguments { setup, only, doop, effort } = Arguments::parse();
    setup.run(|| {
        let mut journal = Journal::open(&setup.work.join("commands.jsonl"), effort)?;
        for size in SIZES.into_iter().filter(|&size| effort.runs > 0 && only.is_none_or(|only| only == size)) {
            let folder = setup.work.join("commands").join(size.name());
            fs::create_dir_all(&folder)?;
            let version = pointsto::version(&setup.pointsto)?;
            let mut bench =
                Bench { binary: &setup.pointsto, version, runs: effort.runs, journal: &mut journal, size, folder };
            let program = size.program(&bench.folder)?;
            bench.writers(&program)?;
            bench.questions(&program)?;
            bench.readers(&size.inputs(&bench.folder, doop.as_deref())?)?;
            fs::remove_dir_all(bench.folder.join(OUTPUT))?;
        }
        let tables = tables::all(&journal);
        print!("{tables}");
        Ok(fs::write(setup.work.join("commands.md"), tables)?)
    })
}

/// What the commands write, under the folder in which they run.
const OUTPUT: &str = "output";
const RESULTS: &str = "output/results";
const FACTS: &str = "output/facts";
const SCRATCH: &str = "output/scratch";

struct Bench<'a> {
    binary: &'a Path,
    version: String,
    runs: usize,
    journal: &'a mut Journal<Figures>,
    size: Size,
    folder: PathBuf,
}

impl Bench<'_> {
    fn command(&self, words: &str, arguments: &[OsString]) -> Command {
        let mut command = Command::new(self.binary);
        command.current_dir(&self.folder).args(words.split_whitespace()).args(arguments);
        command
    }

    fn measure(
        &mut self,
        part: &str,
        name: &str,
        mut command: Command,
        read: impl Fn() -> Result<Figures>,
    ) -> Result<()> {
        let row = Row::new(self.size.name(), part, name);
        let statuses: &[_] = if name.starts_with("check") { &[0, 1] } else { &[0] };
        let log = row.file(&self.folder, "log");
        (0..self.runs)
            .try_for_each(|_| self.journal.measure(&row, &self.version, &log, (&mut command, statuses), &read))
    }

    /// Leaves the results and the facts, which the other parts read.
    fn writers(&mut self, program: &[OsString]) -> Result<()> {
        let [results, facts, scratch] = [RESULTS, FACTS, SCRATCH].map(|name| self.folder.join(name));
        let to_scratch =
            |options, program| self.command(&format!("analyze {options} --scope all -o {SCRATCH}"), program);
        let written_whole = self.size.program_written_whole(&self.folder)?;
        let all_variables = to_scratch("--relations VarPointsTo", &written_whole);
        let contexts = to_scratch("-a 1-call-site --contexts --relations CallGraph,Reachable", program);
        self.measure(WRITERS, "analyze --scope all, VarPointsTo", all_variables, || {
            written(&scratch).and_then(|figures| copied(&scratch, figures))
        })?;
        self.measure(WRITERS, "analyze --contexts, calls", contexts, || written(&scratch))?;

        self.measure_and_keep("analyze -o", RESULTS, program, || written(&results))?;
        self.measure_and_keep("extract -o", FACTS, program, || sized(&facts))?;
        let report = self.command(&format!("report {RESULTS} -o {OUTPUT}/report.html"), &[]);
        let page = self.folder.join(OUTPUT).join("report.html");
        self.measure(WRITERS, "report", report, || sized(&page))
    }

    fn measure_and_keep(
        &mut self,
        name: &str,
        output: &str,
        program: &[OsString],
        read: impl Fn() -> Result<Figures>,
    ) -> Result<()> {
        let words = format!("{name} {output}");
        self.measure(WRITERS, name, self.command(&words, program), read)?;
        // A benchmark that resumes may have the row, but not what it wrote.
        if !self.folder.join(output).exists() {
            process::run(&mut self.command(&words, program), &self.folder.join("again.log"))?;
        }
        Ok(())
    }

    fn questions(&mut self, program: &[OsString]) -> Result<()> {
        for words in questions::OF_PROGRAM {
            self.measure(QUESTIONS, words, self.command(words, program), || Ok(Figures::default()))?;
        }
        for (words, names) in Names::from(&self.folder.join(RESULTS))?.questions() {
            let command = self.command(&words.replacen(' ', &format!(" {RESULTS} "), 1), &names);
            self.measure(QUESTIONS, words, command, || Ok(Figures::default()))?;
        }
        Ok(())
    }

    fn readers(&mut self, inputs: &[Input]) -> Result<()> {
        let scratch = self.folder.join(SCRATCH);
        for Input { kind, path, options } in inputs {
            let path = self.folder.join(path);
            let words = format!("analyze {options} --relations Reachable -o {SCRATCH}");
            let read = || Ok(Figures { seconds: Some(seconds(&scratch, "load")?), ..sized(&path)? });
            self.measure(READERS, kind, self.command(&words, &[path.clone().into()]), read)?;
        }
        Ok(())
    }
}

fn seconds(results: &Path, stage: &str) -> Result<f64> {
    let summary: serde_json::Value = pointsto::summary(results)?;
    Ok(summary["seconds"][stage].as_f64().ok_or("summary.json has no such time")?)
}

fn sized(path: &Path) -> Result<Figures> {
    Ok(Figures { bytes: Some(files::size(path)?), ..Figures::default() })
}

fn written(results: &Path) -> Result<Figures> {
    Ok(Figures { seconds: Some(seconds(results, "write")?), ..sized(results)? })
}

/// Both files are deleted, so that flushing them does not slow the next run.
fn copied(results: &Path, figures: Figures) -> Result<Figures> {
    let mut copy = Command::new("cp");
    copy.current_dir(results).args(["--reflink=never", "VarPointsTo.csv", "copy"]);
    let copy_seconds = Some(process::run(&mut copy, &results.join("copy.log"))?.seconds);
    fs::remove_dir_all(results)?;
    Ok(Figures { copy_seconds, ..figures })
}
