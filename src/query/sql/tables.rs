//! The CSV files as tables.

use std::fmt::Display;

use rusqlite::Connection;

use super::sets::SetLoader;
use crate::error::{Error, Result};
use crate::facts::cell;
use crate::output::Relation;
use crate::query::folder::Folder;
use crate::query::index::Index;

/// A table that exists, and is empty until it is loaded.
pub(super) struct Table<'a> {
    pub relation: Relation,
    database: &'a Connection,
    folder: &'a Folder,
    header: csv::StringRecord,
}

impl<'a> Table<'a> {
    pub fn create(database: &'a Connection, folder: &'a Folder, relation: Relation) -> Result<Self> {
        let mut table = Table { relation, database, folder, header: csv::StringRecord::new() };
        let header = csv::Reader::from_reader(&*folder.file(&relation.file_name())?).headers().cloned();
        table.header = header.map_err(|cause| table.unloadable(cause))?;
        let declare = |name: &str| {
            format!("\"{}\" {}", name.replace('"', "\"\""), if name == "line" { "INTEGER" } else { "TEXT" })
        };
        let columns: Vec<String> = table.header.iter().map(declare).collect();
        let schema = match table.key_columns() {
            Some(keys) => SetLoader::schema(relation, keys, &columns[..keys.len()]),
            None => format!("CREATE TABLE {relation:?} ({})", columns.join(", ")),
        };
        database.execute_batch(&schema).map_err(|cause| table.unloadable(cause))?;
        Ok(table)
    }

    /// The columns before `heap`, if the file lists a set of objects for each value of them.
    fn key_columns(&self) -> Option<&'static [&'static str]> {
        let columns = self.relation.columns().0;
        columns.strip_suffix(&["heap"]).filter(|_| self.header.iter().eq(columns.iter().copied()))
    }

    /// `index` spares reading the largest file, as long as that is unchanged.
    pub fn load(&self, index: Option<&Index>) -> Result<()> {
        let failed = |cause: rusqlite::Error| self.unloadable(cause);
        let Some(keys) = self.key_columns() else {
            let insert =
                format!("INSERT INTO {:?} VALUES ({})", self.relation, vec!["?"; self.header.len()].join(", "));
            let mut insert = self.database.prepare(&insert).map_err(failed)?;
            let cells =
                |row: &csv::StringRecord| insert.execute(rusqlite::params_from_iter(row.iter().map(cell::unescape)));
            return self.for_each_row(cells);
        };
        let mut sets = SetLoader::new(self.database, self.relation, keys.len()).map_err(failed)?;
        let is_indexed =
            || self.relation == Relation::VarPointsTo && self.folder.check_intact(&self.relation.file_name()).is_ok();
        if let Some((index, variables)) = index.and_then(|index| Some((index, index.variables()?)))
            && is_indexed()
        {
            return sets.load_indexed(index, variables).map_err(failed);
        }
        self.for_each_row(|row| sets.add_row(row))?;
        sets.finish().map_err(failed)
    }

    fn for_each_row<T>(&self, mut visit: impl FnMut(&csv::StringRecord) -> rusqlite::Result<T>) -> Result<()> {
        let file = self.folder.file(&self.relation.file_name())?;
        let mut reader = csv::ReaderBuilder::new().buffer_capacity(1 << 17).from_reader(&*file);
        let mut row = csv::StringRecord::new();
        while reader.read_record(&mut row).map_err(|cause| self.unloadable(cause))? {
            visit(&row).map_err(|cause| self.unloadable(cause))?;
        }
        Ok(())
    }

    fn unloadable(&self, cause: impl Display) -> Error {
        Error::new(format!("cannot load this table: {cause}"))
            .at(self.folder.path.join(self.relation.file_name()).display())
            .help("undo any edits to the file, or analyze again")
    }
}
