//! Jars, wars and jmods, on disk or inside each other.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use zip::ZipArchive;

use super::tree::Stored;
use crate::error::{Error, Result};

/// The most that a class or resource may inflate to. Real class files stay under a few megabytes.
pub(super) const MAX_ENTRY_BYTES: u64 = 64 << 20;
/// The most that an archive inside another may inflate to.
const MAX_NESTED_BYTES: u64 = 512 << 20;
/// The most that the archives inside archives and the classes of the inputs may inflate to, in all.
const MAX_TOTAL_BYTES: u64 = 2 << 30;
/// Beyond that total, how many times their size on disk all archives may inflate to. Real jars stay under 10.
const MAX_RATIO: u64 = 100;
/// How many archives may lie round a file: a jar in a war in an ear in a zip.
const MAX_DEPTH: usize = 4;

/// A file's bytes, which all threads read at once.
#[derive(Clone)]
pub(super) enum Bytes {
    Mapped(Arc<Mmap>),
    Inflated(Arc<Vec<u8>>),
}

impl Bytes {
    pub fn of_file(path: &Path) -> Result<Bytes> {
        // SAFETY: the map is only read, and inputs are not rewritten during a run, which the JVM assumes as well.
        // A run touches a small part of the JDK. On ANTLR with JDK 17, memory peaks at 300 MB with the map and at 410 MB
        // with a plain read, in the same time.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        Ok(Bytes::Mapped(Arc::new(map.map_err(|cause| Error::io("read", path, &cause))?)))
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        match self {
            Bytes::Mapped(map) => map,
            Bytes::Inflated(bytes) => bytes,
        }
    }
}

/// Reads all that a decompressor makes of `packed` bytes, which must not be more than the `size` that was declared.
pub(super) fn inflate(reader: impl Read, packed: u64, size: u64) -> std::io::Result<Vec<u8>> {
    const BEST_DEFLATE_RATIO: u64 = 1032;
    let mut bytes = Vec::with_capacity(size.min(packed.saturating_mul(BEST_DEFLATE_RATIO)) as usize);
    if reader.take(size + 1).read_to_end(&mut bytes)? as u64 > size {
        return Err(std::io::Error::other("an entry is larger than it says"));
    }
    Ok(bytes)
}

pub(super) struct Archive {
    place: String,
    /// 1 for a file on disk.
    depth: usize,
    zip: ZipArchive<Cursor<Bytes>>,
    pub is_jmod: bool,
    /// Its size on disk; nothing if it lies in another archive.
    disk_bytes: u64,
    /// What the entries that are small enough to be read say that they inflate to.
    readable_bytes: u64,
}

/// How much the archives of one run have been found to hold.
#[derive(Default)]
pub(super) struct Inflation {
    disk_bytes: u64,
    readable_bytes: u64,
    kept_bytes: u64,
}

impl Inflation {
    /// Any entry may be read in search of a class or its name, so this bounds the time.
    pub fn count_archive(&mut self, archive: &Archive) -> Result<()> {
        self.disk_bytes += archive.disk_bytes;
        self.readable_bytes += archive.readable_bytes;
        if self.readable_bytes <= MAX_TOTAL_BYTES.max(MAX_RATIO * self.disk_bytes) {
            return Ok(());
        }
        let limit = format!("{} GiB or {MAX_RATIO} times their size", MAX_TOTAL_BYTES >> 30);
        Err(beyond_limit(archive.place.clone(), format!("the archives inflate to more than the limit of {limit}")))
    }

    /// Counts a file that stays in memory.
    pub fn count_kept(&mut self, stored: &Stored) -> Result<()> {
        let Stored::Archive(archive, entry) = stored else { return Ok(()) };
        self.kept_bytes = self.kept_bytes.saturating_add(archive.size(*entry)?);
        if self.kept_bytes <= MAX_TOTAL_BYTES {
            return Ok(());
        }
        let limit = MAX_TOTAL_BYTES >> 30;
        let problem = format!("the classes and nested archives inflate to more than the limit of {limit} GiB");
        Err(beyond_limit(stored.place(), problem))
    }
}

fn unreadable(place: impl fmt::Display, cause: impl fmt::Display) -> Error {
    Error::new(format!("cannot read this as a jar: {cause}"))
        .at(place)
        .help("if the file was cut short or damaged, build or download it again")
}

fn beyond_limit(place: String, problem: String) -> Error {
    Error::new(problem).at(place).help("unpack the archive and give the folder")
}

impl Archive {
    pub fn open(stored: &Stored) -> Result<Arc<Archive>> {
        let place = stored.place();
        let (bytes, depth) = match stored {
            Stored::File(path) => (Bytes::of_file(path)?, 1),
            Stored::Archive(outer, entry) if outer.depth < MAX_DEPTH => {
                (Bytes::Inflated(outer.read(*entry, MAX_NESTED_BYTES)?.into()), outer.depth + 1)
            }
            _ => return Err(beyond_limit(place, format!("archives nest deeper than the limit of {MAX_DEPTH}"))),
        };
        let is_jmod = bytes.as_ref().starts_with(b"JM");
        let length = bytes.as_ref().len() as u64;
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| unreadable(&place, cause))?;
        let (mut packed_bytes, mut readable_bytes) = (0_u64, 0);
        for entry in 0..zip.len() {
            let entry = zip.by_index_data(entry).map_err(|cause| unreadable(&place, cause))?;
            packed_bytes = packed_bytes.saturating_add(entry.compressed_size());
            readable_bytes += if entry.size() <= MAX_ENTRY_BYTES { entry.size() } else { 0 };
        }
        // Unlike the library's own test, this touches no page outside the index.
        if packed_bytes > length {
            return Err(unreadable(&place, "its entries overlap, or claim more bytes than the file has"));
        }
        let disk_bytes = if depth == 1 { length } else { 0 };
        Ok(Arc::new(Archive { place, depth, zip, is_jmod, disk_bytes, readable_bytes }))
    }

    /// The number and the path of every entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
        self.zip.file_names_raw().map(String::from_utf8_lossy).enumerate()
    }

    pub fn place(&self, entry: usize) -> String {
        let name = self.zip.name_for_index(entry).and_then(Result::ok).unwrap_or_default();
        format!("{}!/{name}", self.place)
    }

    /// What the entry says that it inflates to.
    pub fn size(&self, entry: usize) -> Result<u64> {
        Ok(self.zip.by_index_data(entry).map_err(|cause| unreadable(self.place(entry), cause))?.size())
    }

    pub fn read(&self, entry: usize, limit: u64) -> Result<Vec<u8>> {
        let size = self.size(entry)?;
        if size > limit {
            let problem = format!("this entry inflates to more than the limit of {} MiB", limit >> 20);
            return Err(beyond_limit(self.place(entry), problem));
        }
        let mut zip = self.zip.clone();
        let file = zip.by_index(entry).map_err(|cause| unreadable(self.place(entry), cause))?;
        let packed = file.compressed_size();
        inflate(file, packed, size).map_err(|cause| unreadable(self.place(entry), cause))
    }
}
