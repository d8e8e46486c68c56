//! The functions that the textbook rules call: one object at a time, with contexts spelled out.

use rustc_hash::FxHashMap;

use super::policy::Receiver;
use super::{Derived, Domain, Object, Objects, Slot};
use crate::facts::{Field, Heap, IdVec, Method, Site, Type, Var};
use crate::program::{CellKind, Subtyping};
use crate::solution::{CallingContext, ContextObject};

/// The context that `var` has when its method runs in `ctx`.
pub fn at(ctx: CallingContext, var: Var) -> CallingContext {
    Domain::with(|domain| if domain.program.homes[var] == domain.program.root { CallingContext::EMPTY } else { ctx })
}

pub fn record(ctx: CallingContext, heap: Heap) -> ContextObject {
    Domain::with(|domain| domain.record(ctx, heap))
}

pub fn merge_static(ctx: CallingContext, site: Site, callee: Method) -> CallingContext {
    Domain::with(|domain| domain.policy.merge_static(ctx, site, callee))
}

pub fn merge(ctx: CallingContext, site: Site, receiver: ContextObject, callee: Method) -> CallingContext {
    Domain::with(|domain| domain.policy.merge(ctx, site, &Receiver::new(&domain.program, receiver), callee))
}

pub fn type_of(object: ContextObject) -> Type {
    Domain::with(|domain| domain.program.heaps[object.heap].ty)
}

fn subtyping(object: ContextObject, ty: Type) -> Subtyping {
    Domain::with(|domain| match domain.unifier {
        Some(_) => Subtyping::Unknown,
        None => domain.program.hierarchy.is_subtype(type_of(object), ty),
    })
}

pub fn may_be(object: ContextObject, ty: Type) -> bool {
    subtyping(object, ty) != Subtyping::No
}

pub fn may_not_be(object: ContextObject, ty: Type) -> bool {
    subtyping(object, ty) != Subtyping::Yes
}

pub fn storable(value: ContextObject, base: ContextObject) -> bool {
    Domain::with(|domain| domain.program.hierarchy.component(type_of(base))).is_none_or(|ty| may_be(value, ty))
}

/// The variables that unify their objects, if the analysis unifies at all.
pub fn unifying_vars() -> Option<Vec<Var>> {
    Domain::with(|Domain { program, unifier, .. }| {
        let vars = program.homes.iter().map(|(var, _)| var);
        unifier.is_some().then(|| vars.filter(|&var| program.cell_kind(var) != CellKind::Including).collect())
    })
}

/// Numbers the textbook's tuples as the engine would have. A field without a base is static.
pub fn derived(
    vars: impl Iterator<Item = (CallingContext, Var, ContextObject)>,
    fields: impl Iterator<Item = (Option<ContextObject>, Field, ContextObject)>,
    calls: impl Iterator<Item = (CallingContext, Site, CallingContext, Method)>,
    reachable: impl Iterator<Item = (CallingContext, Method)>,
) -> Derived {
    Domain::with(|domain| {
        let var_slot = |ctx, var| domain.contexts.slot(domain.context(ctx, domain.program.homes[var]), var).0;
        let field_slot = |base: Option<_>, field| {
            domain.space.field_slot(base.map_or_else(super::functions::statics, |base| domain.object(base)), field)
        };
        // Only the elements of a caller's context are read again, so any method's id for them will do.
        let call = |(ctx, site, callee_ctx, callee)| {
            (domain.context(ctx, callee), site, domain.context(callee_ctx, callee), callee)
        };
        Derived {
            vars: cells(domain, vars.map(|(ctx, var, object)| (var_slot(ctx, var), domain.object(object)))),
            fields: cells(domain, fields.map(|(base, field, held)| (field_slot(base, field), domain.object(held)))),
            calls: calls.map(call).collect(),
            reachable: reachable.map(|(ctx, method)| (domain.context(ctx, method), method)).collect(),
            by_representative: false,
        }
    })
}

fn cells(domain: &Domain, pairs: impl Iterator<Item = (Slot, Object)>) -> IdVec<Slot, Objects> {
    let mut members: FxHashMap<Slot, Vec<Object>> = FxHashMap::default();
    pairs.for_each(|(slot, object)| members.entry(slot).or_default().push(object));
    let mut cells = IdVec::default();
    for (slot, objects) in members {
        *cells.grow_to(slot) = domain.pool.borrow_mut().collect(objects);
    }
    cells
}
