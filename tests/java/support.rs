//! What the tests share: the compiled programs, and short ways to extract and to ask.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use pointsto::jvm::{Extraction, Jdk, Options};
use pointsto::{Facts, Solution, Solver};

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

pub fn has_jdk() -> bool {
    Command::new("javac").arg("-version").output().is_ok_and(|output| output.status.success())
}

pub fn files_under(path: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

/// The folder of a program's classes. Each program is a package, so one run of javac compiles them all.
pub fn classes_of(program: &str) -> PathBuf {
    static COMPILED: LazyLock<PathBuf> = LazyLock::new(|| {
        let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("java-programs");
        if classes.exists() {
            fs::remove_dir_all(&classes).unwrap();
        }
        let mut javac = Command::new("javac");
        let output = javac.args(["-g", "-d"]).arg(&classes).args(files_under(&programs())).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        classes
    });
    COMPILED.join(program)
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
