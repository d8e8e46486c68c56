//! What all benchmarks share: options, processes, the file of measurements, and tables.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod crates;
pub mod files;
pub mod journal;
pub mod pointsto;
pub mod process;
pub mod table;

use std::fs;
use std::path::{self, PathBuf};
use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(clap::Args)]
pub struct Setup {
    /// Keeps the programs, what ran and the measurements for the next time
    #[arg(default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/benchmarks"), value_parser = absolute)]
    pub work: PathBuf,
    /// The binary to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_pointsto"), value_parser = absolute)]
    pub pointsto: PathBuf,
    /// Cargo passes this to a benchmark, but not when it only tests that the benchmark starts.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Setup {
    pub fn run(&self, benchmark: impl FnOnce() -> Result<()>) -> ExitCode {
        if !self.bench {
            return ExitCode::SUCCESS;
        }
        match fs::create_dir_all(&self.work).map_err(Into::into).and_then(|()| benchmark()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::FAILURE
            }
        }
    }
}

/// Commands run in folders of their own.
pub fn absolute(path: &str) -> std::io::Result<PathBuf> {
    path::absolute(path)
}

/// Choosing nothing chooses everything.
pub fn is_chosen(name: &str, chosen: &[String]) -> bool {
    chosen.is_empty() || chosen.iter().any(|choice| choice == name)
}
