//! A CSV file that is written from cells that are already escaped.

use std::io::{self, Write};

use super::draft::DraftFile;

pub(super) struct CsvFile<'a> {
    out: &'a mut DraftFile,
    prefix: Vec<u8>,
    rows: u64,
}

impl<'f> CsvFile<'f> {
    pub fn new(out: &'f mut DraftFile, header: &[&str]) -> io::Result<Self> {
        writeln!(out, "{}", header.join(","))?;
        Ok(CsvFile { out, prefix: Vec::new(), rows: 0 })
    }

    pub fn row(&mut self, cells: &[&str]) -> io::Result<()> {
        let (last, first) = cells.split_last().expect("a row has a cell");
        self.rows(first, [*last])
    }

    /// Writes one row for each of `last`, all starting with the cells `first`.
    pub fn rows<'a>(&mut self, first: &[&str], last: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
        self.prefix.clear();
        for cell in first {
            self.prefix.extend_from_slice(cell.as_bytes());
            self.prefix.push(b',');
        }
        for cell in last {
            self.out.write_all(&self.prefix)?;
            self.out.write_all(cell.as_bytes())?;
            self.out.write_all(b"\n")?;
            self.rows += 1;
        }
        Ok(())
    }

    pub fn rows_written(&self) -> u64 {
        self.rows
    }
}
