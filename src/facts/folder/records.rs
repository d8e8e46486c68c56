//! Splits text into rows and cells.
//!
//! The `csv` crate cannot serve here. It does not say whether a cell was quoted, which decides whether the spaces
//! round a name belong to it, and it reads a quote that is never closed as one long name.

use std::borrow::Cow;

use memchr::{memchr, memchr3};

use crate::facts::cell::trim;

/// A cell whose quoting is broken.
#[derive(Clone, Copy, Debug)]
pub(super) enum BadQuote {
    NeverClosed,
    TextAfterClosing,
}

/// A cursor over the rows of a text. Rows whose cells are all empty are passed over.
#[derive(Clone)]
pub(super) struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    position: usize,
    next_line: u64,
    start: usize,
    /// The line on which the current row starts, counted from 1.
    pub line: u64,
    /// The cells of the current row, without quotes and padding.
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        Records { text, delimiter, position: 0, next_line: 1, start: 0, line: 1, cells: Vec::new() }
    }

    /// Moves to the next row, and says whether there is one. After an error it goes on at the next line.
    pub fn advance(&mut self) -> Result<bool, BadQuote> {
        while self.position < self.text.len() {
            (self.start, self.line) = (self.position, self.next_line);
            let row = self.row();
            if row.is_err() {
                (self.position, self.next_line) = (self.start + self.first_line().len(), self.line);
            }
            let ending = if self.text[self.position..].starts_with("\r\n") { 2 } else { 1 };
            self.position = self.text.len().min(self.position + ending);
            self.next_line += 1;
            row?;
            if self.cells.iter().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first line of the current row, as it stands in the file.
    pub fn first_line(&self) -> &'a str {
        let rest = &self.text[self.start..];
        rest.split(['\r', '\n']).next().unwrap_or(rest)
    }

    /// The number of cells up to the last one that holds something.
    pub fn filled_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn row(&mut self) -> Result<(), BadQuote> {
        self.cells.clear();
        loop {
            let start = self.position;
            let mut cell = Cow::Borrowed(self.until_delimiter());
            if cell.starts_with('"') {
                self.position = start + self.text[start..].find('"').unwrap_or(0) + 1;
                cell = self.quoted()?;
            }
            self.cells.push(cell);
            if self.text.as_bytes().get(self.position) != Some(&self.delimiter) {
                return Ok(());
            }
            self.position += 1;
        }
    }

    fn until_delimiter(&mut self) -> &'a str {
        let rest = &self.text[self.position..];
        let length = memchr3(self.delimiter, b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        self.position += length;
        trim(&rest[..length])
    }

    /// Reads from just after an opening quote to the end of the cell.
    fn quoted(&mut self) -> Result<Cow<'a, str>, BadQuote> {
        let (start, bytes) = (self.position, self.text.as_bytes());
        let mut has_quotes = false;
        loop {
            self.position += memchr(b'"', &bytes[self.position..]).ok_or(BadQuote::NeverClosed)? + 1;
            if bytes.get(self.position) != Some(&b'"') {
                break;
            }
            has_quotes = true;
            self.position += 1;
        }
        let inside = &self.text[start..self.position - 1];
        self.next_line += memchr::memchr_iter(b'\n', inside.as_bytes()).count() as u64;
        if !self.until_delimiter().is_empty() {
            return Err(BadQuote::TextAfterClosing);
        }
        Ok(if has_quotes { inside.replace("\"\"", "\"").into() } else { inside.into() })
    }
}
