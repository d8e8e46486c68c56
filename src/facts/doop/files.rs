//! Doop's files: tab-separated, with no header and no quoting.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::num::ParseIntError;
use std::path::Path;

use crate::error::{Error, Result};
use crate::facts::text_file::not_utf8;

/// Files that Doop always writes and that are no relation of ours.
const HALLMARKS: [&str; 4] = ["AssignHeapAllocation.facts", "AssignLocal.facts", "Var-Type.facts", "Method.facts"];
const REMEDY: &str = "give the folder as Doop 4.25 wrote it; docs/doop.md lists the files that are read";

pub(in crate::facts) fn is_hallmark(file_name: &str) -> bool {
    HALLMARKS.contains(&file_name)
}

#[derive(Clone, Copy)]
pub(super) struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    /// Visits the rows of a relation. A missing file has none.
    pub fn rows<const N: usize>(self, relation: &str, mut visit: impl FnMut([&str; N])) -> Result<()> {
        self.numbered_rows(relation, |row| {
            visit(row);
            Ok(())
        })
    }

    /// Like `rows`, for a visitor that parses numbers.
    pub fn numbered_rows<const N: usize>(
        self,
        relation: &str,
        mut visit: impl FnMut([&str; N]) -> Result<(), ParseIntError>,
    ) -> Result<()> {
        let path = self.0.join(format!("{relation}.facts"));
        let mut file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            opened => BufReader::with_capacity(1 << 16, opened.map_err(|cause| Error::io("read", &path, &cause))?),
        };
        let mut bytes = Vec::new();
        for line in 1.. {
            bytes.clear();
            if file.read_until(b'\n', &mut bytes).map_err(|cause| Error::io("read", &path, &cause))? == 0 {
                break;
            }
            let text = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(&bytes);
            let text = text.ok_or_else(|| not_utf8(&path, line))?;
            let text = text.trim_end_matches(['\n', '\r']).trim_start_matches('\u{feff}');
            if text.is_empty() {
                continue;
            }
            let fault = |problem: String| Error::new(problem).at_line(&path, line).excerpt(text).help(REMEDY);
            let row = split(text).ok_or_else(|| {
                let found = text.split('\t').count();
                fault(format!("a row of Doop's `{relation}` needs {N} tab-separated columns, but this one has {found}"))
            })?;
            visit(row).map_err(|_| {
                fault(format!("this row of Doop's `{relation}` has text, or too large a value, where a number belongs"))
            })?;
        }
        Ok(())
    }
}

/// An index of an argument or a line, for which a class file has 16 bits at most.
pub(super) fn short_number(text: &str) -> Result<u32, ParseIntError> {
    text.parse::<u16>().map(u32::from)
}

fn split<const N: usize>(line: &str) -> Option<[&str; N]> {
    let mut ends = memchr::memchr_iter(b'\t', line.as_bytes()).chain([line.len()]);
    let (mut row, mut start) = ([""; N], 0);
    for cell in &mut row {
        let end = ends.next()?;
        *cell = &line[start..end];
        start = end + 1;
    }
    ends.next().is_none().then_some(row)
}
