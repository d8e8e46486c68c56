//! PointsToAt.csv: what the variables of the source hold after each line.

use std::io;

use fixedbitset::FixedBitSet;

use super::csv_file::CsvFile;
use super::ranked::Rank;
use super::selection::{Selection, sorted};
use crate::facts::{Id, Text, Var, cell};
use crate::groups::grouped;
use crate::query::names::{is_temporary, split};
use crate::solution::SetId;
use crate::solution::timeline::{History, LineEnd, Timelines, ends_of};

/// Up to this many rows, every line is listed. Beyond it, only those on which a set changes.
const MOST_ROWS_FOR_EVERY_LINE: usize = 1_000_000;

/// The line ends at which a history has objects: all, or the first for each change. Each comes with its set's size.
fn listed<'a>(
    history: &'a History,
    by_point: &'a [LineEnd],
    is_every_line: bool,
    size: &'a impl Fn(u32) -> usize,
) -> impl Iterator<Item = (LineEnd, usize)> {
    history.changes.windows(2).flat_map(move |pair| {
        let size = pair[0].1.map_or(0, |state| size(state.set));
        let [start, end] = [pair[0].0, pair[1].0].map(|point| by_point.partition_point(|end| end.point < point));
        let count = if size == 0 {
            0
        } else if is_every_line {
            usize::MAX
        } else {
            1
        };
        by_point[start..end].iter().take(count).map(move |&end| (end, size))
    })
}

impl Selection<'_> {
    /// Visits the rows in order, a variable and line at a time: the cells before `heap`, and the sets to unite.
    pub(super) fn for_each_line<E>(&self, visit: &mut impl FnMut(&[&str], &[SetId]) -> Result<(), E>) -> Result<(), E> {
        let (facts, solution) = (self.facts, self.solution);
        let Some(timelines @ Timelines { ends, histories, .. }) = &solution.timelines else { return Ok(()) };
        let mut by_point = ends.clone();
        by_point.sort_unstable_by_key(|end| end.point);
        let size = |set: u32| solution.set(SetId::new(set as usize)).len();
        let mut rows = histories.iter().flat_map(|(_, history)| listed(history, &by_point, true, &size));
        let is_every_line = rows.try_fold(MOST_ROWS_FOR_EVERY_LINE, |left, (_, size)| left.checked_sub(size)).is_some();

        let is_version: FixedBitSet = facts.bind_at.iter().filter_map(|row| row.3).map(Id::index).collect();
        let locations = grouped(facts.var_location.iter().map(|&(var, file, line)| (var, (file, line))));
        let is_named = |var: Var| !is_version.contains(var.index()) && !is_temporary(split(&facts.names[var]).1);
        for (rank, var) in self.vars.iter() {
            let history = timelines.of(var);
            let lines: Vec<(Text, u32)> = match history {
                Some(history) if !history.changes.is_empty() => listed(history, &by_point, is_every_line, &size)
                    .map(|(end, _)| (Text::new(end.file as usize), end.line))
                    .collect(),
                _ if history.is_some() || is_named(var) => locations.of(&var).to_vec(),
                _ => continue,
            };
            for (name, line, file) in sorted(lines.into_iter().map(|(file, line)| (&facts.names[file], line, file))) {
                let sets: Vec<_> = history.map_or(vec![solution.set_of(var)], |history| {
                    let states = history.on(ends_of(ends, file.index() as u32, line));
                    states.iter().map(|state| SetId::new(state.set as usize)).collect()
                });
                visit(&[self.vars.cell(rank), &cell::escape(name), &line.to_string()], &sets)?;
            }
        }
        Ok(())
    }

    pub(super) fn write_points_to_at(&self, file: &mut CsvFile) -> io::Result<()> {
        self.for_each_line(&mut |first, sets| {
            let heaps: Vec<Rank> = sorted(sets.iter().flat_map(|&set| self.set(set)).copied());
            file.rows(first, heaps.into_iter().map(|heap| self.heaps.cell(heap)))
        })
    }
}
