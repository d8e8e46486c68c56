//! Questions asked of a solution.

mod by_address;
mod calls;
mod casts;
mod differences;
mod escape;
mod finding;
mod heap_graph;
mod id_set;
mod loads;
mod must;
mod object_types;
mod places;
mod taint;
mod unknown;
pub mod why;

pub use calls::calls;
pub use casts::casts;
pub use differences::{Difference, Differences};
pub use escape::escape;
pub use finding::{Finding, Findings, Level, Place, Rule, Step};
pub use loads::loads;
pub use must::must_point_to;
pub(crate) use places::{Places, Stated};
pub(crate) use taint::may_have_flows;
pub use taint::{TaintOptions, TaintRules, taint};
pub use unknown::{Unknown, World};
