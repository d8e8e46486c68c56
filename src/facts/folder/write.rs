//! Writes facts as a folder of CSV files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use rayon::prelude::*;

use super::layout::header_columns;
use crate::error::{Error, Result};
use crate::facts::cell::{EMPTY_NAME, escape, quote};
use crate::facts::{Cell, Facts, Kind, RELATIONS, Relation};

/// Writes one `Name.csv` into the existing folder `dir` for each relation that has rows.
///
/// Rows are sorted by name and written once, so the bytes do not depend on the order of the rows or of the ids.
pub fn write_folder(facts: &Facts, dir: &Path) -> Result<()> {
    let files = FactFiles::new(facts);
    files.relations().into_par_iter().try_for_each(|relation| {
        let path = dir.join(relation.file_name());
        let write = || {
            let mut out = BufWriter::with_capacity(1 << 16, File::create(&path)?);
            files.write(relation, &mut out).and_then(|()| out.flush())
        };
        write().map_err(|cause| Error::io("write", &path, &cause))
    })
}

/// The files that facts are written as.
pub(crate) struct FactFiles<'a> {
    facts: &'a Facts,
}

impl<'a> FactFiles<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        FactFiles { facts }
    }

    /// The relations that have a file.
    pub fn relations(&self) -> Vec<&'static Relation> {
        let mut relations: Vec<_> = RELATIONS.iter().filter(|relation| (relation.len)(self.facts) > 0).collect();
        // A folder with no file at all would not be recognised as facts.
        relations.extend(relations.is_empty().then_some(&RELATIONS[0]));
        relations
    }

    pub fn write(&self, relation: &Relation, out: &mut impl Write) -> io::Result<()> {
        let facts = self.facts;
        let mut cells = Vec::new();
        (relation.for_each_row)(facts, &mut |row| cells.extend_from_slice(row));
        // The first column decides most comparisons, so its names are looked up once.
        let first = relation.columns[0].kind;
        let mut rows: Vec<_> =
            cells.chunks(relation.columns.len()).map(|row| (facts.names.text(first, row[0]), row)).collect();
        rows.sort_unstable_by(|(left_name, left), (right_name, right)| {
            let Some(index) = left.iter().zip(*right).position(|(left, right)| left != right) else {
                return std::cmp::Ordering::Equal;
            };
            match relation.columns[index].kind {
                Kind::Number | Kind::Signed => left[index].cmp(&right[index]),
                _ if index == 0 => left_name.cmp(right_name),
                kind => {
                    let key = |cell| (facts.names.text(kind, cell), cell != Cell::ABSENT);
                    key(left[index]).cmp(&key(right[index]))
                }
            }
        });
        rows.dedup_by_key(|(_, row)| *row);

        writeln!(out, "{}", relation.header())?;
        let mut texts = Vec::new();
        for (_, row) in rows {
            texts.clear();
            texts.extend(row.iter().zip(relation.columns).map(|(&cell, column)| facts.names.text(column.kind, cell)));
            let looks_like_header = header_columns(relation, &texts).is_some();
            for (index, text) in texts.iter().enumerate() {
                let needs_name = row[index] != Cell::ABSENT && relation.columns[index].kind != Kind::Text;
                let cell: Cow<str> = match text {
                    _ if text.is_empty() && needs_name => EMPTY_NAME.into(),
                    _ if looks_like_header => quote(text).into(),
                    _ => escape(text),
                };
                out.write_all(cell.as_bytes())?;
                out.write_all(if index + 1 == row.len() { b"\n" } else { b"," })?;
            }
        }
        Ok(())
    }
}
