//! What variables hold from line to line, as plain numbers. A solution and a result folder's index both keep these.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use crate::facts::Var;

/// What a variable holds at some point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub set: u32,
    /// Whether the set is one concrete cell, and the variable holds its address in every run.
    pub is_certain: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct History {
    /// Covers the whole run.
    pub elsewhere: State,
    /// The state after each point, up to the next one listed. `None` starts the points of a method that is left out.
    pub changes: Vec<(u32, Option<State>)>,
}

impl History {
    /// The same with other numbers for the sets.
    pub fn renumbered(&self, mut number: impl FnMut(u32) -> u32) -> History {
        let mut state = |state: State| State { set: number(state.set), ..state };
        let changes = self.changes.iter().map(|&(point, old)| (point, old.map(&mut state))).collect();
        History { elsewhere: state(self.elsewhere), changes }
    }

    pub fn sets(&self) -> impl Iterator<Item = u32> {
        self.changes.iter().filter_map(|change| change.1).chain([self.elsewhere]).map(|state| state.set)
    }

    pub fn after(&self, point: u32) -> Option<State> {
        self.changes[..self.changes.partition_point(|change| change.0 <= point)].last()?.1
    }

    /// The distinct states at the ends of a line.
    pub fn on(&self, ends: &[LineEnd]) -> Vec<State> {
        let mut states: Vec<_> = ends.iter().filter_map(|end| self.after(end.point)).collect();
        states.extend(states.is_empty().then_some(self.elsewhere));
        states.sort_unstable();
        states.dedup();
        states
    }
}

/// A point after which control leaves a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub(crate) struct LineEnd {
    pub file: u32,
    pub line: u32,
    pub point: u32,
}

/// Among sorted `ends`, those of a line. A line without a statement has those of the last one before it.
pub(crate) fn ends_of(ends: &[LineEnd], file: u32, line: u32) -> &[LineEnd] {
    let ends = &ends[..ends.partition_point(|end| (end.file, end.line) <= (file, line))];
    let Some(last) = ends.last().filter(|last| last.file == file) else { return &[] };
    &ends[ends.partition_point(|end| (end.file, end.line) < (file, last.line))..]
}

/// What a flow-sensitive solution has beyond the others. Sets are its own, and files are texts of the facts.
#[derive(Default, Debug)]
pub(crate) struct Timelines {
    pub ends: Vec<LineEnd>,
    /// By variable.
    pub histories: Vec<(Var, History)>,
    /// The variables whose set is certain.
    pub certain: FixedBitSet,
}

impl Timelines {
    pub fn of(&self, var: Var) -> Option<&History> {
        self.histories.binary_search_by_key(&var, |row| row.0).ok().map(|at| &self.histories[at].1)
    }
}
