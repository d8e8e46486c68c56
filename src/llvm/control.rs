//! The control flow of a function as facts: a point for each access, call and assignment, and one at least on each line.

use std::ops::Range;

use super::ir::{Access, AccessKind, BlockId, Body, CallKind, Local, Op, Value};
use super::objects::Place;
use crate::facts::{Facts, Field, Id, IdVec, Method, Site, Var};

/// What an instruction does, in the terms of the facts.
#[derive(Clone, Copy)]
pub enum Effect {
    None,
    /// Its result may get a variable later.
    Load(Var, Access, Option<Value>),
    Store(Var, Access, Option<Var>),
    Call(Site, CallKind),
    /// Without a version, the variable is declared or gets a number.
    Bind(Local, Option<Var>),
    Fence,
}

/// The effects of a function's instructions, kept until all its variables exist.
#[derive(Default)]
pub struct Effects {
    all: Vec<(Effect, Option<Place>)>,
    of_block: IdVec<BlockId, Range<usize>>,
    /// The first version of each variable of the source, which gives it its name.
    names: IdVec<Local, Option<Var>>,
}

impl Effects {
    pub fn add(&mut self, effect: Effect, place: Option<Place>) {
        if let Effect::Bind(local, Some(version)) = effect {
            self.names.grow_to(local).get_or_insert(version);
        }
        self.all.push((effect, place.filter(|&(_, line)| line > 0)));
    }

    /// `place` is that of the block's last instruction.
    pub fn end_block(&mut self, place: Option<Place>) {
        self.add(Effect::None, place);
        let start = self.of_block.as_slice().last().map_or(0, |before| before.end);
        self.of_block.push(start..self.all.len());
    }
}

pub struct ControlEmitter<'a> {
    pub facts: &'a mut Facts,
    pub method: Method,
    pub body: &'a Body,
    pub vars: &'a IdVec<Value, Option<Var>>,
    pub pointee: Field,
    /// Where the function starts.
    pub start: Place,
    /// Whether its instructions stand for code that runs them in any order.
    pub repeats: bool,
}

/// The points of one block so far.
struct Run {
    first: u32,
    next: u32,
    place: Place,
}

impl ControlEmitter<'_> {
    pub fn emit(mut self, effects: &Effects) {
        let (body, method) = (self.body, self.method);
        let (order, reachable) = reverse_postorder(body);
        let (mut points, mut next) = (IdVec::filled(0..0, body.blocks.len()), 0);
        for &block in &order {
            let own = &effects.all[effects.of_block[block].clone()];
            let first_line = own.iter().find_map(|&(_, place)| place).unwrap_or((self.start.0, 0));
            let mut run = Run { first: next, next, place: if block.index() == 0 { self.start } else { first_line } };
            own.iter().for_each(|&(effect, place)| self.effect(&mut run, effect, place, effects));
            (points[block], next) = (run.first..run.next, run.next);
        }
        for (at, &block) in order.iter().enumerate() {
            let (last, block) = (points[block].end - 1, &body.blocks[block]);
            let successors = if at < reachable { &block.successors[..] } else { &[] };
            self.facts.next_point.extend(successors.iter().map(|&successor| (method, last, points[successor].start)));
            let returns = block.instructions.iter().rev().any(|instruction| matches!(instruction.op, Op::Return(_)));
            // A point that nothing follows would return.
            if at >= reachable || (successors.is_empty() && !returns) {
                self.facts.next_point.push((method, last, last));
            }
        }
        if self.repeats {
            let mut run = Run { first: next - 1, next, place: self.start };
            self.facts.next_point.push((method, next - 1, 0));
            self.skip(&mut run);
        }
    }

    fn point(&mut self, run: &mut Run) -> u32 {
        let (point, (file, line)) = (run.next, run.place);
        self.facts.program_point.push((self.method, point, file, line));
        self.facts.next_point.extend((point > run.first).then(|| (self.method, point - 1, point)));
        run.next += 1;
        point
    }

    fn skip(&mut self, run: &mut Run) -> u32 {
        let point = self.point(run);
        self.facts.skip_at.push((self.method, point));
        point
    }

    fn effect(&mut self, run: &mut Run, effect: Effect, place: Option<Place>, effects: &Effects) {
        let (method, pointee, before) = (self.method, self.pointee, run.next);
        let is_new_line = place.is_some_and(|place| std::mem::replace(&mut run.place, place) != place);
        let size = |access: Access| (access.kind == AccessKind::Plain && access.size > 0).then_some(access.size);
        match effect {
            // Left without a point, a volatile or deferred load may find anything that its cell ever holds.
            Effect::Load(base, access, result) if matches!(access.kind, AccessKind::Plain | AccessKind::Modelled) => {
                let (point, to) = (self.point(run), result.and_then(|result| self.vars[result]));
                self.facts.load_at.push((method, point, base, pointee, to, size(access)));
            }
            Effect::Store(base, access, from) if access.kind != AccessKind::Deferred => {
                let point = self.point(run);
                self.facts.store_at.push((method, point, base, pointee, from, size(access)));
            }
            Effect::Call(site, kind) if kind != CallKind::Concurrent => self.call(run, site, kind),
            Effect::Bind(local, version) if let Some(&Some(name)) = effects.names.get(local) => {
                let point = self.point(run);
                self.facts.bind_at.push((method, point, name, version));
            }
            Effect::Fence => _ = self.point(run),
            _ => {}
        }
        if run.next == before && (is_new_line || before == run.first) {
            self.skip(run);
        }
    }

    fn call(&mut self, run: &mut Run, site: Site, kind: CallKind) {
        let method = self.method;
        let choice = (kind == CallKind::Callback).then(|| self.skip(run));
        let point = self.point(run);
        self.facts.call_at.push((method, point, site));
        if let Some(choice) = choice {
            let after = self.skip(run);
            self.facts.next_point.extend([(method, point, choice), (method, choice, after)]);
        }
        // `setjmp` returns again in whatever state `longjmp` leaves, and a point without a statement says so.
        if self.body.returns_twice {
            self.point(run);
        }
    }
}

/// All blocks, each before those that it dominates, and how many of them the entry leads to. Those come first.
fn reverse_postorder(body: &Body) -> (Vec<BlockId>, usize) {
    let (mut order, mut is_seen) = (Vec::new(), IdVec::filled(false, body.blocks.len()));
    let mut pending = vec![(BlockId::new(0), false)];
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            pending.push((block, true));
            pending.extend(body.blocks[block].successors.iter().map(|&successor| (successor, false)));
        }
    }
    order.reverse();
    let reachable = order.len();
    order.extend(is_seen.iter().filter(|(_, is_seen)| !**is_seen).map(|(block, _)| block));
    (order, reachable)
}
