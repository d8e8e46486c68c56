//! Points out a new front end's usual mistakes: swapped columns, and names that join with nothing.
//!
//! Every check is quiet on a folder that merely leaves relations out.

mod joins;
mod mentions;
mod swaps;

use std::path::Path;

use super::{Cell, Facts, Relation};
use crate::error::Warning;
use mentions::Mentions;

const MAX_WARNINGS: usize = 10;

/// The rows that one file has added, which are the last of their relation.
pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub relation: &'static Relation,
    pub lines: Vec<u64>,
}

impl Source<'_> {
    /// Visits the rows with their lines.
    fn for_each_row(&self, facts: &Facts, mut visit: impl FnMut(u64, &[Cell])) {
        let earlier = (self.relation.len)(facts) - self.lines.len();
        let mut lines = std::iter::repeat_n(None, earlier).chain(self.lines.iter().map(Some)).fuse();
        (self.relation.for_each_row)(facts, &mut |row| {
            if let Some(Some(&line)) = lines.next() {
                visit(line, row);
            }
        });
    }
}

/// The rows that a check objects to: how many, and the first with the cell that shows the fault.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    first: Option<(u64, Cell)>,
}

impl Tally {
    fn add(&mut self, line: u64, cell: Cell) {
        self.count += 1;
        self.first.get_or_insert((line, cell));
    }

    /// `problem` describes the first row, given the name in its cell of `column`.
    fn warning(
        self,
        facts: &Facts,
        source: &Source,
        column: usize,
        problem: impl Fn(&str) -> String,
    ) -> Option<Warning> {
        let (line, cell) = self.first?;
        let name = facts.names.text(source.relation.columns[column].kind, cell);
        let name: String = name.chars().take(200).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
        let others = if self.count > 1 { format!(" (the first of {} such rows)", self.count) } else { String::new() };
        Some(Warning::new(problem(&name) + &others).at_line(source.path, line))
    }
}

/// At most one warning for each file, since one fault tends to trip several checks.
pub(super) fn check(facts: &Facts, sources: &[Source]) -> Vec<Warning> {
    let mentions = Mentions::of(facts);
    let (mut swaps, mut others) = (Vec::new(), Vec::new());
    for source in sources {
        match swaps::check(facts, &mentions, source) {
            Some(warning) => swaps.push(warning),
            None => others.extend(joins::check(facts, &mentions, source)),
        }
    }
    // A swap comes first, as it is often the cause of the others.
    swaps.into_iter().chain(others).take(MAX_WARNINGS).collect()
}
