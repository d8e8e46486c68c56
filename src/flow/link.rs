//! Ties each read to the versions that reach it, as precisely as the place allows and the budget lasts.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::control::{Action, Point};
use super::graph::{Origin, PlaceId, PlaceName};
use super::lower::Lowering;
use super::versions::{CellSubject, Search, Source, Subject};
use super::widths::WideStores;
use super::{Setting, Watch};
use crate::engine::values::Value;
use crate::facts::{Heap, Id, Method, Owner, Var};

/// The steps that every place may take, however many there are.
const LEAST_SHARE: usize = 1 << 8;
const STEPS_PER_READ: usize = 8;

/// The version after each point at which a place may change, by point. `None` starts a method that is not covered.
type Changes = Vec<(Point, Option<Value>)>;

/// The versions of a variable of the source.
pub(super) struct Trace {
    pub var: Var,
    /// Right at any point.
    pub any: Value,
    pub changes: Changes,
}

pub(super) struct Linker<'a, 'b> {
    setting: &'a Setting<'a>,
    wide: &'a WideStores,
    lowering: &'b mut Lowering<'a>,
    search: Search<'a>,
    budget: usize,
    /// A point in each method where anything may happen.
    wild: Vec<(Method, Point)>,
    /// How many cells and how many variables of each method share the budget.
    cell_count: usize,
    var_counts: FxHashMap<Method, usize>,
}

impl<'a, 'b> Linker<'a, 'b> {
    pub fn new(setting: &'a Setting<'a>, wide: &'a WideStores, lowering: &'b mut Lowering<'a>, budget: usize) -> Self {
        let Setting { control, calls, .. } = setting;
        let wild = control.points.iter().filter(|(_, statement)| statement.action == Action::Anything);
        let mut wild: Vec<_> = wild.map(|(point, statement)| (statement.method, point)).collect();
        wild.dedup_by_key(|row| row.0);
        let search = Search::new(control, calls, wide);
        Linker { setting, wide, lowering, search, budget, wild, cell_count: 0, var_counts: FxHashMap::default() }
    }

    /// Links every place, and gives the traces of the variables that `watch` asks for.
    pub fn run(mut self, watch: Watch<'_>) -> Vec<Trace> {
        let Setting { facts, memory, .. } = self.setting;
        let mut named = FxHashMap::default();
        for var in facts.names.vars.ids().filter(|&var| watch(var)) {
            if let Some((heap, field)) = memory.cell_of(var) {
                named.insert(self.lowering.graph.place(PlaceName::Cell(heap, field)).name, var);
            }
        }
        let ids = (0..self.lowering.graph.places.len()).map(PlaceId::new);
        let has_order: Vec<_> = ids.clone().map(|id| self.prepare(id)).collect();
        let mut traces = Vec::new();
        for (id, has_order) in ids.zip(has_order) {
            let var = match self.lowering.graph.places[id].name {
                PlaceName::Var(var) | PlaceName::Source(var) => Some(var).filter(|&var| watch(var)),
                cell => named.get(&cell).copied(),
            };
            let changes = if has_order { self.link(id, var.is_some()) } else { None };
            let changes = changes.unwrap_or_else(|| self.give_up(id));
            traces.extend(var.map(|var| Trace { var, any: self.lowering.graph.places[id].any, changes }));
        }
        traces
    }

    /// The methods that read or write the place at a point, each with one such point.
    fn users(&self, accesses: &[(Point, Value)]) -> Vec<(Method, Point)> {
        let mut users: Vec<_> = accesses.iter().map(|&(at, _)| (self.setting.control.points[at].method, at)).collect();
        users.dedup_by_key(|row| row.0);
        users
    }

    /// Gives the place its initial value, and says whether the order of its writes can be known.
    fn prepare(&mut self, id: PlaceId) -> bool {
        let Setting { solution, control, calls, memory, .. } = self.setting;
        let place = &self.lowering.graph.places[id];
        let (name, initial, seen, is_initialised) = (place.name, place.initial, place.seen, place.is_initialised);
        let users = [self.users(&place.writes), self.users(&place.reads)].concat();
        let (has_loose_writes, graph) = (place.has_loose_writes, &mut self.lowering.graph);
        let (heap, field) = match name {
            PlaceName::Cell(heap, field) => (heap, field),
            PlaceName::Var(var) | PlaceName::Source(var) => {
                graph.copy(graph.unborn, initial);
                let Some(&(method, _)) = users.first() else { return false };
                *self.var_counts.entry(method).or_default() += 1;
                let is_local =
                    users.iter().all(|user| user.0 == method) && solution.owners().of_var(var) != Owner::Several;
                return is_local && control.body(method).is_ordered && !has_loose_writes;
            }
        };
        let concrete = memory.concrete(heap);
        if concrete.is_some_and(|cell| cell.owner.is_some()) {
            graph.copy(graph.unborn, initial);
        } else {
            graph.rules.copy.extend((!is_initialised).then_some((graph.other, initial)));
            graph.copy(initial, seen);
        }
        let object = memory.layouts.object_of(heap);
        if self.wide.is_written(object) {
            graph.copy(graph.other, seen);
            for &(_, set) in solution.fields(heap).iter().filter(|held| memory.field(held.0) == field) {
                let given = self.lowering.given(set);
                self.lowering.graph.copy(given, seen);
            }
            // It can never lose what those stores leave.
            if concrete.is_none() {
                return false;
            }
        }
        let is_shared = users.into_iter().chain(self.wide.of(object)).any(|user| calls.is_concurrent(user.0));
        let has_order = !is_shared && !has_loose_writes;
        self.cell_count += usize::from(has_order);
        has_order
    }

    fn give_up(&mut self, id: PlaceId) -> Changes {
        let graph = &mut self.lowering.graph;
        let place = &mut graph.places[id];
        let (any, seen) = (place.any, place.seen);
        let (reads, writes) = (std::mem::take(&mut place.reads), std::mem::take(&mut place.writes));
        reads.into_iter().for_each(|(_, read)| graph.equate(read, any));
        writes.into_iter().for_each(|(_, write)| graph.equate(write, seen));
        Vec::new()
    }

    fn share(&self, sharers: usize) -> usize {
        (self.budget / sharers.max(1)).max(LEAST_SHARE.min(self.budget))
    }

    /// The methods whose call may change the cell.
    fn writers(&self, id: PlaceId, heap: Heap, allowance: usize) -> Option<FxHashMap<Method, Point>> {
        let Setting { calls, memory, .. } = self.setting;
        let wild = if memory.is_private(heap) { &[] } else { &self.wild[..] };
        let direct = self.users(&self.lowering.graph.places[id].writes).into_iter();
        let direct = direct.chain(self.wide.of(memory.layouts.object_of(heap))).chain(wild.iter().copied());
        let owner = memory.concrete(heap).and_then(|cell| cell.owner);
        calls.above(direct, |method| Some(method) != owner, allowance)
    }

    /// The methods in which a watched place is traced: its own, or for a global all that it can afford.
    fn scope(&self, id: PlaceId, owner: Option<Method>, allowance: usize) -> Vec<Method> {
        let (control, place) = (&self.setting.control, &self.lowering.graph.places[id]);
        let is_global = owner.is_none() && matches!(place.name, PlaceName::Cell(..));
        let methods: BTreeSet<_> = match owner {
            Some(owner) => control.runs(owner).then_some(owner).into_iter().collect(),
            None if is_global && control.points.len() * 8 <= allowance => control.bodies().map(|row| row.0).collect(),
            None => [&place.writes, &place.reads].into_iter().flat_map(|it| self.users(it)).map(|row| row.0).collect(),
        };
        methods.into_iter().filter(|&method| control.body(method).is_ordered).collect()
    }

    /// The points in `scope` after which the place may hold something else; of more than `most`, only some.
    fn turning_points(&self, id: PlaceId, scope: &[Method], most: usize) -> Vec<Point> {
        let (control, place) = (&self.setting.control, &self.lowering.graph.places[id]);
        let is_cell = matches!(place.name, PlaceName::Cell(..));
        let stops = scope.iter().flat_map(|&method| self.search.stops_in(method, is_cell)).take(most + 1);
        let is_in_scope = |&write: &Point| scope.binary_search(&control.points[write].method).is_ok();
        let mut points: Vec<_> = place.writes.iter().map(|write| write.0).filter(is_in_scope).chain(stops).collect();
        points.sort_unstable();
        points.dedup();
        points
    }

    /// The version after a point where anything may happen. That leaves the names of the source alone.
    fn after_anything(&mut self, id: PlaceId) -> Option<Value> {
        let graph = &mut self.lowering.graph;
        let (name, any) = (graph.places[id].name, graph.places[id].any);
        (!self.wild.is_empty() && !matches!(name, PlaceName::Source(_))).then(|| {
            let version = graph.add(Origin::Many);
            graph.rules.copy.extend([(any, version), (graph.other, version)]);
            version
        })
    }

    /// Gives the changes of a watched place, or `None` if even its reads cost too much.
    fn link(&mut self, id: PlaceId, is_watched: bool) -> Option<Changes> {
        let Setting { control, memory, .. } = self.setting;
        let anything = self.after_anything(id);
        let place = &self.lowering.graph.places[id];
        let (heap, sharers) = match place.name {
            PlaceName::Cell(heap, _) => (Some(heap), self.cell_count),
            _ => (None, self.var_counts[&control.points[place.writes.first().or(place.reads.first())?.0].method]),
        };
        let allowance = self.share(sharers) + STEPS_PER_READ * place.reads.len();
        let (concrete, object) = (heap.and_then(|it| memory.concrete(it)), heap.map(|it| memory.layouts.object_of(it)));
        let owner = concrete.and_then(|cell| cell.owner);
        let writers = heap.and_then(|heap| self.writers(id, heap, allowance));
        let scope = if is_watched { self.scope(id, owner, allowance) } else { Vec::new() };
        let watched = self.turning_points(id, &scope, allowance);

        // Within one method, a cell that nothing replaces has all that it had at the entry, which is everything.
        let gains_locally = heap.is_none() || concrete.is_some();
        let across_calls = writers.is_some().then_some((true, &watched[..]));
        let local = [(false, &watched[..]), (false, &[])].into_iter().filter(|_| gains_locally);
        let (found, watched) = across_calls.into_iter().chain(local).find_map(|(crosses_calls, watched)| {
            let cell = object.map(|object| CellSubject { object, owner, writers: writers.as_ref(), crosses_calls });
            let subject = Subject { writes: &place.writes, initial: place.initial, any: place.any, anything, cell };
            Some((self.search.run(&subject, place.reads.iter().map(|read| read.0), watched, allowance)?, watched))
        })?;

        let mut changes: Changes = watched.iter().copied().zip(self.adopt(id, found).into_iter().map(Some)).collect();
        let ends = scope.iter().map(|&method| (Point::new(control.body(method).exit.index() + 1), None));
        changes.extend(ends.filter(|_| !watched.is_empty()));
        changes.sort_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.1);
        Some(changes)
    }

    /// Adds the last search to the graph. `found` has a version for each read, and then others, which are given back.
    fn adopt(&mut self, id: PlaceId, found: Vec<Source>) -> Vec<Value> {
        let graph = &mut self.lowering.graph;
        let values: FxHashMap<_, _> = self.search.nodes().map(|(node, _)| (node, graph.add(Origin::Single))).collect();
        let value = |source| match source {
            Source::Value(value) => value,
            Source::Node(node) => values[&node],
        };
        for (node, inputs) in self.search.nodes() {
            inputs.for_each(|(call, input)| graph.pass(call, value(input), values[&node]));
        }
        let (reads, mut found) = (std::mem::take(&mut graph.places[id].reads), found.into_iter().map(value));
        reads.into_iter().zip(found.by_ref()).for_each(|((_, read), version)| graph.equate(read, version));
        found.collect()
    }
}
