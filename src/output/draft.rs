//! Files that are being written and must not be seen yet.
//!
//! Where the system allows it they have no names until all are whole. Then however the process ends, even by
//! `kill -9`, the system takes their space back. Elsewhere they are written into the staging folder.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::manifest::{Checksum, Checksummed};
use super::staging::Staging;

/// Small enough to stay in the processor's cache between being filled, checksummed and written.
const BUFFER_BYTES: usize = 256 << 10;

pub(super) type DraftFile = BufWriter<Checksummed<File>>;

pub(super) struct Draft<'a> {
    parent: &'a Path,
    /// Tests choose their own.
    create_nameless: fn(&Path) -> Option<File>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    staging: Option<Staging>,
    nameless: Vec<(String, File)>,
    checksums: BTreeMap<String, Checksum>,
}

impl<'a> Draft<'a> {
    /// For output that will be in the folder `parent`.
    pub fn new(parent: &'a Path) -> Self {
        Draft { parent, create_nameless: nameless::create, state: Mutex::default() }
    }

    /// Adds the file `name`. Any number of threads may do so at once.
    pub fn write<T>(&self, name: &str, fill: impl FnOnce(&mut DraftFile) -> io::Result<T>) -> io::Result<T> {
        let (file, is_nameless) = match (self.create_nameless)(self.parent) {
            Some(file) => (file, true),
            None => (File::create(self.staging_folder()?.join(name))?, false),
        };
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, Checksummed::new(file));
        let outcome = fill(&mut out)?;
        let (file, checksum) = out.into_inner()?.finish();
        let mut state = self.state();
        state.checksums.insert(name.to_owned(), checksum);
        state.nameless.extend(is_nameless.then(|| (name.to_owned(), file)));
        Ok(outcome)
    }

    /// The staging folder with all the files in it, and their checksums.
    pub fn finish(self) -> io::Result<(Staging, BTreeMap<String, Checksum>)> {
        let State { staging, nameless, checksums } = std::mem::take(&mut *self.state());
        let staging = staging.map_or_else(|| Staging::new(self.parent), Ok)?;
        nameless.iter().try_for_each(|(name, file)| nameless::name(file, &staging.output().join(name)))?;
        Ok((staging, checksums))
    }

    fn staging_folder(&self) -> io::Result<PathBuf> {
        let mut state = self.state();
        let staging = state.staging.take().map_or_else(|| Staging::new(self.parent), Ok)?;
        Ok(state.staging.insert(staging).output())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, PathBuf, io};

    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        link_to(&file).exists().then_some(file)
    }

    pub fn name(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, link_to(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    /// Without privileges, a file can be named only through this.
    fn link_to(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn name(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::output::destination::file_names;

    #[test]
    fn named_files_serve_where_there_are_no_others_and_go_with_the_draft() {
        let parent = tempfile::tempdir().unwrap();
        let draft = Draft { create_nameless: |_| None, ..Draft::new(parent.path()) };
        for name in ["a", "b"] {
            draft.write(name, |out| out.write_all(name.as_bytes())).unwrap();
        }
        let (staging, checksums) = draft.finish().unwrap();
        assert_eq!(file_names(&staging.output()).unwrap(), Vec::from_iter(checksums.into_keys()));
        assert_eq!(std::fs::read(staging.output().join("b")).unwrap(), b"b");
        drop(staging);
        assert!(file_names(parent.path()).unwrap().is_empty());
    }
}
