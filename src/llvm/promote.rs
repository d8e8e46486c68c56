//! Stack slots whose address is never taken become SSA values, so that unoptimised code needs no cells for them.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::ir::{Access, AccessKind, BlockId, Body, Class, Instruction, Local, Op, Operand, Storage, Value};
use crate::facts::{Id, IdVec};
use crate::groups::{Groups, grouped};

/// How many pairs of a block and a slot are looked at: this many, and some for each value. SSA form may need the
/// product of the two. Past the budget, a slot holds anything that is ever stored into it.
const BUDGET: usize = 1 << 19;
const PAIRS_PER_VALUE: usize = 4;

#[derive(Clone, Copy)]
struct Slot {
    class: Class,
    size: u64,
    /// The last block that stores into it.
    last_stored: Option<BlockId>,
}

/// What each slot holds where blocks begin and end.
struct Versions {
    predecessors: Groups<BlockId, BlockId>,
    at_exit: FxHashMap<(BlockId, Value), Operand>,
    at_entry: FxHashMap<(BlockId, Value), Operand>,
    unfilled: Vec<(BlockId, Value, Value)>,
    budget: usize,
}

pub fn promote(body: &mut Body) {
    let mut locals: FxHashMap<Value, Local> = FxHashMap::default();
    for instruction in body.instructions() {
        if let Op::Declare(local, Operand::Value(address)) = instruction.op {
            locals.entry(address).or_insert(local);
        }
    }
    let mut slots = promotable(body);
    let edges = body.blocks.iter().flat_map(|(from, block)| block.successors.iter().map(move |&to| (to, from)));
    let (at_exit, at_entry) = Default::default();
    let budget = BUDGET + PAIRS_PER_VALUE * body.classes.len();
    let mut versions = Versions { predecessors: grouped(edges), at_exit, at_entry, unfilled: Vec::new(), budget };

    let mut exposed = Vec::new();
    for id in (0..body.blocks.len()).map(BlockId::new) {
        let mut kept = 0;
        body.blocks[id].instructions.retain_mut(|Instruction { result, op, .. }| {
            let slot = |address: Operand| address.value().filter(|&slot| slots[slot].is_some());
            match *op {
                Op::Allocate(_) if result.is_some_and(|slot| slots[slot].is_some()) => return false,
                Op::Allocate(ref mut object) => object.local = result.and_then(|it| locals.get(&it).copied()),
                Op::Declare(local, address) => match slot(address).and_then(|slot| slots[slot]) {
                    Some(Slot { last_stored: None, class: Class::Pointer, .. }) => {
                        *op = Op::Bind(local, Operand::Undefined)
                    }
                    _ => return false,
                },
                Op::Load(access) if let Some(slot) = slot(access.address) => match versions.at_exit.get(&(id, slot)) {
                    Some(&value) => *op = Op::Copy(value),
                    None => exposed.push((id, kept, slot)),
                },
                Op::Store(access, value) if let Some(slot) = slot(access.address) => {
                    versions.at_exit.insert((id, slot), value);
                    slots[slot].iter_mut().for_each(|slot| slot.last_stored = Some(id));
                    let Some(&local) = locals.get(&slot) else { return false };
                    *op = Op::Bind(local, value);
                }
                _ => {}
            }
            kept += 1;
            true
        });
    }

    let class = |slot: Value| slots[slot].map_or(Class::Pointer, |slot| slot.class);
    let entry = BlockId::new(0);
    for (block, at, slot) in exposed {
        // Most slots are parameters that are never assigned again, and need no search.
        let is_settled = block != entry && slots[slot].is_some_and(|slot| slot.last_stored == Some(entry));
        let value = match is_settled {
            true => versions.at_exit[&(entry, slot)],
            false => versions.on_entry(body, block, slot, class(slot)),
        };
        body.blocks[block].instructions[at].op = Op::Copy(value);
    }
    let mut phis: FxHashMap<BlockId, Vec<Instruction>> = FxHashMap::default();
    let mut define = |block, value, op| {
        phis.entry(block).or_default().push(Instruction { result: Some(value), op, location: None });
    };
    while versions.at_entry.len() < budget
        && let Some((block, slot, phi)) = versions.unfilled.pop()
    {
        let incoming = versions.predecessors.of(&block).to_vec().into_iter().map(|from| {
            let stored = versions.at_exit.get(&(from, slot)).copied();
            (from, stored.unwrap_or_else(|| versions.on_entry(body, from, slot, class(slot))))
        });
        define(block, phi, Op::Phi(incoming.collect()));
    }
    let stored = LazyCell::new(|| grouped(versions.at_exit.iter().map(|(&(_, slot), &value)| (slot, value))));
    let mut unions = FxHashMap::default();
    for &(block, slot, phi) in &versions.unfilled {
        let union = *unions.entry(slot).or_insert_with(|| {
            let union = body.add_value(class(slot));
            define(entry, union, Op::Merge(stored.of(&slot).into()));
            union
        });
        // Not the union itself: two of these may differ at run time.
        define(block, phi, Op::Merge([Operand::Value(union), Operand::Undefined].into()));
    }
    for (block, phis) in phis {
        body.blocks[block].instructions.splice(..0, phis);
    }
}

/// The scalar slots that are only loaded and stored whole. After `longjmp` a slot may hold any value that it ever had.
fn promotable(body: &mut Body) -> IdVec<Value, Option<Slot>> {
    let mut slots = IdVec::filled(None, body.classes.len());
    for instruction in body.instructions().filter(|_| !body.returns_twice) {
        if let (Some(slot), Op::Allocate(object)) = (instruction.result, &instruction.op)
            && let Some(ty) = object.ty.as_ref().filter(|ty| ty.compound.is_none())
            && object.storage == Storage::Stack
            && !object.repeats
        {
            slots[slot] = Some(Slot { class: ty.class, size: ty.size, last_stored: None });
        }
    }
    for instruction in body.instructions_mut() {
        let mut keep_in_memory = |address: Operand, unless: Option<Access>| {
            let is_whole =
                |slot: &Slot| unless.is_some_and(|it| it.kind == AccessKind::Plain && slot.size == u64::from(it.size));
            address.value().into_iter().for_each(|slot| slots[slot] = slots[slot].filter(is_whole));
        };
        match instruction.op {
            Op::Declare(..) => {}
            Op::Load(access) => keep_in_memory(access.address, Some(access)),
            Op::Store(access, value) => {
                keep_in_memory(access.address, Some(access));
                keep_in_memory(value, None);
            }
            _ => instruction.op.for_each_operand(|operand| keep_in_memory(*operand, None)),
        }
    }
    slots
}

impl Versions {
    /// A join gets a `phi`, whose operands are looked for later, so that nothing recurses.
    fn on_entry(&mut self, body: &mut Body, mut block: BlockId, slot: Value, class: Class) -> Operand {
        let mut passed = smallvec::SmallVec::<BlockId, 8>::new();
        let value = loop {
            if let Some(&known) = self.at_entry.get(&(block, slot)) {
                break known;
            }
            passed.push(block);
            match *self.predecessors.of(&block) {
                [only] if let Some(&stored) = self.at_exit.get(&(only, slot)) => break stored,
                [] => break Operand::Undefined,
                // More steps than blocks go round a loop that nothing enters.
                [_] if passed.len() > body.blocks.len() => break Operand::Undefined,
                [only] if self.at_entry.len() < self.budget => block = only,
                _ => {
                    let phi = body.add_value(class);
                    self.unfilled.push((block, slot, phi));
                    break Operand::Value(phi);
                }
            }
        };
        self.at_entry.extend(passed.into_iter().map(|block| ((block, slot), value)));
        value
    }
}
