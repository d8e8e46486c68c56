//! The list of files that we wrote into a folder: what may be replaced, and whether it is still as written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

pub(crate) const MANIFEST_FILE: &str = ".pointsto-manifest";

/// Files up to this size are always checksummed; larger ones only once their time stamp has changed.
const ALWAYS_CHECKED_BYTES: u64 = 4 << 20;

/// What a folder of ours holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Contents {
    Facts,
    Results,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) struct Checksum {
    bytes: u64,
    crc32: u32,
}

/// File names with their checksums. A file that differs from run to run has none, so that manifests do not.
pub(crate) type Files = BTreeMap<String, Option<Checksum>>;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub contents: Contents,
    pub files: Files,
}

impl Manifest {
    /// The manifest of `folder`, if it has one that is ours.
    pub fn read(folder: &Path) -> Option<Manifest> {
        serde_json::from_slice(&fs::read(folder.join(MANIFEST_FILE)).ok()?).ok()
    }

    /// Writes the manifest, and gives it and its files one time stamp, which an edit then changes.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(MANIFEST_FILE), serde_json::to_vec_pretty(self)?)?;
        let now = SystemTime::now();
        self.paths(folder).try_for_each(|path| File::options().write(true).open(path)?.set_modified(now))
    }

    fn paths(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        self.files.keys().map(String::as_str).chain([MANIFEST_FILE]).map(move |name| folder.join(name))
    }

    /// Whether `name` is a file of ours that still holds what we wrote.
    pub fn is_intact(&self, folder: &Path, name: &str) -> Result<bool> {
        let path = folder.join(name);
        let check = || {
            let found = fs::symlink_metadata(&path)?;
            let Some(written) = self.files.get(name).filter(|_| found.is_file()) else { return Ok(false) };
            let Some(written) = *written else { return Ok(true) };
            let untouched = found.modified()? == fs::metadata(folder.join(MANIFEST_FILE))?.modified()?;
            Ok(found.len() == written.bytes
                && ((untouched && written.bytes > ALWAYS_CHECKED_BYTES) || Checksum::of_file(&path)? == written))
        };
        check().map_err(|cause: io::Error| Error::io("read", &path, &cause))
    }
}

impl Checksum {
    pub fn of_file(path: &Path) -> io::Result<Checksum> {
        let mut sink = Checksummed::new(io::sink());
        io::copy(&mut BufReader::with_capacity(1 << 17, File::open(path)?), &mut sink)?;
        Ok(sink.checksum())
    }
}

/// A writer that takes the checksum of what passes through it.
pub(crate) struct Checksummed<W> {
    inner: W,
    bytes: u64,
    hasher: crc32fast::Hasher,
}

impl<W> Checksummed<W> {
    pub fn new(inner: W) -> Self {
        Checksummed { inner, bytes: 0, hasher: crc32fast::Hasher::new() }
    }

    pub fn checksum(&self) -> Checksum {
        Checksum { bytes: self.bytes, crc32: self.hasher.clone().finalize() }
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_checked_once_its_time_stamp_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Large.csv");
        let fill = |byte: u8| fs::write(&path, vec![byte; ALWAYS_CHECKED_BYTES as usize + 1]).unwrap();
        fill(b'a');
        let files = Files::from([("Large.csv".to_owned(), Some(Checksum::of_file(&path).unwrap()))]);
        let manifest = Manifest { contents: Contents::Results, files };
        manifest.write(folder.path()).unwrap();
        for (byte, is_intact) in [(b'a', true), (b'b', false)] {
            fill(byte);
            assert_eq!(manifest.is_intact(folder.path(), "Large.csv"), Ok(is_intact));
        }
    }
}
