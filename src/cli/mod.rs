//! The command line. Results go to stdout; progress, warnings and errors go to stderr.

mod analyze;
mod arguments;
mod check;
mod compare;
mod dot;
mod limits;
mod manual;
mod memory;
mod print;
mod progress;
mod query;
mod report;
mod rerun;
mod sources;
mod summary;
mod why;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::error::{Error, Result};
use crate::input::Program;
use crate::output::FactFolder;
use crate::{Analysis, Solver};
use arguments::{Cli, Command, ExtractArgs, InputArgs};
pub use limits::StopWhenRefused;
use progress::Status;

const HAS_FINDINGS: u8 = 1;
const BAD_USAGE_OR_INPUT: u8 = 2;

/// Why a command stopped early.
enum Stop {
    Failed(Error),
    /// Writing to stdout failed.
    Output(io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Stop {
        Stop::Output(cause)
    }
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn main() -> ExitCode {
    let error = match run(Cli::parse(), &mut BufWriter::new(io::stdout().lock())) {
        Ok(status) => return status,
        Err(Stop::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Stop::Output(cause)) => Error::io("write to", "stdout".as_ref(), &cause),
        Err(Stop::Failed(error)) => error,
    };
    print::message("error", &error);
    ExitCode::from(BAD_USAGE_OR_INPUT)
}

fn run(cli: Cli, out: &mut impl Write) -> Result<ExitCode, Stop> {
    if matches!(cli.command, Command::Extract(_) | Command::Why(_)) {
        limits::suggest_no_analysis();
    }
    limits::watch(cli.limits)?;
    match cli.command {
        Command::Analyze(args) => analyze::run(&args, out)?,
        Command::Extract(args) => extract(&args, out)?,
        Command::Compare(args) => compare::run(&args, out)?,
        Command::Check(check) => {
            if check::run(&check, out)? {
                return Ok(ExitCode::from(HAS_FINDINGS));
            }
        }
        Command::Report(args) => report::run(&args, out)?,
        Command::Why(args) => why::run(&args, out)?,
        Command::Query(args) => query::run(&args, out)?,
        Command::Completions { shell } => manual::completions(shell, out)?,
        Command::Man => manual::man_page(out)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// Loads the inputs and prints their warnings.
///
/// The program is never dropped: the process ends with the command, and freeing it would only take time.
fn load(args: &InputArgs, status: &Status) -> Result<&'static mut Program> {
    if let Some(threads) = args.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).use_current_thread().build_global();
        pool.map_err(|cause| Error::new(format!("cannot start {threads} threads: {cause}")).help("lower `--threads`"))?;
    }
    status.stage("Loading");
    let program = Box::leak(Box::new(Program::load(&args.inputs())?));
    status.warn(program.warnings());
    limits::suggest_for_jvm_code(program.may_grow());
    Ok(program)
}

fn extract(args: &ExtractArgs, out: &mut impl Write) -> Result<(), Stop> {
    FactFolder::new(&args.output, &args.input.paths_named())?;
    let status = Status::new();
    let program = load(&args.input, &status)?;
    let folder = FactFolder::new(&args.output, &program.files())?;
    if program.may_grow() {
        // Only a solve shows whether the front end has translated all that the analysis reaches.
        let solution = program.solve(&status.solving(Solver::new(Analysis::default()), &Analysis::default()))?;
        status.warn(solution.warnings());
    }
    status.stage("Writing");
    folder.write(program.facts())?;
    drop(status);
    let wrote = args.output.display().to_string();
    Ok(print::labelled(out, &[("Extracted", program.description()), ("Wrote", wrote)])?)
}
