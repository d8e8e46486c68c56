//! Workloads, and what is kept in the work folder.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::Result;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn workload(name: &str) -> PathBuf {
    repository("benches/workloads").join(name)
}

/// Replaces `copy` with a workload's folder.
pub fn copy_workload(name: &str, copy: &Path) -> Result<()> {
    copy_folder(&workload(name), copy)
}

pub fn copy_folder(folder: &Path, copy: &Path) -> Result<()> {
    if copy.exists() {
        fs::remove_dir_all(copy)?;
    }
    for file in files_under(folder)? {
        fs::create_dir_all(copy.join(&file).parent().unwrap_or(copy))?;
        fs::copy(folder.join(&file), copy.join(&file))?;
    }
    Ok(())
}

/// Relative to `folder`, and sorted.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// The bytes of a file, or of all files under a folder.
pub fn size(path: &Path) -> Result<u64> {
    let sizes = WalkDir::new(path)
        .into_iter()
        .map(|entry| Ok(Some(entry?.metadata()?).filter(|it| it.is_file()).map_or(0, |it| it.len())));
    sizes.sum()
}

pub fn cached<T: Serialize + DeserializeOwned>(file: &Path, compute: impl FnOnce() -> Result<T>) -> Result<T> {
    if !file.exists() {
        fs::write(file, serde_json::to_vec_pretty(&compute()?)?)?;
    }
    serde_json::from_slice(&fs::read(file)?).map_err(|cause| format!("{}: {cause}; delete it", file.display()).into())
}

/// Writes an item to a line, and says how many there were.
pub fn write_list(file: &Path, items: impl IntoIterator<Item = impl Display>) -> Result<usize> {
    let lines: Vec<_> = items.into_iter().map(|item| format!("{item}\n")).collect();
    fs::write(file, lines.concat())?;
    Ok(lines.len())
}
