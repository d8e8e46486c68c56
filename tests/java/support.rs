//! What the tests share: the compiled programs, and short ways to extract and to ask.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pointsto::jvm::{Extraction, Jdk, Options};
use pointsto::{Facts, Solution, Solver};

use crate::toolchain::sources;

/// Lists test functions by their names.
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn())] = &[$((stringify!($test), $test)),*];
    };
}
pub(crate) use tests;

pub fn programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java/programs")
}

pub fn files_under(path: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// The folder of a program's package.
pub fn classes_of(program: &str) -> PathBuf {
    sources().iter().find(|source| source.name == program).unwrap().compiled().application.join(program)
}

pub fn without_jdk(input: impl Into<PathBuf>) -> Options {
    Options { inputs: vec![input.into()], jdk: Jdk::None, ..Options::default() }
}

pub fn extract(options: &Options) -> Extraction {
    Extraction::new(options).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn assert_refused(options: &Options, parts: &[&str]) {
    let message = Extraction::new(options).err().expect("an error").to_string();
    assert!(parts.iter().chain(&["help:"]).all(|part| message.contains(part)), "wanted {parts:?} in: {message}");
}

pub fn solve(facts: &Facts, analysis: &str) -> Solution {
    Solver::new(analysis.parse().unwrap()).solve(facts).unwrap()
}

/// Every row, as text.
pub fn rows(facts: &Facts) -> BTreeSet<String> {
    let mut rows = BTreeSet::new();
    for relation in pointsto::facts::RELATIONS {
        (relation.for_each_row)(facts, &mut |cells| {
            let cells = cells.iter().zip(relation.columns).map(|(&cell, column)| facts.names.text(column.kind, cell));
            rows.insert(format!("{}({})", relation.name, cells.collect::<Vec<_>>().join(", ")));
        });
    }
    rows
}
