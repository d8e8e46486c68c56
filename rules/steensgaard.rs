//! Steensgaard's analysis: an assignment makes two sets equal, where Andersen's makes one include the other.
//!
//! It is the same rules over another data structure. Objects that meet in a variable or a field become one class of a
//! union-find structure, and the objects of a class share their fields. So an assignment unifies only once its
//! source points somewhere, and a cast is a move. `textbook.rs` spells the unification out as rules.

use std::sync::Arc;

use super::context_insensitive::ContextInsensitive;
use crate::engine::Domain;
use crate::program::Program;

/// The data structures that turn the rules into Steensgaard's analysis.
pub fn domain(program: Program) -> Domain {
    Domain::new(program, Arc::new(ContextInsensitive)).unifying()
}
