//! From the paths that the user gives to a list of classes, in the order in which they hide each other.
//!
//! Inputs and class folders are read at once, since their classes are named by content. Of library jars and
//! the JDK only the index is read.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::Options;
use super::archive::Archive;
use super::class_file::ClassFile;
use super::classes::Origin;
use super::image::{Image, Resource};
use super::jdk::{self, Runtime};
use crate::error::{Error, Result, Warning};

pub(super) enum Source {
    Parsed(Arc<ClassFile>),
    File(PathBuf),
    Archive(Arc<Archive>, usize),
    Image(Arc<Image>, Resource),
}

impl Source {
    pub fn load(&self, name: &str) -> Result<Arc<ClassFile>> {
        match self {
            Source::Parsed(file) => Ok(file.clone()),
            Source::File(path) => read_class(path).map(Arc::new),
            Source::Archive(archive, entry) => {
                ClassFile::parse(archive.read(*entry)?, archive.place(*entry)).map(Arc::new)
            }
            Source::Image(image, resource) => ClassFile::parse(image.read(resource)?, image.place(name)).map(Arc::new),
        }
    }
}

fn read_class(path: &Path) -> Result<ClassFile> {
    ClassFile::parse(fs::read(path).map_err(|cause| Error::io("read", path, &cause))?, path.display().to_string())
}

pub(super) struct Found {
    pub name: Arc<str>,
    pub origin: Origin,
    pub source: Source,
}

#[derive(Default)]
pub(super) struct ClassPath {
    pub classes: Vec<Found>,
    /// What the manifests of the inputs name as `Main-Class`.
    pub main_classes: Vec<String>,
    /// The inputs and libraries that were opened.
    pub files: Vec<PathBuf>,
    pub jdk_home: Option<PathBuf>,
    pub warnings: Vec<Warning>,
    /// Classes of `.jmod` inputs, which stand in for the JDK's own.
    patches: Vec<Found>,
    opened: FxHashSet<PathBuf>,
    libraries: VecDeque<PathBuf>,
    manifest_folders: BTreeSet<PathBuf>,
    sources: Vec<PathBuf>,
}

const ARCHIVES: &[&str] = &["jar", "jmod", "war"];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension)))
}

/// Module descriptors are no classes, and macOS keeps a file's attributes in a `._` twin.
fn is_ignored(file_name: &str) -> bool {
    file_name.starts_with("._") || file_name.starts_with("module-info.")
}

fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_file() && !is_ignored(&entry.file_name().to_string_lossy()) => {
                files.push(entry.into_path());
            }
            // A link that loops or dangles hides no class.
            Err(error) if error.io_error().is_some_and(|cause| cause.kind() != std::io::ErrorKind::NotFound) => {
                let path = error.path().unwrap_or(folder).to_owned();
                return Err(Error::io("read", &path, &error.into()));
            }
            _ => {}
        }
    }
    Ok(files)
}

fn with_extension(files: &[PathBuf], extensions: &[&str]) -> Vec<PathBuf> {
    files.iter().filter(|file| has_extension(file, extensions)).cloned().collect()
}

impl ClassPath {
    pub fn open(options: &Options) -> Result<ClassPath> {
        let mut path = ClassPath { jdk_home: options.jdk.home()?, ..ClassPath::default() };
        // As in the JVM, the JDK hides the class path.
        path.add_jdk()?;
        for input in &options.inputs {
            path.add(input, Origin::Application)?;
        }
        let compiled_at = path.classes.len();
        let listed = options.libraries.iter().flat_map(std::env::split_paths);
        path.libraries.extend(listed.filter(|library| !library.as_os_str().is_empty()));
        while let Some(library) = path.libraries.pop_front() {
            let folder_of_wildcard = library.parent().filter(|_| library.ends_with("*"));
            path.add(folder_of_wildcard.unwrap_or(&library), Origin::Library)?;
        }
        std::mem::take(&mut path.manifest_folders).iter().for_each(|folder| path.index_folder(folder));
        if !path.sources.is_empty() {
            let binaries: Vec<_> =
                path.files.iter().filter(|file| !has_extension(file, &["java", "class"])).cloned().collect();
            let compiled = jdk::compile(&path.sources, &binaries, path.jdk_home.as_deref())?;
            let libraries = path.classes.split_off(compiled_at);
            path.add_class_files(
                &with_extension(&files_under(compiled.path(), usize::MAX)?, &["class"]),
                Origin::Application,
            )?;
            path.classes.extend(libraries);
        }
        let patches = std::mem::take(&mut path.patches);
        path.classes.splice(..0, patches);
        Ok(path)
    }

    fn add_jdk(&mut self) -> Result<()> {
        match self.jdk_home.as_deref().map(jdk::runtime).transpose()? {
            None => {}
            Some(Runtime::Image(path)) => {
                let image = Arc::new(Image::open(&path)?);
                self.classes.extend(image.classes()?.into_iter().map(|(name, resource)| Found {
                    name: name.into(),
                    origin: Origin::Jdk,
                    source: Source::Image(image.clone(), resource),
                }));
            }
            Some(Runtime::Jars(lib)) => {
                let mut jars =
                    with_extension(&[files_under(&lib, 1)?, files_under(&lib.join("ext"), 1)?].concat(), &["jar"]);
                jars.sort_by_key(|jar| !jar.ends_with("rt.jar"));
                let archives: Vec<_> = jars.par_iter().map(|jar| Archive::open(jar)).collect();
                for archive in archives {
                    self.index_archive(archive?, Origin::Jdk);
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, origin: Origin) -> Result<()> {
        if !self.opened.insert(path.canonicalize().map_err(|cause| Error::io("read", path, &cause))?) {
            return Ok(());
        }
        self.files.push(path.to_owned());
        if path.is_dir() {
            self.add_folder(path, origin)
        } else if has_extension(path, &["class"]) {
            self.add_class_files(&[path.to_owned()], origin)
        } else if has_extension(path, &["java"]) {
            self.sources.push(path.to_owned());
            Ok(())
        } else {
            self.add_archive(path, origin)
        }
    }

    /// An input folder stands for its classes, or else its sources, or else its jars. Other jars are libraries.
    fn add_folder(&mut self, folder: &Path, origin: Origin) -> Result<()> {
        let files = files_under(folder, usize::MAX)?;
        let classes = with_extension(&files, &["class"]);
        let compiles = classes.is_empty() && origin == Origin::Application;
        let sources = if compiles { with_extension(&files, &["java"]) } else { Vec::new() };
        let archives = with_extension(&files, ARCHIVES);
        self.add_class_files(&classes, origin)?;
        if origin == Origin::Application && !(classes.is_empty() && sources.is_empty()) {
            self.sources.extend(sources);
            self.libraries.extend(archives);
            return Ok(());
        }
        archives.iter().try_for_each(|archive| self.add(archive, origin))
    }

    fn add_class_files(&mut self, files: &[PathBuf], origin: Origin) -> Result<()> {
        self.classes.extend(by_content(files.par_iter().map(|file| read_class(file)).collect(), origin)?);
        Ok(())
    }

    fn add_archive(&mut self, path: &Path, origin: Origin) -> Result<()> {
        let archive = Archive::open(path)?;
        let manifest = archive.manifest()?;
        let (present, absent): (Vec<_>, Vec<_>) = manifest.class_path.into_iter().partition(|library| library.exists());
        let (folders, present): (Vec<_>, Vec<_>) = present.into_iter().partition(|library| library.is_dir());
        self.manifest_folders.extend(folders);
        if origin == Origin::Library {
            // The JVM searches a jar's own class path straight after the jar.
            present.into_iter().rev().for_each(|library| self.libraries.push_front(library));
            self.index_archive(archive, origin);
            return Ok(());
        }
        self.libraries.extend(present);
        self.main_classes.extend(manifest.main_class);
        self.warnings.extend(absent.iter().map(|library| {
            Warning::new(format!("the manifest's Class-Path names `{}`, which does not exist", library.display()))
                .at(path.display())
                .help("put it there, or name it with `--lib`")
        }));
        let mut entries: Vec<_> = class_entries(&archive).collect();
        entries.sort_by_key(|(_, name)| name.starts_with("META-INF/"));
        let parse = |&(entry, _): &(usize, &str)| ClassFile::parse(archive.read(entry)?, archive.place(entry));
        let classes = by_content(entries.par_iter().map(parse).collect(), origin)?;
        if archive.is_jmod { &mut self.patches } else { &mut self.classes }.extend(classes);
        Ok(())
    }

    /// Many manifests say `Class-Path: .`, and anything may lie there. As in the JVM, only a class file whose
    /// path is its name counts, and only if it is asked for.
    fn index_folder(&mut self, folder: &Path) {
        let may_be_package = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().contains(&b'.');
        let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| may_be_package(entry) || !entry.file_type().is_dir());
        self.classes.extend(entries.filter_map(|entry| {
            let path = entry.ok()?.into_path();
            let name = path.strip_prefix(folder).ok()?.to_str()?.strip_suffix(".class")?.replace(MAIN_SEPARATOR, "/");
            Some(Found { name: name.into(), origin: Origin::Library, source: Source::File(path) })
        }));
    }

    fn index_archive(&mut self, archive: Archive, origin: Origin) {
        let archive = Arc::new(archive);
        let root = if archive.is_jmod { "classes/" } else { "" };
        self.classes.extend(class_entries(&archive).filter_map(|(entry, name)| {
            let name = name.strip_prefix(root).filter(|name| !name.starts_with("META-INF/"))?;
            Some(Found { name: name.into(), origin, source: Source::Archive(archive.clone(), entry) })
        }));
    }
}

/// The entries that hold classes, with their paths up to `.class`.
fn class_entries(archive: &Archive) -> impl Iterator<Item = (usize, &str)> {
    let entries = archive.entries().filter(|(_, path)| !path.rsplit('/').next().is_some_and(is_ignored));
    entries.filter_map(|(entry, path)| Some((entry, path.strip_suffix(".class")?)))
}

fn by_content(files: Vec<Result<ClassFile>>, origin: Origin) -> Result<Vec<Found>> {
    let found =
        |file: ClassFile| Found { name: file.name.as_str().into(), origin, source: Source::Parsed(Arc::new(file)) };
    files.into_iter().map(|file| file.map(found)).collect()
}
