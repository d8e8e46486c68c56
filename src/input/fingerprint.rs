//! Hashes of the inputs, by which a later command tells whether they have changed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::facts::TABLE_EXTENSIONS;
use crate::output::manifest::Manifest;

/// An input and the hash of its contents.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Its absolute path.
    pub path: String,
    /// In hexadecimal. For a folder it covers the names and contents of the files that may be read.
    pub sha256: String,
}

impl Fingerprint {
    pub(super) fn of(path: &Path, is_facts: bool) -> Result<Fingerprint> {
        let failed = |cause: io::Error| Error::io("read", path, &cause);
        Ok(Fingerprint {
            path: path.canonicalize().map_err(failed)?.display().to_string(),
            sha256: hash(path, is_facts).map_err(failed)?.iter().map(|byte| format!("{byte:02x}")).collect(),
        })
    }
}

fn hash(path: &Path, is_facts: bool) -> io::Result<[u8; 32]> {
    let mut hasher = Sha256::new();
    if !path.is_dir() {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.update(bytes);
            let read = bytes.len();
            file.consume(read);
        }
        return Ok(hasher.finalize().into());
    }
    // Results that lie in the folder must not change its hash. Beside classes, any other file may be a resource.
    let walk = walkdir::WalkDir::new(path).max_depth(if is_facts { 1 } else { usize::MAX }).follow_links(true);
    let mut linked = FxHashSet::default();
    let mut is_passed_over = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // Links to folders that hold such links would multiply the walk.
        let mut is_repeat = || entry.path_is_symlink() && !linked.insert(entry.path().canonicalize().ok());
        entry.depth() > 0
            && entry.file_type().is_dir()
            && (is_hidden || Manifest::read(entry.path()).is_some() || is_repeat())
    };
    let entries = walk.sort_by_file_name().into_iter().filter_entry(|entry| !is_passed_over(entry)).flatten();
    let is_table = |file: &PathBuf| {
        file.extension().is_some_and(|own| TABLE_EXTENSIONS.iter().any(|table| own.eq_ignore_ascii_case(table)))
    };
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    let files: Vec<PathBuf> = files.filter(|file| !is_facts || is_table(file)).collect();
    let hashes: Vec<_> = files.par_iter().map(|file| hash(file, is_facts)).collect::<io::Result<_>>()?;
    for (file, contents) in files.iter().zip(hashes) {
        hasher.update(file.strip_prefix(path).unwrap_or(file).as_os_str().as_encoded_bytes());
        hasher.update([0]);
        hasher.update(contents);
    }
    Ok(hasher.finalize().into())
}
