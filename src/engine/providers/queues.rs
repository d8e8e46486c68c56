//! The sets that wait to be added to their cells, and the order in which they are let through.
//!
//! A set usually grows by many small steps, and each step costs a pass over all that depends on it. So work
//! goes in waves: a cell that has grown in this wave lets its next arrivals pile up until the wave has run out.

use fixedbitset::FixedBitSet;

use crate::engine::objects::Pool;
use crate::engine::{Objects, Slot};
use crate::facts::{Id, IdVec};

pub struct Queues<K> {
    /// The cells with arrivals: those for this round, and those for the next wave.
    ready: Vec<(Slot, K)>,
    held: Vec<(Slot, K)>,
    /// The cells whose arrivals are to be held.
    resting: FixedBitSet,
    /// Each cell's arrivals are a linked list. Positions in `arrivals` count from 1, and 0 ends a list.
    newest: IdVec<Slot, u32>,
    arrivals: Vec<(Objects, u32)>,
}

impl<K> Default for Queues<K> {
    fn default() -> Self {
        Queues {
            ready: Vec::new(),
            held: Vec::new(),
            resting: FixedBitSet::new(),
            newest: IdVec::default(),
            arrivals: Vec::new(),
        }
    }
}

impl<K> Queues<K> {
    #[inline]
    pub fn push(&mut self, slot: Slot, key: K, objects: &Objects) {
        let newest = self.newest.grow_to(slot);
        if *newest == 0 {
            if self.resting.contains(slot.index()) { &mut self.held } else { &mut self.ready }.push((slot, key));
        } else if self.arrivals[*newest as usize - 1].0 == *objects {
            return;
        }
        self.arrivals.push((objects.clone(), *newest));
        *newest = u32::try_from(self.arrivals.len()).expect("fewer than 2^32 sets in a wave");
    }

    pub fn has_held(&self) -> bool {
        !self.held.is_empty()
    }

    /// Starts the next wave once this one has dwindled to a small part of what waits for it.
    pub fn start_wave_if_due(&mut self) {
        const DWINDLED: usize = 100;
        if self.ready.len() * DWINDLED < self.held.len() {
            self.resting.clear();
            self.ready.append(&mut self.held);
        }
    }

    /// Gives each ready cell the union of its arrivals, in the order of the slots. `take` says whether it is to rest.
    #[inline]
    pub fn drain(&mut self, pool: &mut Pool, mut take: impl FnMut(Slot, K, Objects, &mut Pool) -> bool) {
        self.ready.sort_unstable_by_key(|(slot, _)| slot.index());
        let mut sets = Vec::new();
        for (slot, key) in self.ready.drain(..) {
            let mut position = std::mem::take(&mut self.newest[slot]);
            while let Some(index) = position.checked_sub(1) {
                let (set, next) = &mut self.arrivals[index as usize];
                sets.push(std::mem::take(set));
                position = *next;
            }
            let arrived = if sets.len() == 1 { sets.swap_remove(0) } else { pool.union(&sets) };
            sets.clear();
            if take(slot, key, arrived, pool) {
                self.resting.grow_and_insert(slot.index());
            }
        }
        if self.held.is_empty() {
            self.arrivals.clear();
        }
    }
}
