//! Where unknown code meets the program, so that no answer claims what that code could refute.

#[path = "../../../rules/unknown.rs"]
mod rules;
mod seeds;
mod statements;

use std::cell::OnceCell;

use super::by_address::ByAddress;
use super::heap_graph::{HeapGraph, Marks, Node, Set, Watch};
use super::id_set::IdSet;
use crate::facts::{EXTERNAL_METHOD, Facts, Field, Heap, Method, POINTEE_FIELD, Site, Type, Var};
use crate::groups::{Groups, grouped};
use crate::solution::Solution;
use rules::UnknownRules;
pub(super) use seeds::Seeds;

/// What a check assumes about the code that the analysis does not see.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum World {
    /// Natives, missing classes, unresolved reflection and the callers of entries may do what the language allows.
    #[default]
    Open,
    /// They bring no objects of their own, and keep only those that are passed to them directly.
    Closed,
}

/// How a value reaches unknown code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Handover {
    /// It is passed to this call.
    Argument(Site),
    /// It is stored into the unknown object in this variable.
    Stored(Var),
    /// This method returns it.
    Result(Method),
    /// This method throws it.
    Thrown(Method),
    /// It is stored into this static field.
    Static(Field),
    /// It is a value of this method, of which something is not modelled.
    Within(Method),
}

/// Whose view of unknown code is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stance {
    /// Every gap counts, and unknown code touches only what it is given.
    Alias,
    /// The JDK's own gaps do not count, since every program reaches them and they would leave nothing known.
    /// Other unknown code may also use the program by name.
    Check,
}

/// The variables and static fields that may hold a value which their points-to sets lack.
#[derive(Default, Debug)]
pub struct Unknown {
    vars: IdSet,
    static_fields: IdSet,
    pub(super) handed_over: Vec<(Var, Handover)>,
    /// Whether unknown code may call any method and use any static field.
    pub(super) does_anything: bool,
}

impl Unknown {
    /// Follows the values that come from unresolved calls, gaps and methods without a body.
    pub fn find(facts: &Facts, solution: &Solution) -> Unknown {
        if facts.names.methods.find(EXTERNAL_METHOD).is_some() {
            // What unknown code may do is in the sets already.
            return Unknown::default();
        }
        Unknown::follow(&Seeds::new(facts, solution, Stance::Alias), &HeapGraph::new(facts, solution), false)
    }

    /// The same for the checks that ask what variables hold.
    pub(super) fn for_checks(facts: &Facts, solution: &Solution, world: World) -> Unknown {
        let seeds = Seeds::new(facts, solution, Stance::Check);
        if world == World::Closed || seeds.is_empty() {
            return Unknown::default();
        }
        if solution.counts().var_points_to == 0 {
            // Without sets, nothing tells where a value goes.
            return Unknown { vars: IdSet::of(facts.names.vars.ids()), ..Unknown::default() };
        }
        Unknown::follow(&seeds, &HeapGraph::new(facts, solution), seeds.may_know_names)
    }

    /// Runs the rules on a graph without contexts. With `knows_names`, unknown code is taken to do anything.
    pub(super) fn follow(seeds: &Seeds<'_>, graph: &HeapGraph<'_>, knows_names: bool) -> Unknown {
        let facts = seeds.facts;
        let mut rules = UnknownRules::default();
        statements::give(seeds, graph, &mut rules);
        seeds.give(graph, &mut rules);
        rules.anything.extend(knows_names.then_some(((),)));
        let heaps = Heaps {
            graph,
            exposed: graph.marks(),
            written: graph.marks(),
            bases: rules.load.iter().map(|row| row.2).chain(rules.receivers.iter().map(|row| row.0)).collect(),
            watches: Default::default(),
            types: grouped(facts.heap_type.iter().copied()),
            pointee: statements::field_named(facts, POINTEE_FIELD),
        };
        // Bound again, because the rules must be dropped before what they borrow.
        let mut rules = rules;
        rules.heaps.push((ByAddress(&heaps),));
        rules.run();
        Unknown {
            vars: IdSet::of(rules.unknown.iter().map(|row| row.0)),
            static_fields: IdSet::of(rules.unknown_static.iter().map(|row| row.0)),
            handed_over: std::mem::take(&mut rules.handed_over),
            does_anything: !rules.anything.is_empty(),
        }
    }

    /// Whether `var` may hold such a value.
    pub fn may_be_in_var(&self, var: Var) -> bool {
        self.vars.has(var)
    }

    /// Whether the static field may.
    pub fn may_be_in_static_field(&self, field: Field) -> bool {
        self.static_fields.has(field)
    }
}

/// What the rules ask about objects. The marks and watches only keep them from deriving a row again.
struct Heaps<'a> {
    graph: &'a HeapGraph<'a>,
    exposed: Marks<'a>,
    written: Marks<'a>,
    /// What the bases of loads and the `receivers` of methods point to.
    bases: Vec<Set>,
    watches: [OnceCell<Watch>; 2],
    types: Groups<Heap, Type>,
    pointee: Field,
}

impl Heaps<'_> {
    fn sets_with_exposed(&self) -> &Watch {
        self.watches[0].get_or_init(|| self.graph.watch(self.bases.iter().copied()))
    }

    fn sets_with_written(&self) -> &Watch {
        self.watches[1].get_or_init(|| self.graph.watch(self.bases.iter().copied()))
    }

    fn types_of(&self, object: Node) -> &[Type] {
        self.types.of(&self.graph.heap(object))
    }
}
