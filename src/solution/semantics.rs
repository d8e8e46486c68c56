//! What the rules asked about types, dispatch and contexts, kept so that one application of a rule can be checked later.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{CallingContext, ContextObject};
use crate::engine::policy::{ContextPolicy, Receiver};
use crate::facts::{Heap, Method, Signature, Site, Text, Type};
use crate::program::{Program, Reading, Subtyping, Targets};

pub(crate) struct Semantics {
    pub unifies: bool,
    pub field_insensitive: bool,
    pub plain_exceptions: bool,
    /// It remembers its answers, and threads share a solution.
    program: Mutex<Program>,
    policy: Arc<dyn ContextPolicy>,
    /// The solver's signature for each VCall row of the facts.
    selectors: Vec<Signature>,
}

impl Semantics {
    pub fn new(program: Program, policy: Arc<dyn ContextPolicy>, selectors: Vec<Signature>, reading: Reading) -> Self {
        let Reading { unifying: unifies, field_insensitive, plain_exceptions, .. } = reading;
        Semantics { unifies, field_insensitive, plain_exceptions, program: Mutex::new(program), policy, selectors }
    }

    pub fn program(&self) -> MutexGuard<'_, Program> {
        self.program.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn type_of(&self, heap: Heap) -> Type {
        self.program().heaps[heap].ty
    }

    /// Whether the object is of type `ty`, as far as the analysis tells.
    pub fn is_instance(&self, heap: Heap, ty: Type) -> Subtyping {
        let program = self.program();
        if self.unifies { Subtyping::Unknown } else { program.hierarchy.is_subtype(program.heaps[heap].ty, ty) }
    }

    /// Whether `base` can hold `value`, which only an array may refuse.
    pub fn is_storable(&self, value: Heap, base: Heap) -> bool {
        let ty = self.type_of(base);
        let component = self.program().hierarchy.component(ty);
        component.is_none_or(|component| self.is_instance(value, component) != Subtyping::No)
    }

    /// The methods that the call in that row of VCall runs on `receiver`.
    pub fn targets(&self, vcall_row: usize, receiver: Heap) -> Targets {
        let program = self.program();
        program.dispatch.lookup(&program.hierarchy, program.heaps[receiver].ty, self.selectors[vcall_row])
    }

    /// The objects that are that aspect of `holder`, where the statement's name holds the sorted `names`.
    pub fn aspects(&self, holder: Heap, aspect: Text, names: &[Heap]) -> Vec<Heap> {
        let program = self.program();
        let tables = &program.reflection;
        let named = tables.of_heaps(aspect, [holder], |name| names.binary_search(&name).is_ok());
        named.chain(tables.of_types(aspect, [program.heaps[holder].ty])).collect()
    }

    /// The methods that carry out `action` on `heap`.
    pub fn relays(&self, heap: Heap, action: Text) -> Vec<Method> {
        self.program().reflection.relays(action, [heap])
    }

    /// Whether `object` is the one that its site allocates in `ctx`.
    pub fn records(&self, ctx: CallingContext, object: ContextObject) -> bool {
        self.program().heaps[object.heap].shared || self.policy.record(ctx, object.heap) == object.context
    }

    /// The context of `callee` for a call on `receiver`.
    pub fn merge(&self, ctx: CallingContext, site: Site, receiver: ContextObject, callee: Method) -> CallingContext {
        self.policy.merge(ctx, site, &Receiver::new(&self.program(), receiver), callee)
    }
}
