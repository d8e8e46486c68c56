//! Jars and jmods, and what their manifests say.

use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::Mmap;
use zip::ZipArchive;

use crate::error::{Error, Result};

/// The most that one entry may inflate to. Real class files stay under a few megabytes.
const MAX_ENTRY_BYTES: u64 = 64 << 20;

/// A file's bytes, which all threads read at once.
#[derive(Clone)]
pub(super) struct MappedFile(Arc<Mmap>);

impl MappedFile {
    pub fn open(path: &Path) -> Result<MappedFile> {
        // SAFETY: the map is only read, and inputs are not rewritten during a run, which the JVM assumes as well.
        // A run touches a small part of a JDK of over 100 MB, so reading it whole costs that much more memory.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        Ok(MappedFile(Arc::new(map.map_err(|cause| Error::io("read", path, &cause))?)))
    }
}

impl AsRef<[u8]> for MappedFile {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Reads all that a decompressor gives, within the limit for one entry.
pub(super) fn inflate(reader: impl Read, expected_size: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_size.min(MAX_ENTRY_BYTES) as usize);
    if reader.take(MAX_ENTRY_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_ENTRY_BYTES {
        return Err(std::io::Error::other(format!("it is larger than the limit of {} MiB", MAX_ENTRY_BYTES >> 20)));
    }
    Ok(bytes)
}

pub(super) struct Archive {
    path: PathBuf,
    zip: ZipArchive<Cursor<MappedFile>>,
    pub is_jmod: bool,
}

/// The attributes of a manifest's main section that the launcher acts on.
#[derive(Default)]
pub(super) struct Manifest {
    pub main_class: Option<String>,
    pub class_path: Vec<PathBuf>,
}

fn unreadable(place: impl fmt::Display, cause: impl fmt::Display) -> Error {
    Error::new(format!("cannot read this as a jar: {cause}"))
        .at(place)
        .help("if the file was cut short or damaged, build or download it again")
}

impl Archive {
    pub fn open(path: &Path) -> Result<Archive> {
        let bytes = MappedFile::open(path)?;
        let is_jmod = bytes.as_ref().starts_with(b"JM");
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| unreadable(path.display(), cause))?;
        Ok(Archive { path: path.to_owned(), zip, is_jmod })
    }

    /// The number and the path of every entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &str)> {
        self.zip.file_names_raw().enumerate().filter_map(|(entry, name)| Some((entry, str::from_utf8(name).ok()?)))
    }

    pub fn place(&self, entry: usize) -> String {
        let name = self.zip.name_for_index(entry).and_then(Result::ok).unwrap_or_default();
        format!("{}!/{name}", self.path.display())
    }

    pub fn read(&self, entry: usize) -> Result<Vec<u8>> {
        let mut zip = self.zip.clone();
        let file = zip.by_index(entry).map_err(|cause| unreadable(self.place(entry), cause))?;
        let size = file.size();
        inflate(file, size).map_err(|cause| unreadable(self.place(entry), cause))
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let Some(entry) = self.zip.index_for_name("META-INF/MANIFEST.MF") else { return Ok(Manifest::default()) };
        // A line that starts with a space continues the one before.
        let text = String::from_utf8_lossy(&self.read(entry)?).replace("\r\n", "\n").replace('\r', "\n");
        let text = text.replace("\n ", "");
        let attribute = |wanted: &str| {
            let mut main_section =
                text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
            main_section.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
        };
        let beside_jar = |url: &str| {
            let path = percent_encoding::percent_decode_str(url.strip_prefix("file:").unwrap_or(url));
            self.path.with_file_name(&*path.decode_utf8_lossy())
        };
        Ok(Manifest {
            main_class: attribute("Main-Class").map(str::to_owned),
            class_path: attribute("Class-Path").unwrap_or_default().split_whitespace().map(beside_jar).collect(),
        })
    }
}
