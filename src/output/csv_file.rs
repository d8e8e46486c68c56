//! A CSV file that is written from cells that are already escaped.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::manifest::{Checksum, Checksummed};

/// Small enough to stay in the processor's cache between being filled, checksummed and written.
const BUFFER_BYTES: usize = 256 << 10;

pub(super) struct CsvFile {
    out: BufWriter<Checksummed<File>>,
    prefix: Vec<u8>,
    rows: u64,
}

impl CsvFile {
    pub fn create(path: &Path, header: &[&str]) -> io::Result<CsvFile> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, Checksummed::new(File::create(path)?));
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

    /// The number of rows, and the checksum of the file.
    pub fn finish(mut self) -> io::Result<(u64, Checksum)> {
        self.out.flush()?;
        Ok((self.rows, self.out.get_ref().checksum()))
    }
}
