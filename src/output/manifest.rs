//! The list of files that we wrote into a folder: what may be replaced, and whether it is still as written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub(super) const MANIFEST_FILE: &str = ".pointsto-manifest";
/// The one file that differs from run to run. It has no checksum, so that manifests do not differ.
pub(crate) const SUMMARY_FILE: &str = "summary.json";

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
pub(super) struct Checksum {
    bytes: u64,
    crc32: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub contents: Contents,
    files: BTreeMap<String, Option<Checksum>>,
    /// The time stamp of the manifest's own file.
    #[serde(skip)]
    stamp: Option<SystemTime>,
}

impl Manifest {
    /// The manifest of `folder`, if it has one that is ours.
    pub fn read(folder: &Path) -> Option<Manifest> {
        let file = File::open(Some(folder.join(MANIFEST_FILE)).filter(|path| path.is_file())?).ok()?;
        let manifest = serde_json::from_reader(BufReader::new(&file)).ok()?;
        Some(Manifest { stamp: file.metadata().and_then(|found| found.modified()).ok(), ..manifest })
    }

    /// Writes the manifest of the files in `folder`, and gives it and them one time stamp, which an edit then changes.
    pub(super) fn write(folder: &Path, contents: Contents, checksums: BTreeMap<String, Checksum>) -> io::Result<()> {
        let files = checksums.into_iter().map(|(name, sum)| (name.clone(), (name != SUMMARY_FILE).then_some(sum)));
        let manifest = Manifest { contents, files: files.collect(), stamp: None };
        fs::write(folder.join(MANIFEST_FILE), serde_json::to_vec_pretty(&manifest)?)?;
        let now = SystemTime::now();
        let mut names = manifest.files.keys().map(String::as_str).chain([MANIFEST_FILE]);
        names.try_for_each(|name| File::options().write(true).open(folder.join(name))?.set_modified(now))
    }

    pub(super) fn lists(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Whether `file`, which is read from where it stands, holds what we wrote as `name`.
    pub fn is_intact(&self, name: &str, file: &File) -> io::Result<bool> {
        let Some(&written) = self.files.get(name) else { return Ok(false) };
        let Some(written) = written else { return Ok(true) };
        let found = file.metadata()?;
        let is_trusted = written.bytes > ALWAYS_CHECKED_BYTES && Some(found.modified()?) == self.stamp;
        Ok(found.len() == written.bytes && (is_trusted || Checksum::of(file)? == written))
    }
}

impl Checksum {
    fn of(file: &File) -> io::Result<Checksum> {
        let mut sink = Checksummed::new(io::sink());
        io::copy(&mut BufReader::with_capacity(1 << 17, file), &mut sink)?;
        Ok(sink.finish().1)
    }
}

/// A writer that takes the checksum of what passes through it.
pub(super) struct Checksummed<W> {
    inner: W,
    bytes: u64,
    hasher: crc32fast::Hasher,
}

impl<W> Checksummed<W> {
    pub fn new(inner: W) -> Self {
        Checksummed { inner, bytes: 0, hasher: crc32fast::Hasher::new() }
    }

    pub fn finish(self) -> (W, Checksum) {
        (self.inner, Checksum { bytes: self.bytes, crc32: self.hasher.finalize() })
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
        let open = || File::open(&path).unwrap();
        let checksums = BTreeMap::from([("Large.csv".to_owned(), Checksum::of(&open()).unwrap())]);
        Manifest::write(folder.path(), Contents::Results, checksums).unwrap();
        let manifest = Manifest::read(folder.path()).unwrap();
        for (byte, is_intact) in [(b'a', true), (b'b', false)] {
            fill(byte);
            assert_eq!(manifest.is_intact("Large.csv", &open()).unwrap(), is_intact);
        }
    }
}
