//! Object sensitivity: a method is analysed once for each receiver, and for the receivers that allocated it.
//!
//! This keeps two containers apart even when they share all their code. A static call has no receiver and keeps its
//! caller's context, so static factories merge.

use crate::engine::policy::{ContextPolicy, Depths, Receiver};
use crate::facts::{Heap, Method, Site};
use crate::solution::{CallingContext, ContextElement};

pub struct ObjectSensitive(pub Depths);

impl ContextPolicy for ObjectSensitive {
    fn record(&self, ctx: CallingContext, _: Heap) -> CallingContext {
        ctx.truncate(self.0.heap)
    }

    fn merge_static(&self, ctx: CallingContext, _: Site, _: Method) -> CallingContext {
        ctx
    }

    fn merge_caller(&self, _: CallingContext, _: Site) -> CallingContext {
        CallingContext::EMPTY
    }

    fn merge_receiver(&self, _: CallingContext, receiver: &Receiver, _: Method) -> CallingContext {
        receiver.context.push(ContextElement::Heap(receiver.heap)).truncate(self.0.context)
    }
}
