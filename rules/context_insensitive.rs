//! No contexts: each method is analysed once, and each allocation site is one object.
//!
//! This is the cheapest inclusion-based analysis. A method's callers all get each other's results.

use crate::engine::policy::ContextPolicy;
use crate::facts::{Heap, Method, Site};
use crate::solution::CallingContext;

pub struct ContextInsensitive;

impl ContextPolicy for ContextInsensitive {
    fn record(&self, _: CallingContext, _: Heap) -> CallingContext {
        CallingContext::EMPTY
    }

    fn merge_static(&self, _: CallingContext, _: Site, _: Method) -> CallingContext {
        CallingContext::EMPTY
    }

    fn merge_caller(&self, _: CallingContext, _: Site) -> CallingContext {
        CallingContext::EMPTY
    }

    fn looks_at_receiver(&self, _: Method) -> bool {
        false
    }
}
