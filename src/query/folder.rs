//! The files of a result folder, all opened at one moment. So a run that replaces the folder changes no answer.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::index::{INDEX_FILE, Index};
use crate::error::{Error, Result};
use crate::one_folder::from_one_folder;
use crate::output::Relation;
use crate::output::manifest::{Contents, Manifest, SUMMARY_FILE};

pub(super) struct Folder {
    pub path: PathBuf,
    /// SQL does without it.
    manifest: Option<Manifest>,
    /// A file has one position, so its readers take turns.
    files: BTreeMap<String, Mutex<File>>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Folder> {
        from_one_folder(path, || {
            let names = Relation::all().iter().map(|relation| relation.file_name());
            let mut files = BTreeMap::new();
            for name in names.chain([INDEX_FILE, SUMMARY_FILE].map(str::to_owned)) {
                let file = path.join(&name);
                if file.is_file() {
                    files.insert(name, File::open(&file).map_err(|cause| Error::io("read", &file, &cause))?.into());
                }
            }
            let manifest = Manifest::read(path).filter(|manifest| manifest.contents == Contents::Results);
            Ok(Folder { path: path.to_owned(), manifest, files })
        })
    }

    #[cfg(feature = "sql")]
    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// The file `name`, at its start.
    pub fn file(&self, name: &str) -> Result<MutexGuard<'_, File>> {
        let file = self.files.get(name).ok_or_else(|| self.changed(name))?;
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.rewind().map_err(|cause| self.unreadable(name, &cause))?;
        Ok(file)
    }

    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file(name)?.read_to_end(&mut bytes).map_err(|cause| self.unreadable(name, &cause))?;
        Ok(bytes)
    }

    /// Refuses a file that no longer holds what the analysis wrote.
    pub fn check_intact(&self, name: &str) -> Result<()> {
        let manifest = self.manifest.as_ref().ok_or_else(|| self.not_results())?;
        let is_intact = manifest.is_intact(name, &*self.file(name)?).map_err(|cause| self.unreadable(name, &cause))?;
        if is_intact { Ok(()) } else { Err(self.changed(name)) }
    }

    pub fn index(&self) -> Result<Index> {
        self.check_intact(INDEX_FILE)?;
        Index::from_bytes(&self.bytes(INDEX_FILE)?).ok_or_else(|| {
            let error = Error::new("these results are damaged, or from another version of pointsto");
            error.at(self.path.display()).help("analyze again")
        })
    }

    pub fn not_results(&self) -> Error {
        match fs::read_dir(&self.path) {
            Err(cause) => Error::io("read", &self.path, &cause),
            Ok(_) => Error::new(format!("`{}` is not a result folder", self.path.display()))
                .help("make one with `pointsto analyze INPUT -o DIR`; a copy needs its hidden files too"),
        }
    }

    pub fn unreadable(&self, name: &str, cause: &io::Error) -> Error {
        Error::io("read", &self.path.join(name), cause)
    }

    fn changed(&self, name: &str) -> Error {
        Error::new("this file has been edited or removed since the analysis wrote it")
            .at(self.path.join(name).display())
            .help("analyze again into a new folder; `query DIR sql` reads the files as they are")
    }
}
