//! What the rules stand on: sets of objects, ascent providers, and the numbering of contexts and objects.
//!
//! Nothing here derives a fact. It knows no programming language and no files.

pub mod aspects;
mod contexts;
mod domain;
mod filters;
pub mod functions;
mod heap;
mod objects;
pub mod policy;
mod project;
pub mod providers;
pub mod shifts;
mod tally;
pub mod tuples;
mod unify;
pub mod values;
pub mod words;

pub use domain::Domain;
pub use objects::Objects;
pub use project::Derived;
pub use tally::Tally;

crate::facts::ids! {
    /// A method's calling context. Each method has its own ids, which lets a variable's cell be found by addition.
    Context;
    /// An allocation site under a heap context.
    Object;
    /// The cell of one variable in one context, or of one field of one object.
    Slot;
}
