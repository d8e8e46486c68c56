//! What is asked about a program and its results.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use crate::common::Result;

/// `analyze` is here for the others to be held against.
pub const OF_PROGRAM: [&str; 8] = [
    "analyze",
    "compare -a rta,context-insensitive",
    "check calls",
    "check casts",
    "check casts --format sarif",
    "check escape --format csv",
    "check taint",
    "check taint -a context-insensitive",
];

/// The names in the middle rows of the results, so that nobody has chosen easy ones.
pub struct Names {
    var: OsString,
    heap: OsString,
    caller: OsString,
    callee: OsString,
}

impl Names {
    pub fn from(results: &Path) -> Result<Names> {
        let [var, heap] = middle_row(&results.join("VarPointsTo.csv"))?;
        let [caller, _, callee] = middle_row(&results.join("CallGraph.csv"))?;
        Ok(Names { var, heap, caller, callee })
    }

    /// The words of each command, without its folder, and the names that follow them.
    pub fn questions(self) -> [(&'static str, Vec<OsString>); 9] {
        let Names { var, heap, caller, callee } = self;
        let most_called =
            "SELECT callee, count(*) AS calls FROM CallGraph GROUP BY callee ORDER BY calls DESC LIMIT 10";
        [
            ("query points-to", vec![var.clone()]),
            ("query pointed-by", vec![heap.clone()]),
            ("query alias", vec![var.clone(), var.clone()]),
            ("query callees", vec![caller.clone()]),
            ("query callers", vec![callee.clone()]),
            ("query callees --format dot", vec![caller.clone()]),
            ("query sql", vec![most_called.into()]),
            ("why points-to", vec![var, heap]),
            ("why reachable", vec![caller]),
        ]
    }
}

/// The first whole row after the middle of a file whose cells hold no line ends.
fn middle_row<const COLUMNS: usize>(path: &Path) -> Result<[OsString; COLUMNS]> {
    let mut file = BufReader::new(File::open(path)?);
    file.seek(SeekFrom::Start(path.metadata()?.len() / 2))?;
    file.skip_until(b'\n')?;
    let row = csv::ReaderBuilder::new().has_headers(false).from_reader(file).into_records().next();
    let cells: Vec<_> = row.ok_or("too few rows to ask about")??.iter().map(OsString::from).collect();
    Ok(cells.try_into().map_err(|_| format!("{} has other columns", path.display()))?)
}
