//! Pointer analysis in Datalog, a set at a time.
#![warn(missing_docs)]

pub mod cli;
pub mod clients;
mod error;
pub mod facts;
pub mod input;
pub mod jvm;
pub mod notation;
pub mod output;
pub mod query;
pub mod solution;
mod union_find;

pub use error::{Error, Result, Warning};
pub use facts::Facts;
pub use solution::Solution;
