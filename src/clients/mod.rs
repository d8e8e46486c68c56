//! Questions asked of a solution.

mod differences;
mod unknown;

pub use differences::{Difference, Differences};
pub use unknown::Unknown;
