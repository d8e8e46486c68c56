//! Numbering of contexts, and of the cells of variables in them.
//!
//! A method in a context gets a frame: one slot for each of its variables, side by side. The context's id is the
//! frame's first slot. Variables without contexts make up the frame of the program's root method, at slot zero.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Context, Objects, Slot, Tally};
use crate::facts::{Id, IdVec, Method, Var, ids};
use crate::program::Program;
use crate::solution::CallingContext;

ids! {
    FrameId;
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub context: Context,
    pub calling: CallingContext,
    pub method: Method,
}

/// A variable's place in its method's frames. The top bit marks a variable without contexts.
#[derive(Clone, Copy)]
struct Offset(u32);

impl Offset {
    const GLOBAL: u32 = 1 << 31;
}

pub struct Contexts {
    offsets: IdVec<Var, Offset>,
    locals: IdVec<Method, Vec<Var>>,
    frames: RefCell<Frames>,
    tally: Arc<Tally>,
}

#[derive(Default)]
struct Frames {
    all: IdVec<FrameId, Frame>,
    of_slot: IdVec<Slot, FrameId>,
    /// The empty context of each method, which is asked for most.
    empty: IdVec<Method, Option<Context>>,
    ordinary: FxHashMap<(CallingContext, Method), Context>,
    batches: FxHashMap<(CallingContext, Method, Objects), Context>,
}

impl Frames {
    fn add(&mut self, calling: CallingContext, method: Method, locals: usize) -> Context {
        let context = Context::new(self.of_slot.len());
        let frame = self.all.push(Frame { context, calling, method });
        // Even a method without variables takes a slot, so that its context has an id of its own.
        for _ in 0..locals.max(1) {
            self.of_slot.push(frame);
        }
        context
    }
}

impl Contexts {
    pub fn new(program: &Program, tally: Arc<Tally>) -> Contexts {
        let mut locals = IdVec::filled(Vec::new(), program.method_count);
        let place = |(var, &home): (Var, &Method)| {
            locals[home].push(var);
            Offset((locals[home].len() as u32 - 1) | if home == program.root { Offset::GLOBAL } else { 0 })
        };
        let offsets = program.homes.iter().map(place).collect();
        let contexts = Contexts { offsets, locals, frames: RefCell::default(), tally };
        contexts.context(CallingContext::EMPTY, program.root);
        contexts
    }

    pub fn context(&self, calling: CallingContext, method: Method) -> Context {
        let frames = &mut *self.frames.borrow_mut();
        let is_empty = calling == CallingContext::EMPTY;
        let known =
            if is_empty { *frames.empty.grow_to(method) } else { frames.ordinary.get(&(calling, method)).copied() };
        known.unwrap_or_else(|| {
            let context = frames.add(calling, method, self.locals[method].len());
            if is_empty {
                frames.empty[method] = Some(context);
            } else {
                frames.ordinary.insert((calling, method), context);
            }
            self.tally.contexts.add(1);
            self.tally.method_contexts[method].add(1);
            context
        })
    }

    /// The context in which a stand-in method handles exactly the objects of `batch`.
    pub fn batch(&self, calling: CallingContext, stand_in: Method, batch: &Objects) -> Context {
        let frames = &mut *self.frames.borrow_mut();
        let key = (calling, stand_in, batch.clone());
        frames.batches.get(&key).copied().unwrap_or_else(|| {
            let context = frames.add(calling, stand_in, self.locals[stand_in].len());
            frames.batches.insert(key, context);
            context
        })
    }

    pub fn frame(&self, context: Context) -> Frame {
        self.frame_of(Slot::new(context.index()))
    }

    fn frame_of(&self, slot: Slot) -> Frame {
        let frames = self.frames.borrow();
        frames.all[frames.of_slot[slot]]
    }

    /// The cell of `var` in `context`, and the context that the cell really belongs to.
    #[inline]
    pub fn slot(&self, context: Context, var: Var) -> (Slot, Context) {
        let Offset(offset) = self.offsets[var];
        let context = if offset & Offset::GLOBAL == 0 { context } else { Context::new(0) };
        (Slot::new(context.index() + (offset & !Offset::GLOBAL) as usize), context)
    }

    pub fn variable_at(&self, slot: Slot) -> (Context, Var) {
        let frame = self.frame_of(slot);
        (frame.context, self.locals[frame.method][slot.index() - frame.context.index()])
    }

    pub fn locals(&self, method: Method) -> &[Var] {
        &self.locals[method]
    }

    pub fn frames(&self) -> Vec<Frame> {
        self.frames.borrow().all.iter().map(|(_, &frame)| frame).collect()
    }
}
