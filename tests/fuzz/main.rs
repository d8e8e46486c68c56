//! Seeded mutational fuzzing of everything that reads input, with one test for each target.
//!
//! | Variable | Effect |
//! |---|---|
//! | none | A fixed number of cases from a fixed seed |
//! | `FUZZ_SECONDS=N` | Each target runs that long, from a fresh seed |
//! | `FUZZ_SEED=N` | The cases of that seed |
//! | `FUZZ_INPUT=DIR` | Runs one saved input, without a worker process; name its target too |
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../facts/doop_files.rs"]
mod doop_files;
mod driver;
mod facts;
mod jvm;
mod llvm;
mod notation;
mod results;
mod taint;
