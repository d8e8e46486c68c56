//! The command line, run as a user runs it.

mod alias;
mod analyze;
mod bad_input;
mod check;
mod check_extreme;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod extreme;
mod flow;
mod folders;
#[cfg(target_os = "linux")]
mod interruptions;
mod java;
mod limits;
mod manual;
mod observed;
mod query;
mod readme;
mod scope;
#[cfg(feature = "sql")]
mod sql;
mod taint;
mod why;
mod workspace;
