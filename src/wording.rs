//! Numbers in sentences.

use indicatif::HumanCount;

/// `1 method`, `1,024 methods`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
