//! Fact folders: one file of rows for each relation.

mod layout;
mod listing;
mod records;
mod sheet;
mod write;

use std::path::Path;

pub(crate) use listing::TABLE_EXTENSIONS;
pub(crate) use write::FactFiles;
pub use write::write_folder;

use super::text_file::read_text;
use super::{Facts, doop, lint};
use crate::error::{Error, Result, Warning};
use crate::one_folder::unless_replaced;
use listing::FactFile;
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
    unless_replaced(dir, || read_files(dir, facts)).unwrap_or_else(|| {
        Err(Error::new("this folder was replaced while it was read").at(dir.display()).help("run the command again"))
    })
}

fn read_files(dir: &Path, facts: &mut Facts) -> Result<Vec<Warning>> {
    let names = listing::file_names(dir)?;
    if names.iter().any(|name| doop::is_hallmark(name)) {
        return doop::read(dir, facts);
    }
    let (files, unread) = listing::fact_files(dir, &names)?;
    let mut sources = Vec::new();
    for_each_sheet(&files, |file, sheet| {
        sheet.add_to(facts, file)?;
        sources.push(lint::Source { path: &file.path, relation: file.relation, lines: sheet.lines.clone() });
        Ok(())
    })?;
    Ok(unread.into_iter().chain(lint::check(facts, &sources)).collect())
}

self_cell::self_cell!(
    /// A file's text, with the rows that point into it.
    struct Parsed {
        owner: String,
        #[covariant]
        dependent: Sheet,
    }
);

/// Visits the files in order. In a large folder, another thread parses the next file meanwhile.
fn for_each_sheet<'a>(files: &'a [FactFile], mut visit: impl FnMut(&'a FactFile, &Sheet) -> Result<()>) -> Result<()> {
    const BYTES_WORTH_A_THREAD: u64 = 1 << 20;
    let parse = |file: &FactFile| Parsed::try_new(read_text(&file.path)?, |text| Sheet::parse(file, text));
    let mut take = |(file, parsed): (&'a FactFile, Result<Parsed>)| visit(file, parsed?.borrow_dependent());
    let mut sheets = files.iter().map(|file| (file, parse(file)));
    let bytes: u64 = files.iter().filter_map(|file| file.path.metadata().ok()).map(|metadata| metadata.len()).sum();
    if bytes < BYTES_WORTH_A_THREAD || rayon::current_num_threads() == 1 {
        return sheets.try_for_each(take);
    }
    std::thread::scope(|scope| {
        let (sender, receiver) = std::sync::mpsc::sync_channel(0);
        scope.spawn(move || sheets.try_for_each(|sheet| sender.send(sheet)).is_ok());
        receiver.into_iter().try_for_each(&mut take)
    })
}
