//! Works out a file's delimiter, header and order of columns, and refuses where that would be a guess.

use std::borrow::Cow;

use super::listing::FactFile;
use super::records::Records;
use crate::error::{Error, Result};
use crate::facts::text_file::not_utf8;
use crate::facts::{RELATIONS, Relation};

const DELIMITERS: [u8; 3] = *b"\t,;";
/// How many rows may stand above the header.
const TITLE_ROWS: usize = 10;
/// The short names of Smaragdakis and Balatsouras's tutorial, with the columns that they stand for.
const SHORT_NAMES: [(&str, &str); 7] = [
    ("fld", "field"),
    ("sig", "signature"),
    ("invo", "site"),
    ("inmeth", "method"),
    ("meth", "method"),
    ("n", "index"),
    ("arg", "var"),
];
/// Words that head columns elsewhere. A first row of nothing else is more likely a header than data.
const FOREIGN_HEADINGS: [&str; 14] = [
    "source",
    "src",
    "destination",
    "dest",
    "dst",
    "lhs",
    "rhs",
    "variable",
    "object",
    "pointer",
    "name",
    "class",
    "subtype",
    "supertype",
];

/// How to read the rows of one file.
pub(super) struct Layout<'a> {
    /// Stands just before the first row of data.
    pub records: Records<'a>,
    /// For each cell of a row, the column of the relation that it holds; `None` under an empty heading.
    pub columns: Vec<Option<usize>>,
    /// The header as it stands in the file.
    pub header: Option<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn of(file: &FactFile, text: &'a str) -> Result<Self> {
        let headers = delimiters(file).into_iter().filter_map(|delimiter| find_header(file.relation, text, delimiter));
        let Some((above, layout)) = headers.min_by_key(|(_, layout)| layout.records.line) else {
            return without_header(file, text);
        };
        match above {
            Some(row) => Err(file
                .error(
                    &row,
                    format!("this row is above the header on line {}: is it a title or data?", layout.records.line),
                )
                .help("delete a title, or move the header to the first line")),
            None => Ok(layout),
        }
    }
}

/// The likeliest delimiter comes first.
fn delimiters(file: &FactFile) -> [u8; 3] {
    if file.is_csv() { *b",;\t" } else { DELIMITERS }
}

/// The layout that a header gives, with a row above it that could be data.
fn find_header<'a>(relation: &Relation, text: &'a str, delimiter: u8) -> Option<(Option<Records<'a>>, Layout<'a>)> {
    let mut records = Records::new(text, delimiter);
    let mut data_above = None;
    for _ in 0..=TITLE_ROWS {
        match records.advance() {
            Ok(true) => {}
            Ok(false) => break,
            Err(_) => continue,
        }
        if let Some(columns) = header_columns(relation, &records.cells) {
            return Some((data_above, Layout { header: Some(records.first_line()), records, columns }));
        }
        let is_prose = |cell: &Cow<str>| cell.contains(' ') && !cell.contains(['<', '(']);
        // Excel's hint at the separator.
        let is_hint = records.first_line().starts_with("sep=");
        if fits(relation, &records) && !is_hint && !records.cells.iter().any(is_prose) {
            data_above.get_or_insert_with(|| records.clone());
        }
    }
    None
}

/// The column under each cell, if the cells are a whole header.
pub(super) fn header_columns(relation: &Relation, cells: &[Cow<str>]) -> Option<Vec<Option<usize>>> {
    // Every row is put to this test, and few have only short cells.
    const LONGEST_HEADING: usize = 24;
    if cells.iter().any(|cell| cell.len() > LONGEST_HEADING) {
        return None;
    }
    let mut columns = Vec::new();
    for cell in cells {
        let column = if cell.is_empty() { None } else { Some(column_named(relation, cell)?) };
        columns.push(column);
    }
    let is_whole = relation.columns.iter().enumerate().all(|(index, column)| {
        let count = columns.iter().filter(|&&found| found == Some(index)).count();
        count == 1 || count == 0 && column.optional
    });
    while columns.pop_if(|column| column.is_none()).is_some() {}
    is_whole.then_some(columns)
}

fn column_named(relation: &Relation, heading: &str) -> Option<usize> {
    let heading = heading.trim();
    let position = |name: &str| relation.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
    position(heading).or_else(|| {
        let &(short, name) = SHORT_NAMES.iter().find(|(short, _)| short.eq_ignore_ascii_case(heading))?;
        // The tutorial's SCall(meth, invo, inMeth) says `meth` for the callee.
        (short == "meth").then(|| position("target")).flatten().or_else(|| position(name))
    })
}

fn fits(relation: &Relation, row: &Records) -> bool {
    let required = relation.columns.iter().filter(|column| !column.optional).count();
    row.cells.len() >= required && row.filled_width() <= relation.columns.len()
}

fn without_header<'a>(file: &FactFile, text: &'a str) -> Result<Layout<'a>> {
    let relation = file.relation;
    let first_row = |delimiter| {
        let mut records = Records::new(text, delimiter);
        matches!(records.advance(), Ok(true)).then_some(records)
    };
    let delimiter = choose_delimiter(file, text)?;
    let mut width = relation.columns.len();
    if let Some(first) = first_row(delimiter) {
        // UTF-16 without its mark is valid UTF-8, with a NUL beside every letter.
        if first.first_line().contains('\0') {
            return Err(not_utf8(&file.path, first.line));
        }
        refuse_broken_header(file, &first)?;
        if fits(relation, &first) {
            width = width.min(first.cells.len());
        }
    }
    Ok(Layout { records: Records::new(text, delimiter), columns: (0..width).map(Some).collect(), header: None })
}

/// The delimiter under which the most rows from the top have the relation's width.
fn choose_delimiter(file: &FactFile, text: &str) -> Result<u8> {
    let candidates = delimiters(file);
    if file.relation.columns.len() == 1 {
        // Here a separator can only stand before the empty columns that a spreadsheet leaves.
        let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().trim_end_matches(' ');
        let trailing = candidates.into_iter().find(|&delimiter| first.ends_with(char::from(delimiter)));
        return Ok(trailing.filter(|_| file.is_csv()).unwrap_or(candidates[0]));
    }
    // The runner-up is followed only as far as it fits, which is seldom beyond the first row.
    let mut running: Vec<_> = candidates.iter().map(|&delimiter| (delimiter, Records::new(text, delimiter))).collect();
    loop {
        let leader = running[0].0;
        let mut at_end = true;
        running.retain_mut(|(_, records)| {
            let more = records.advance();
            at_end &= matches!(more, Ok(false));
            more.is_ok_and(|more| !more || fits(file.relation, records))
        });
        match running.as_slice() {
            [] => return Ok(widest(text, candidates).unwrap_or(leader)),
            [(only, _)] => return Ok(*only),
            _ if !at_end => {}
            // Names hold commas and semicolons, but hardly ever a tab.
            _ if running.iter().any(|(delimiter, _)| *delimiter == b'\t') => return Ok(b'\t'),
            _ => {
                return Err(Error::new("both commas and semicolons could separate the columns of this file")
                    .at_line(&file.path, 1)
                    .help(format!(
                        "add the header `{}`, with the separator that the rows use",
                        file.relation.header()
                    )));
            }
        }
    }
}

/// The delimiter that the first row has most of, so that an error about the row counts its cells as its author does.
fn widest(text: &str, candidates: [u8; 3]) -> Option<u8> {
    let first = text.lines().find(|line| !line.trim().is_empty())?;
    candidates.into_iter().rev().max_by_key(|&delimiter| first.bytes().filter(|&byte| byte == delimiter).count())
}

fn refuse_broken_header(file: &FactFile, first: &Records) -> Result<()> {
    let relation = file.relation;
    let filled = || first.cells.iter().filter(|cell| !cell.is_empty());
    // `n` and `arg` are likelier to be variables than the remains of a header.
    let is_own = |cell: &str| column_named(relation, cell).is_some() && !["n", "arg"].contains(&cell);
    let is_heading = |cell: &str| {
        let columns = RELATIONS.iter().flat_map(|relation| relation.columns).map(|column| column.name);
        columns.chain(FOREIGN_HEADINGS).chain([relation.name]).any(|word| word.eq_ignore_ascii_case(cell))
    };
    if !filled().any(|cell| is_own(cell)) && !filled().all(|cell| is_heading(cell)) {
        return Ok(());
    }
    let fault = match filled().find(|cell| column_named(relation, cell).is_none()) {
        Some(cell) => {
            format!("`{}` is no column of `{}`", String::from_iter(cell.escape_debug().take(200)), relation.name)
        }
        None => format!("it does not name each column of `{}` once", relation.name),
    };
    Err(file.error(first, format!("the first row is partly a header: {fault}")).help(format!(
        "the header is `{}`, with no other column; if this row is data, put the header above it",
        relation.header()
    )))
}
