//! The links into a cell: each rule of the analysis, read from its head to its body.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::index::{Definition, Index};
use super::link::{Call, Cell, Link, Statement, Target, contexts_by_name};
use super::network::Network;
use super::spelling::source_names;
use crate::clients::Places;
use crate::facts::{Channel, Facts, Heap, Id, Layouts, Method, Owners, Site, Type, Var};
use crate::flow::has_control_flow;
use crate::groups::{Groups, grouped};
use crate::program::{Subtyping, address_taken};
use crate::solution::fixpoint::{CalleeList, Fixpoint, Object, ObjectSet};
use crate::solution::{Callees, CallingContext, Solution};

const EMPTY: CallingContext = CallingContext::EMPTY;

/// The rows of a sorted list that start with `first` and, if there is one, `second`.
fn rows_with<A: Ord, B: Ord, C>(rows: &[(A, B, C)], first: A, second: Option<B>) -> &[(A, B, C)] {
    let order = |row: &(A, B, C)| row.0.cmp(&first).then(second.as_ref().map_or(Ordering::Equal, |it| row.1.cmp(it)));
    let rest = &rows[rows.partition_point(|row| order(row).is_lt())..];
    &rest[..rest.partition_point(|row| order(row).is_eq())]
}

/// The call graph from its callees, through the lists that calls share. Both are sorted.
struct Callers {
    lists: Vec<(Method, CallingContext, CalleeList)>,
    users: Vec<(CalleeList, Site, CallingContext)>,
}

/// A call edge, seen from one of its ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub site: Site,
    pub callee: Method,
    pub ctx: CallingContext,
    pub callee_ctx: CallingContext,
}

/// Whether links keep their contexts, or all have the empty one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    WithContexts,
    Projected,
}

pub(super) struct Graph<'a> {
    pub facts: &'a Facts,
    pub solution: &'a Solution,
    pub fixpoint: &'a Fixpoint,
    pub index: Index,
    pub owners: Cow<'a, Owners>,
    pub layouts: Layouts,
    /// Under unification, the one network for all questions.
    pub unified: OnceCell<Network>,
    /// The cells of each object that has members.
    pub cells: OnceCell<Groups<(Heap, CallingContext), Object>>,
    source_names: FxHashMap<Var, Var>,
    callers: OnceCell<Callers>,
    objects: OnceCell<Groups<Heap, Object>>,
}

impl<'a> Graph<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution, fixpoint: &'a Fixpoint, places: &Places<'_>) -> Graph<'a> {
        let address_taken = address_taken(facts);
        let globals: Vec<_> = address_taken.iter().map(|&(var, _)| var).collect();
        let owners = if globals.is_empty() {
            Cow::Borrowed(solution.owners())
        } else {
            Cow::Owned(Owners::new(facts, &globals))
        };
        let index = Index::new(facts, &address_taken, fixpoint.semantics.field_insensitive);
        let (layouts, source_names) = (Layouts::new(facts), source_names(facts, places));
        Graph {
            facts,
            solution,
            fixpoint,
            index,
            owners,
            layouts,
            source_names,
            unified: OnceCell::new(),
            cells: OnceCell::new(),
            callers: OnceCell::new(),
            objects: OnceCell::new(),
        }
    }

    /// The cell that `var` has when its method runs in `ctx`. A variable of no one method has no contexts.
    pub fn var(&self, ctx: CallingContext, var: Var) -> Cell {
        Cell::Var(self.owners.of_var(var).method().map_or(EMPTY, |_| ctx), var)
    }

    fn channel(&self, ctx: CallingContext, channel: Channel) -> Cell {
        Cell::Channel(self.home(channel).map_or(EMPTY, |_| ctx), channel)
    }

    /// The method whose contexts a channel has.
    fn home(&self, channel: Channel) -> Option<Method> {
        self.owners.of_channel(channel).method().filter(|_| !self.fixpoint.semantics.plain_exceptions)
    }

    /// Whether flow sensitivity may have taken from the solution what the fixpoint has.
    pub fn is_refined(&self) -> bool {
        self.solution.timelines.is_some() && has_control_flow(self.facts)
    }

    fn is_kept(&self, site: Site, callee: Method) -> bool {
        let has_edge = |call: &Call| self.solution.call_graph().binary_search(&(call.method, site, callee)).is_ok();
        !self.is_refined() || self.index.calls.of(&site).iter().any(has_edge)
    }

    /// The contexts in which `var` holds something, each with its objects.
    pub fn sets(&self, var: Var) -> &'a [(Var, CallingContext, ObjectSet)] {
        rows_with(&self.fixpoint.rows.vars, var, None)
    }

    pub fn set(&self, ctx: CallingContext, var: Var) -> Option<ObjectSet> {
        let ctx = self.owners.of_var(var).method().map_or(EMPTY, |_| ctx);
        let rows = &self.fixpoint.rows.vars;
        rows.binary_search_by_key(&(var, ctx), |row| (row.0, row.1)).ok().map(|at| rows[at].2)
    }

    /// Whether `var` holds the object in some context.
    pub fn holds(&self, var: Var, heap: Heap) -> bool {
        self.solution.points_to(var).binary_search(&heap).is_ok()
    }

    /// What a variable holds in any context, or what a static field does. The solution has no sets for other cells.
    pub fn held(&self, cell: Cell) -> Option<&'a [Heap]> {
        let fields = self.solution.static_fields();
        match cell {
            Cell::Var(_, var) => Some(self.solution.points_to(var)),
            Cell::Static(field) => {
                Some(fields.binary_search_by_key(&field, |row| row.0).map_or(&[], |at| self.solution.set(fields[at].1)))
            }
            Cell::Channel(..) | Cell::Part(_) | Cell::Nowhere => None,
        }
    }

    /// The objects of an allocation site, one for each heap context.
    pub fn objects_of(&self, heap: Heap) -> &[Object] {
        let objects = self.fixpoint.rows.objects.iter();
        self.objects.get_or_init(|| grouped(objects.map(|(object, named)| (named.heap, object)))).of(&heap)
    }

    pub fn heap_of(&self, object: Object) -> Heap {
        self.fixpoint.rows.objects[object].heap
    }

    pub fn objects_by_name(&self, a: Object, b: Object) -> Ordering {
        let (names, [a, b]) = (&self.facts.names, [a, b].map(|object| self.fixpoint.rows.objects[object]));
        names[a.heap].cmp(&names[b.heap]).then_with(|| contexts_by_name(a.context, b.context, names))
    }

    /// What an Alloc of `heap` gives. Where all fields are one, a member's address is that of its object.
    pub fn allocated(&self, heap: Heap) -> Heap {
        if self.fixpoint.semantics.field_insensitive { self.layouts.object_of(heap) } else { heap }
    }

    /// The variable that the source has for `var`, which a front end may have made up.
    pub fn in_source(&self, var: Var) -> Var {
        self.source_names.get(&var).copied().unwrap_or(var)
    }

    pub fn heap_name(&self, heap: Heap) -> &'a str {
        &self.facts.names[heap]
    }

    /// The contexts in which `method` runs.
    pub fn contexts(&self, method: Method) -> impl Iterator<Item = CallingContext> + use<'a> {
        let rows = &self.fixpoint.rows.reachable;
        let from_method = &rows[rows.partition_point(|row| row.0 < method)..];
        let is_kept = !self.is_refined() || self.solution.reachable().binary_search(&method).is_ok();
        from_method.iter().take_while(move |row| is_kept && row.0 == method).map(|row| row.1)
    }

    pub fn runs(&self, method: Method) -> bool {
        self.contexts(method).next().is_some()
    }

    /// The calls of `callee` in `callee_ctx`, or in any context.
    pub fn callers(&self, callee: Method, callee_ctx: Option<CallingContext>) -> impl Iterator<Item = Edge> {
        let Callers { lists, users } = self.callers.get_or_init(|| {
            let rows = &self.fixpoint.rows;
            let members =
                |(list, callees): (_, &'a Callees)| callees.iter().map(move |&(ctx, callee)| (callee, ctx, list));
            let mut lists: Vec<_> = rows.callees.iter().flat_map(members).collect();
            let mut users: Vec<_> = rows.calls.iter().map(|&(site, ctx, list)| (list, site, ctx)).collect();
            lists.sort_unstable();
            lists.dedup();
            users.sort_unstable();
            Callers { lists, users }
        });
        rows_with(lists, callee, callee_ctx).iter().flat_map(move |&(_, callee_ctx, list)| {
            rows_with(users, list, None)
                .iter()
                .filter(move |row| self.is_kept(row.1, callee))
                .map(move |&(_, site, ctx)| Edge { site, callee, ctx, callee_ctx })
        })
    }

    /// What `site` calls in `ctx`, or in any context.
    pub fn callees(&self, site: Site, ctx: Option<CallingContext>) -> impl Iterator<Item = Edge> {
        let rows = &self.fixpoint.rows;
        rows_with(&rows.calls, site, ctx).iter().flat_map(move |&(_, ctx, list)| {
            rows.callees[list]
                .iter()
                .filter(move |row| self.is_kept(site, row.1))
                .map(move |&(callee_ctx, callee)| Edge { site, callee, ctx, callee_ctx })
        })
    }

    /// Adds the links into `to`, whatever their sources hold.
    pub fn links_into(&self, to: Cell, view: View, links: &mut Vec<Link>) {
        let (definitions, owner, ctx) = match to {
            Cell::Var(ctx, var) => (self.index.of_vars.of(&var), self.owners.of_var(var).method(), ctx),
            Cell::Channel(ctx, it) => (self.index.of_channels.of(&it), self.home(it), ctx),
            Cell::Static(field) => {
                return self.add_stores(self.index.of_static_fields.of(&field), to, view, links);
            }
            Cell::Part(part) => return self.add_stores(self.index.of_parts.of(&part), to, view, links),
            Cell::Nowhere => return,
        };
        // A cell without contexts gets objects from every context of its statements.
        let only = owner.filter(|_| view == View::WithContexts).map(|_| ctx);
        for &definition in definitions {
            let mut edges: Vec<_> = match definition {
                Definition::Statement(statement) => {
                    self.add_statement(statement, to, only, view, links);
                    continue;
                }
                Definition::Parameter(callee, _) | Definition::This(callee) => self.callers(callee, only).collect(),
                Definition::Outcome(site) => self.callees(site, only).collect(),
            };
            if view == View::Projected {
                edges.iter_mut().for_each(|edge| (edge.ctx, edge.callee_ctx) = (EMPTY, EMPTY));
            }
            edges.sort_unstable();
            edges.dedup();
            edges.into_iter().for_each(|edge| self.add_call(definition, edge, to, links));
        }
    }

    /// Adds statements that take from their variable in all its contexts.
    fn add_stores(&self, all: &[Statement], to: Cell, view: View, links: &mut Vec<Link>) {
        for &statement in all {
            let (Statement::Store { from, .. }
            | Statement::StaticStore { from, .. }
            | Statement::Throw { var: from, .. }
            | Statement::SameCell { var: from, .. }) = statement
            else {
                continue;
            };
            let link = |ctx| Link { statement, from: Cell::Var(ctx, from), to, ctx, callee_ctx: EMPTY };
            match view {
                View::WithContexts => links.extend(self.sets(from).iter().map(|row| link(row.1))),
                View::Projected => links.push(link(EMPTY)),
            }
        }
    }

    fn add_statement(
        &self,
        statement: Statement,
        to: Cell,
        only: Option<CallingContext>,
        view: View,
        links: &mut Vec<Link>,
    ) {
        let ctx = only.unwrap_or(EMPTY);
        let (from, needs) = match statement {
            Statement::Alloc { var, method, .. } => (Cell::Nowhere, method.or(self.owners.of_var(var).method())),
            Statement::StaticLoad { field, method, .. } => (Cell::Static(field), Some(method)),
            Statement::Load { .. } | Statement::SameCell { .. } => (Cell::Part(self.index.parts.of(statement)), None),
            Statement::Move { from, .. }
            | Statement::Cast { from, .. }
            | Statement::Reflect { from, .. }
            | Statement::FieldAddress { base: from, .. } => (Cell::Var(ctx, from), None),
            Statement::Throw { .. } if only.is_none() => {
                return self.add_stores(&[statement], to, view, links);
            }
            Statement::Throw { var, .. } => (Cell::Var(ctx, var), None),
            Statement::Catch { channel, .. } | Statement::Uncaught { channel, .. } => {
                (self.channel(ctx, channel), None)
            }
            _ => unreachable!("stores and calls have links of their own"),
        };
        let link = |ctx| Link { statement, from, to, ctx, callee_ctx: EMPTY };
        match needs.filter(|_| only.is_none()) {
            None => links.push(link(ctx)),
            Some(method) if view == View::Projected => links.extend(self.runs(method).then(|| link(EMPTY))),
            Some(method) => links.extend(self.contexts(method).map(link)),
        }
    }

    fn add_call(&self, definition: Definition, edge: Edge, to: Cell, links: &mut Vec<Link>) {
        let Edge { site, callee, ctx, callee_ctx } = edge;
        let mut add = |statement, from| links.push(Link { statement, from, to, ctx, callee_ctx });
        match (definition, to) {
            (Definition::Parameter(_, index), Cell::Var(_, formal)) => {
                for &(_, actual) in self.index.arguments.of(&site).iter().filter(|argument| argument.0 == index) {
                    add(Statement::Argument { site, index, actual, callee, formal }, self.var(ctx, actual));
                }
            }
            (Definition::This(_), Cell::Var(_, this)) => {
                for &call in self.index.calls.of(&site) {
                    if let Some(base) = call.receiver().filter(|_| call.named_callee().is_none_or(|it| it == callee)) {
                        add(Statement::Receiver { call, callee, this }, self.var(ctx, base));
                    }
                }
            }
            (_, Cell::Var(_, result)) => {
                for &returned in self.index.returned.of(&callee) {
                    add(Statement::Return { site, result, callee, returned }, self.var(callee_ctx, returned));
                }
            }
            (_, Cell::Channel(_, arriving)) => {
                for &leaving in self.index.exits.of(&callee) {
                    add(Statement::Unwind { site, arriving, callee, leaving }, self.channel(callee_ctx, leaving));
                }
            }
            _ => {}
        }
    }

    /// Whether `object` takes a link whose source holds it.
    pub fn carries(&self, link: &Link, object: Object) -> bool {
        let (semantics, named) = (&self.fixpoint.semantics, self.fixpoint.rows.objects[object]);
        match link.statement {
            Statement::Alloc { .. } => semantics.records(link.ctx, named),
            Statement::Receiver { call, callee, .. } => {
                self.dispatches(call, named.heap, callee)
                    && semantics.merge(link.ctx, call.site, named, callee) == link.callee_ctx
            }
            statement if statement.makes_objects() => self.origins(link, object).contains(&object),
            statement => self.admits(statement, named.heap),
        }
    }

    /// Whether the object's type lets it take a statement.
    pub fn admits(&self, statement: Statement, heap: Heap) -> bool {
        let semantics = &self.fixpoint.semantics;
        match statement {
            Statement::Cast { ty, .. } | Statement::Catch { ty, .. } => {
                semantics.is_instance(heap, ty) != Subtyping::No
            }
            Statement::Uncaught { ty, .. } => semantics.is_instance(heap, ty) != Subtyping::Yes,
            Statement::Receiver { call, callee, .. } => self.dispatches(call, heap, callee),
            _ => true,
        }
    }

    /// Whether `call` runs `callee` if its base holds `heap`.
    pub fn dispatches(&self, call: Call, heap: Heap, callee: Method) -> bool {
        let semantics = &self.fixpoint.semantics;
        match call.target {
            Target::Virtual { row, .. } => semantics.targets(row, heap).contains(&callee),
            Target::Reflective { action, .. } => semantics.relays(heap, action).contains(&callee),
            _ => call.named_callee() == Some(callee),
        }
    }

    /// Whether the facts have a name for the type, which they lack for an object of no type or of several.
    pub fn is_named(&self, ty: Type) -> bool {
        ty.index() < self.facts.names.types.len()
    }
}
