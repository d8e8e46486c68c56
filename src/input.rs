//! From paths to facts, and on to a solution. The kind of each input is seen from the input.

mod fingerprint;

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

pub use fingerprint::Fingerprint;

use crate::error::{Error, Result, Warning};
use crate::facts::{self, Facts, Method, TABLE_EXTENSIONS};
use crate::output::manifest::{Contents, Manifest};
use crate::{Solution, Solver, jvm, llvm, notation};

/// In a larger program, translating more than is needed costs less than a second solve would.
const MOST_VARS_TO_SOLVE_TWICE: usize = 1_000_000;

/// What to load.
#[derive(Clone, Default, Debug)]
pub struct Inputs {
    /// Fact folders, `.pts` files, and either JVM code or C.
    pub paths: Vec<PathBuf>,
    /// More fact folders, such as the user's own entries and models.
    pub extra_facts: Vec<PathBuf>,
    /// The libraries, JDK and entries of the JVM code among `paths`.
    pub jvm: jvm::Options,
    /// How to compile the C among `paths`, and its entries.
    pub c: llvm::Options,
}

/// A loaded program.
///
/// ```no_run
/// use pointsto::{Solver, input::Program};
///
/// let mut program = Program::open("app.jar")?;
/// let solution = program.solve(&Solver::new("2-object".parse()?))?;
/// for &(_, site, callee) in solution.call_graph() {
///     println!("{} calls {}", &program.facts().names[site], &program.facts().names[callee]);
/// }
/// # Ok::<(), pointsto::Error>(())
/// ```
pub struct Program {
    source: Source,
    /// The fact folders and `.pts` files.
    fact_paths: Vec<PathBuf>,
    warnings: Vec<Warning>,
    /// How many of them are the JVM front end's. Those that it adds later go with the solution.
    jvm_warnings: usize,
    /// Once a scout has run, whether it was field-insensitive. The same scout would find nothing more.
    scouted: Option<bool>,
}

enum Source {
    Facts(Box<Facts>),
    Jvm(Box<jvm::Extraction>),
    C(Box<llvm::Extraction>),
}

/// Whether `path` holds facts, as opposed to code.
fn holds_facts(path: &Path) -> Result<bool> {
    if fs::metadata(path).map_err(|cause| Error::io("read", path, &cause))?.is_dir() {
        if Manifest::read(path).is_some_and(|manifest| manifest.contents == Contents::Results) {
            let error = Error::new("this folder holds results, not a program").at(path.display());
            return Err(error.help("ask about results with `pointsto query`"));
        }
        return Ok(facts::is_fact_folder(path));
    }
    let refuse = |problem: &str, help: &str| Err(Error::new(problem).at(path.display()).help(help));
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "pts" => Ok(true),
        extension if TABLE_EXTENSIONS.contains(&extension) => {
            refuse("this file is one relation, not a program", "give the folder that holds it")
        }
        "h" => refuse("this file is a header, not a program", "give the `.c` files, and its folder with `-I`"),
        "cc" | "cpp" | "cxx" => refuse("C++ is not supported", "give C, LLVM IR or JVM code"),
        _ => Ok(false),
    }
}

/// Refuses inputs and options that are for different languages.
fn check_languages(jvm: &jvm::Options, c: &llvm::Options) -> Result<()> {
    let has_c_options = !(c.includes.is_empty() && c.defines.is_empty() && c.clang_arguments.is_empty());
    match (jvm.inputs.first(), jvm.libraries.first(), c.inputs.first()) {
        (Some(other), _, Some(first)) => Err(Error::new(format!("this input is not C, but `{}` is", first.display()))
            .at(other.display())
            .help("analyse one language at a time")),
        (_, Some(_), Some(_)) => {
            Err(Error::new("`--lib` is for JVM code").help("give a C library's sources as inputs"))
        }
        (.., None) if has_c_options => {
            Err(Error::new("`-I`, `-D` and `--clang-arg` are for C, and no input is any").help("leave them out"))
        }
        _ => Ok(()),
    }
}

impl Program {
    /// Loads one input with the default options.
    pub fn open(path: impl Into<PathBuf>) -> Result<Program> {
        Program::load(&Inputs { paths: vec![path.into()], ..Inputs::default() })
    }

    /// Loads all the inputs into one set of facts.
    pub fn load(inputs: &Inputs) -> Result<Program> {
        let (mut options, mut fact_paths) = (inputs.jvm.clone(), Vec::new());
        let mut c = inputs.c.clone();
        for path in &inputs.paths {
            if holds_facts(path)? {
                fact_paths.push(path.clone());
            } else if let Some(files) = llvm::files_of(path) {
                c.inputs.extend(files);
            } else {
                options.inputs.push(path.clone());
            }
        }
        check_languages(&options, &c)?;
        for path in &inputs.extra_facts {
            if !holds_facts(path)? {
                let error = Error::new("`--facts` needs a fact folder").at(path.display());
                return Err(error.help("name a folder with files such as Entry.csv or Move.csv"));
            }
            fact_paths.push(path.clone());
        }
        let needs_jvm = options.library
            || !(options.mains.is_empty() && options.entries.is_empty() && options.libraries.is_empty());
        let (mut source, mut warnings) = if !options.inputs.is_empty() {
            (Source::Jvm(Box::new(jvm::Extraction::new(&options)?)), Vec::new())
        } else if !c.inputs.is_empty() {
            let mut extraction = llvm::extract(&c)?;
            let warnings = std::mem::take(&mut extraction.warnings);
            (Source::C(Box::new(extraction)), warnings)
        } else if needs_jvm {
            return Err(Error::new(
                "`--main`, `--entry`, `--library` and `--lib` are for JVM code or C, and no input is any",
            )
            .help("leave them out; the entries of a fact folder are the rows of its Entry.csv"));
        } else {
            (Source::Facts(Box::default()), Vec::new())
        };

        for path in &fact_paths {
            let facts = match &mut source {
                Source::Facts(facts) => facts,
                Source::Jvm(extraction) => extraction.facts_mut(),
                Source::C(extraction) => &mut extraction.facts,
            };
            if path.is_dir() { warnings.extend(facts::read_folder(path, facts)?) } else { notation::read(path, facts)? }
        }
        let mut jvm_warnings = 0;
        if let Source::Jvm(extraction) = &mut source {
            if !fact_paths.is_empty() {
                extraction.translate_more(&[])?;
            }
            jvm_warnings = extraction.warnings().len();
            warnings.splice(..0, extraction.warnings().iter().cloned());
        }
        Ok(Program { source, fact_paths, warnings, jvm_warnings, scouted: None })
    }

    /// The facts. Solving may add to those of JVM code, and never changes an id.
    pub fn facts(&self) -> &Facts {
        match &self.source {
            Source::Facts(facts) => facts,
            Source::Jvm(extraction) => extraction.facts(),
            Source::C(extraction) => &extraction.facts,
        }
    }

    /// Whether solving may add to the facts.
    pub fn may_grow(&self) -> bool {
        matches!(self.source, Source::Jvm(_)) && !self.facts().untranslated.is_empty()
    }

    /// What the user should know about the inputs.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// One line on what was loaded.
    pub fn description(&self) -> String {
        match &self.source {
            Source::Jvm(extraction) => extraction.description(),
            Source::C(extraction) => extraction.description.clone(),
            Source::Facts(facts) => {
                let names = &facts.names;
                let counts =
                    [(names.vars.len(), "variable"), (names.heaps.len(), "object"), (names.methods.len(), "method")];
                let counts = counts.into_iter().filter(|&(count, noun)| count > 0 || noun == "variable");
                counts.map(|(count, noun)| crate::wording::counted(count as u64, noun)).collect::<Vec<_>>().join(", ")
            }
        }
    }

    /// Solves the program. If that reaches methods that are not translated yet, translates them and solves again.
    pub fn solve(&mut self, solver: &Solver) -> Result<Solution> {
        self.solve_unless(solver, |_, _| false)
    }

    /// The same, but a selective analysis ends with the coarse solution that it starts from if that `is_enough`.
    pub(crate) fn solve_unless(
        &mut self,
        solver: &Solver,
        is_enough: impl FnOnce(&Facts, &Solution) -> bool,
    ) -> Result<Solution> {
        let selected = match solver.scout().filter(|_| solver.has_to_select()) {
            Some(scout) => {
                let coarse = self.scout(&scout)?;
                if is_enough(self.facts(), &coarse) {
                    return Ok(coarse);
                }
                solver.selected(self.facts(), &coarse)
            }
            None => solver.clone(),
        };
        self.solve_by(&selected, |facts| selected.solve(facts))
    }

    fn scout(&mut self, scout: &Solver) -> Result<Solution> {
        let solution = self.solve(scout)?;
        self.scouted = Some(scout.is_field_insensitive());
        Ok(solution)
    }

    /// The same, with each of the solver's own solves made by `solve`.
    pub(crate) fn solve_by(
        &mut self,
        solver: &Solver,
        mut solve: impl FnMut(&Facts) -> Result<Solution>,
    ) -> Result<Solution> {
        if self.may_grow()
            && let Some(scout) = solver.scout()
            && self.scouted != Some(scout.is_field_insensitive())
        {
            self.scout(&scout)?;
        }
        if let Source::Jvm(extraction) = &mut self.source
            && solver.assumes_every_class()
        {
            extraction.assume_every_class_instantiated()?;
        }
        if self.facts().names.vars.len() > MOST_VARS_TO_SOLVE_TWICE {
            self.translate_relays()?;
        }
        let mut solution = solve(self.facts())?;
        while self.translate_reached(&solution)? {
            drop(solution);
            self.translate_relays()?;
            solution = solve(self.facts())?;
        }
        if let Source::Jvm(extraction) = &self.source {
            extraction.check_reaches_application(solution.reachable())?;
            solution.warnings.extend(extraction.warnings().iter().skip(self.jvm_warnings).cloned());
        }
        Ok(solution)
    }

    /// The facts with the dispatch of classes that nothing instantiates too. Call this after the last solve.
    pub(crate) fn facts_with_whole_hierarchy(&mut self) -> &Facts {
        if let Source::Jvm(extraction) = &mut self.source {
            extraction.add_lookups_of_every_class();
        }
        self.facts()
    }

    /// Translates what reflection is unlikely to run. Each relay leads to more, which would each take another solve.
    fn translate_relays(&mut self) -> Result<()> {
        let Source::Jvm(extraction) = &mut self.source else { return Ok(()) };
        let mut tried = FxHashSet::default();
        loop {
            let relays: FxHashSet<_> = extraction.facts().relay.iter().collect();
            let untranslated = extraction.facts().untranslated.iter().filter(|row| relays.contains(row));
            let wanted: Vec<_> = untranslated.map(|row| row.0).filter(|&relay| tried.insert(relay)).collect();
            if wanted.is_empty() {
                return Ok(());
            }
            extraction.translate_more(&wanted)?;
        }
    }

    /// Translates the untranslated methods that `solution` reaches, and says whether that changed the facts.
    fn translate_reached(&mut self, solution: &Solution) -> Result<bool> {
        let Source::Jvm(extraction) = &mut self.source else { return Ok(false) };
        let reached = |facts: &Facts| -> Vec<Method> {
            let untranslated = facts.untranslated.iter().map(|&(method,)| method);
            untranslated.filter(|method| solution.reachable().binary_search(method).is_ok()).collect()
        };
        let wanted = reached(extraction.facts());
        if wanted.is_empty() {
            return Ok(false);
        }
        extraction.translate_more(&wanted)?;
        Ok(reached(extraction.facts()).len() < wanted.len())
    }

    /// Translates the application's methods that cannot run. Earlier solutions do not fit the facts afterwards.
    pub(crate) fn translate_application(&mut self) -> Result<()> {
        let Source::Jvm(extraction) = &mut self.source else { return Ok(()) };
        let facts = extraction.facts();
        let own = facts.application_methods();
        let wanted: Vec<_> = facts.untranslated.iter().map(|row| row.0).filter(|method| own.contains(method)).collect();
        extraction.translate_more(&wanted)
    }

    /// The JDK that is analysed with the program, if there is one.
    pub(crate) fn jdk(&self) -> Option<jvm::JdkIdentity> {
        let Source::Jvm(extraction) = &self.source else { return None };
        extraction.jdk()
    }

    /// The inputs and libraries that were read, without the JDK.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = match &self.source {
            Source::Jvm(extraction) => extraction.files(),
            Source::C(extraction) => extraction.files.clone(),
            Source::Facts(_) => Vec::new(),
        };
        files.extend(self.fact_paths.iter().cloned());
        files
    }

    /// Hashes [`Program::files`] as they are now.
    pub fn fingerprints(&self) -> Result<Vec<Fingerprint>> {
        self.files().iter().map(|path| Fingerprint::of(path, self.fact_paths.contains(path))).collect()
    }
}
