//! Fact folders: one file of rows for each relation.

mod layout;
mod listing;
mod records;
mod sheet;
mod write;

use std::path::Path;

pub use write::write_folder;

use super::text_file::read_text;
use super::{Facts, doop, lint};
use crate::error::{Result, Warning};
use sheet::Sheet;

/// Whether `dir` is a folder that is meant as facts, so that [`read_folder`] will read it or say what is wrong.
pub fn is_fact_folder(dir: &Path) -> bool {
    listing::file_names(dir)
        .is_ok_and(|names| names.iter().any(|name| doop::is_hallmark(name) || listing::suggests_facts(name)))
}

/// Adds the rows of a fact folder, ours or Doop's, to `facts`. A name that `facts` already has means the same thing.
///
/// After an error, `facts` may hold some of the rows.
pub fn read_folder(dir: &Path, facts: &mut Facts) -> Result<Vec<Warning>> {
    let names = listing::file_names(dir)?;
    if names.iter().any(|name| doop::is_hallmark(name)) {
        return doop::read(dir, facts);
    }
    let (files, unread) = listing::fact_files(dir, &names)?;
    let mut sources = Vec::new();
    for file in &files {
        let text = read_text(&file.path)?;
        let sheet = Sheet::parse(file, &text)?;
        sheet.add_to(facts)?;
        sources.push(lint::Source { path: &file.path, relation: file.relation, lines: sheet.lines });
    }
    Ok(unread.into_iter().chain(lint::check(facts, &sources)).collect())
}
