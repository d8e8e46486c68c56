//! What an analysis found, as plain data that no longer needs the solver.

mod contexts;
pub(crate) mod fixpoint;
pub(crate) mod semantics;
pub(crate) mod timeline;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use contexts::{Callees, CallingContext, ContextElement, ContextObject, Contexts};

use crate::error::Warning;
use crate::facts::{Field, Heap, Id, IdVec, Method, Owners, Site, Text, Var, ids};
use timeline::{Timelines, ends_of};

ids! {
    /// Names one of a solution's distinct sets of objects. Many variables share one.
    SetId;
}

/// The fields of an object that hold something, in the order of their ids.
pub(crate) type FieldTable = Arc<[(Field, SetId)]>;

#[derive(Debug)]
pub(crate) struct PointsTo {
    pub sets: IdVec<SetId, Box<[Heap]>>,
    pub vars: IdVec<Var, SetId>,
    pub fields: IdVec<Heap, FieldTable>,
    pub static_fields: Vec<(Field, SetId)>,
}

/// The fixpoint of an analysis, with contexts projected away.
#[derive(Debug)]
pub struct Solution {
    pub(crate) points_to: PointsTo,
    pub(crate) field_names: IdVec<Field, Option<&'static str>>,
    pub(crate) reachable: Vec<Method>,
    pub(crate) call_graph: Vec<(Method, Site, Method)>,
    pub(crate) unresolved: Vec<Unresolved>,
    pub(crate) counts: Counts,
    pub(crate) owners: Arc<Owners>,
    pub(crate) fixpoint: Option<fixpoint::Fixpoint>,
    pub(crate) field_insensitive: bool,
    /// Present if the analysis is flow-sensitive.
    pub(crate) timelines: Option<Timelines>,
    pub(crate) warnings: Vec<Warning>,
}

/// The size and precision of a solution: whole program, without contexts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Counts {
    /// Methods that may run.
    pub reachable_methods: u64,
    /// Pairs of a site and a callee.
    pub call_edges: u64,
    /// Pairs of a variable and an object.
    pub var_points_to: u64,
    /// Triples of an object, a field and an object.
    pub field_points_to: u64,
    /// Virtual calls with more than one callee.
    pub polymorphic_calls: u64,
    /// Casts that an object of another type may reach.
    pub may_fail_casts: u64,
}

/// A place where the analysis knows that it may miss something.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Unresolved {
    /// The call or statement; `None` where the whole method is concerned.
    pub site: Option<Site>,
    /// The method that holds it.
    pub method: Method,
    /// A short fixed word, such as `no-target`.
    pub kind: String,
    /// What is missing.
    pub detail: String,
}

impl Solution {
    /// The objects that `var` may point to, in the order of their ids.
    pub fn points_to(&self, var: Var) -> &[Heap] {
        self.set(self.set_of(var))
    }

    /// The objects that `var` may point to just after a line, and whether it must hold the address of the only one.
    ///
    /// Only a flow-sensitive solution tells lines apart. Any other gives the variable's set, and `false`.
    pub fn points_to_at(&self, var: Var, file: Text, line: u32) -> (Vec<Heap>, bool) {
        let Some(timelines) = &self.timelines else { return (self.points_to(var).to_vec(), false) };
        let Some(history) = timelines.of(var) else {
            return (self.points_to(var).to_vec(), timelines.certain.contains(var.index()));
        };
        let states = history.on(ends_of(&timelines.ends, file.index() as u32, line));
        let heaps = states.iter().flat_map(|state| self.set(SetId::new(state.set as usize))).copied();
        (BTreeSet::from_iter(heaps).into_iter().collect(), matches!(states[..], [only] if only.is_certain))
    }

    /// VarPointsTo as `(var, heap)` rows. There can be billions; [`points_to`](Self::points_to) lists one variable's.
    pub fn var_points_to(&self) -> impl Iterator<Item = (Var, Heap)> {
        self.points_to.vars.iter().flat_map(|(var, &set)| self.set(set).iter().map(move |&heap| (var, heap)))
    }

    /// FieldPointsTo as `(base, field, heap)` rows.
    pub fn field_points_to(&self) -> impl Iterator<Item = (Heap, Field, Heap)> {
        self.points_to.fields.iter().flat_map(move |(base, table)| {
            table.iter().flat_map(move |&(field, set)| self.set(set).iter().map(move |&held| (base, field, held)))
        })
    }

    /// The set that `var` points to, for callers that do their work once for each distinct set.
    pub fn set_of(&self, var: Var) -> SetId {
        self.points_to.vars[var]
    }

    /// The members of a set, in the order of their ids.
    pub fn set(&self, set: SetId) -> &[Heap] {
        &self.points_to.sets[set]
    }

    /// The fields of `base` that may hold an object, with what they hold.
    pub fn fields(&self, base: Heap) -> &[(Field, SetId)] {
        &self.points_to.fields[base]
    }

    /// The static fields that may hold an object, with what they hold.
    pub fn static_fields(&self) -> &[(Field, SetId)] {
        &self.points_to.static_fields
    }

    /// The name of a field of this solution, which may be one that no fact names, such as `[]`.
    pub fn field_name<'a>(&self, facts: &'a crate::facts::Facts, field: Field) -> &'a str {
        self.field_names[field].unwrap_or_else(|| &facts.names[field])
    }

    /// The methods that may run, in the order of their ids.
    pub fn reachable(&self) -> &[Method] {
        &self.reachable
    }

    /// Every call edge as `(caller, site, callee)`, in the order of the ids.
    pub fn call_graph(&self) -> &[(Method, Site, Method)] {
        &self.call_graph
    }

    /// The places where something may be missing, in no particular order.
    pub fn unresolved(&self) -> &[Unresolved] {
        &self.unresolved
    }

    /// The size and precision of the solution.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The method that each variable belongs to.
    pub fn owners(&self) -> &Owners {
        &self.owners
    }

    /// The same relations with their contexts, if the solver was asked to keep them. The first call spells them out.
    pub fn contexts(&self) -> Option<&Contexts> {
        self.fixpoint.as_ref().map(|fixpoint| fixpoint.spelled_out(&self.points_to))
    }

    /// What the user should know about how the facts were understood.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
