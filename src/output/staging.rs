//! The hidden folder in which output waits beside its place, and the step that puts it there.
//!
//! A run locks its staging folder and then marks it. So one that has the mark and no lock is ours, and abandoned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const PREFIX: &str = ".pointsto-partial-";
const MARK: &str = "written-by-pointsto";
/// Holds the output, and after an exchange what that has replaced.
const NEW: &str = "new";
/// Holds the old folder, under its own name, where the file system cannot exchange two folders.
const ASIDE: &str = "aside";

/// Dropping it removes the folder.
pub(super) struct Staging {
    root: PathBuf,
    _in_use: Option<File>,
}

impl Staging {
    pub fn new(parent: &Path) -> io::Result<Staging> {
        let root = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?.keep();
        let staging = Staging { _in_use: lock(&root), root };
        File::create(staging.root.join(MARK))?;
        fs::create_dir(staging.output())?;
        Ok(staging)
    }

    /// The folder for the files.
    pub fn output(&self) -> PathBuf {
        self.root.join(NEW)
    }

    /// Makes the output the folder `place`. Of what is there now, only the files `expendable` go.
    pub fn put_at(self, place: &Path, expendable: &[String]) -> io::Result<()> {
        let Ok(old) = fs::metadata(place) else { return fs::rename(self.output(), place) };
        // Some file systems have no permissions to keep.
        let _ = fs::set_permissions(self.output(), old.permissions());
        let old = if exchange(&self.output(), place) { self.output() } else { self.replace_in_two_steps(place)? };
        for entry in fs::read_dir(&old)? {
            let name = entry?.file_name();
            if !expendable.iter().any(|known| name == known.as_str()) {
                fs::rename(old.join(&name), place.join(&name))?;
            }
        }
        Ok(())
    }

    /// Gives the old folder's new path.
    fn replace_in_two_steps(&self, place: &Path) -> io::Result<PathBuf> {
        fs::create_dir(self.root.join(ASIDE))?;
        let aside = self.root.join(ASIDE).join(place.file_name().unwrap_or_default());
        fs::rename(place, &aside)?;
        fs::rename(self.output(), place)?;
        Ok(aside)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be removed now is left to the next run.
        let _ = remove(&self.root);
    }
}

fn exchange(new: &Path, old: &Path) -> bool {
    std::cfg_select! {
        any(target_os = "linux", target_vendor = "apple") => {
            rustix::fs::renameat_with(rustix::fs::CWD, new, rustix::fs::CWD, old, rustix::fs::RenameFlags::EXCHANGE).is_ok()
        }
        _ => { false }
    }
}

/// Holds a lock on `folder` until it is dropped, on file systems that have locks.
pub(super) fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Removes the staging folders of runs that were killed.
pub(super) fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && entry.path().join(MARK).is_file();
        if is_ours
            && let Ok(folder) = File::open(entry.path())
            && folder.try_lock().is_ok()
        {
            // Another user's leftovers may not be ours to remove, which is no reason to fail.
            let _ = remove(&entry.path());
        }
    }
}

/// A folder that was moved aside for one that never came goes back. The mark goes last, in case this is cut short too.
fn remove(root: &Path) -> io::Result<()> {
    for old in fs::read_dir(root.join(ASIDE)).into_iter().flatten().flatten() {
        let place = root.with_file_name(old.file_name());
        if root.join(NEW).exists() && !place.exists() {
            fs::rename(old.path(), place)?;
        }
    }
    [NEW, ASIDE].map(|part| root.join(part)).iter().filter(|part| part.exists()).try_for_each(fs::remove_dir_all)?;
    let _ = fs::remove_file(root.join(MARK));
    fs::remove_dir(root)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::destination::file_names;

    /// A folder `out` with the file `old`, and a staging folder with the file `new`.
    fn both() -> (tempfile::TempDir, PathBuf, Staging) {
        let parent = tempfile::tempdir().unwrap();
        let (place, staging) = (parent.path().join("out"), Staging::new(parent.path()).unwrap());
        fs::create_dir(&place).unwrap();
        File::create(place.join("old")).unwrap();
        File::create(staging.output().join("new")).unwrap();
        (parent, place, staging)
    }

    #[test]
    fn a_file_that_is_saved_after_the_last_check_is_kept() {
        let (_parent, place, staging) = both();
        File::create(place.join("notes")).unwrap();
        staging.put_at(&place, &["old".to_owned()]).unwrap();
        assert_eq!(file_names(&place).unwrap(), ["new", "notes"]);
    }

    #[test]
    fn two_steps_replace_a_folder_too() {
        let (parent, place, staging) = both();
        remove_abandoned(parent.path());
        staging.replace_in_two_steps(&place).unwrap();
        drop(staging);
        assert_eq!([parent.path(), &place].map(|folder| file_names(folder).unwrap()), [["out"], ["new"]]);
    }
}
