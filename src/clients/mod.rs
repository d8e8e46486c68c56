//! Questions asked of a solution.
