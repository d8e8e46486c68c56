//! What `-o` names: whether it may be replaced, and replacing it whole or not at all.
//!
//! Runs with the same parent folder lock it to take turns at the last check and the replacement.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use indicatif::HumanBytes;

use super::draft::Draft;
use super::manifest::{Contents, MANIFEST_FILE, Manifest};
use super::staging::{self, lock};
use crate::error::{Error, Result};
use crate::one_folder::from_one_folder;

/// A path to write a folder or a file to.
#[derive(Debug)]
pub(super) struct Destination {
    /// As the user spelled it.
    shown: PathBuf,
    /// Absolute, and without `..` or links. So a link stays, and what it leads to is replaced.
    path: PathBuf,
}

impl Destination {
    /// Makes every check that can be made before there is a folder to write.
    pub fn for_folder(shown: &Path, contents: Contents, inputs: &[PathBuf]) -> Result<Destination> {
        let destination = Destination::resolve(shown)?;
        let within = |other: &Path| other.canonicalize().is_ok_and(|other| other.starts_with(&destination.path));
        if let Some(input) = inputs.iter().find(|input| within(input)) {
            return Err(destination.refusal(&format!("it holds the input `{}`", input.display())));
        }
        from_one_folder(&destination.path, || destination.expendable_files(contents))?;
        if within(Path::new(".")) || is_mount_point(&destination.path) {
            let problem = format!("cannot replace `{}`: it is the working folder or a mount point", shown.display());
            return Err(
                Error::new(problem).help(format!("name a folder inside it: `-o {}`", shown.join("out").display()))
            );
        }
        destination.check_writable()
    }

    /// The same for a report, which starts with `start`.
    pub fn for_report(shown: &Path, start: &str) -> Result<Destination> {
        let destination = Destination::resolve(shown)?;
        destination.check_is_report(start)?;
        destination.check_writable()
    }

    fn resolve(shown: &Path) -> Result<Destination> {
        let failed = |cause: io::Error| Error::io("write to", shown, &cause);
        let mut path = PathBuf::new();
        // The end of the path may not exist yet, so it is resolved a part at a time.
        for part in std::path::absolute(shown).map_err(failed)?.components() {
            if part == Component::ParentDir {
                path.pop();
                continue;
            }
            path.push(part);
            match path.canonicalize() {
                Ok(real) => path = real,
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(failed(cause)),
                Err(_) if path.is_symlink() => {
                    let error = Error::new("this is a link to no file or folder").at(path.display());
                    return Err(error.help("give `-o` another path; nothing was changed"));
                }
                Err(_) => {}
            }
        }
        Ok(Destination { shown: shown.to_owned(), path })
    }

    fn check_writable(self) -> Result<Destination> {
        // A rename would pay no heed to this.
        if fs::metadata(&self.path).is_ok_and(|found| found.permissions().readonly()) {
            return Err(self.failure(&io::ErrorKind::PermissionDenied.into()));
        }
        let nearest = self.parent().ancestors().find(|folder| folder.exists());
        tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).map_err(|cause| self.failure(&cause))?;
        Ok(self)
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

    /// The files that are there now; an error if losing any of them would lose someone's work.
    fn expendable_files(&self, contents: Contents) -> Result<Vec<String>> {
        let names = match file_names(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(cause) if cause.kind() == io::ErrorKind::NotADirectory => return Err(self.refusal("it is a file")),
            names => names.map_err(|cause| self.failure(&cause))?,
        };
        let foreign = |name: &str| self.refusal(&format!("it holds `{name}`, which pointsto did not write"));
        let Some(first) = names.first() else { return Ok(names) };
        let manifest = Manifest::read(&self.path).ok_or_else(|| foreign(first))?;
        if manifest.contents != contents {
            return Err(self.refusal(match manifest.contents {
                Contents::Facts => "it is a fact folder",
                Contents::Results => "it is a result folder",
            }));
        }
        for name in &names {
            let path = self.path.join(name);
            if path.is_symlink() || !path.is_file() || !(name == MANIFEST_FILE || manifest.lists(name)) {
                return Err(foreign(name));
            }
            let is_intact = || File::open(&path).and_then(|file| manifest.is_intact(name, &file));
            if name != MANIFEST_FILE && !is_intact().map_err(|cause| Error::io("read", &path, &cause))? {
                return Err(self.refusal(&format!("`{name}` has been edited since pointsto wrote it")));
            }
        }
        Ok(names)
    }

    fn check_is_report(&self, start: &str) -> Result<()> {
        let holds_nothing_else = || {
            let mut found = Vec::new();
            File::open(&self.path)?.take(start.len() as u64).read_to_end(&mut found)?;
            Ok(found.is_empty() || found == start.as_bytes())
        };
        let unreadable = |cause: io::Error| Error::io("read", &self.shown, &cause);
        if !self.path.exists() || (self.path.is_file() && holds_nothing_else().map_err(unreadable)?) {
            return Ok(());
        }
        Err(Error::new("this exists and is no report, so it is not replaced")
            .at(self.shown.display())
            .help("give `-o` the name of a new file, such as `report.html`"))
    }

    /// Starts the output, which takes at least `bytes`.
    pub fn draft(&self, bytes: u64) -> Result<Draft<'_>> {
        fs::create_dir_all(self.parent()).map_err(|cause| self.failure(&cause))?;
        staging::remove_abandoned(self.parent());
        if let Some(free) = free_space(self.parent()).filter(|&free| free < bytes) {
            let (needed, free) = (HumanBytes(bytes), HumanBytes(free));
            return Err(Error::new(format!("the results need at least {needed}, but the disk has {free} free"))
                .help("write fewer files, as with `--relations CallGraph,Reachable`, or choose a more precise `-a`"));
        }
        Ok(Draft::new(self.parent()))
    }

    /// Makes the files of `draft` the folder.
    pub fn put_folder(&self, draft: Draft<'_>, contents: Contents) -> Result<()> {
        let turn = lock(self.parent());
        // The solve may have taken hours, so the earlier check proves nothing by now.
        let old = self.expendable_files(contents)?;
        // Freeing gigabytes takes a while. An open file is freed only once it has no name, so a kill leaves none.
        let _freed_last: Vec<_> = old.iter().map(|name| File::open(self.path.join(name))).collect();
        let put = draft.finish().and_then(|(staging, checksums)| {
            Manifest::write(&staging.output(), contents, checksums)?;
            staging.put_at(&self.path, &old)
        });
        drop(turn);
        put.map_err(|cause| self.failure(&cause))
    }

    /// Makes `page`, which starts with `start`, the file.
    pub fn put_report(&self, page: &str, start: &str) -> Result<()> {
        const NAME: &str = "report";
        let draft = self.draft(0)?;
        draft.write(NAME, |out| out.write_all(page.as_bytes())).map_err(|cause| self.failure(&cause))?;
        let _turn = lock(self.parent());
        self.check_is_report(start)?;
        let put = draft.finish().and_then(|(staging, _)| {
            let new = staging.output().join(NAME);
            // There may be no old file, and some file systems have no permissions to keep.
            let _ = fs::metadata(&self.path).and_then(|old| fs::set_permissions(&new, old.permissions()));
            fs::rename(new, &self.path)
        });
        put.map_err(|cause| self.failure(&cause))
    }
}

/// The entries of a folder, sorted.
pub(super) fn file_names(folder: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

#[cfg(unix)]
fn is_mount_point(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let device = |path: &Path| fs::metadata(path).map(|found| found.dev());
    matches!((device(path), path.parent().map(device)), (Ok(own), Some(Ok(parents))) if own != parents)
}

#[cfg(not(unix))]
fn is_mount_point(_: &Path) -> bool {
    false
}

/// The bytes that can still be written to the disk of `folder`, where the system tells.
fn free_space(folder: &Path) -> Option<u64> {
    std::cfg_select! {
        unix => rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize)),
        _ => None,
    }
}
