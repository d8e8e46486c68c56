//! Which store may change what a load reads: on the way to it, inside a call, or on another thread.

use rustc_hash::FxHashMap;

use super::restrict::Restricts;
use crate::engine::Objects;
use crate::engine::values::heaps;
use crate::facts::{Field, Heap, IdVec, Method, Var, ids};
use crate::flow::{Access, Action, Flow, Point, Setting};
use crate::groups::{Groups, grouped};
use crate::solution::SetId;

ids! {
    RegionId;
}

/// The cells that an access may cover. If none is known, its pointer comes from nowhere and may be any.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Region {
    cells: Vec<Heap>,
    field: Field,
}

impl Region {
    fn overlaps(&self, other: &Region) -> bool {
        let (few, many) = if self.cells.len() < other.cells.len() { (self, other) } else { (other, self) };
        let is_shared = |cell| many.cells.binary_search(cell).is_ok();
        self.field == other.field && (few.cells.is_empty() || few.cells.iter().any(is_shared))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Blocker {
    pub store: Point,
    /// The call that leads to it.
    pub call: Option<Point>,
    pub is_concurrent: bool,
}

/// The stores of the whole program that overlap one region.
struct Writers {
    /// For each method whose call may run one, the nearest. Methods that come before the first to ask are left out.
    below: FxHashMap<Method, Point>,
    /// The first of all, and the first that is in concurrent code.
    first: Option<Point>,
    concurrent: Option<Point>,
    is_private: bool,
}

pub(super) struct Clobbers<'a> {
    setting: &'a Setting<'a>,
    flow: &'a Flow,
    restricts: Restricts,
    regions: IdVec<RegionId, Region>,
    region_ids: FxHashMap<Region, RegionId>,
    of_access: FxHashMap<(Objects, SetId, Field, Option<u32>), RegionId>,
    written: IdVec<Point, Option<RegionId>>,
    /// For each region, its first store in each method.
    stores: IdVec<RegionId, Vec<Point>>,
    /// The regions with stores that hold each cell.
    holders: Groups<Heap, RegionId>,
    /// For each method whose call may lead to a point where anything may happen, the nearest.
    wild: FxHashMap<Method, Point>,
    writers: FxHashMap<RegionId, Writers>,
}

impl<'a> Clobbers<'a> {
    pub fn new(setting: &'a Setting<'a>, flow: &'a Flow) -> Self {
        let Setting { facts, control, calls, memory, .. } = setting;
        let mut clobbers = Clobbers {
            setting,
            flow,
            restricts: Restricts::new(facts),
            regions: IdVec::default(),
            region_ids: FxHashMap::default(),
            of_access: FxHashMap::default(),
            written: IdVec::filled(None, control.points.len()),
            stores: IdVec::default(),
            holders: grouped(std::iter::empty()),
            wild: FxHashMap::default(),
            writers: FxHashMap::default(),
        };
        let mut wild = Vec::new();
        for point in flow.reachable().chain([control.background]).flat_map(|method| control.body(method).points()) {
            let action = control.points[point].action;
            let region = match (action, action.assigned().and_then(|var| memory.cell_of(var))) {
                (Action::Store(store), _) => clobbers.region_of(point, store),
                (_, Some((heap, field))) => clobbers.region(Region { cells: vec![heap], field }),
                _ => {
                    wild.extend((action == Action::Anything).then_some((control.points[point].method, point)));
                    continue;
                }
            };
            clobbers.written[point] = Some(region);
            let stores = &mut clobbers.stores[region];
            if stores.last().is_none_or(|&last| control.points[last].method != control.points[point].method) {
                stores.push(point);
            }
        }
        for (heap, field) in flow.cells_written_at_no_point() {
            let region = clobbers.region(Region { cells: vec![heap], field });
            clobbers.stores[region].push(control.body(control.background).entry);
        }
        clobbers.wild = calls.above(wild.into_iter(), |_| true, usize::MAX).unwrap_or_default();
        let cells = clobbers.regions.iter().flat_map(|(id, region)| region.cells.iter().map(move |&cell| (cell, id)));
        clobbers.holders = grouped(cells);
        clobbers
    }

    fn region(&mut self, region: Region) -> RegionId {
        *self.region_ids.entry(region).or_insert_with_key(|region| {
            self.stores.push(Vec::new());
            self.regions.push(region.clone())
        })
    }

    fn region_of(&mut self, point: Point, Access { base, field, size, .. }: Access) -> RegionId {
        let Setting { solution, memory, .. } = self.setting;
        let objects = self.flow.points_to(self.flow.base_at(point).expect("an access has a base"));
        let key = (objects.clone(), solution.set_of(base), field, size);
        self.of_access.get(&key).copied().unwrap_or_else(|| {
            let mut cells = Vec::new();
            for heap in heaps(objects).filter(|heap| solution.points_to(base).binary_search(heap).is_ok()) {
                memory.covered(heap, size, |cell| cells.push(cell));
            }
            cells.sort_unstable();
            cells.dedup();
            let region = self.region(Region { cells, field });
            *self.of_access.entry(key).or_insert(region)
        })
    }

    /// The regions with stores that overlap `region`. Elsewhere in the program, a store without a target never runs.
    fn overlapping(&self, region: &Region) -> Vec<RegionId> {
        let holders = region.cells.iter().map(|cell| self.holders.of(cell));
        // Large regions mostly overlap, which is quick to see.
        let is_large = holders.clone().map(<[_]>::len).sum::<usize>() > self.regions.len();
        let mut found: Vec<_> = match is_large || region.cells.is_empty() {
            true => self.stores.iter().filter(|(_, stores)| !stores.is_empty()).map(|(id, _)| id).collect(),
            false => holders.flatten().copied().collect(),
        };
        found.sort_unstable();
        found.dedup();
        let overlaps = |other: &Region| other.overlaps(region) && (!other.cells.is_empty() || region.cells.is_empty());
        found.retain(|&other| overlaps(&self.regions[other]));
        found
    }

    fn find_writers(&self, region: &Region, asking: Method) -> Writers {
        let Setting { control, calls, memory, .. } = self.setting;
        let is_private = !region.cells.is_empty() && region.cells.iter().all(|&cell| memory.is_private(cell));
        let mut stores: Vec<_> = self.overlapping(region).iter().flat_map(|&it| &self.stores[it]).copied().collect();
        stores.sort_unstable();
        let method = |point: Point| control.points[point].method;
        let all = stores.iter().map(|&point| (method(point), point));
        Writers {
            below: calls.above(all, |it| calls.depth(it) >= calls.depth(asking), usize::MAX).unwrap_or_default(),
            first: stores.first().copied(),
            concurrent: stores.iter().copied().find(|&store| calls.is_concurrent(method(store))),
            is_private,
        }
    }

    /// What may change the value of `load` during the points `between`. The first of them that does is named.
    ///
    /// Methods must ask in the order of their depth.
    pub fn find(&mut self, load: Point, between: &[Point]) -> Option<Blocker> {
        let Setting { control, calls, .. } = self.setting;
        let Action::Load(access) = control.points[load].action else { return None };
        let region = self.region_of(load, access);
        if !self.writers.contains_key(&region) {
            self.writers.insert(region, self.find_writers(&self.regions[region], control.points[load].method));
        }
        let (writers, is_exclusive) = (&self.writers[&region], self.restricts.is_exclusive(access.base));
        let here = |store| Blocker { store, call: None, is_concurrent: false };
        let blocker = |&point: &Point| match control.points[point].action {
            Action::Anything => Some(here(point)),
            Action::Call(_) if is_exclusive => None,
            Action::Call(_) => {
                let wild = |callee| self.wild.get(&callee).filter(|_| !writers.is_private);
                let store = calls.at(point).filter_map(|(_, callee)| writers.below.get(&callee).or(wild(callee))).min();
                store.map(|&store| Blocker { store, call: Some(point), is_concurrent: false })
            }
            Action::Store(store) if self.are_kept_apart(access.base, store.base) => None,
            _ => self.written[point]
                .filter(|&other| self.regions[other].overlaps(&self.regions[region]))
                .map(|_| here(point)),
        };
        let beside = if calls.is_concurrent(control.points[load].method) { writers.first } else { writers.concurrent };
        let beside = beside.filter(|_| !is_exclusive && !writers.is_private);
        between.iter().find_map(blocker).or(beside.map(|store| Blocker { store, call: None, is_concurrent: true }))
    }

    fn are_kept_apart(&self, a: Var, b: Var) -> bool {
        self.restricts.excludes(a, b) || self.restricts.excludes(b, a)
    }
}
