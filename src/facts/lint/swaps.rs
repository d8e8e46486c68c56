//! Columns that would join with the other files if they changed places.

use super::mentions::{Mentions, NameSet, Slot};
use super::{Source, Tally};
use crate::error::Warning;
use crate::facts::{Cell, Facts, Kind};

/// Doubtful rows count only where they outnumber the sound ones by more than this.
const MAJORITY: usize = 4;

/// Where a variable gets a value.
pub(super) const ASSIGNED: &[Slot] = &[
    ("Alloc", "var"),
    ("Move", "to"),
    ("Load", "to"),
    ("Cast", "to"),
    ("Filter", "to"),
    ("StaticLoad", "to"),
    ("ArrayLoad", "to"),
    ("FormalArg", "var"),
    ("ThisVar", "var"),
    ("ActualReturn", "var"),
    ("Catch", "var"),
];

pub(super) fn check(facts: &Facts, mentions: &Mentions, source: &Source) -> Option<Warning> {
    let relation = source.relation;
    let elsewhere = relation
        .columns
        .iter()
        .map(|column| mentions.in_slots(column.kind, |slot| slot != (relation.name, column.name)));
    let check = Check { facts, source, elsewhere: elsewhere.collect() };
    let mut pairs = (0..relation.columns.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let (pair, rows) = pairs.find_map(|pair| {
        let [first, second] = pair.map(|index| &relation.columns[index]);
        let rows = match (first.name, second.name) {
            ("to", "from" | "base") => check.wrong_way(pair, mentions, ASSIGNED),
            ("sub", "super") => check.wrong_way([pair[1], pair[0]], mentions, &[("HeapType", "type")]),
            _ if first.kind == second.kind => None,
            _ => check.wrong_kinds(pair),
        };
        Some((pair, rows?))
    })?;
    let [first, second] = pair.map(|index| relation.columns[index].name);
    let problem = |_: &str| format!("the columns `{first}` and `{second}` of `{}` look swapped", relation.name);
    let help =
        format!("the columns are `{}`, for {}; a header may name another order", relation.header(), relation.meaning);
    Some(rows.warning(facts, source, pair[0], problem)?.help(help))
}

struct Check<'a> {
    facts: &'a Facts,
    source: &'a Source<'a>,
    /// For each column, the names that other columns mention as the same kind of thing.
    elsewhere: Vec<NameSet>,
}

impl Check<'_> {
    /// Finds rows whose two names are unknown as what they stand for, but known as what the other stands for.
    fn wrong_kinds(&self, pair: [usize; 2]) -> Option<Tally> {
        let [first, second] = pair.map(|index| &self.source.relation.columns[index]);
        if [first, second].iter().any(|column| matches!(column.kind, Kind::Number | Kind::Signed | Kind::Text)) {
            return None;
        }
        let names = &self.facts.names;
        let (mut sound, mut both_ways, mut one_way) = (0, Tally::default(), Tally::default());
        self.source.for_each_row(self.facts, |line, row| {
            if pair.iter().any(|&index| self.elsewhere[index].has(row[index]) || row[index] == Cell::ABSENT) {
                sound += 1;
                return;
            }
            let (left, right) = (names.text(first.kind, row[pair[0]]), names.text(second.kind, row[pair[1]]));
            let fits = |name: &str, kind, index: usize| {
                names.find(kind, name).is_some_and(|cell| self.elsewhere[index].has(cell))
            };
            match (fits(&left, second.kind, pair[1]), fits(&right, first.kind, pair[0])) {
                _ if left == right => sound += 1,
                (true, true) => both_ways.add(line, row[pair[0]]),
                (false, false) => {}
                _ => one_way.add(line, row[pair[0]]),
            }
        });
        // A result that nothing uses may load a field named like a variable, and a signature is named like its method.
        let is_telling = first.name != "to" && (first.kind, second.kind) != (Kind::Signature, Kind::Method);
        if both_ways.count > 0 {
            Some(both_ways)
        } else {
            (is_telling && one_way.count > MAJORITY * sound).then_some(one_way)
        }
    }

    /// For two columns of one kind, of which `giver` should name what `origins` provide, and `taker` seldom does.
    fn wrong_way(&self, [taker, giver]: [usize; 2], mentions: &Mentions, origins: &[Slot]) -> Option<Tally> {
        let relation = self.source.relation;
        let provided =
            mentions.in_slots(relation.columns[giver].kind, |slot| slot.0 != relation.name && origins.contains(&slot));
        let (mut sound, mut backwards) = (0, Tally::default());
        self.source.for_each_row(self.facts, |line, row| {
            if provided.has(row[giver]) {
                sound += 1;
            } else if provided.has(row[taker]) {
                backwards.add(line, row[taker]);
            }
        });
        // One such row is what a folder with a relation left out often has.
        (backwards.count > 1 && backwards.count > MAJORITY * sound).then_some(backwards)
    }
}
