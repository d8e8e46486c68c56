//! The functions that rules call. Each numbers or filters its arguments, and reads no derived relation.

use smallvec::SmallVec;

use super::filters::Keep;
use super::policy::Receiver;
use super::{Context, Domain, Object, Objects};
use crate::facts::{Heap, Method, Signature, Site, Type, Var};
use crate::program::Targets;
use crate::solution::CallingContext;

/// The context in which the outside world calls `method`.
pub fn initial(method: Method) -> Context {
    Domain::with(|domain| domain.context(CallingContext::EMPTY, method))
}

/// The context that the cell of `var` in `ctx` belongs to: `ctx`, unless the variable has no contexts.
#[inline]
pub fn home(&ctx: &Context, &var: &Var) -> Context {
    Domain::with(|domain| domain.contexts.slot(ctx, var).1)
}

/// Record: the object that `heap` allocates in `ctx`, as a set of one.
pub fn record(&ctx: &Context, &heap: &Heap) -> Objects {
    Domain::with(|domain| domain.single(domain.object(domain.record(domain.contexts.frame(ctx).calling, heap))))
}

/// MergeStatic: the context of `callee` for a call without a receiver.
pub fn merge_static(&ctx: &Context, &site: &Site, &callee: &Method) -> Context {
    Domain::with(|domain| {
        domain.context(domain.policy.merge_static(domain.contexts.frame(ctx).calling, site, callee), callee)
    })
}

/// Merge: the contexts of `callee` for a call on `receivers`, each with the receivers that lead to it.
pub fn merge(&ctx: &Context, &site: &Site, receivers: &Objects, &callee: &Method) -> SmallVec<(Context, Objects), 1> {
    Domain::with(|domain| {
        let handed = handed_on(domain, ctx, site);
        if !domain.policy.looks_at_receiver(callee) {
            return SmallVec::from([(domain.context(handed, callee), receivers.clone())]);
        }
        let calling = |object| {
            domain.policy.merge_receiver(handed, &Receiver::new(&domain.program, domain.space.named(object)), callee)
        };
        let mut sorted: SmallVec<_, 4> = receivers.iter().map(|object| (calling(object), object)).collect();
        sorted.sort_unstable();
        let in_context = |group: &[(CallingContext, Object)]| {
            let objects = match group {
                _ if group.len() == receivers.len() => receivers.clone(),
                [(_, only)] => domain.single(*only),
                _ => domain.pool.borrow_mut().collect(group.iter().map(|&(_, object)| object)),
            };
            (domain.context(group[0].0, callee), objects)
        };
        sorted.chunk_by(|a, b| a.0 == b.0).map(in_context).collect()
    })
}

/// A stand-in's context is what the real caller handed on, so its own call passes that along.
fn handed_on(domain: &Domain, ctx: Context, site: Site) -> CallingContext {
    let calling = domain.contexts.frame(ctx).calling;
    if domain.program.is_stand_in_site(site) { calling } else { domain.policy.merge_caller(calling, site) }
}

/// Whether the loads and stores on `base` leave these objects to their stand-ins.
#[inline]
pub fn is_batch(&base: &Var, objects: &Objects) -> bool {
    Domain::with(|domain| objects.len() >= domain.program.batching.access && !domain.program.is_stand_in_var(base))
}

/// The same for calls.
#[inline]
pub fn is_call_batch(&base: &Var, objects: &Objects) -> bool {
    Domain::with(|domain| objects.len() >= domain.program.batching.call && !domain.program.is_stand_in_var(base))
}

/// The context in which a stand-in accesses a field of exactly `objects`.
pub fn access_batch(objects: &Objects, &stand_in: &Method) -> Context {
    Domain::with(|domain| domain.contexts.batch(CallingContext::EMPTY, stand_in, objects))
}

/// The context in which a stand-in makes the call at `site` on exactly `receivers`.
pub fn call_batch(&ctx: &Context, &site: &Site, receivers: &Objects, &stand_in: &Method) -> Context {
    Domain::with(|domain| domain.contexts.batch(handed_on(domain, ctx, site), stand_in, receivers))
}

/// The object whose fields are the static fields.
pub fn statics() -> Object {
    Domain::with(|domain| domain.object(domain.record(CallingContext::EMPTY, domain.program.statics)))
}

/// Those of `objects` that may be instances of `ty`.
pub fn instances(objects: &Objects, &ty: &Type) -> Objects {
    Domain::with(|domain| domain.filter(objects, ty, Keep::Instances))
}

/// Those of `objects` that may not be instances of `ty`.
pub fn others(objects: &Objects, &ty: &Type) -> Objects {
    Domain::with(|domain| domain.filter(objects, ty, Keep::Others))
}

/// Those of `values` that `base` can hold: all of them, unless it is an array with a component type.
#[inline]
pub fn storable(values: &Objects, base: Object) -> Objects {
    Domain::with(|domain| match domain.program.hierarchy.component(domain.space.type_of(base)) {
        Some(component) => domain.filter(values, component, Keep::Instances),
        None => values.clone(),
    })
}

/// Lookup: the methods that a call of `signature` runs on `objects`, each with the receivers that select it.
pub fn dispatch(objects: &Objects, &signature: &Signature) -> SmallVec<(Method, Objects), 2> {
    Domain::with(|domain| domain.dispatch(objects, signature))
}

/// The methods that run when `signature` is called on an object of type `ty`.
#[inline]
pub fn lookup(ty: Type, &signature: &Signature) -> Targets {
    Domain::with(|domain| domain.program.dispatch.lookup(&domain.program.hierarchy, ty, signature))
}

/// The type of the objects that `heap` allocates.
pub fn type_of_heap(&heap: &Heap) -> Type {
    Domain::with(|domain| domain.program.heaps[heap].ty)
}

/// Every type that fits a call of `signature`, with the method that it would run.
pub fn receiver_candidates(&signature: &Signature) -> Vec<(Type, Method)> {
    Domain::with(|domain| domain.program.dispatch.candidates(&domain.program.hierarchy, signature))
}
