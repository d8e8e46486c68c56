//! From the paths that the user gives to lists of classes and resources, in the order in which they hide each other.
//!
//! Inputs and class folders are read at once, since their classes are named by content. Of library jars and
//! the JDK only the index is read.

use std::collections::{BTreeSet, VecDeque};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::Options;
use super::archive::{Archive, Inflation};
use super::class_file::ClassFile;
use super::classes::Origin;
use super::image::Image;
use super::jdk::{self, Runtime};
use super::resources::{Resource, Resources, SERVICES};
use super::tree::{File, Stored, Tree, files_under, loader_name};
use crate::error::{Error, Result, Warning};

const MODULE_INFO: &str = "module-info.class";
const BOOT_LAUNCHER: &str = "org/springframework/boot/loader/";

pub(super) enum Source {
    Parsed(Arc<ClassFile>),
    Stored(Stored),
}

impl Source {
    pub fn load(&self) -> Result<Arc<ClassFile>> {
        match self {
            Source::Parsed(file) => Ok(file.clone()),
            Source::Stored(stored) => parse(stored),
        }
    }
}

fn parse(stored: &Stored) -> Result<Arc<ClassFile>> {
    ClassFile::parse(stored.read()?, stored.place()).map(Arc::new)
}

/// The warning for a class that cannot be read, and that no code asks for.
pub(super) fn left_out(error: Error) -> Warning {
    error.help("it is left out; if the program needs it, compile or download it again")
}

pub(super) struct Found {
    pub name: Arc<str>,
    pub origin: Origin,
    pub source: Source,
}

#[derive(Default)]
pub(super) struct ClassPath {
    pub classes: Vec<Found>,
    pub resources: Resources,
    /// The classes that the manifests of the inputs start.
    pub main_classes: Vec<String>,
    /// The inputs and libraries that were opened.
    pub files: Vec<PathBuf>,
    pub jdk_home: Option<PathBuf>,
    pub warnings: Vec<Warning>,
    /// The Java version whose classes multi-release jars give.
    release: u32,
    /// Classes of `.jmod` inputs, which stand in for the JDK's own.
    patches: Vec<Found>,
    opened: FxHashSet<PathBuf>,
    libraries: VecDeque<Stored>,
    manifest_folders: BTreeSet<PathBuf>,
    sources: Vec<PathBuf>,
    inflation: Inflation,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

impl ClassPath {
    pub fn open(options: &Options) -> Result<ClassPath> {
        let mut path = ClassPath { jdk_home: options.jdk.home()?, release: u32::MAX, ..ClassPath::default() };
        // As in the JVM, the JDK hides the class path.
        path.add_jdk()?;
        for input in &options.inputs {
            path.add_path(input, Origin::Application)?;
        }
        let compiled_at = path.classes.len();
        for library in options.libraries.iter().flat_map(std::env::split_paths) {
            let library = library.parent().filter(|_| library.ends_with("*")).unwrap_or(&library);
            path.libraries.extend((!library.as_os_str().is_empty()).then(|| Stored::File(library.to_owned())));
        }
        while let Some(library) = path.libraries.pop_front() {
            path.add(&library, Origin::Library)?;
        }
        std::mem::take(&mut path.manifest_folders).iter().for_each(|folder| path.index_folder(folder));
        if !path.sources.is_empty() {
            let is_binary = |file: &&PathBuf| !has_extension(file, "java") && !has_extension(file, "class");
            let binaries: Vec<_> = path.files.iter().filter(is_binary).cloned().collect();
            let compiled = jdk::compile(&path.sources, &binaries, path.jdk_home.as_deref())?;
            let libraries = path.classes.split_off(compiled_at);
            path.read_classes(&files_under(compiled.path(), usize::MAX)?, Origin::Application)?;
            path.classes.extend(libraries);
        }
        let patches = std::mem::take(&mut path.patches);
        path.classes.splice(..0, patches);
        Ok(path)
    }

    fn add_jdk(&mut self) -> Result<()> {
        let Some(home) = self.jdk_home.clone() else { return Ok(()) };
        match jdk::runtime(&home)? {
            Runtime::Image(path) => {
                self.release = jdk::release(&home).unwrap_or(u32::MAX);
                let image = Arc::new(Image::open(&path)?);
                for (name, entry) in image.classes()? {
                    self.add_class(&name, Origin::Jdk, Source::Stored(Stored::Image(image.clone(), entry)));
                }
            }
            Runtime::Jars(lib) => {
                self.release = 8;
                let mut jars = files_under(&lib, 1)?;
                jars.extend(files_under(&lib.join("ext"), 1)?);
                jars.retain(|file| file.has_extension("jar"));
                jars.sort_by_key(|jar| jar.path != "rt.jar");
                let open = |jar: &File| Tree::of_archive(&Archive::open(&jar.stored)?, self.release);
                let trees: Vec<_> = jars.par_iter().map(open).collect();
                for tree in trees {
                    let mut files = tree?.files;
                    self.index_classes(&files, Origin::Jdk);
                    files.retain(|file| file.path.starts_with(SERVICES));
                    self.add_resources(files, Origin::Jdk, &FxHashSet::default());
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, stored: &Stored, origin: Origin) -> Result<()> {
        if let Stored::File(path) = stored {
            return self.add_path(path, origin);
        }
        self.inflation.count_kept(stored)?;
        self.add_archive(stored, origin)
    }

    fn add_path(&mut self, path: &Path, origin: Origin) -> Result<()> {
        if !self.opened.insert(path.canonicalize().map_err(|cause| Error::io("read", path, &cause))?) {
            return Ok(());
        }
        self.files.push(path.to_owned());
        let stored = Stored::File(path.to_owned());
        if path.is_dir() {
            self.add_tree(Tree::of_folder(path, self.release)?, origin, true)
        } else if has_extension(path, "class") {
            self.read_classes(&[File { path: path.display().to_string(), stored }], origin).map(drop)
        } else if has_extension(path, "java") {
            self.sources.push(path.to_owned());
            Ok(())
        } else {
            self.add_archive(&stored, origin)
        }
    }

    fn add_archive(&mut self, stored: &Stored, origin: Origin) -> Result<()> {
        let archive = Archive::open(stored)?;
        self.inflation.count_archive(&archive)?;
        let tree = Tree::of_archive(&archive, self.release)?;
        if let Stored::File(jar) = stored {
            self.follow_manifest(jar, &tree.manifest.class_path, origin);
        }
        let first = self.classes.len();
        self.add_tree(tree, origin, false)?;
        if archive.is_jmod && origin == Origin::Application {
            self.patches.extend(self.classes.drain(first..));
        }
        Ok(())
    }

    fn follow_manifest(&mut self, jar: &Path, class_path: &[String], origin: Origin) {
        let mut jars = Vec::new();
        for url in class_path {
            let path = percent_encoding::percent_decode_str(url.strip_prefix("file:").unwrap_or(url));
            let library = jar.with_file_name(&*path.decode_utf8_lossy());
            if library.is_dir() {
                self.manifest_folders.insert(library);
            } else if library.is_file() {
                jars.push(Stored::File(library));
            } else if origin == Origin::Application {
                let problem = format!("the manifest's Class-Path names `{}`, which does not exist", library.display());
                self.warnings
                    .push(Warning::new(problem).at(jar.display()).help("put it there, or name it with `--lib`"));
            }
        }
        self.add_libraries(jars, origin);
    }

    /// The JVM searches a library's own class path straight after the library.
    fn add_libraries(&mut self, libraries: Vec<Stored>, origin_of_user: Origin) {
        if origin_of_user == Origin::Application {
            self.libraries.extend(libraries);
        } else {
            libraries.into_iter().rev().for_each(|library| self.libraries.push_front(library));
        }
    }

    /// An input stands for its classes, or else a folder's sources, or else its archives.
    fn add_tree(&mut self, tree: Tree, origin: Origin, is_folder: bool) -> Result<()> {
        let Tree { files, manifest } = tree;
        let (mut archives, mut files): (Vec<_>, Vec<_>) = files.into_iter().partition(File::is_archive);
        let is_application = origin == Origin::Application;
        if is_application
            && (manifest.start_class.is_some() || files.iter().any(|file| file.path.contains("BOOT-INF/")))
        {
            files.retain(|file| !file.path.contains(BOOT_LAUNCHER));
        }
        let first = self.classes.len();
        let roots = if is_application || is_folder {
            self.read_classes(&files, origin)?
        } else {
            self.index_classes(&files, origin);
            FxHashSet::default()
        };
        let mut has_code = self.classes.len() > first;
        if is_application && !has_code {
            for source in files.iter().filter(|file| file.has_extension("java")) {
                if let Stored::File(path) = &source.stored {
                    self.sources.push(path.clone());
                    has_code = true;
                }
            }
        }
        self.add_resources(files, origin, &roots);
        if has_code && !is_folder {
            // Any other archive among classes is data.
            archives.retain(File::is_in_library_folder);
        }
        if is_application {
            self.main_classes.extend(manifest.start_class.or(manifest.main_class));
        }
        let all_are_in_lib = archives.iter().all(File::is_in_library_folder);
        let is_own = |file: &File| is_application && !has_code && (all_are_in_lib || !file.is_in_library_folder());
        let (own, libraries): (Vec<_>, Vec<_>) = archives.into_iter().partition(is_own);
        own.iter().try_for_each(|archive| self.add(&archive.stored, origin))?;
        self.add_libraries(libraries.into_iter().map(|library| library.stored).collect(), origin);
        Ok(())
    }

    /// Adds the class files among `files` under the names that they give themselves, and says where those names start.
    fn read_classes(&mut self, files: &[File], origin: Origin) -> Result<FxHashSet<String>> {
        let files: Vec<_> = files.iter().filter(|file| file.has_extension("class")).collect();
        files.iter().try_for_each(|file| self.inflation.count_kept(&file.stored))?;
        let parsed: Vec<_> = files.par_iter().map(|file| parse(&file.stored)).collect();
        let mut roots = FxHashSet::default();
        for (file, class) in files.iter().zip(parsed) {
            let class = match class {
                // On the class path the JVM ignores a module descriptor, so a broken one stops nothing.
                Err(error) if file.name() == MODULE_INFO => {
                    self.warnings.push(left_out(error));
                    continue;
                }
                class => class?,
            };
            let root = file.path.strip_suffix(".class").and_then(|path| path.strip_suffix(&class.name));
            roots.extend(root.map(str::to_owned));
            self.add_class(&class.name, origin, Source::Parsed(class.clone()));
        }
        Ok(roots)
    }

    /// Adds the class files among `files` under their paths, unread.
    fn index_classes(&mut self, files: &[File], origin: Origin) {
        let no_roots = FxHashSet::default();
        for file in files {
            let name = if file.path.contains("-INF/") { loader_name(&file.path, &no_roots) } else { &file.path };
            if let Some(name) = name.strip_suffix(".class") {
                self.add_class(name, origin, Source::Stored(file.stored.clone()));
            }
        }
    }

    fn add_class(&mut self, name: &str, origin: Origin, source: Source) {
        if MODULE_INFO.strip_suffix(".class") == Some(name) {
            self.resources.modules.push(source);
        } else {
            self.classes.push(Found { name: name.into(), origin, source });
        }
    }

    fn add_resources(&mut self, files: Vec<File>, origin: Origin, roots: &FxHashSet<String>) {
        let resources = files.into_iter().filter(|file| !file.has_extension("class") && !file.has_extension("java"));
        self.resources.files.extend(resources.map(|File { path, stored }| Resource {
            name: loader_name(&path, roots).to_owned(),
            origin,
            stored,
        }));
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
            Some(Found { name: name.into(), origin: Origin::Library, source: Source::Stored(Stored::File(path)) })
        }));
    }
}
