//! The front end for C: textual LLVM IR to facts, without linking LLVM.
//!
//! `module` outlines each file and `link` joins them by symbol. `prepare` reads every body, puts it into SSA form and
//! expands the models of `libc.txt`, on all cores. `emit` and `objects` write the facts.

mod build;
mod casts;
mod constants;
mod control;
mod debug;
mod emit;
mod entries;
mod instructions;
mod ir;
mod lex;
mod libc;
mod link;
mod models;
mod module;
mod objects;
mod outside;
mod prepare;
mod promote;
mod reader;
mod shapes;
mod simplify;
mod sizes;
mod tools;
mod types;
mod wrappers;

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::error::{Error, Result, Warning};
use crate::facts::{Facts, IdVec};
use crate::wording::counted;
use link::Linked;
use module::Module;
pub(crate) use tools::files_of;

/// Which C program to read, and how.
#[derive(Clone, Default, Debug)]
pub struct Options {
    /// `.c`, `.ll` and `.bc` files, and compilation databases.
    pub inputs: Vec<PathBuf>,
    /// Folders of headers, for `clang -I`.
    pub includes: Vec<PathBuf>,
    /// Macros, as `NAME` or `NAME=VALUE`, for `clang -D`.
    pub defines: Vec<String>,
    /// Any other arguments for `clang`.
    pub clang_arguments: Vec<String>,
    /// The files whose `main` is an entry. With no entries named, every `main` is one.
    pub mains: Vec<String>,
    /// Functions at which the program starts.
    pub entries: Vec<String>,
    /// Whether every function that is not `static` is an entry, as it is where there is no `main`.
    pub library: bool,
}

/// A translated program.
pub struct Extraction {
    /// Its facts.
    pub facts: Facts,
    /// The files that were read, without headers.
    pub files: Vec<PathBuf>,
    /// One line on what it consists of.
    pub description: String,
    /// What the user should know about the inputs.
    pub warnings: Vec<Warning>,
}

/// Translates a program.
pub fn extract(options: &Options) -> Result<Extraction> {
    let mut warnings = Vec::new();
    let units = tools::units(&options.inputs, &mut warnings)?;
    if units.is_empty() {
        return Err(Error::new("there is no input").help("give a `.c`, `.ll` or `.bc` file"));
    }
    // Collected in two steps, so that of several errors the first is reported.
    let texts: Vec<_> = units.par_iter().with_max_len(1).map(|unit| unit.text(options)).collect();
    let texts = texts.into_iter().collect::<Result<Vec<_>>>()?;
    let modules: Vec<_> = units.par_iter().zip(&texts).map(|(unit, text)| Module::read(&unit.path, text)).collect();
    let modules = modules.into_iter().collect::<Result<IdVec<_, _>>>()?;

    let mut linked = Linked::new(&modules)?;
    warnings.append(&mut linked.warnings);
    let facts = emit::facts(&linked, &prepare::prepare(&linked, options)?);
    let functions = linked.symbols.iter().filter(|&(symbol, _)| linked.has_definition(symbol)).count();
    let description = format!("{} in {}", counted(functions as u64, "function"), counted(modules.len() as u64, "file"));
    let (all, mut seen) = (options.inputs.iter().chain(units.iter().map(|unit| &unit.path)), FxHashSet::default());
    let files = all.filter(|&path| seen.insert(path)).cloned().collect();
    Ok(Extraction { facts, files, description, warnings })
}
