//! Finding the source files that facts name, for excerpts and for paths that an editor can open.
//!
//! A file's name comes from the analysed program, so only files of source code below a root are ever read.

use std::cell::{OnceCell, RefCell};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::print;
use crate::clients::Place;
use crate::error::{Error, Result};

const EXTENSIONS: [&str; 13] =
    ["java", "kt", "scala", "groovy", "clj", "c", "h", "cc", "cpp", "hpp", "inc", "ll", "pts"];

/// Where projects keep their sources, seen from the project's folder.
const USUAL_FOLDERS: [&str; 5] = ["", "src/main/java", "src/main/kotlin", "src/test/java", "src"];

/// How far above an input its project may be, as with `build/classes/java/main`.
const PROJECT_DEPTH: usize = 5;

const EXCERPT_CHARS: usize = 160;

pub(super) struct Sources {
    /// The inputs that are source files, whatever folder their package would put them in.
    inputs: Vec<PathBuf>,
    roots: Vec<PathBuf>,
    here: PathBuf,
    files: RefCell<FxHashMap<String, Option<Rc<File>>>>,
}

struct File {
    path: PathBuf,
    lines: OnceCell<Vec<String>>,
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known))) && path.is_file()
}

impl Sources {
    /// Looks in `roots`, then in the usual places near the working directory and the `inputs`.
    pub fn new(roots: &[PathBuf], inputs: &[PathBuf]) -> Result<Sources> {
        if let Some(root) = roots.iter().find(|root| !root.is_dir()) {
            let error = Error::new("`--source-root` needs a folder").at(root.display());
            return Err(error.help("name the folder that holds the packages, such as `src/main/java`"));
        }
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let usual = |project: &Path, from: usize| {
            USUAL_FOLDERS[from..].iter().map(|folder| project.join(folder)).collect::<Vec<_>>()
        };
        let mut folders: Vec<_> = roots.iter().flat_map(|root| usual(root, 0)).collect();
        for input in &inputs {
            folders.extend(if input.is_dir() { Some(input.as_path()) } else { input.parent() }.map(Path::to_owned));
            folders.extend(input.ancestors().take(PROJECT_DEPTH).flat_map(|project| usual(project, 1)));
        }
        folders.extend(usual(&here, 0));
        Ok(Sources {
            roots: folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            inputs: inputs.into_iter().filter(|input| is_source(input)).collect(),
            here,
            files: RefCell::default(),
        })
    }

    /// `place` with the path at which its file was found, relative to the working directory if it is below that.
    pub fn found(&self, place: &Place) -> Place {
        let Some(file) = self.file(&place.file) else { return place.clone() };
        Place { file: file.path.strip_prefix(&self.here).unwrap_or(&file.path).display().to_string(), ..*place }
    }

    /// `file:line: `, to start a line of output with.
    pub fn prefix(&self, place: Option<&Place>) -> String {
        place.map(|place| format!("{}: ", self.found(place))).unwrap_or_default()
    }

    /// Prints the line of the source, if it is found, after its number in a margin of that width.
    pub fn quote(&self, place: Option<&Place>, margin: usize, out: &mut impl Write) -> io::Result<()> {
        let Some((place, text)) = place.and_then(|place| Some((place, self.line(place)?))) else { return Ok(()) };
        print::line(out, &format!("{:>margin$} | {text}", place.line))
    }

    /// The text of a line, without its indentation.
    fn line(&self, place: &Place) -> Option<String> {
        let file = self.file(&place.file)?;
        let lines = file.lines.get_or_init(|| {
            // An excerpt is only shown, so a comment in another encoding should not cost it.
            let bytes = std::fs::read(&file.path).unwrap_or_default();
            let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\t', " ");
            text.split(['\n', '\r']).map(|line| line.trim().chars().take(EXCERPT_CHARS).collect()).collect()
        });
        lines.get(place.line.checked_sub(1)? as usize).filter(|line| !line.is_empty()).cloned()
    }

    fn file(&self, name: &str) -> Option<Rc<File>> {
        let read = || self.search(Path::new(name)).map(|path| Rc::new(File { path, lines: OnceCell::new() }));
        self.files.borrow_mut().entry(name.to_owned()).or_insert_with(read).clone()
    }

    fn search(&self, name: &Path) -> Option<PathBuf> {
        let is_allowed = |path: &PathBuf| is_source(path) && self.roots.iter().any(|root| path.starts_with(root));
        let below_roots = self.roots.iter().filter_map(|root| root.join(name).canonicalize().ok()).filter(is_allowed);
        let named: Vec<_> = self.inputs.iter().filter(|input| input.file_name() == name.file_name()).collect();
        let exact = named.iter().filter(|input| input.ends_with(name)).map(|&input| input.clone());
        exact.chain(below_roots).next().or_else(|| (named.len() == 1).then(|| named[0].clone()))
    }
}
