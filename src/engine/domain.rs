//! Everything that one solve has numbered, and how rules and providers reach it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::contexts::Contexts;
use super::filters::Filters;
use super::heap::ObjectSpace;
use super::objects::{Memo, Pool};
use super::policy::ContextPolicy;
use super::shifts::Shifted;
use super::unify::Unifier;
use super::{Context, Object, Objects, Tally};
use crate::facts::{Heap, Method};
use crate::program::Program;
use crate::solution::{CallingContext, ContextObject};

// Rules see no local variables, so the domain is lent to the thread for the length of a solve.
scoped_tls::scoped_thread_local!(static CURRENT: Domain);

pub struct Domain {
    pub program: Program,
    pub policy: Arc<dyn ContextPolicy>,
    pub tally: Arc<Tally>,
    pub(super) contexts: Contexts,
    pub(super) space: ObjectSpace,
    pub(super) pool: RefCell<Pool>,
    pub(super) filters: RefCell<Filters>,
    pub(super) aspects: RefCell<Memo<Objects>>,
    pub(super) shifted: RefCell<Shifted>,
    /// Present when assignments unify instead of including.
    pub(super) unifier: Option<RefCell<Unifier>>,
    pub(super) in_waves: bool,
    /// Whether some cells are due to get objects although no rule may write to them again.
    pub(super) has_more: Cell<bool>,
}

impl Domain {
    pub fn new(program: Program, policy: Arc<dyn ContextPolicy>) -> Domain {
        let tally = Arc::new(Tally::new(&program));
        Domain {
            contexts: Contexts::new(&program, tally.clone()),
            space: ObjectSpace::new(&program, tally.clone()),
            pool: RefCell::default(),
            filters: RefCell::default(),
            aspects: RefCell::default(),
            shifted: RefCell::default(),
            unifier: None,
            in_waves: false,
            has_more: Cell::new(false),
            program,
            policy,
            tally,
        }
    }

    /// Makes the set relations keep their objects in a union-find structure.
    pub fn unifying(self) -> Domain {
        Domain { unifier: Some(RefCell::default()), ..self }
    }

    /// Makes variables grow in waves. Like [`unifying`](Self::unifying), it needs the rule in `rules/waves.rs`.
    pub fn in_waves(self) -> Domain {
        Domain { in_waves: true, ..self }
    }

    /// Runs `solve` with this domain as the thread's current one.
    pub fn enter<T>(&self, solve: impl FnOnce() -> T) -> T {
        CURRENT.set(self, solve)
    }

    #[inline]
    pub fn with<T>(read: impl FnOnce(&Domain) -> T) -> T {
        CURRENT.with(read)
    }

    pub fn context(&self, calling: CallingContext, method: Method) -> Context {
        self.contexts.context(calling, method)
    }

    pub fn object(&self, named: ContextObject) -> Object {
        self.space.object(named)
    }

    pub fn single(&self, object: Object) -> Objects {
        self.pool.borrow_mut().single(object)
    }

    /// The object that `heap` allocates in a method's context.
    pub fn record(&self, calling: CallingContext, heap: Heap) -> ContextObject {
        let shared = self.program.heaps[heap].shared;
        ContextObject { heap, context: if shared { CallingContext::EMPTY } else { self.policy.record(calling, heap) } }
    }
}
