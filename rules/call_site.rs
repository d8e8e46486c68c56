//! Call-site sensitivity: a method is analysed once for each of the last few calls that led to it.
//!
//! This keeps the callers of a small function apart. Each layer of delegation uses up one element.

use crate::engine::policy::{ContextPolicy, Depths};
use crate::facts::{Heap, Method, Site};
use crate::solution::{CallingContext, ContextElement};

pub struct CallSiteSensitive(pub Depths);

impl ContextPolicy for CallSiteSensitive {
    fn record(&self, ctx: CallingContext, _: Heap) -> CallingContext {
        ctx.truncate(self.0.heap)
    }

    fn merge_static(&self, ctx: CallingContext, site: Site, _: Method) -> CallingContext {
        self.merge_caller(ctx, site)
    }

    fn merge_caller(&self, ctx: CallingContext, site: Site) -> CallingContext {
        ctx.push(ContextElement::Site(site)).truncate(self.0.context)
    }

    fn looks_at_receiver(&self, _: Method) -> bool {
        false
    }
}
