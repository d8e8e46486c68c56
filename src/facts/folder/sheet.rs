//! One file's rows, checked and in the schema's order of columns, but not yet interned.

use std::borrow::Cow;

use super::layout::{Layout, header_columns};
use super::listing::FactFile;
use super::records::{BadRow, MOST_CELLS, Records};
use crate::error::{Error, Result};
use crate::facts::cell::{trim, unescape};
use crate::facts::{Cell, Facts, Kind};

pub(super) struct Sheet<'a> {
    /// Row after row; `None` where an optional column is left out.
    cells: Vec<Option<Cow<'a, str>>>,
    /// The line of each row.
    pub lines: Vec<u64>,
}

impl<'a> Sheet<'a> {
    pub fn parse(file: &FactFile, text: &'a str) -> Result<Self> {
        let mut layout = Layout::of(file, text)?;
        let mut sheet = Sheet { cells: Vec::new(), lines: Vec::new() };
        while layout.records.advance().map_err(|fault| bad_row(file, &layout.records, fault))? {
            check_shape(file, &mut layout)?;
            sheet.push(file, &mut layout)?;
        }
        Ok(sheet)
    }

    fn push(&mut self, file: &FactFile, Layout { records: row, columns, .. }: &mut Layout<'a>) -> Result<()> {
        let relation = file.relation;
        let start = self.cells.len();
        self.cells.resize(start + relation.columns.len(), None);
        for (position, index) in columns.iter().enumerate().filter_map(|(position, index)| Some((position, (*index)?)))
        {
            let column = &relation.columns[index];
            self.cells[start + index] = match std::mem::take(&mut row.cells[position]) {
                cell if cell.is_empty() && column.optional => None,
                cell if cell.is_empty() && column.kind != Kind::Text => {
                    let problem = format!("the `{}` cell of this `{}` row is empty", column.name, relation.name);
                    return Err(file.error(row, problem).help("fill it in, or delete the row"));
                }
                Cow::Borrowed(cell) => Some(unescape(cell).into()),
                Cow::Owned(cell) => Some(unescape(&cell).to_owned().into()),
            };
        }
        self.lines.push(row.line);
        Ok(())
    }

    pub fn add_to(&self, facts: &mut Facts, file: &FactFile) -> Result<()> {
        let relation = file.relation;
        let mut row = vec![Cell::ABSENT; relation.columns.len()];
        let mut above: &[Option<Cow<str>>] = &[];
        for (texts, &line) in self.cells.chunks(row.len()).zip(&self.lines) {
            for (index, (text, column)) in texts.iter().zip(relation.columns).enumerate() {
                // Neighbouring rows often share a method or a site, and comparing is cheaper than a look-up.
                if above.get(index) == Some(text) {
                    continue;
                }
                row[index] = match text {
                    None => Cell::ABSENT,
                    Some(text) => facts.names.cell(column.kind, text).ok_or_else(|| {
                        // The next number would be the cell that stands for an absent one.
                        let (least, most) = if column.kind == Kind::Signed {
                            (i32::MIN, i32::MAX as u32 - 1)
                        } else {
                            (0, u32::MAX - 1)
                        };
                        Error::new(format!("`{}` must be a whole number from {least} to {most}", column.name))
                            .at_line(&file.path, line)
                            .excerpt(text)
                            .help(columns_help(file))
                    })?,
                };
            }
            (relation.push)(facts, &row);
            above = texts;
        }
        Ok(())
    }
}

fn check_shape(file: &FactFile, Layout { records: row, columns, header }: &mut Layout) -> Result<()> {
    let relation = file.relation;
    if header_columns(relation, &row.cells).is_some()
        && header.is_none_or(|header| trim(header) == trim(row.first_line()))
    {
        return Err(file
            .error(row, "this row is a header, but it is not the first row")
            .help("keep one header, on the first line; if these are names, quote them differently from the header"));
    }
    // A file of one column has no separator to show that the commas in `m(int,int)` are none.
    if relation.columns.len() == 1 && row.cells.len() > 1 && is_one_name(row.first_line()) {
        row.cells = vec![trim(row.first_line()).into()];
    }
    let found = if row.cells.len() < columns.len() { row.cells.len() } else { row.filled_width().max(columns.len()) };
    if found != columns.len() {
        let advice = if found > columns.len() { "; a name that holds the separator needs double quotes" } else { "" };
        let needed = if columns.len() == 1 { "1 column".to_owned() } else { format!("{} columns", columns.len()) };
        return Err(file
            .error(row, format!("a row of this `{}` file needs {needed}, but this one has {found}", relation.name))
            .help(columns_help(file) + advice));
    }
    if columns.iter().zip(&row.cells).any(|(column, cell)| column.is_none() && !cell.is_empty()) {
        return Err(file
            .error(row, "this row has a value in a column that has no heading")
            .help(format!("delete that column; {}", columns_help(file))));
    }
    Ok(())
}

/// Whether the line is unquoted and has separators only between brackets.
fn is_one_name(line: &str) -> bool {
    let mut depth = 0;
    let enclosed = line.bytes().all(|byte| {
        depth += i64::from(b"(<[".contains(&byte)) - i64::from(b")>]".contains(&byte));
        byte != b'\t' && (depth > 0 || !b",;".contains(&byte))
    });
    enclosed && !trim(line).starts_with('"')
}

fn columns_help(file: &FactFile) -> String {
    format!("the columns are `{}`", file.relation.header())
}

fn bad_row(file: &FactFile, row: &Records, fault: BadRow) -> Error {
    const QUOTING: &str = "put quotes round the whole cell, and write each quote inside it twice";
    match fault {
        BadRow::QuoteNeverClosed => file.error(row, "a quote in this row is never closed").help(QUOTING),
        BadRow::TextAfterQuote => {
            file.error(row, "a quoted cell in this row goes on after its closing quote").help(QUOTING)
        }
        BadRow::TooManyCells => file
            .error(row, format!("this row has more than {MOST_CELLS} cells"))
            .help(format!("put each row on a line of its own; {}", columns_help(file))),
    }
}
