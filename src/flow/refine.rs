//! From the fixpoint of the flow rules to a solution, and to the variables that hold one address for certain.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{PlaceName, value_of};
use super::link::Trace;
use super::{BUDGET, Flow, Point, Setting, has_control_flow};
use crate::engine::Objects;
use crate::engine::values::{NoAddress, Value, are_addresses, heaps};
use crate::facts::{Facts, Field, Heap, Id, IdVec, Text, Var};
use crate::groups::grouped;
use crate::solution::timeline::{History, LineEnd, State, Timelines};
use crate::solution::{FieldTable, PointsTo, SetId, Solution};

/// Only pointers with one target can be certain, so finding them takes far less than a flow-sensitive analysis.
const BUDGET_FOR_CERTAINTY: usize = BUDGET / 16;

/// The variables whose set is one concrete cell, and that never hold anything but its address.
pub(crate) fn certain_addresses(facts: &Facts, solution: &Solution) -> FixedBitSet {
    if let Some(timelines) = &solution.timelines {
        return timelines.certain.clone();
    }
    if !has_control_flow(facts) || facts.concrete_cell.is_empty() {
        return FixedBitSet::new();
    }
    let setting = Setting::new(facts, solution);
    let is_candidate = |var: Var| setting.is_one_cell(solution.points_to(var));
    let flow = Flow::solve(&setting, setting.budget(BUDGET_FOR_CERTAINTY), &is_candidate);
    let reader = Reader::new(&setting, &flow);
    let is_certain = |&var: &Var| reader.is_always_set(var) && reader.at_end(var).is_none_or(|end| reader.is_set(end));
    facts.names.vars.ids().filter(|&var| is_candidate(var)).filter(is_certain).map(Id::index).collect()
}

/// Narrows a flow-insensitive solution. Its counts and unresolved places are left to the caller.
pub(crate) fn refine(facts: &Facts, solution: &mut Solution, budget: Option<usize>) {
    if !has_control_flow(facts) {
        solution.timelines = Some(Timelines::default());
        return;
    }
    let setting = Setting::new(facts, solution);
    let versions = grouped(facts.bind_at.iter().filter_map(|&(_, _, name, version)| Some((name, version?))));
    let has_objects = |var: Var| [var].iter().chain(versions.of(&var)).any(|&var| !solution.points_to(var).is_empty());
    let flow = Flow::solve(&setting, budget.unwrap_or(setting.budget(BUDGET)), &has_objects);
    let reader = Reader::new(&setting, &flow);

    let mut sets = Sets::new(solution);
    let mut timelines = Timelines::default();
    let mut vars = IdVec::default();
    for var in facts.names.vars.ids() {
        let end = reader.at_end(var);
        let set = sets.within(flow.points_to(end.unwrap_or(reader.ever(var))), solution.set_of(var));
        if setting.is_one_cell(&sets.all[set])
            && end.map_or_else(|| reader.is_always_set(var), |end| reader.is_set(end))
        {
            timelines.certain.grow_and_insert(var.index());
        }
        vars.push(set);
    }
    let ends: FxHashMap<_, _> =
        facts.names.vars.ids().filter_map(|var| Some((setting.memory.cell_of(var)?, vars[var]))).collect();
    let narrowed = |heap: Heap| -> FieldTable {
        let mut narrow = |field: Field, set: SetId| {
            let field = setting.memory.field(field);
            let place = flow.graph.find(PlaceName::Cell(heap, field));
            let of_place = || place.map_or(set, |place| sets.within(flow.points_to(place.any), set));
            Some(ends.get(&(heap, field)).copied().unwrap_or_else(of_place)).filter(|&set| !sets.all[set].is_empty())
        };
        solution.fields(heap).iter().filter_map(|&(field, set)| Some((field, narrow(field, set)?))).collect()
    };
    let fields = facts.names.heaps.ids().map(narrowed).collect();

    for trace in &flow.traces {
        let all = [trace.var].into_iter().chain(versions.of(&trace.var).iter().copied());
        let bound = sets.union(all.map(|var| solution.set_of(var)));
        let mut state = |value: Value| {
            let set = sets.within(flow.points_to(value), bound);
            State { set: set.index() as u32, is_certain: setting.is_one_cell(&sets.all[set]) && reader.is_set(value) }
        };
        let mut changes: Vec<_> =
            trace.changes.iter().map(|&(at, value)| (at.index() as u32, value.map(&mut state))).collect();
        changes.dedup_by_key(|change| change.1);
        timelines.histories.push((trace.var, History { elsewhere: state(trace.any), changes }));
    }
    timelines.histories.sort_by_key(|row| row.0);
    let end = |(file, line, point): (Text, u32, Point)| LineEnd {
        file: file.index() as u32,
        line,
        point: point.index() as u32,
    };
    timelines.ends = setting.control.line_ends().into_iter().map(end).collect();

    let mut call_graph: Vec<_> = flow.calls.iter().map(|&(call,)| setting.calls.edge(call)).collect();
    let mut reachable: Vec<_> = flow.reachable().collect();
    call_graph.sort_unstable();
    reachable.sort_unstable();
    let static_fields = solution.static_fields().to_vec();
    solution.points_to = PointsTo { sets: sets.all, vars, fields, static_fields };
    (solution.call_graph, solution.reachable, solution.timelines) = (call_graph, reachable, Some(timelines));
}

impl Setting<'_> {
    fn is_one_cell(&self, set: &[Heap]) -> bool {
        matches!(*set, [only] if self.memory.concrete(only).is_some())
    }
}

/// Finds the values that speak for a variable of the facts.
struct Reader<'a> {
    setting: &'a Setting<'a>,
    flow: &'a Flow,
    traces: FxHashMap<Var, &'a Trace>,
    /// The last point of the script that each variable belongs to.
    script_ends: FxHashMap<Var, Point>,
}

impl<'a> Reader<'a> {
    fn new(setting: &'a Setting<'a>, flow: &'a Flow) -> Self {
        let Setting { facts, control, memory, .. } = setting;
        let scripts: FxHashSet<_> =
            facts.script_method.iter().map(|row| row.0).filter(|&it| control.runs(it)).collect();
        let home = |var: Var| match memory.cell_of(var) {
            Some((heap, _)) => memory.concrete(heap)?.owner,
            None => flow.graph.find(PlaceName::Var(var))?.writes.first().map(|write| control.points[write.0].method),
        };
        let end =
            |trace: &Trace| Some((trace.var, control.body(home(trace.var).filter(|it| scripts.contains(it))?).exit));
        let script_ends = flow.traces.iter().filter_map(end).collect();
        Reader { setting, flow, traces: flow.traces.iter().map(|trace| (trace.var, trace)).collect(), script_ends }
    }

    /// All that is assigned to the variable or read from it.
    fn ever(&self, var: Var) -> Value {
        let cell = self.setting.memory.cell_of(var).map(|(heap, field)| PlaceName::Cell(heap, field));
        self.flow.graph.find(cell.unwrap_or(PlaceName::Var(var))).map_or(value_of(var), |place| place.seen)
    }

    /// What a script's variable ends with.
    fn at_end(&self, var: Var) -> Option<Value> {
        let (end, trace) = (self.script_ends.get(&var)?, self.traces[&var]);
        let last = trace.changes[..trace.changes.partition_point(|change| change.0 <= *end)].last();
        Some(last.and_then(|change| change.1).unwrap_or(trace.any))
    }

    fn is_set(&self, value: Value) -> bool {
        let objects = self.flow.points_to(value);
        !objects.is_empty() && are_addresses(objects)
    }

    /// Whether it only ever gets addresses, and no path leaves it as it was declared while another assigns it.
    fn is_always_set(&self, var: Var) -> bool {
        // Outside its block, a declared variable is unborn whatever it holds inside.
        let is_declared = self.flow.graph.find(PlaceName::Source(var)).is_some();
        let is_unset = |objects: &Objects| {
            if is_declared { objects.has(NoAddress::Other.into()) } else { !are_addresses(objects) }
        };
        let is_mixed = |objects: &Objects| is_unset(objects) && heaps(objects).next().is_some();
        let is_clean = |trace: &&Trace| {
            let mut versions = trace.changes.iter().filter_map(|change| change.1);
            !trace.changes.is_empty() && !versions.any(|version| is_mixed(self.flow.points_to(version)))
        };
        let is_constant = |trace: &&Trace| self.is_set(trace.any);
        self.is_set(self.ever(var)) && self.traces.get(&var).is_none_or(|trace| is_constant(trace) || is_clean(trace))
    }
}

/// A solution's distinct sets, and those that are added to them.
struct Sets {
    all: IdVec<SetId, Box<[Heap]>>,
    ids: FxHashMap<Box<[Heap]>, SetId>,
    known: FxHashMap<(Objects, SetId), SetId>,
}

impl Sets {
    fn new(solution: &Solution) -> Sets {
        let all = solution.points_to.sets.clone();
        Sets { ids: all.iter().map(|(id, set)| (set.clone(), id)).collect(), all, known: FxHashMap::default() }
    }

    fn intern(&mut self, members: Box<[Heap]>) -> SetId {
        *self.ids.entry(members).or_insert_with_key(|members| self.all.push(members.clone()))
    }

    fn union(&mut self, sets: impl Iterator<Item = SetId>) -> SetId {
        let mut sets = Vec::from_iter(sets.collect::<FxHashSet<_>>());
        sets.sort_unstable_by_key(|&set| self.all[set].len());
        if sets[..sets.len() - 1].iter().all(|&set| self.all[set].is_empty()) {
            return sets[sets.len() - 1];
        }
        let members: FixedBitSet = sets.iter().flat_map(|&set| &self.all[set]).map(|heap| heap.index()).collect();
        self.intern(members.ones().map(Heap::new).collect())
    }

    /// The heaps among `objects` that are also in `bound`.
    fn within(&mut self, objects: &Objects, bound: SetId) -> SetId {
        self.known.get(&(objects.clone(), bound)).copied().unwrap_or_else(|| {
            let mut allowed = &self.all[bound][..];
            let is_allowed = |heap: &Heap| {
                // Mostly the sets are equal. But there may also be a small one for each member of a large bound.
                let found = if allowed.first() == Some(heap) { Ok(0) } else { allowed.binary_search(heap) };
                allowed = &allowed[found.map_or_else(|next| next, |at| at + 1)..];
                found.is_ok()
            };
            let members: Box<[_]> = heaps(objects).filter(is_allowed).collect();
            let set = if members.len() == self.all[bound].len() { bound } else { self.intern(members) };
            *self.known.entry((objects.clone(), bound)).or_insert(set)
        })
    }
}
