//! Pointer analysis in Datalog, a set at a time.
#![warn(missing_docs)]

pub mod cli;
pub mod clients;
mod engine;
mod error;
pub mod facts;
mod flow;
mod groups;
pub mod input;
pub mod jvm;
pub mod llvm;
pub mod notation;
mod one_folder;
pub mod output;
mod program;
pub mod query;
#[path = "../rules/mod.rs"]
mod rules;
pub mod solution;
mod solver;
mod union_find;
mod walk;
mod wildcard;
mod wording;

pub use engine::policy::{ContextPolicy, Receiver};
pub use error::{Error, Result, Warning};
pub use facts::Facts;
pub use solution::Solution;
pub use solver::{Analysis, Engine, Growth, Part, Progress, Solver};
