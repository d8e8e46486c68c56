//! The file of measurements. Each is appended as it is made, so a benchmark can be cut off and resumed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Result;
use super::process::{Cost, End, Process};

#[derive(Clone, Copy, clap::Args)]
pub struct Effort {
    /// Stop a run after this long. A run that an earlier, lower limit stopped is made again
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub timeout: u64,
    /// Stop a run that holds more memory than this. It counts as failed
    #[arg(long, value_name = "GIB")]
    pub max_memory: Option<u64>,
    /// How many runs each row should have, counting earlier ones. 0 only prints the tables
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub runs: usize,
    /// Measure the chosen rows afresh, failed ones too
    #[arg(long)]
    pub again: bool,
}

/// What is measured.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub program: String,
    pub analysis: String,
    pub tool: String,
}

impl Row {
    pub fn new(program: &str, analysis: &str, tool: &str) -> Row {
        Row { program: program.to_owned(), analysis: analysis.to_owned(), tool: tool.to_owned() }
    }

    /// Names the row's files in its program's folder.
    pub fn file(&self, folder: &Path, extension: &str) -> PathBuf {
        folder.join(format!("{}.{}.{extension}", self.tool.replace(' ', "-"), self.analysis).to_lowercase())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Ending<Figures> {
    Finished(Figures),
    TimedOut,
    Failed(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Measurement<Figures> {
    pub row: Row,
    pub version: String,
    /// Counts from 0. A first run supersedes the row's earlier measurements.
    pub run: usize,
    pub cost: Cost,
    pub ending: Ending<Figures>,
}

impl<Figures> Measurement<Figures> {
    pub fn figures(&self) -> Option<&Figures> {
        match &self.ending {
            Ending::Finished(figures) => Some(figures),
            Ending::TimedOut | Ending::Failed(_) => None,
        }
    }
}

pub struct Journal<Figures> {
    file: File,
    effort: Effort,
    measurements: Vec<Measurement<Figures>>,
    /// How many measurements the file held when it was opened.
    inherited: usize,
}

impl<Figures: Serialize + DeserializeOwned> Journal<Figures> {
    pub fn open(path: &Path, effort: Effort) -> Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let lines = serde_json::Deserializer::from_reader(BufReader::new(&file)).into_iter();
        let measurements: Vec<_> = lines
            .collect::<serde_json::Result<_>>()
            .map_err(|cause| format!("{}: {cause}; delete that line", path.display()))?;
        Ok(Journal { file, effort, inherited: measurements.len(), measurements })
    }

    /// Makes one more run of `row`, unless it has enough. `command` must end with one of `statuses`.
    pub fn measure(
        &mut self,
        row: &Row,
        version: &str,
        log: &Path,
        (command, statuses): (&mut Command, &[i32]),
        read_figures: impl FnOnce() -> Result<Figures>,
    ) -> Result<()> {
        let Some(run) = self.next_run(row, version) else { return Ok(()) };
        eprint!("{}, {}, {}: ", row.program, row.analysis, row.tool);
        let Effort { timeout, max_memory, .. } = self.effort;
        let mebibytes = max_memory.map(|gibibytes| gibibytes * 1024);
        let (end, cost) = Process::start(command, log)?.wait(Duration::from_secs(timeout), mebibytes)?;
        let ending = match end {
            End::Exit(status) if status.code().is_some_and(|code| statuses.contains(&code)) => {
                Ending::Finished(read_figures().map_err(|cause| format!("{cause}; see {}", log.display()))?)
            }
            End::Exit(status) => Ending::Failed(status.to_string()),
            End::TimeLimit => Ending::TimedOut,
            End::MemoryLimit => Ending::Failed(format!("over {} GiB", max_memory.unwrap_or_default())),
        };
        match &ending {
            Ending::Finished(_) => eprintln!("{:.3} s", cost.seconds),
            Ending::TimedOut => eprintln!("unfinished after {timeout} s"),
            Ending::Failed(cause) => eprintln!("{cause}; see {}", log.display()),
        }
        let measurement = Measurement { row: row.clone(), version: version.to_owned(), run, cost, ending };
        self.file.write_all((serde_json::to_string(&measurement)? + "\n").as_bytes())?;
        self.measurements.push(measurement);
        Ok(())
    }

    fn next_run(&self, row: &Row, version: &str) -> Option<usize> {
        let known = &self.measurements[if self.effort.again { self.inherited } else { 0 }..];
        let run = match known.iter().rfind(|last| last.row == *row).filter(|last| last.version == version) {
            None => 0,
            Some(last) => match last.ending {
                Ending::Finished(_) => last.run + 1,
                Ending::TimedOut if last.cost.seconds < self.effort.timeout as f64 => 0,
                Ending::TimedOut | Ending::Failed(_) => return None,
            },
        };
        (run < self.effort.runs).then_some(run)
    }

    /// The row's run of median time, or the slower of the middle two.
    pub fn median(&self, row: &Row) -> Option<&Measurement<Figures>> {
        let mut runs: Vec<_> = self.measurements.iter().filter(|measurement| measurement.row == *row).collect();
        runs.drain(..runs.iter().rposition(|measurement| measurement.run == 0)?);
        runs.sort_by(|a, b| a.cost.seconds.total_cmp(&b.cost.seconds));
        Some(runs[runs.len() / 2])
    }

    /// The tools that have a row for `analysis`, in the order of their first runs.
    pub fn tools_of(&self, analysis: &str) -> Vec<&str> {
        let rows = self.measurements.iter().map(|run| &run.row).filter(|row| row.analysis == analysis);
        let mut seen = BTreeSet::new();
        rows.map(|row| row.tool.as_str()).filter(|&tool| seen.insert(tool)).collect()
    }

    /// The builds that the rows were last measured with.
    pub fn versions(&self) -> String {
        let mut builds = BTreeMap::<&str, BTreeSet<&str>>::new();
        for run in self.measurements.iter().filter_map(|measurement| self.median(&measurement.row)) {
            builds.entry(&run.version).or_default().insert(&run.row.tool);
        }
        let line = |(version, tools)| format!("Build `{version}`: {}.\n\n", Vec::from_iter(tools).join(", "));
        builds.into_iter().map(line).collect()
    }
}
