//! The constructors of contexts: all that one sensitivity has to say.

use crate::facts::{Heap, Method, Site};
use crate::program::Program;
use crate::solution::{CallingContext, ContextElement, ContextObject};

/// The object that a method is called on.
#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    /// Its allocation site.
    pub heap: Heap,
    /// Its heap context.
    pub context: CallingContext,
    /// The class that holds the allocation. For a shared object, or where the facts name no such class,
    /// it is the object's own type, and failing that the allocation site.
    pub allocating_class: ContextElement,
}

impl Receiver {
    #[inline]
    pub(crate) fn new(program: &Program, ContextObject { heap, context }: ContextObject) -> Receiver {
        Receiver { heap, context, allocating_class: program.heaps[heap].allocating_class }
    }
}

/// Decides which calls and objects an analysis keeps apart. Every policy is sound.
///
/// These are Doop's Record, MergeStatic and Merge. Merge comes in two steps, first what the caller contributes
/// and then what the receiver does, so that calls which agree on the first can share the second.
/// Each function must give the same answer whenever it is asked the same question.
pub trait ContextPolicy: Send + Sync {
    /// The heap context of an object that `heap` allocates in context `ctx`.
    fn record(&self, ctx: CallingContext, heap: Heap) -> CallingContext;

    /// The context of `callee` when `site` calls it, without a receiver, from context `ctx`.
    fn merge_static(&self, ctx: CallingContext, site: Site, callee: Method) -> CallingContext;

    /// What a call with a receiver, made at `site` in context `ctx`, hands on to its callees.
    fn merge_caller(&self, ctx: CallingContext, site: Site) -> CallingContext;

    /// The context of `callee` when it is called on `receiver`, given what the caller handed on.
    fn merge_receiver(&self, handed: CallingContext, _receiver: &Receiver, _callee: Method) -> CallingContext {
        handed
    }

    /// Answer `false` where `callee` simply gets what the caller handed on. Its receivers are then
    /// passed a set at a time, and [`merge_receiver`](Self::merge_receiver) is not asked.
    fn looks_at_receiver(&self, _callee: Method) -> bool {
        true
    }
}

impl dyn ContextPolicy {
    /// Both halves of Merge, for one receiver.
    pub(crate) fn merge(&self, ctx: CallingContext, site: Site, receiver: &Receiver, callee: Method) -> CallingContext {
        let handed = self.merge_caller(ctx, site);
        if self.looks_at_receiver(callee) { self.merge_receiver(handed, receiver, callee) } else { handed }
    }
}

/// How many elements contexts and heap contexts keep.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Depths {
    pub context: usize,
    pub heap: usize,
}
