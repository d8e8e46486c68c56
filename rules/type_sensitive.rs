//! Type sensitivity: object sensitivity, with each receiver replaced by the class that allocates it.
//!
//! There are far fewer contexts. Containers made by different classes stay apart; two made by one class merge.

use crate::engine::policy::{ContextPolicy, Depths, Receiver};
use crate::facts::{Heap, Method, Site};
use crate::solution::CallingContext;

pub struct TypeSensitive(pub Depths);

impl ContextPolicy for TypeSensitive {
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
        receiver.context.push(receiver.allocating_class).truncate(self.0.context)
    }
}
