//! Which columns mention which names.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::facts::{Cell, Facts, Kind, RELATIONS};

/// A relation and one of its columns, by name.
pub(super) type Slot = (&'static str, &'static str);

/// A set of names of one kind.
#[derive(Clone, Default)]
pub(super) struct NameSet(FixedBitSet);

impl NameSet {
    pub fn has(&self, cell: Cell) -> bool {
        self.0.contains(cell.index())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_clear()
    }
}

pub(super) struct Mentions {
    by_slot: FxHashMap<Slot, (Kind, NameSet)>,
}

impl Mentions {
    pub fn of(facts: &Facts) -> Self {
        let mut by_slot = FxHashMap::default();
        for relation in RELATIONS.iter().filter(|relation| (relation.len)(facts) > 0) {
            let columns = relation.columns.iter();
            let mut sets: Vec<_> =
                columns.map(|column| FixedBitSet::with_capacity(facts.names.count(column.kind))).collect();
            (relation.for_each_row)(facts, &mut |row| {
                // Numbers and absent cells lie beyond their sets.
                sets.iter_mut()
                    .zip(row)
                    .filter(|(set, cell)| cell.index() < set.len())
                    .for_each(|(set, cell)| set.insert(cell.index()));
            });
            for (column, set) in relation.columns.iter().zip(sets) {
                by_slot.insert((relation.name, column.name), (column.kind, NameSet(set)));
            }
        }
        Mentions { by_slot }
    }

    /// The names of a kind that the chosen columns mention.
    pub fn in_slots(&self, kind: Kind, is_chosen: impl Fn(Slot) -> bool) -> NameSet {
        let mut union = FixedBitSet::new();
        for (_, (_, set)) in self.by_slot.iter().filter(|&(&slot, &(of, _))| of == kind && is_chosen(slot)) {
            union.union_with(&set.0);
        }
        NameSet(union)
    }
}
