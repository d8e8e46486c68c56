//! Putting a folder in place whole or not at all, over nothing but an untouched folder of ours.
//!
//! Files are written into a hidden sibling, which is then renamed. Runs with the same parent folder
//! take turns by locking it, and a run locks its sibling so that others can tell it from an abandoned one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::manifest::{Contents, Files, MANIFEST_FILE, Manifest};
use crate::error::{Error, Result};

const STAGING_PREFIX: &str = ".pointsto-partial-";

/// A path that has been checked to be safe to write a folder to.
#[derive(Debug)]
pub(crate) struct Destination {
    /// As the user spelled it.
    shown: PathBuf,
    path: PathBuf,
    contents: Contents,
}

impl Destination {
    /// Makes every check that can be made before there is anything to write.
    pub fn check(shown: &Path, contents: Contents, inputs: &[PathBuf]) -> Result<Destination> {
        let failed = |cause: io::Error| Error::io("write to", shown, &cause);
        let path = match shown.canonicalize() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => std::path::absolute(shown),
            found => found,
        };
        let destination = Destination { shown: shown.to_owned(), path: path.map_err(failed)?, contents };
        let within = |other: &Path| other.canonicalize().is_ok_and(|other| other.starts_with(&destination.path));
        if let Some(input) = inputs.iter().find(|input| within(input)) {
            return Err(destination.refusal(&format!("it holds the input `{}`", input.display())));
        }
        let _turn = lock(destination.parent());
        destination.check_replaceable()?;
        if within(Path::new(".")) || is_mount_point(&destination.path) {
            let problem = format!("cannot replace `{}`: it is the working folder or a mount point", shown.display());
            return Err(
                Error::new(problem).help(format!("name a folder inside it: `-o {}`", shown.join("out").display()))
            );
        }
        let nearest = destination.parent().ancestors().find(|folder| folder.exists());
        tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).map_err(failed)?;
        Ok(destination)
    }

    fn parent(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn refusal(&self, reason: &str) -> Error {
        Error::new(format!("will not write to `{}`: {reason}", self.shown.display()))
            .help("give `-o` a new or empty folder; nothing was changed")
    }

    pub fn failure(&self, cause: &io::Error) -> Error {
        Error::io("write to", &self.shown, cause)
    }

    /// Whether there are files to replace; an error if losing any of them would lose someone's work.
    fn check_replaceable(&self) -> Result<bool> {
        let names = match file_names(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
            Err(cause) if cause.kind() == io::ErrorKind::NotADirectory => return Err(self.refusal("it is a file")),
            names => names.map_err(|cause| self.failure(&cause))?,
        };
        let foreign = |name: &str| self.refusal(&format!("it holds `{name}`, which pointsto did not write"));
        let Some(first) = names.first() else { return Ok(false) };
        let manifest = Manifest::read(&self.path).ok_or_else(|| foreign(first))?;
        if manifest.contents != self.contents {
            return Err(self.refusal(match manifest.contents {
                Contents::Facts => "it is a fact folder",
                Contents::Results => "it is a result folder",
            }));
        }
        for name in names.iter().filter(|&name| name != MANIFEST_FILE) {
            if !manifest.files.contains_key(name) {
                return Err(foreign(name));
            }
            if !manifest.is_intact(&self.path, name)? {
                return Err(self.refusal(&format!("`{name}` has been edited since pointsto wrote it")));
            }
        }
        Ok(true)
    }

    /// Has `fill` write files into an empty folder, and puts that folder in place.
    pub fn write(&self, fill: impl FnOnce(&Path) -> Result<Files>) -> Result<()> {
        let failed = |cause: io::Error| self.failure(&cause);
        fs::create_dir_all(self.parent()).map_err(failed)?;
        let turn = lock(self.parent());
        remove_abandoned(self.parent());
        let staging = self.sibling().map_err(failed)?;
        let _in_use = lock(staging.path());
        drop(turn);

        let manifest = Manifest { contents: self.contents, files: fill(staging.path())? };
        manifest.write(staging.path()).map_err(failed)?;

        let _turn = lock(self.parent());
        // The solve may have taken hours, so the earlier check proves nothing by now.
        let placed =
            if self.check_replaceable()? { self.swap(staging.path()) } else { fs::rename(&staging, &self.path) };
        // Dropping the sibling removes the old files, and must happen during this run's turn.
        drop(staging);
        placed.map_err(failed)
    }

    fn sibling(&self) -> io::Result<tempfile::TempDir> {
        tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(self.parent())
    }

    /// Replaces the old folder: in one step where the file system can, and otherwise by moving it aside first.
    fn swap(&self, new: &Path) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_vendor = "apple"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, new, CWD, &self.path, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        let aside = self.sibling()?;
        let old = aside.path().join("old");
        fs::rename(&self.path, &old)?;
        fs::rename(new, &self.path).or_else(|cause| fs::rename(&old, &self.path).and(Err(cause)))
    }
}

/// The entries of a folder, sorted.
pub(super) fn file_names(folder: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// Holds a lock on `folder` until it is dropped, on file systems that have locks.
fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Removes what killed runs left behind. It can be gigabytes, and is hidden from the user.
fn remove_abandoned(parent: &Path) {
    for name in file_names(parent).unwrap_or_default().iter().filter(|name| name.starts_with(STAGING_PREFIX)) {
        let staging = parent.join(name);
        if File::open(&staging).is_ok_and(|folder| folder.try_lock().is_ok()) {
            // Another user's leftovers may not be ours to remove, which is no reason to fail.
            let _ = fs::remove_dir_all(staging);
        }
    }
}

#[cfg(unix)]
fn is_mount_point(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let device = |path: &Path| fs::metadata(path).map(|found| found.dev());
    matches!((device(path), device(&path.join(".."))), (Ok(own), Ok(parents)) if own != parents)
}

#[cfg(not(unix))]
fn is_mount_point(_: &Path) -> bool {
    false
}

/// The bytes that can still be written to the disk of `folder`, where the system tells.
pub(super) fn free_space(folder: &Path) -> Option<u64> {
    std::cfg_select! {
        unix => rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0).map(|disk| disk.f_bavail * disk.f_frsize),
        _ => None,
    }
}
