//! Reading several files of a folder that another run may replace meanwhile.

use std::path::Path;

use same_file::Handle;

/// What `read` gives, if `folder` was one and the same folder all along.
pub(crate) fn unless_replaced<T>(folder: &Path, read: impl FnOnce() -> T) -> Option<T> {
    // A handle keeps the folder open, so no later folder gets its identity.
    let identity = || folder.is_dir().then(|| Handle::from_path(folder).ok()).flatten();
    let before = identity();
    let outcome = read();
    (identity() == before).then_some(outcome)
}

/// Repeats `read` until no run replaces `folder` during it.
pub(crate) fn from_one_folder<T>(folder: &Path, read: impl Fn() -> T) -> T {
    loop {
        if let Some(outcome) = unless_replaced(folder, &read) {
            return outcome;
        }
    }
}
