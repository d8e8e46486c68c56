//! Questions asked of a result folder.
