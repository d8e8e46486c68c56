//! Result folders, fact folders and reports. Each appears whole or not at all, and replaces only an earlier one of its kind.

mod contexts;
mod csv_file;
mod destination;
mod draft;
mod indexer;
pub(crate) mod manifest;
mod points_to_at;
mod ranked;
mod relations;
mod scope;
mod selection;
mod staging;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use relations::Relation;
pub use scope::Scope;
pub(crate) use scope::{Extent, method_of};

use crate::error::Result;
use crate::facts::{self, FactFiles, Facts};
use crate::query::REPORT_START;
use crate::query::index::INDEX_FILE;
use crate::solution::Solution;
use contexts::ContextRows;
use csv_file::CsvFile;
use destination::Destination;
use draft::Draft;
use manifest::{Contents, SUMMARY_FILE};
use selection::Selection;

/// What a result folder holds. Context columns are written if the solution has kept its contexts.
#[derive(Clone, Debug)]
pub struct Options {
    /// Which rows are written.
    pub scope: Scope,
    /// Which files are written.
    pub relations: Vec<Relation>,
}

impl Default for Options {
    fn default() -> Self {
        Options { scope: Scope::default(), relations: Relation::all().to_vec() }
    }
}

impl Options {
    fn writes(&self, relation: Relation) -> bool {
        self.relations.contains(&relation)
    }
}

/// What has been written.
#[derive(Clone, Debug)]
pub struct Written {
    /// The number of rows in each file.
    pub rows: Vec<(Relation, u64)>,
    /// Whether the scope left out the libraries' rows.
    pub leaves_out_libraries: bool,
}

/// A place for results. Make it before the solve, so that a bad path costs no time.
#[derive(Debug)]
pub struct ResultFolder(Destination);

impl ResultFolder {
    /// Checks that `path` is new, empty or an untouched result folder, and holds none of `inputs`.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<ResultFolder> {
        Destination::for_folder(path, Contents::Results, inputs).map(ResultFolder)
    }

    /// Writes the relations. `summary` is called after that, and gives the contents of `summary.json`.
    pub fn write<S: serde::Serialize>(
        &self,
        facts: &Facts,
        solution: &Solution,
        options: &Options,
        summary: impl FnOnce() -> S,
    ) -> Result<Written> {
        let exists = |relation: &Relation| *relation != Relation::PointsToAt || solution.timelines.is_some();
        let options =
            Options { relations: selection::sorted(options.relations.iter().copied().filter(exists)), ..*options };
        let selection = Selection::new(facts, solution, &options);
        let draft = self.0.draft(selection.points_to_bytes())?;
        let write_index = || draft.write(INDEX_FILE, |out| out.write_all(&indexer::build(&selection).to_bytes()));
        let (rows, index) = rayon::join(|| write_relations(&selection, &draft), write_index);
        let rows = index.and(rows).map_err(|cause| self.0.failure(&cause))?;
        let summary = draft.write(SUMMARY_FILE, |out| writeln!(out, "{}", serde_json::to_string_pretty(&summary())?));
        summary.map_err(|cause| self.0.failure(&cause))?;
        self.0.put_folder(draft, Contents::Results)?;
        Ok(Written { rows, leaves_out_libraries: selection.extent.is_partial() })
    }
}

/// Gives the number of rows of each.
fn write_relations(selection: &Selection<'_>, draft: &Draft<'_>) -> io::Result<Vec<(Relation, u64)>> {
    let contexts = selection.solution.contexts().map(|contexts| ContextRows::new(selection, contexts));
    let write = |&relation: &Relation| {
        let (columns, context_columns) = relation.columns();
        let header = [columns, if contexts.is_some() { context_columns } else { &[] }].concat();
        draft.write(&relation.file_name(), |out| {
            let mut file = CsvFile::new(out, &header)?;
            match &contexts {
                Some(contexts) => contexts.write_rows(relation, &mut file)?,
                None => selection.write_rows(relation, &mut file)?,
            }
            Ok((relation, file.rows_written()))
        })
    };
    selection.options.relations.par_iter().with_max_len(1).map(write).collect()
}

/// A place for extracted facts.
#[derive(Debug)]
pub struct FactFolder(Destination);

impl FactFolder {
    /// Checks that `path` is new, empty or an untouched extraction, and holds none of `inputs`.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<FactFolder> {
        Destination::for_folder(path, Contents::Facts, inputs).map(FactFolder)
    }

    /// Writes the facts.
    pub fn write(&self, facts: &Facts) -> Result<()> {
        let (draft, files) = (self.0.draft(0)?, FactFiles::new(facts));
        let write = |file: &facts::Relation| draft.write(&file.file_name(), |out| files.write(file, out));
        files.relations().into_par_iter().try_for_each(write).map_err(|cause| self.0.failure(&cause))?;
        self.0.put_folder(draft, Contents::Facts)
    }
}

/// A place for a report.
pub(crate) struct ReportFile(Destination);

impl ReportFile {
    /// Checks that `path` is new, empty or an earlier report.
    pub fn new(path: &Path) -> Result<ReportFile> {
        Destination::for_report(path, REPORT_START).map(ReportFile)
    }

    pub fn write(&self, page: &str) -> Result<()> {
        self.0.put_report(page, REPORT_START)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Analysis, Solver};

    #[test]
    fn the_space_that_the_sets_need_is_known_before_writing() {
        let scratch = tempfile::tempdir().unwrap();
        let (source, out) = (scratch.path().join("book.pts"), scratch.path().join("out"));
        fs::write(&source, "p = new Box; q = &apple; q = &pear; p.item = q; r = p.item").unwrap();
        let mut program = crate::input::Program::open(source).unwrap();
        let solution = program.solve(&Solver::new(Analysis::default())).unwrap();
        let options = Options::default();
        let folder = ResultFolder::new(&out, &[]).unwrap();
        folder.write(program.facts(), &solution, &options, || ()).unwrap();

        let bytes_after_header = |relation: &Relation| {
            fs::read_to_string(out.join(relation.file_name())).unwrap().split_once('\n').unwrap().1.len() as u64
        };
        let written: u64 = Relation::all().iter().filter(|it| it.is_points_to()).map(bytes_after_header).sum();
        assert_eq!(Selection::new(program.facts(), &solution, &options).points_to_bytes(), written);
        assert!(folder.0.draft(written).is_ok());
        assert_eq!(folder.0.draft(u64::MAX).is_err(), cfg!(unix));
    }
}
