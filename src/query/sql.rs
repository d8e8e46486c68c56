//! SQL over the CSV files of a result folder, in a temporary SQLite database.

mod sets;
mod tables;

use std::ops::ControlFlow;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::folder::Folder;
use super::not_written;
use crate::error::{Error, Result};
use crate::output::Relation;
use tables::Table;

/// Runs one `SELECT`, and passes `visit` the names of the columns and then each row, for as long as it continues.
///
/// Each CSV file is a table, loaded only if the statement names it. Returns notes on what the tables leave out.
pub fn sql(folder: &Path, select: &str, mut visit: impl FnMut(&[String]) -> ControlFlow<()>) -> Result<Vec<String>> {
    let folder = Folder::open(folder)?;
    let exists = |relation: &Relation| folder.has(&relation.file_name());
    let present: Vec<Relation> = Relation::all().iter().copied().filter(exists).collect();
    if present.is_empty() {
        return Err(folder.not_results());
    }
    let failed = |cause: rusqlite::Error| {
        let tables =
            present.iter().map(|relation| format!("\n      {relation:?}({})", relation.columns().0.join(", ")));
        match Relation::all().iter().find(|relation| !exists(relation) && is_named(select, **relation)) {
            Some(&absent) => not_written(absent),
            None => Error::new(format!("the query failed: {cause}"))
                .help(format!("the tables are:{}", String::from_iter(tables))),
        }
    };

    // An empty name gives a database that moves to a temporary file when it outgrows its cache.
    let database = Connection::open("").map_err(failed)?;
    database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA cache_size = -262144; BEGIN").map_err(failed)?;
    let named = present.iter().filter(|&&relation| is_named(select, relation));
    let tables = named.map(|&relation| Table::create(&database, &folder, relation)).collect::<Result<Vec<_>>>()?;
    // Preparing comes before loading, so that a mistake in the statement is reported at once.
    let statement = database.prepare(select).map_err(failed)?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(Error::new("the statement is not a query")
            .excerpt(select)
            .help("results are read-only: use `SELECT`"));
    }
    let is_scoped = tables.iter().any(|table| table.relation != Relation::Unresolved);
    let index = is_scoped.then(|| folder.index().ok()).flatten();
    tables.iter().try_for_each(|table| table.load(index.as_ref()))?;
    // The order of joins is chosen again, now by the sizes of the tables.
    database.execute_batch("PRAGMA analysis_limit = 10000; ANALYZE").map_err(failed)?;
    let mut statement = database.prepare(select).map_err(failed)?;

    let mut cells: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let mut rows = statement.query([]).map_err(failed)?;
    while visit(&cells).is_continue() {
        let Some(row) = rows.next().map_err(failed)? else { break };
        for (column, cell) in cells.iter_mut().enumerate() {
            *cell = match row.get_ref(column).map_err(failed)? {
                ValueRef::Null => String::new(),
                ValueRef::Integer(number) => number.to_string(),
                ValueRef::Real(number) => number.to_string(),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            };
        }
    }
    let is_partial = index.is_some_and(|index| index.leaves_out_libraries);
    let note = format!("partial: the libraries' rows are out of scope; for them, {}", super::WHOLE_SCOPE);
    Ok(Vec::from_iter(is_partial.then_some(note)))
}

fn is_named(select: &str, relation: Relation) -> bool {
    let name = format!("{relation:?}");
    select.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case(&name))
}
