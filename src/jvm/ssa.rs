//! Local variable slots in SSA form, after Braun and others, "Simple and Efficient Construction of SSA Form".
//!
//! A read that its own block does not explain yields a merge, which is filled in once all blocks are
//! translated. Stores of primitives are ignored: in verified code they never reach a read of a reference.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::{BodyBuilder, Inputs, Value};
use super::bytecode::Slot;
use super::flow::{Block, BlockId};
use crate::facts::IdVec;
use crate::walk::reach;

/// Each slot may have to be followed along each edge. After this many steps, a read gets all that its slot ever holds.
const MOST_STEPS: usize = 1 << 20;

pub(super) struct Slots<'a> {
    blocks: &'a IdVec<BlockId, Block>,
    /// What each slot holds when the method starts.
    initial: Inputs,
    /// Whether any instruction stores a reference in the slot.
    is_written: Vec<bool>,
    /// The last write of each slot so far. Blocks are translated one at a time.
    latest: Vec<Option<(BlockId, Value)>>,
    writes: IdVec<BlockId, SmallVec<(Slot, Value), 2>>,
    at_entry: FxHashMap<(BlockId, Slot), Value>,
    from_subroutines: FxHashMap<(BlockId, Slot), Value>,
    unfilled: Vec<(BlockId, Slot, Value)>,
    steps: usize,
}

impl<'a> Slots<'a> {
    pub fn new(blocks: &'a IdVec<BlockId, Block>, initial: Inputs, written: impl Iterator<Item = Slot>) -> Self {
        let mut is_written = Vec::new();
        for slot in written.map(usize::from) {
            is_written.resize(is_written.len().max(slot + 1), false);
            is_written[slot] = true;
        }
        Slots {
            blocks,
            initial,
            latest: vec![None; is_written.len()],
            is_written,
            writes: IdVec::filled(SmallVec::new(), blocks.len()),
            at_entry: FxHashMap::default(),
            from_subroutines: FxHashMap::default(),
            unfilled: Vec::new(),
            steps: 0,
        }
    }

    pub fn write(&mut self, block: BlockId, slot: Slot, value: Value) {
        self.writes[block].push((slot, value));
        self.latest[usize::from(slot)] = Some((block, value));
    }

    /// What the slot holds after the part of `block` that has been translated.
    pub fn read(&mut self, body: &mut BodyBuilder<'_>, block: BlockId, slot: Slot) -> Value {
        match self.latest.get(usize::from(slot)) {
            Some(&Some((writer, value))) if writer == block => value,
            _ => self.read_at_entry(body, block, slot),
        }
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
        self.writes.values_mut().for_each(|writes| writes.sort_by_key(|write| write.0));
        let mut all_writes: Vec<Inputs> = vec![Inputs::new(); self.latest.len()];
        for &(slot, value) in self.writes.iter().flat_map(|(_, writes)| writes) {
            all_writes[usize::from(slot)].push(value);
        }
        while let Some((block, slot, merge)) = self.unfilled.pop() {
            let (initial, writes) = (self.initial(slot), &mut all_writes[usize::from(slot)]);
            // Most slots are written once, which saves the walk through the blocks.
            if let (&[only], Value::NONE) = (&writes[..], initial) {
                body.join(merge, only);
            } else if self.steps <= MOST_STEPS {
                self.fill(body, block, slot, merge);
            } else {
                if writes.len() > 1 {
                    *writes = SmallVec::from([body.merge(writes)]);
                }
                writes.iter().chain([&initial]).for_each(|&value| body.join(merge, value));
            }
        }
    }

    /// Gives `merge` what the slot holds on each way into the block.
    fn fill(&mut self, body: &mut BodyBuilder<'_>, id: BlockId, slot: Slot, merge: Value) {
        let blocks = self.blocks;
        if id == BlockId::ENTRY {
            body.join(merge, self.initial(slot));
        }
        for &predecessor in &blocks[id].predecessors {
            let last_write = self.written_in(predecessor, slot).next_back();
            let value = last_write.unwrap_or_else(|| self.read_at_entry(body, predecessor, slot));
            body.join(merge, value);
            self.steps += 1;
            // After a `jsr`, the slot may also hold whatever the subroutine put there.
            if let Some(subroutine) = blocks[predecessor].subroutine
                && blocks[predecessor].successors.contains(&id)
            {
                let value = self.written_from(body, subroutine, slot);
                body.join(merge, value);
            }
        }
        // A block may throw before or after any of its writes.
        for &thrower in &blocks[id].throwers {
            let value = self.read_at_entry(body, thrower, slot);
            self.written_in(thrower, slot).chain([value]).for_each(|value| body.join(merge, value));
            let writes = self.written_in(thrower, slot).len();
            self.steps += 1 + writes;
        }
    }

    /// The block's writes of the slot in order, once all writes are sorted.
    fn written_in(&self, block: BlockId, slot: Slot) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        let writes = &self.writes[block];
        let of_slot = writes.partition_point(|write| write.0 < slot)..writes.partition_point(|write| write.0 <= slot);
        writes[of_slot].iter().map(|write| write.1)
    }

    /// All that the slot is given in the blocks that may run from a subroutine on.
    fn written_from(&mut self, body: &mut BodyBuilder<'_>, subroutine: BlockId, slot: Slot) -> Value {
        if let Some(&known) = self.from_subroutines.get(&(subroutine, slot)) {
            return known;
        }
        let blocks = self.blocks;
        let inside = reach([subroutine], |block| {
            self.steps += blocks[block].exits().count();
            blocks[block].exits()
        });
        let values: Inputs = inside.into_iter().flat_map(|block| self.written_in(block, slot)).collect();
        *self.from_subroutines.entry((subroutine, slot)).or_insert(body.merge(&values))
    }
}
