//! Which cells are one address, and which cells an access covers.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Calls;
use crate::facts::{Facts, Field, Heap, Id, IdVec, Layouts, Method, POINTEE_FIELD, Step, Var};
use crate::solution::Solution;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Concrete {
    /// The fewest bytes that a store must write to replace what the cell holds.
    pub size: u32,
    /// The method that it is a local of.
    pub owner: Option<Method>,
}

pub(crate) struct Memory {
    pub layouts: Layouts,
    concrete: FxHashMap<Heap, Concrete>,
    strays: FixedBitSet,
    locals: FixedBitSet,
    /// The objects whose address some cell may hold, or a new thread may get.
    stored: FixedBitSet,
    /// The object of each variable whose address is taken.
    cells: IdVec<Var, Option<Heap>>,
    pointee: Option<Field>,
    field_insensitive: bool,
}

impl Memory {
    pub fn new(facts: &Facts, solution: &Solution, calls: &Calls<'_>) -> Memory {
        let field_insensitive = solution.field_insensitive;
        let mut concrete = FxHashMap::default();
        for &(heap, size, owner) in facts.concrete_cell.iter().filter(|_| !field_insensitive) {
            let row = owner.is_none_or(|owner| calls.has_one_frame(owner)).then_some(Concrete { size, owner });
            concrete
                .entry(heap)
                .and_modify(|known: &mut Option<_>| *known = known.filter(|_| *known == row))
                .or_insert(row);
        }
        let layouts = if field_insensitive { Layouts::default() } else { Layouts::new(facts) };
        let (mut stored, mut seen) = (FixedBitSet::new(), FixedBitSet::with_capacity(solution.points_to.sets.len()));
        let held = facts.names.heaps.ids().flat_map(|heap| solution.fields(heap)).chain(solution.static_fields());
        let spawns: FxHashSet<_> = calls.spawning.iter().map(|&call| calls.edge(call).1).collect();
        let handed = facts.actual_arg.iter().filter(|row| spawns.contains(&row.0)).map(|row| solution.set_of(row.2));
        for set in held.map(|&(_, set)| set).chain(handed).filter(|set| !seen.put(set.index())) {
            stored.extend(solution.set(set).iter().map(|&heap| layouts.object_of(heap).index()));
        }
        let mut cells = IdVec::filled(None, facts.names.vars.len());
        crate::program::address_taken(facts).into_iter().for_each(|(var, heap)| cells[var] = Some(heap));
        Memory {
            layouts,
            concrete: concrete.into_iter().filter_map(|(heap, row)| Some((heap, row?))).collect(),
            strays: facts.layout.iter().chain(&facts.array_layout).map(|&(.., stray)| stray.index()).collect(),
            locals: facts.concrete_cell.iter().filter(|row| row.2.is_some()).map(|row| row.0.index()).collect(),
            stored,
            cells,
            pointee: facts.names.fields.find(POINTEE_FIELD),
            field_insensitive,
        }
    }

    /// Present if the heap is one address in every run: not from `malloc`, an array, or a local with several frames.
    pub fn concrete(&self, heap: Heap) -> Option<Concrete> {
        self.concrete.get(&heap).copied()
    }

    /// Whether it is a local whose address never gets into memory, so that only its method's callees can reach it.
    pub fn is_private(&self, heap: Heap) -> bool {
        self.locals.contains(heap.index()) && !self.stored.contains(self.layouts.object_of(heap).index())
    }

    /// The cell that is the variable, if its address is taken.
    pub fn cell_of(&self, var: Var) -> Option<(Heap, Field)> {
        self.cells[var].zip(self.pointee)
    }

    /// One field for all that share their cells with `field`.
    pub fn field(&self, field: Field) -> Field {
        if self.field_insensitive { self.pointee.unwrap_or(Field::new(0)) } else { field }
    }

    /// Visits the cells that share a byte with an access at `heap`. One without a size may cover its whole object.
    pub fn covered(&self, heap: Heap, size: Option<u32>, mut visit: impl FnMut(Heap)) {
        visit(heap);
        let bytes = size.map_or(Step::ANYWHERE, |size| Step::new(0, 1, size.into()));
        self.layouts.shift(heap, bytes, |cell| {
            if !self.strays.contains(cell.index()) {
                visit(cell);
            }
        });
    }
}
