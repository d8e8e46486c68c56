//! Repeating the run that wrote a result folder, after checking that its inputs are still the same.

use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::arguments::InputArgs;
use super::progress::Status;
use super::{load, print};
use crate::error::{Error, Result};
use crate::input::{Fingerprint, Program};
use crate::jvm::{Jdk, JdkIdentity};
use crate::query::Results;
use crate::{Analysis, Solution, Solver};

const ANALYZE_AGAIN: &str =
    "`why` solves the program again, so it needs the same inputs; restore them, or analyze again";

/// What `summary.json` says of its run.
#[derive(Deserialize)]
struct Summary {
    program: String,
    inputs: Vec<Fingerprint>,
    options: Options,
    directory: Option<PathBuf>,
    jdk: Option<JdkIdentity>,
    reachable_methods: u64,
    call_edges: u64,
    var_points_to: u64,
}

#[derive(Deserialize)]
struct Options {
    analysis: String,
    field_insensitive: bool,
    inputs: Vec<PathBuf>,
    lib: Vec<PathBuf>,
    jdk: Option<PathBuf>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    define: Vec<String>,
    #[serde(default)]
    clang_arg: Vec<String>,
    main: Vec<String>,
    entry: Vec<String>,
    library: bool,
    facts: Vec<PathBuf>,
}

pub(super) struct Rerun {
    summary: Summary,
    pub analysis: Analysis,
    /// What relative paths start from.
    directory: PathBuf,
}

impl Rerun {
    pub fn of(results: &Results, folder: &Path) -> Result<Rerun> {
        let summary: Summary = results.summary()?;
        let analysis = summary.options.analysis.parse()?;
        // A project that has moved as a whole is found from the working directory. The hashes then decide.
        let has_inputs =
            |directory: &PathBuf| summary.options.inputs.iter().all(|input| directory.join(input).exists());
        let directory = summary.directory.iter().cloned().chain(env::current_dir().ok()).find(has_inputs);
        let has_moved = directory.is_some() && directory != summary.directory;
        match (directory, summary.inputs.iter().find(|input| !has_moved && !Path::new(&input.path).exists())) {
            (_, Some(missing)) => {
                Err(Error::new("this input of the analysis is missing").at(&missing.path).help(ANALYZE_AGAIN))
            }
            (Some(directory), None) => Ok(Rerun { summary, analysis, directory }),
            (None, None) => Err(Error::new("the inputs of the analysis are missing from the paths that it was given")
                .at(folder.display())
                .help("run `why` in the directory where `analyze` ran, or analyze again")),
        }
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.summary.options.inputs.iter().map(|input| self.directory.join(input)).collect()
    }

    /// Changes the working directory to that of the first run, since its options may hold relative paths.
    pub fn solve(&self, status: &Status) -> Result<(&'static mut Program, &'static Solution)> {
        env::set_current_dir(&self.directory).map_err(|cause| Error::io("enter", &self.directory, &cause))?;
        let Summary { options, .. } = &self.summary;
        let args = InputArgs {
            paths: options.inputs.clone(),
            libraries: options.lib.clone(),
            jdk: self.jdk()?.or_else(|| options.jdk.clone()),
            includes: options.include.clone(),
            defines: options.define.clone(),
            clang_arguments: options.clang_arg.clone(),
            mains: options.main.clone(),
            entries: options.entry.clone(),
            library: options.library,
            extra_facts: options.facts.clone(),
            ..InputArgs::default()
        };
        let program = load(&args, status).inspect_err(|_| {
            print::message("note", &"the inputs loaded when they were analysed, so they may have changed since");
        })?;
        self.check(program)?;
        let solver =
            Solver::new(self.analysis.clone()).field_insensitive(options.field_insensitive).keep_contexts(true);
        // Never dropped, since the process ends with the answer.
        let solution = Box::leak(Box::new(program.solve(&status.solving(solver, &self.analysis))?));
        let (counts, written) = (solution.counts(), &self.summary);
        if (counts.reachable_methods, counts.call_edges, counts.var_points_to)
            != (written.reachable_methods, written.call_edges, written.var_points_to)
        {
            status.warn(&[Error::new(
                "solving again does not give the results in the folder; the answer is for the new ones",
            )
            .help("pointsto or a compiler has changed since; analyze again")]);
        }
        Ok((program, solution))
    }

    /// The home of the JDK that was analysed: where it was then, or else the default one if that is the same.
    fn jdk(&self) -> Result<Option<PathBuf>> {
        let Some(analysed) = &self.summary.jdk else { return Ok(None) };
        let found = [Jdk::Home(analysed.home.clone().into()), Jdk::Default].map(|jdk| jdk.identity().ok().flatten());
        if let Some(same) = found.iter().flatten().find(|jdk| jdk.is_like(analysed)) {
            return Ok(Some(same.home.clone().into()));
        }
        let problem = match &found[0] {
            None => format!("the JDK of the analysis, {}, is missing", analysed.version),
            Some(now) if now.version == analysed.version => {
                "the classes of the JDK have changed since the analysis".into()
            }
            Some(now) => {
                format!("the JDK has changed since the analysis, from {} to {}", analysed.version, now.version)
            }
        };
        Err(Error::new(problem).at(&analysed.home).help("point `JAVA_HOME` at the same JDK, or analyze again"))
    }

    fn check(&self, program: &Program) -> Result<()> {
        let (then, now) = (&self.summary.inputs, program.fingerprints()?);
        let only_in = |these: &'_ [Fingerprint], others: &[Fingerprint]| {
            these.iter().find(|it| others.iter().all(|other| other.sha256 != it.sha256)).map(|it| it.path.clone())
        };
        let swapped =
            now.iter().zip(then).find(|(now, then)| now.sha256 != then.sha256).map(|(now, _)| now.path.clone());
        let (problem, path) = match (only_in(&now, then), only_in(then, &now), swapped) {
            (Some(new), None, _) => ("this input has been added since the analysis", new),
            (None, Some(gone), _) => ("this input of the analysis is missing", gone),
            (Some(path), ..) | (.., Some(path)) => ("this input has changed since the analysis", path),
            // A summary that does not identify its JDK still gives the version here.
            _ if self.summary.directory.is_none() && program.description() != self.summary.program => {
                let (then, now) = (&self.summary.program, program.description());
                return Err(Error::new(format!("the analysis had {then}, but now there are {now}")).help(ANALYZE_AGAIN));
            }
            _ => return Ok(()),
        };
        Err(Error::new(problem).at(path).help(ANALYZE_AGAIN))
    }
}
