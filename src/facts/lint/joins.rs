//! Names that join with nothing.

use super::mentions::{Mentions, Slot};
use super::{Source, Tally};
use crate::error::Warning;
use crate::facts::cell::trim;
use crate::facts::{Facts, Kind};

/// When the absence of a partner is a mistake.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    /// For each row.
    EachRow,
    /// For each row, unless the partner columns are empty.
    EachRowIfAny,
    /// Only if no row of the file has a partner, though the partner columns have names.
    SomeRow,
}

struct Join {
    users: &'static [Slot],
    /// The columns in which a partner is looked for; every other one if this is empty.
    partners: &'static [Slot],
    demand: Demand,
    /// Reads on into the name.
    problem: &'static str,
}

const JOINS: [Join; 7] = [
    Join {
        users: &[("ActualArg", "site"), ("ActualReturn", "site"), ("ReceiverType", "site"), ("CallThrow", "site")],
        partners: &[
            ("VCall", "site"),
            ("SCall", "site"),
            ("SpecialCall", "site"),
            ("ReflectiveCall", "site"),
            ("Gap", "site"),
        ],
        demand: Demand::EachRow,
        problem: "no call has the site",
    },
    Join {
        users: &[("HeapType", "heap"), ("SharedHeap", "heap")],
        partners: &[
            ("Alloc", "heap"),
            ("HeapAspect", "heap"),
            ("HeapAspect", "result"),
            ("HeapAspect", "name"),
            ("TypeAspect", "result"),
            ("HeapAction", "heap"),
            ("Layout", "stray"),
            ("ArrayLayout", "stray"),
            ("Member", "heap"),
            ("Member", "rest"),
        ],
        demand: Demand::EachRow,
        problem: "nothing allocates the object",
    },
    Join {
        users: &[("Entry", "method")],
        partners: &[],
        demand: Demand::EachRowIfAny,
        problem: "no other relation mentions the entry",
    },
    Join {
        users: &[("VCall", "signature")],
        partners: &[("Lookup", "signature")],
        demand: Demand::SomeRow,
        problem: "no signature of this file is in `Lookup`, such as",
    },
    Join {
        users: &[("Lookup", "type")],
        partners: &[("HeapType", "type"), ("Subtype", "super")],
        demand: Demand::SomeRow,
        problem: "no object has any type of this file, such as",
    },
    Join {
        users: &[("FormalArg", "method"), ("FormalReturn", "method"), ("ThisVar", "method")],
        partners: &[],
        demand: Demand::SomeRow,
        problem: "no other relation mentions any method of this file, such as",
    },
    Join {
        users: &[("Throw", "channel"), ("CallThrow", "channel")],
        partners: &[("Catch", "channel"), ("MethodThrow", "channel")],
        demand: Demand::SomeRow,
        problem: "nothing leads out of any channel of this file, such as",
    },
];

pub(super) fn check(facts: &Facts, mentions: &Mentions, source: &Source) -> Option<Warning> {
    let columns = || source.relation.columns.iter().enumerate();
    padded_name(facts, source).or_else(|| {
        columns().find_map(|(index, column)| {
            let slot = (source.relation.name, column.name);
            JOINS.iter().find(|join| join.users.contains(&slot))?.check(facts, mentions, source, index)
        })
    })
}

impl Join {
    fn check(&self, facts: &Facts, mentions: &Mentions, source: &Source, column: usize) -> Option<Warning> {
        let partners = mentions.in_slots(source.relation.columns[column].kind, |slot| {
            if self.partners.is_empty() { slot.0 != source.relation.name } else { self.partners.contains(&slot) }
        });
        let mut alone = Tally::default();
        source.for_each_row(facts, |line, row| {
            if !partners.has(row[column]) {
                alone.add(line, row[column]);
            }
        });
        let is_mistake = match self.demand {
            Demand::EachRow => true,
            Demand::EachRowIfAny => !partners.is_empty(),
            Demand::SomeRow => !partners.is_empty() && alone.count == source.lines.len(),
        };
        let mut files: Vec<_> = self.partners.iter().map(|(relation, _)| format!("`{relation}`")).collect();
        files.dedup();
        let files = if files.is_empty() { "the other files".to_owned() } else { files.join(", ") };
        let warning = alone.warning(facts, source, column, |name| format!("{} `{name}`", self.problem));
        Some(
            warning
                .filter(|_| is_mistake)?
                .help(format!("names join only if they are spelled alike; compare with {files}")),
        )
    }
}

/// Spaces between quotes belong to the name, which is seldom meant where the bare name exists too.
fn padded_name(facts: &Facts, source: &Source) -> Option<Warning> {
    let columns = source.relation.columns.iter().enumerate();
    // Free text and the names of string constants do have spaces.
    columns
        .filter(|(_, column)| !matches!(column.kind, Kind::Number | Kind::Signed | Kind::Text | Kind::Heap))
        .find_map(|(index, column)| {
            let mut padded = Tally::default();
            source.for_each_row(facts, |line, row| {
                let name = facts.names.text(column.kind, row[index]);
                if trim(&name).len() < name.len() && facts.names.find(column.kind, trim(&name)).is_some() {
                    padded.add(line, row[index]);
                }
            });
            let problem = |name: &str| format!("`{name}` is not the same name as `{}`", trim(name));
            Some(padded.warning(facts, source, index, problem)?.help("delete the spaces inside the quotes"))
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::RELATIONS;

    #[test]
    fn the_checks_name_only_columns_of_the_schema() {
        let joined = JOINS.iter().flat_map(|join| [join.users, join.partners]);
        for slot in joined.chain([super::super::swaps::ASSIGNED]).flatten() {
            let mut columns = RELATIONS.iter().filter(|it| it.name == slot.0).flat_map(|it| it.columns);
            assert!(columns.any(|column| column.name == slot.1), "{slot:?}");
        }
    }
}
