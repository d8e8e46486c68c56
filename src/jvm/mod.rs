//! The JVM front end: class files and a JDK in, facts out.
//!
//! `class_path` finds the classes, `classes` loads them on demand and `hierarchy` resolves their members.
//! A pre-pass (`reach`) says which methods may run. Each of those becomes a `body`, from its bytecode
//! (`translate`) or from a model (`models`), on any thread. One thread writes the bodies out (`emit`) in the
//! order in which they were reached, so the facts do not depend on the number of threads.

mod annotations;
mod archive;
mod body;
mod bytecode;
mod class_file;
mod class_path;
mod classes;
mod descriptor;
mod emit;
mod entries;
mod entry_names;
mod fills;
mod flow;
mod heaps;
mod hierarchy;
mod image;
mod jdk;
mod ledger;
mod models;
mod naming;
mod reach;
mod reflection;
mod resources;
mod scopes;
mod simplify;
mod ssa;
#[cfg(test)]
mod tests;
mod translate;
mod tree;

use std::path::PathBuf;

pub use jdk::Jdk;
pub(crate) use jdk::JdkIdentity;
use rayon::prelude::*;

use self::body::{Body, BodyBuilder};
use self::class_path::ClassPath;
use self::classes::{Classes, Content, Flags, MemberId, OBJECT, Origin};
use self::entries::Entries;
use self::ledger::{KnownRows, Ledger};
use crate::error::{Error, Result, Warning};
use crate::facts::{Facts, Method};

/// How many methods are translated while the previous ones are written.
const BATCH: usize = 512;

/// What to extract facts from.
#[derive(Clone, Default, Debug)]
pub struct Options {
    /// The application: class files, folders, jars, jmods and Java sources.
    pub inputs: Vec<PathBuf>,
    /// Its libraries: the same kinds of path, folders of jars, and lists of paths as in `CLASSPATH`.
    pub libraries: Vec<PathBuf>,
    /// The standard library.
    pub jdk: Jdk,
    /// Classes whose `main` is an entry.
    pub mains: Vec<String>,
    /// Methods that are entries.
    pub entries: Vec<String>,
    /// Whether the application's public API is an entry.
    pub library: bool,
}

/// The facts of a JVM program, with what is needed to extract more of it.
pub struct Extraction {
    classes: Classes,
    entries: Entries,
    ledger: Ledger,
    known_rows: KnownRows,
    files: Vec<PathBuf>,
    jdk_home: Option<PathBuf>,
    warnings: Vec<Warning>,
    /// How many of those are about classes that were passed over.
    left_out: usize,
}

impl Extraction {
    /// Extracts every method that may run from the entries.
    pub fn new(options: &Options) -> Result<Extraction> {
        let ClassPath { classes, resources, main_classes, files, jdk_home, mut warnings, .. } =
            ClassPath::open(options)?;
        let classes = Classes::new(classes, resources);
        classes.load_application()?;
        warnings.extend(classes.hidden_by_jdk.first().map(|example| {
            let count = classes.hidden_by_jdk.len();
            Warning::new(format!(
                "the JDK hides {count} of the input classes, such as `{}`",
                descriptor::spell_class(example)
            ))
            .help("the JVM would run the JDK's too; to analyse the input's, use `--jdk none`")
        }));
        if classes.application.is_empty() {
            let inputs: Vec<_> = options.inputs.iter().map(|input| input.display().to_string()).collect();
            let none =
                Error::new("the inputs hold no class").help("give class files, jars, Java sources or their folders");
            let hidden = warnings.pop().filter(|_| !classes.hidden_by_jdk.is_empty());
            return Err(hidden.unwrap_or(none).at(inputs.join(", ")));
        }
        let entries = Entries::choose(&classes, options, &main_classes, &mut warnings);
        classes.check()?;
        let (entries, mut ledger) = (entries?, Ledger::default());
        for &entry in &entries.methods {
            let method = ledger.method(&classes, entry);
            ledger.facts.entry.push((method,));
            ledger.reach.method(entry);
        }
        let known_rows = KnownRows::default();
        let mut extraction =
            Extraction { classes, entries, ledger, known_rows, files, jdk_home, warnings, left_out: 0 };
        extraction.translate_pending()?;
        extraction.warn_of_missing_classes();
        extraction.warn_of_likely_library();
        Ok(extraction)
    }

    /// The facts so far.
    pub fn facts(&self) -> &Facts {
        &self.ledger.facts
    }

    /// The facts, for adding rows. Afterwards [`Extraction::translate_more`] translates what those lead to.
    pub fn facts_mut(&mut self) -> &mut Facts {
        self.ledger.is_shared = true;
        &mut self.ledger.facts
    }

    /// The facts alone, which frees the classes.
    pub fn into_facts(self) -> Facts {
        self.ledger.facts
    }

    /// What the user should know about the inputs. Translating more may add to the end of the list.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Translates `methods`, the methods that rows added through [`Extraction::facts_mut`] may run, and all that
    /// those may run in turn. A name that is no method of the program is left alone.
    pub fn translate_more(&mut self, methods: &[Method]) -> Result<()> {
        let Ledger { facts, reach, .. } = &mut self.ledger;
        for method in methods.iter().copied().chain(self.known_rows.new_targets(facts)) {
            self.classes.method_spelled(&facts.names[method]).into_iter().for_each(|method| reach.method(method));
        }
        self.ledger.adopt_rows(&self.classes, &self.known_rows);
        self.translate_pending()
    }

    /// Translates what class hierarchy analysis needs: any class of the application or its libraries may be a
    /// receiver, although nothing instantiates it. The other analyses give the same results afterwards.
    pub fn assume_every_class_instantiated(&mut self) -> Result<()> {
        self.add_lookups_of_every_class();
        self.translate_pending()
    }

    /// Only the Lookup rows of those classes. Their targets stay pending, so the facts are no longer fit to solve.
    pub(crate) fn add_lookups_of_every_class(&mut self) {
        for class in self.classes.concrete_subtypes(self.classes.named(OBJECT)) {
            self.ledger.reach.instance(&self.classes, class);
        }
        self.ledger.write_lookups(&self.classes);
    }

    /// Fails unless a method of the application is among the `reachable` ones of a solution.
    pub fn check_reaches_application(&self, reachable: &[Method]) -> Result<()> {
        let names = &self.ledger.facts.names;
        let mut methods = reachable.iter().filter_map(|&method| self.classes.method_spelled(&names[method]));
        if methods.any(|method| self.classes[method.class].origin == Origin::Application) {
            return Ok(());
        }
        Err(Error::new(format!("no method of the application is reached from {}", self.entries.description)).help(
            "name where it starts with `--main CLASS` or `--entry METHOD`, or take its public API with `--library`",
        ))
    }

    /// One line on the classes, the JDK and the entries.
    pub fn description(&self) -> String {
        let count = self.classes.application.len();
        let jdk = self.jdk_home.as_deref().map_or_else(|| "no JDK".to_owned(), jdk::describe);
        format!(
            "{count} {} with {jdk}, from {}",
            if count == 1 { "class" } else { "classes" },
            self.entries.description
        )
    }

    pub(crate) fn jdk(&self) -> Option<JdkIdentity> {
        Jdk::Home(self.jdk_home.clone()?).identity().ok()?
    }

    /// The inputs and libraries that were opened, without the JDK.
    pub fn files(&self) -> Vec<PathBuf> {
        self.files.clone()
    }

    fn translate_pending(&mut self) -> Result<()> {
        let (classes, entries, ledger) = (&self.classes, &self.entries, &mut self.ledger);
        let mut translated: Vec<Result<Body>> = Vec::new();
        ledger.write_findings(classes);
        while !(translated.is_empty() && ledger.reach.pending.is_empty()) {
            let pending = &mut ledger.reach.pending;
            let batch: Vec<_> = pending.drain(..pending.len().min(BATCH)).collect();
            let written;
            (written, translated) = rayon::join(
                || {
                    translated.into_iter().try_for_each(|body| body.map(|body| ledger.write_body(classes, &body)))?;
                    ledger.write_findings(classes);
                    Ok::<(), Error>(())
                },
                || batch.par_iter().map(|&method| body_of(classes, entries, method)).collect(),
            );
            written.and_then(|()| classes.check())?;
        }
        ledger.write_untranslated(classes);
        self.known_rows = KnownRows::of(&ledger.facts);
        let known = self.warnings.len();
        self.warnings.extend(classes.left_out().skip(self.left_out));
        self.left_out += self.warnings.len() - known;
        // Threads have met them in any order.
        self.warnings[known..].sort_by_cached_key(ToString::to_string);
        classes.check()
    }

    fn warn_of_likely_library(&mut self) {
        const LEAST_METHODS: usize = 100;
        let members = self.classes.application.iter().flat_map(|&class| &self.classes[class].members);
        let methods = members.filter(|member| member.is_concrete_method()).count();
        if self.entries.are_incidental && methods >= LEAST_METHODS && self.ledger.facts.untranslated.len() > methods / 2
        {
            self.warnings.push(
                Warning::new("most of the application cannot run from the entries that were found")
                    .help("if it is a library, use `--library`; or name its entries with `--main` or `--entry`"),
            );
        }
    }

    fn warn_of_missing_classes(&mut self) {
        const SHOWN: usize = 3;
        let is_expected = |name: &str| self.jdk_home.is_none() && name.starts_with("java.");
        let missing: Vec<&str> =
            self.ledger.missing_classes.iter().map(String::as_str).filter(|name| !is_expected(name)).collect();
        if !missing.is_empty() {
            let more =
                if missing.len() > SHOWN { format!(" and {} more", missing.len() - SHOWN) } else { String::new() };
            let shown = missing[..missing.len().min(SHOWN)].join(", ");
            let problem = format!("the program uses classes that were not found: {shown}{more}");
            self.warnings.push(
                Warning::new(problem).help("add their jars with `--lib`; Unresolved.csv lists each use that may run"),
            );
        }
    }
}

fn body_of(classes: &Classes, entries: &Entries, method: MemberId) -> Result<Body> {
    let member = &classes[method];
    let start = |line| {
        let mut body = BodyBuilder::new(classes, method, line);
        entries.pass_arguments(&mut body);
        body
    };
    let mut body = match (&member.content, &classes[method.class].file) {
        (Content::Bytecode(index), Some(file)) => {
            let translate = |code: bytecode::Code<'_>| {
                let mut body = start(code.line(0));
                translate::translate(&mut body, file, &code).map(|()| body)
            };
            let place = || format!("{}, in {}", file.place, classes.spell(method));
            file.code(*index).and_then(translate).map_err(|malformed| malformed.at(place()))?
        }
        (content, _) => {
            let mut body = start(0);
            match content {
                Content::Model(model) => model(&mut body),
                _ if member.is(Flags::NATIVE) => models::native(&mut body),
                _ => {}
            }
            body
        }
    };
    entries.complete(&mut body);
    Ok(body.finish())
}
