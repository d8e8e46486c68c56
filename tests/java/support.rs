//! What the tests share: the compiled programs, and short ways to extract and to ask.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pointsto::jvm::{Extraction, Jdk, Options};
use pointsto::{Facts, Solution, Solver};
use tempfile::TempDir;

use crate::assembler::{ANY, Class, Entry, Index, OBJECT, PUTSTATIC, STATIC, jar};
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

pub fn write_jar(path: &Path, entries: &[Entry]) -> PathBuf {
    fs::write(path, jar(entries)).unwrap();
    path.to_owned()
}

/// The entries as `app.jar`, which lasts as long as the folder.
pub fn saved(entries: &[Entry]) -> (TempDir, Options) {
    let folder = TempDir::new().unwrap();
    let options = without_jdk(write_jar(&folder.path().join("app.jar"), entries));
    (folder, options)
}

#[track_caller]
pub fn assert_warns(options: &Options, parts: &[&str]) {
    let warnings: Vec<_> = extract(options).warnings().iter().map(ToString::to_string).collect();
    assert!(matches!(&warnings[..], [only] if parts.iter().all(|part| only.contains(part))), "{warnings:?}");
}

/// A class `Main` to be filled in, and the instruction that stores into its static field `out`.
pub fn main_class() -> (Class, Vec<u8>) {
    let mut class = Class::new("Main", OBJECT);
    class.declare(STATIC, &format!("out:{ANY}"), &[]);
    let keep = class.op(PUTSTATIC, &format!("Main.out:{ANY}"));
    (class, keep)
}

pub fn with_main(mut class: Class, code: &[u8], handlers: &[[Index; 4]]) -> Entry {
    let code = class.code(code, handlers, &[]);
    class.declare(STATIC, "main([Ljava/lang/String;)V", &[code]);
    class.entry()
}

/// The objects that a static field of `Main` holds.
pub fn held(options: &Options, field: &str) -> Vec<String> {
    let facts = extract(options).into_facts();
    let solution = solve(&facts, "context-insensitive");
    let field = facts.names.fields.find(&format!("<Main: java.lang.Object {field}>")).unwrap();
    let sets = solution.static_fields().iter().filter(|row| row.0 == field);
    sets.flat_map(|row| solution.set(row.1)).map(|&heap| facts.names[heap].to_owned()).collect()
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
