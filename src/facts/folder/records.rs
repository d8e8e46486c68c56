//! Rows and cells of a text, as the `csv` crate parses them.
//!
//! The crate does not say whether a cell was quoted, which decides whether the spaces round a name belong to it,
//! and it accepts broken quotes. So each cell that it gives is held against its place in the text.

use std::borrow::Cow;
use std::io::{Cursor, SeekFrom};

use crate::facts::cell::trim;

/// As many columns as a spreadsheet has.
pub(super) const MOST_CELLS: usize = 16_384;
/// Each costs parsing the rest of its row again. A row with more filled cells than this is no relation's anyway.
const MOST_PADDED_QUOTES: usize = 16;

/// Why a row cannot be split into cells.
#[derive(Clone, Copy, Debug)]
pub(super) enum BadRow {
    QuoteNeverClosed,
    TextAfterQuote,
    TooManyCells,
}

/// A cursor over the rows of a text. Rows whose cells are all empty are passed over.
pub(super) struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    reader: csv::Reader<Cursor<&'a [u8]>>,
    record: csv::ByteRecord,
    start: usize,
    /// The line on which the current row starts, counted from 1.
    pub line: u64,
    /// The cells of the current row, without quotes and padding.
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 12)
            .from_reader(Cursor::new(text.as_bytes()));
        let mut records =
            Records { text, delimiter, reader, record: csv::ByteRecord::new(), start: 0, line: 1, cells: Vec::new() };
        records.resume_at(0);
        records
    }

    /// Moves to the next row, and says whether there is one. After an error it goes on at the next line.
    pub fn advance(&mut self) -> Result<bool, BadRow> {
        loop {
            let rest = self.text[self.reader.position().byte() as usize..].trim_start_matches(['\r', '\n']);
            if rest.is_empty() {
                return Ok(false);
            }
            let passed = &self.text.as_bytes()[self.start..self.text.len() - rest.len()];
            let ends_line = |&at: &usize| passed[at] == b'\n' || passed.get(at + 1) != Some(&b'\n');
            self.line += memchr::memchr2_iter(b'\n', b'\r', passed).filter(ends_line).count() as u64;
            self.start += passed.len();
            self.row().inspect_err(|_| self.resume_at(self.start + self.first_line().len()))?;
            if self.cells.iter().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
    }

    /// The first line of the current row, as it stands in the file.
    pub fn first_line(&self) -> &'a str {
        let rest = &self.text[self.start..];
        &rest[..memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// The number of cells up to the last one that holds something.
    pub fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The crate drops a byte-order mark at the place where it starts, so that place is put after any.
    fn resume_at(&mut self, at: usize) {
        let at = (self.text.len() - self.text[at..].trim_start_matches('\u{feff}').len()) as u64;
        let mut position = csv::Position::new();
        position.set_byte(at);
        self.reader.seek_raw(SeekFrom::Start(at), position).expect("text in memory can be sought");
    }

    fn row(&mut self) -> Result<(), BadRow> {
        self.cells.clear();
        let (mut at, mut padded_quotes) = (self.start, 0);
        'record: loop {
            self.reader.read_byte_record(&mut self.record).expect("text in memory can be read");
            if self.record.len() > MOST_CELLS {
                return Err(BadRow::TooManyCells);
            }
            for parsed in &self.record {
                let rest = &self.text[at..];
                let (cell, length) = if rest.starts_with('"') {
                    quoted(rest, parsed)?
                } else {
                    (trim(&rest[..parsed.len()]).into(), parsed.len())
                };
                // The crate takes a quote after padding for text, so it starts again at the quote.
                if cell.starts_with('"') && !rest.starts_with('"') && padded_quotes < MOST_PADDED_QUOTES {
                    padded_quotes += 1;
                    at += rest.find('"').unwrap_or_default();
                    self.resume_at(at);
                    continue 'record;
                }
                self.cells.push(cell);
                at += length + 1;
            }
            return Ok(());
        }
    }
}

impl Clone for Records<'_> {
    fn clone(&self) -> Self {
        let mut copy = Records::new(self.text, self.delimiter);
        copy.resume_at(self.reader.position().byte() as usize);
        Records { start: self.start, line: self.line, cells: self.cells.clone(), ..copy }
    }
}

/// The quoted cell at the start of `text`, which the crate has read as `parsed`, and its length with any padding.
fn quoted<'a>(text: &'a str, parsed: &[u8]) -> Result<(Cow<'a, str>, usize), BadRow> {
    let inner_quotes = memchr::memchr_iter(b'"', parsed).count();
    let length = parsed.len() + inner_quotes + 2;
    let fault = || if has_lone_quote(&text[1..]) { BadRow::TextAfterQuote } else { BadRow::QuoteNeverClosed };
    let inside = text.get(1..length).and_then(|cell| cell.trim_end().strip_suffix('"')).ok_or_else(fault)?;
    let cell = if inner_quotes > 0 { inside.replace("\"\"", "\"").into() } else { Cow::from(inside) };
    let padding = &text.as_bytes()[inside.len() + 2..length];
    if parsed.strip_prefix(cell.as_bytes()) == Some(padding) { Ok((cell, length)) } else { Err(fault()) }
}

/// Stops at the first. Trying a wrong delimiter on a sound file comes here too.
fn has_lone_quote(text: &str) -> bool {
    let mut quotes = memchr::memchr_iter(b'"', text.as_bytes());
    std::iter::from_fn(|| Some((quotes.next()?, quotes.next()))).any(|(first, second)| second != Some(first + 1))
}
