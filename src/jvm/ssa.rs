//! Local variable slots in SSA form, after Braun and others, "Simple and Efficient Construction of SSA Form".
//!
//! A read that its own block does not explain yields a merge, which is filled in once all blocks are
//! translated. Stores of primitives are ignored: in verified code they never reach a read of a reference.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::{BodyBuilder, Inputs, Op, Value};
use super::bytecode::Slot;
use super::flow::{self, Block, BlockId};
use crate::facts::IdVec;

pub(super) struct Slots<'a> {
    blocks: &'a IdVec<BlockId, Block>,
    /// What each slot holds when the method starts.
    initial: Inputs,
    /// Whether any instruction stores a reference in the slot.
    is_written: Vec<bool>,
    writes: IdVec<BlockId, SmallVec<[(Slot, Value); 2]>>,
    at_entry: FxHashMap<(BlockId, Slot), Value>,
    unfilled: Vec<(BlockId, Slot, Value)>,
}

impl<'a> Slots<'a> {
    pub fn new(blocks: &'a IdVec<BlockId, Block>, initial: Inputs, written: impl Iterator<Item = Slot>) -> Self {
        let mut is_written = Vec::new();
        for slot in written.map(usize::from) {
            is_written.resize(is_written.len().max(slot + 1), false);
            is_written[slot] = true;
        }
        let writes = IdVec::filled(SmallVec::new(), blocks.len());
        Slots { blocks, initial, is_written, writes, at_entry: FxHashMap::default(), unfilled: Vec::new() }
    }

    pub fn write(&mut self, block: BlockId, slot: Slot, value: Value) {
        self.writes[block].push((slot, value));
    }

    /// What the slot holds after the part of `block` that has been translated.
    pub fn read(&mut self, body: &mut BodyBuilder<'_>, block: BlockId, slot: Slot) -> Value {
        let last_write = self.written_in(block, slot).next_back();
        last_write.unwrap_or_else(|| self.read_at_entry(body, block, slot))
    }

    fn written_in(&self, block: BlockId, slot: Slot) -> impl DoubleEndedIterator<Item = Value> {
        self.writes[block].iter().filter(move |write| write.0 == slot).map(|write| write.1)
    }

    fn initial(&self, slot: Slot) -> Value {
        self.initial.get(usize::from(slot)).copied().unwrap_or(Value::NONE)
    }

    fn read_at_entry(&mut self, body: &mut BodyBuilder<'_>, block: BlockId, slot: Slot) -> Value {
        if self.is_written.get(usize::from(slot)) != Some(&true) {
            return self.initial(slot);
        }
        *self.at_entry.entry((block, slot)).or_insert_with(|| {
            let merge = body.merge(&[]);
            self.unfilled.push((block, slot, merge));
            merge
        })
    }

    /// Fills in the merges, once every block that can run is translated.
    pub fn finish(mut self, body: &mut BodyBuilder<'_>) {
        let blocks = self.blocks;
        let mut only_write = vec![None; self.is_written.len()];
        let mut write_counts = vec![0_usize; self.is_written.len()];
        for &(slot, value) in self.writes.iter().flat_map(|(_, writes)| writes) {
            let count = &mut write_counts[usize::from(slot)];
            *count += 1;
            only_write[usize::from(slot)] = (*count == 1 && self.initial(slot) == Value::NONE).then_some(value);
        }
        while let Some((id, slot, merge)) = self.unfilled.pop() {
            // Most slots are written once, which saves the walk through the blocks.
            if let Some(value) = only_write[usize::from(slot)] {
                body.join(merge, value);
                continue;
            }
            if id == BlockId::ENTRY {
                body.join(merge, self.initial(slot));
            }
            for &predecessor in &blocks[id].predecessors {
                let value = self.read(body, predecessor, slot);
                body.join(merge, value);
                // After a `jsr`, the slot may also hold whatever the subroutine put there.
                if let Some(subroutine) = blocks[predecessor].subroutine
                    && blocks[predecessor].successors.contains(&id)
                {
                    let inside = flow::reachable_from(blocks, subroutine).into_iter();
                    inside.flat_map(|block| self.written_in(block, slot)).for_each(|value| body.join(merge, value));
                }
            }
            // A block may throw before or after any of its writes.
            for &thrower in &blocks[id].throwers {
                let value = self.read_at_entry(body, thrower, slot);
                self.written_in(thrower, slot).chain([value]).for_each(|value| body.join(merge, value));
            }
        }
    }
}
