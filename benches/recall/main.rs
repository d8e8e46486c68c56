//! Holds the methods that real programs run against those that `pointsto` and a peer call reachable.
//!
//! `docs/recall.md` gives the method and the figures.

mod analysers;
mod install;
mod process;
mod programs;
mod record;
mod touched;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::analysers::Outcome;
use crate::programs::{PROGRAMS, Program};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures how many of the methods that real programs run are found reachable. Needs JDK 17 and Maven.
#[derive(Parser)]
struct Arguments {
    /// Keeps the programs, what ran and the peer's results for the next time
    #[arg(default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/recall"))]
    work: PathBuf,
    /// [default: all]
    #[arg(value_parser = PossibleValuesParser::new(PROGRAMS.iter().map(|program| program.name)))]
    programs: Vec<String>,
    /// Leave out the peer, which takes minutes for each program
    #[arg(long)]
    no_peer: bool,
    /// The binary to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_pointsto"))]
    pointsto: PathBuf,
    /// Cargo passes this to a benchmark, but not when it only tests that the benchmark starts.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match if arguments.bench { print_table(&arguments) } else { Ok(()) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn print_table(arguments: &Arguments) -> Result<()> {
    fs::create_dir_all(&arguments.work)?;
    let work = arguments.work.canonicalize()?;
    let jdk = install::jdk_classes(&work)?;
    println!(
        "| Program | Analyser | Application recall | Library recall | JDK recall | Reachable methods \
         | Of the application | Polymorphic calls | May-fail casts | Seconds | Peak MiB |"
    );
    println!("|---|---|{}", "--:|".repeat(9));
    let is_chosen = |program: &&Program| {
        arguments.programs.is_empty() || arguments.programs.iter().any(|name| name == program.name)
    };
    PROGRAMS.iter().filter(is_chosen).try_for_each(|program| {
        print_rows(program, &work, &jdk, arguments).map_err(|error| format!("{}: {error}", program.name).into())
    })
}

fn print_rows(program: &Program, work: &Path, jdk: &BTreeSet<String>, arguments: &Arguments) -> Result<()> {
    let folder = work.join(program.name);
    let installed = install::install(program, &folder)?;
    let ran = cached(&folder.join("ran.json"), || record::record(program, &installed, &folder))?;
    // The JDK's classes hide those of the same name. Classes that are made at run time are in none of the three.
    let application = &install::classes_in(&installed.application)? - jdk;
    let libraries = &(&install::classes_in(&installed.libraries)? - jdk) - &application;
    let parts = [("application", &application), ("library", &libraries), ("jdk", jdk)];

    let print_row = |analyser: &str, outcome: &Outcome| -> Result<()> {
        let mut cells = vec![program.name.to_owned(), analyser.to_owned()];
        for (part, classes) in parts {
            let missed: Vec<_> =
                methods_of(classes, &ran).filter(|method| !outcome.reachable.contains(*method)).collect();
            cells.push(recall(missed.len(), methods_of(classes, &ran).count()));
            let file = format!("missed-{part}-{}.txt", analyser.split(' ').next().unwrap_or(analyser).to_lowercase());
            fs::write(folder.join(file), missed.iter().map(|method| format!("{method}\n")).collect::<String>())?;
        }
        cells.extend(
            [outcome.reachable.len(), methods_of(&application, &outcome.reachable).count()].map(|n| n.to_string()),
        );
        cells.extend([outcome.polymorphic_calls, outcome.may_fail_casts].map(|count| count.to_string()));
        cells.push(format!("{:.1}", outcome.cost.seconds));
        cells.push(outcome.cost.peak_mebibytes.map(|peak| peak.to_string()).unwrap_or_default());
        println!("| {} |", cells.join(" | "));
        Ok(())
    };
    print_row("pointsto", &analysers::pointsto(&arguments.pointsto, program, &installed, &folder)?)?;
    if !arguments.no_peer {
        // The peer's failure is a result too, and as slow to repeat as any.
        let peer = || Ok(analysers::peer(program, &installed, &folder, work).map_err(|error| error.to_string()));
        match cached(&folder.join("peer.json"), peer)? {
            Ok(outcome) => print_row(analysers::PEER, &outcome)?,
            Err(failure) => println!("| {} | {} | {failure} |", program.name, analysers::PEER),
        }
    }
    Ok(())
}

fn methods_of<'a>(classes: &'a BTreeSet<String>, methods: &'a BTreeSet<String>) -> impl Iterator<Item = &'a String> {
    methods.iter().filter(|method| classes.contains(touched::class_of(method)))
}

/// Rounds down, so that 100% means that nothing is missed.
fn recall(missed: usize, ran: usize) -> String {
    let per_mille = (1000 * (ran - missed)).checked_div(ran);
    per_mille.map(|share| format!("{}.{}% of {ran}", share / 10, share % 10)).unwrap_or_default()
}

fn cached<T: Serialize + DeserializeOwned>(file: &Path, compute: impl FnOnce() -> Result<T>) -> Result<T> {
    if !file.exists() {
        fs::write(file, serde_json::to_vec_pretty(&compute()?)?)?;
    }
    serde_json::from_slice(&fs::read(file)?).map_err(|cause| format!("{}: {cause}; delete it", file.display()).into())
}
