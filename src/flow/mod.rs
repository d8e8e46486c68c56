//! Flow sensitivity: a pass over the facts and a flow-insensitive solution, which says what each statement may touch.
//!
//! `lower` turns statements into rows, `link` ties reads to writes, and `rules/flow.rs` finds the sets. Whatever would
//! cost too much keeps the set that it has in the solution, so the result is always sound and never larger.

mod calls;
mod control;
mod graph;
mod link;
mod lower;
mod memory;
mod refine;
#[path = "../../rules/flow.rs"]
mod rules;
mod versions;
mod widths;

pub(crate) use calls::{Call, Calls};
pub(crate) use control::{Access, Action, ControlFlow, Point};
pub(crate) use graph::Origin;
pub(crate) use memory::Memory;
pub(crate) use refine::{certain_addresses, refine};

use crate::engine::values::{Value, with_sets};
use crate::engine::{Objects, Slot};
use crate::facts::{Facts, Field, Heap, Id, IdVec, Method, Var};
use crate::solution::Solution;
use graph::{Graph, PlaceName};
use link::{Linker, Trace};
use lower::{Lowering, Operands};
use widths::{WideStores, Widths};

/// The steps that the search for versions may take.
pub(crate) const BUDGET: usize = 1 << 23;
/// How many of those steps one pair of an access and a cell is worth.
const STEPS_PER_PAIR: usize = 8;
/// The size of program that the budget is meant for. It grows with larger ones.
const USUAL_POINTS: usize = 1 << 18;

/// Picks the variables whose versions are wanted at every point.
type Watch<'a> = &'a dyn Fn(Var) -> bool;

/// Whether the facts say anything about order that can be used. A relay hides calls from the solution.
pub(crate) fn has_control_flow(facts: &Facts) -> bool {
    !facts.program_point.is_empty() && facts.relay.is_empty()
}

/// What is known before any set is refined.
pub(crate) struct Setting<'a> {
    pub facts: &'a Facts,
    pub solution: &'a Solution,
    pub control: ControlFlow,
    pub calls: Calls<'a>,
    pub memory: Memory,
}

impl<'a> Setting<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution) -> Setting<'a> {
        let control = ControlFlow::new(facts, solution);
        let calls = Calls::new(facts, solution, &control);
        Setting { memory: Memory::new(facts, solution, &calls), facts, solution, control, calls }
    }

    /// `usual`, in proportion to the program if that is very large.
    pub fn budget(&self, usual: usize) -> usize {
        usual.max(self.control.points.len() * usual / USUAL_POINTS)
    }
}

/// The fixpoint of the rules.
pub(crate) struct Flow {
    graph: Graph,
    operands: IdVec<Point, Operands>,
    traces: Vec<Trace>,
    sets: IdVec<Slot, Objects>,
    calls: Vec<(Call,)>,
    reachable: Vec<Method>,
}

impl Flow {
    pub fn solve(setting: &Setting<'_>, budget: usize, watch: Watch<'_>) -> Flow {
        let Setting { facts, solution, control, memory, .. } = setting;
        let widths = Widths::new(facts, solution, control, memory, budget / STEPS_PER_PAIR);
        let wide = WideStores::new(&widths, control, memory);
        with_sets(|| {
            let mut lowering = Lowering::run(setting, &widths);
            let traces = Linker::new(setting, &wide, &mut lowering, budget).run(watch);
            let Lowering { mut graph, operands, .. } = lowering;
            let (sets, calls, reachable) = graph.take_rules().solve();
            let reachable = reachable.into_iter().map(|row| row.0).filter(|&it| it != control.background).collect();
            Flow { graph, operands, traces, sets, calls, reachable }
        })
    }

    pub fn points_to(&self, value: Value) -> &Objects {
        self.sets.get(Slot::new(self.graph.resolve(value).index())).unwrap_or(const { &Objects::NONE })
    }

    /// The methods that may run.
    pub fn reachable(&self) -> impl Iterator<Item = Method> {
        self.reachable.iter().copied()
    }

    pub fn cells_written_at_no_point(&self) -> impl Iterator<Item = (Heap, Field)> {
        self.graph.places.iter().filter_map(|(_, place)| match place.name {
            PlaceName::Cell(heap, field) if place.has_loose_writes => Some((heap, field)),
            _ => None,
        })
    }

    /// The pointer that a load or store goes through.
    pub fn base_at(&self, point: Point) -> Option<Value> {
        self.operands[point].base.map(|value| self.graph.resolve(value))
    }

    /// What a point loads, stores or assigns, unless that is null or a number.
    pub fn value_at(&self, point: Point) -> Option<Value> {
        self.operands[point].value.map(|value| self.graph.resolve(value))
    }

    pub fn origin(&self, value: Value) -> Origin {
        match self.graph.origins[value] {
            Origin::Offset(from, offset) => Origin::Offset(self.graph.resolve(from), offset),
            origin => origin,
        }
    }
}
