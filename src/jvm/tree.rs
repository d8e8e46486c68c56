//! A folder or an archive as a list of files, and what each file is for: a class, a resource or another archive.
//!
//! Invariant: an archive and the folder that it unpacks to give the same answers.

use std::fs;
use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::archive::{Archive, MAX_ENTRY_BYTES};
use super::image::{self, Image};
use crate::error::{Error, Result};

const VERSIONS: &str = "META-INF/versions/";
const FIRST_VERSIONED_RELEASE: u32 = 9;
/// Folders that a launcher, a container or a build tool puts on the class path.
const CLASS_ROOTS: [&str; 4] = ["BOOT-INF/classes/", "WEB-INF/classes/", "main/resources/", "resources/main/"];
const ARCHIVES: [&str; 4] = ["jar", "jmod", "war", "ear"];

/// Where a file's bytes are.
#[derive(Clone)]
pub(super) enum Stored {
    File(PathBuf),
    Archive(Arc<Archive>, usize),
    Image(Arc<Image>, image::Entry),
}

impl Stored {
    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Stored::File(path) => fs::read(path).map_err(|cause| Error::io("read", path, &cause)),
            Stored::Archive(archive, entry) => archive.read(*entry, MAX_ENTRY_BYTES),
            Stored::Image(image, entry) => image.read(entry),
        }
    }

    /// Whether it is too large to be configuration.
    pub fn is_bulk_data(&self) -> bool {
        let size = match self {
            Stored::File(path) => fs::metadata(path).ok().map(|metadata| metadata.len()),
            Stored::Archive(archive, entry) => archive.size(*entry).ok(),
            Stored::Image(..) => None,
        };
        size.is_some_and(|size| size > MAX_ENTRY_BYTES)
    }

    /// For messages.
    pub fn place(&self) -> String {
        match self {
            Stored::File(path) => path.display().to_string(),
            Stored::Archive(archive, entry) => archive.place(*entry),
            Stored::Image(image, entry) => image.place(entry),
        }
    }
}

/// A file, with its path inside the tree. Folders are separated by `/`.
pub(super) struct File {
    pub path: String,
    pub stored: Stored,
}

impl File {
    pub fn has_extension(&self, extension: &str) -> bool {
        self.path.rsplit_once('.').is_some_and(|(_, actual)| actual.eq_ignore_ascii_case(extension))
    }

    pub fn is_archive(&self) -> bool {
        ARCHIVES.iter().any(|extension| self.has_extension(extension))
    }

    pub fn is_in_library_folder(&self) -> bool {
        self.path.split('/').any(|folder| matches!(folder, "lib" | "lib-provided"))
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// The attributes of a manifest's main section that a launcher acts on.
#[derive(Default)]
pub(super) struct Manifest {
    pub main_class: Option<String>,
    /// The class that Spring Boot's launcher starts.
    pub start_class: Option<String>,
    /// Relative URLs.
    pub class_path: Vec<String>,
    is_multi_release: bool,
}

impl Manifest {
    fn parse(bytes: &[u8]) -> Manifest {
        // A line that starts with a space continues the one before.
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n").replace("\n ", "");
        let attribute = |wanted: &str| {
            let mut main_section =
                text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
            main_section.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
        };
        Manifest {
            main_class: attribute("Main-Class").map(str::to_owned),
            start_class: attribute("Start-Class").map(str::to_owned),
            class_path: attribute("Class-Path").unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
            is_multi_release: attribute("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true")),
        }
    }
}

pub(super) struct Tree {
    /// In the order in which they hide each other.
    pub files: Vec<File>,
    pub manifest: Manifest,
}

/// The files of a folder, sorted by path.
pub(super) fn files_under(folder: &Path, depth: usize) -> Result<Vec<File>> {
    let file = |path: PathBuf| {
        let inside = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        File { path: inside, stored: Stored::File(path) }
    };
    // Without any loop, links to folders that hold such links would multiply the walk.
    let mut linked = FxHashSet::default();
    let is_new = |entry: &DirEntry| {
        !(entry.path_is_symlink() && entry.file_type().is_dir()) || linked.insert(entry.path().canonicalize().ok())
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_new)
    {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| file(entry.into_path()))),
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                let leads_nowhere = error.io_error().is_none_or(|cause| match cause.kind() {
                    ErrorKind::NotFound => true,
                    kind => kind != ErrorKind::PermissionDenied && path.is_symlink(),
                });
                // A link that loops or dangles hides no class, unless it is named like one.
                if !leads_nowhere || file(path.clone()).has_extension("class") {
                    return Err(Error::io("read", &path, &error.into()));
                }
            }
        }
    }
    Ok(files)
}

impl Tree {
    pub fn of_folder(folder: &Path, release: u32) -> Result<Tree> {
        Tree::new(files_under(folder, usize::MAX)?, release)
    }

    pub fn of_archive(archive: &Arc<Archive>, release: u32) -> Result<Tree> {
        let root = if archive.is_jmod { "classes/" } else { "" };
        let files = archive.entries().filter(|(_, path)| !path.ends_with('/')).filter_map(|(entry, path)| {
            Some(File { path: path.strip_prefix(root)?.to_owned(), stored: Stored::Archive(archive.clone(), entry) })
        });
        Tree::new(files.collect(), release)
    }

    /// `release` is the Java version whose files a multi-release jar gives.
    fn new(mut files: Vec<File>, release: u32) -> Result<Tree> {
        // macOS keeps a file's attributes in a `._` twin.
        files.retain(|file| !file.name().starts_with("._"));
        let read = |path: &str| {
            let file = files.iter().find(|file| file.path.eq_ignore_ascii_case(path));
            file.map_or(Ok(Vec::new()), |file| file.stored.read())
        };
        let manifest = Manifest::parse(&read("META-INF/MANIFEST.MF")?);
        let class_path_index = [read("BOOT-INF/classpath.idx")?, read("WEB-INF/classpath.idx")?].concat();
        let mut files = select_versions(files, if manifest.is_multi_release { release } else { 0 });
        if !class_path_index.is_empty() {
            // Spring Boot lists its libraries in order, as `- "BOOT-INF/lib/a.jar"`.
            let index = String::from_utf8_lossy(&class_path_index);
            let rank = |file: &File| index.find(&format!("/{}\"", file.name())).unwrap_or(usize::MAX);
            files.sort_by_cached_key(|file| file.is_archive().then(|| rank(file)));
        }
        Ok(Tree { files, manifest })
    }
}

/// Keeps the newest version of each file that `release` can use, under its plain path.
fn select_versions(files: Vec<File>, release: u32) -> Vec<File> {
    if !files.iter().any(|file| file.path.contains(VERSIONS)) {
        return files;
    }
    let versioned = |file: File| {
        let Some((root, rest)) = file.path.split_once(VERSIONS) else { return Some((0, file)) };
        let (version, path) = rest.split_once('/')?;
        let version = version.parse().ok().filter(|version| (FIRST_VERSIONED_RELEASE..=release).contains(version))?;
        Some((version, File { path: [root, path].concat(), ..file }))
    };
    let mut files: Vec<(u32, File)> = files.into_iter().filter_map(versioned).collect();
    files.sort_by_key(|&(version, _)| std::cmp::Reverse(version));
    let mut seen = FxHashSet::default();
    files.into_iter().map(|(_, file)| file).filter(|file| seen.insert(file.path.clone())).collect()
}

/// The name by which a class loader finds the file at `path`. `roots` are where classes were seen to start.
pub(super) fn loader_name<'a>(path: &'a str, roots: &FxHashSet<String>) -> &'a str {
    let folders = || path.match_indices('/').map(|(slash, _)| slash + 1);
    let is_root =
        |&end: &usize| roots.contains(&path[..end]) || CLASS_ROOTS.iter().any(|root| path[..end].ends_with(root));
    let descriptors = |&start: &usize| ["META-INF/", "WEB-INF/"].iter().any(|folder| path[start..].starts_with(folder));
    &path[folders().rfind(is_root).or_else(|| [0].into_iter().chain(folders()).find(descriptors)).unwrap_or(0)..]
}
