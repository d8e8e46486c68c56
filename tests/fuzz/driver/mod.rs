//! What a target is written against.
//!
//! ```ignore
//! #[test]
//! fn notation() {
//!     fuzz(|fuzzer| {
//!         let seeds = [file("a.pts", "p = &x")];
//!         fuzzer.cases(300).words(&["&", "*"]).run(&seeds, |case| {
//!             case.solve(&mut Program::open(case.path("a.pts"))?).map(drop)
//!         });
//!     });
//! }
//! ```

mod mutate;
mod supervisor;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs, thread};

pub use fastrand::Rng;
use pointsto::input::Program;
use pointsto::{Result, Solution, Solver};
use rustc_hash::FxBuildHasher;

use mutate::Mutator;
use supervisor::{Event, Plan};

/// That of a program's main thread.
const STACK_BYTES: usize = 8 << 20;

/// One of each kind.
pub const ANALYSES: [&str; 9] = [
    "context-insensitive",
    "1-call-site",
    "2-object",
    "2-type",
    "selective-2-object",
    "flow-sensitive",
    "steensgaard",
    "cha",
    "rta",
];

/// One input: the contents of its files, by their paths inside a folder.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// An input of one file.
pub fn file(name: &str, contents: impl Into<Vec<u8>>) -> Files {
    Files::from([(name.into(), contents.into())])
}

/// An input of all the files below `root`.
pub fn folder(root: impl AsRef<Path>) -> Files {
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let paths = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    paths.map(|path| (path.strip_prefix(&root).unwrap().to_owned(), fs::read(&path).unwrap())).collect()
}

/// The whole body of a target's test. `target` makes the seeds and calls [`Fuzzer::run`], or returns to skip.
///
/// It runs in a worker process, which is started again after an abort or a hang.
pub fn fuzz(target: impl FnOnce(Fuzzer) + Send) {
    let test = thread::current().name().expect("a test's thread has its name").to_owned();
    if !supervisor::is_worker() && env::var_os("FUZZ_INPUT").is_none() {
        return supervisor::supervise(&test);
    }
    let fuzzer = || Fuzzer { cases: 200, mutator: Mutator::default() };
    thread::scope(|scope| {
        thread::Builder::new().name(test).stack_size(STACK_BYTES).spawn_scoped(scope, || target(fuzzer())).unwrap();
    });
}

pub struct Fuzzer {
    cases: u64,
    mutator: Mutator,
}

impl Fuzzer {
    /// How many cases run without `FUZZ_SECONDS`.
    pub fn cases(self, cases: u64) -> Fuzzer {
        Fuzzer { cases, ..self }
    }

    /// Tokens to put in, besides those of the seeds.
    pub fn words(mut self, words: &[&str]) -> Fuzzer {
        self.mutator.words.extend(words.iter().map(|word| word.as_bytes().to_vec()));
        self
    }

    /// A mutation that knows the format. It makes two changes in three.
    pub fn mutation(mut self, mutation: impl Fn(&mut Files, &mut Rng) + 'static) -> Fuzzer {
        self.mutator.own = Some(Box::new(mutation));
        self
    }

    /// Gives `check` mutants of `seeds`. It may refuse nine in ten at most, and may not panic, abort or hang.
    pub fn run(self, seeds: &[Files], check: impl Fn(&Case) -> Result<()>) {
        if let Some(saved) = env::var_os("FUZZ_INPUT") {
            return println!("{:?}", check(&Case::new(saved.clone().into(), &folder(saved))));
        }
        let (plan, started) = (Plan::of_worker(), Instant::now());
        // A hook also sees the panics that the product catches.
        panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            Event::Panicked { place, message: panic.payload_as_str().unwrap_or_default().to_owned() }.send();
        }));
        let is_due = |&number: &u64| plan.time.map_or(number < self.cases, |time| started.elapsed() < time);
        for number in (plan.first_case..).take_while(is_due) {
            let files = self.mutator.mutant(seeds, &mut Rng::with_seed(FxBuildHasher.hash_one((plan.seed, number))));
            let case = Case::new(plan.folder_of(number), &files);
            fs::create_dir_all(&case.folder).unwrap();
            for (name, contents) in &files {
                fs::create_dir_all(case.path(name).parent().unwrap()).unwrap();
                fs::write(case.path(name), contents).unwrap();
            }
            Event::Started.send();
            let accepted = matches!(panic::catch_unwind(AssertUnwindSafe(|| check(&case))), Ok(Ok(())));
            Event::Ended { accepted }.send();
        }
    }
}

/// A mutant, written out.
pub struct Case {
    /// Holds its files, and nothing else.
    pub folder: PathBuf,
    choices: RefCell<Rng>,
}

impl Case {
    fn new(folder: PathBuf, files: &Files) -> Case {
        Case { folder, choices: Rng::with_seed(FxBuildHasher.hash_one(files)).into() }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// One of `options`. The choice follows from the input, so a saved input repeats it.
    pub fn pick<'a, T>(&self, options: &'a [T]) -> &'a T {
        &options[self.choices.borrow_mut().usize(..options.len())]
    }

    /// Solves `program` under one kind of analysis.
    pub fn solve(&self, program: &mut Program) -> Result<Solution> {
        program.solve(&Solver::new(self.pick(&ANALYSES).parse()?))
    }
}
