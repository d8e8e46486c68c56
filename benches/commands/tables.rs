//! A table for each part, with both sizes side by side.

use crate::common::journal::{Journal, Row};
use crate::common::table::{self, Amount, cell};
use crate::inputs::Size;
use crate::{Figures, QUESTIONS, READERS, WRITERS};

pub fn all(journal: &Journal<Figures>) -> String {
    let parts = [
        (READERS, &["Megabytes", "Seconds to read"][..]),
        (WRITERS, &["Megabytes", "Seconds to write", "Seconds of cp"]),
        (QUESTIONS, &[]),
    ];
    let tables = parts.map(|(part, figures)| {
        let header = [&["", "Tiny: seconds", "Large: seconds", "Peak MiB"], figures].concat();
        table::markdown(part, &header, 1, journal.tools_of(part).into_iter().map(|name| row(journal, part, name)))
    });
    tables.concat() + &journal.versions()
}

fn row(journal: &Journal<Figures>, part: &str, name: &str) -> Vec<String> {
    let [tiny, large] = [Size::Tiny, Size::Large].map(|size| journal.median(&Row::new(size.name(), part, name)));
    let mut cells = vec![name.to_owned(), cell(tiny.map(|run| run.seconds_cell()))];
    cells.extend(large.into_iter().flat_map(|run| run.cells().split_off(2)));
    if let Some(Figures { bytes, seconds, copy_seconds }) = large.and_then(|run| run.figures()) {
        let figures = [bytes.map(|bytes| bytes as f64 / 1e6), *seconds, *copy_seconds];
        cells.extend(figures.map(|figure| cell(figure.map(Amount::exact))));
    }
    cells
}
