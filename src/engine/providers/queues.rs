//! The sets that wait to be added to their cells, and the order in which they are let through.
//!
//! A set usually grows by many small steps, and each step costs a pass over all that depends on it. So large cells
//! grow in waves, about once in each, and let their arrivals pile up in between. A wave takes the cells in turn, by
//! size: if it took them all at once, each would just miss what the one before it passes on. Small cells never wait,
//! because they are cheap and they discover most calls.

use std::num::NonZeroU32;

use crate::engine::objects::Pool;
use crate::engine::{Objects, Slot};
use crate::facts::IdVec;

pub struct Queues<K> {
    cells: IdVec<Slot, Cell>,
    /// The arrivals for this round.
    ready: Vec<Arrival<K>>,
    /// The others, by the turn of their cells. One list for each cell would scatter them over the memory.
    waiting: Vec<Vec<Arrival<K>>>,
    waiting_count: usize,
    /// It may wrap around, which changes only the order.
    wave: u16,
    /// The latest turn that this wave has taken. It goes down.
    turn: Turn,
}

struct Arrival<K> {
    slot: Slot,
    key: K,
    objects: Objects,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The serial number of its latest arrival, which most pushes repeat.
    latest: Option<NonZeroU32>,
    turn: Turn,
    grown_in_wave: u16,
}

/// The logarithm of a cell's size, in 128ths.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u16);

impl Turn {
    const ALWAYS: Turn = Turn(0);

    fn of(size: usize) -> Turn {
        // The random programs of the unit tests have only small sets, and must go through the waves too.
        const SMALL: usize = if cfg!(test) { 1 } else { 8 };
        let logarithm = |size: usize| ((size as f32).to_bits() >> 16) as u16;
        Turn(logarithm(size).saturating_sub(logarithm(SMALL)))
    }
}

impl<K> Default for Queues<K> {
    fn default() -> Self {
        Queues {
            cells: IdVec::default(),
            ready: Vec::new(),
            waiting: Vec::new(),
            waiting_count: 0,
            wave: 0,
            turn: Turn::ALWAYS,
        }
    }
}

impl<K: Copy> Queues<K> {
    #[inline]
    pub fn push(&mut self, slot: Slot, key: K, objects: &Objects) {
        let cell = self.cells.grow_to(slot);
        let serial = u32::try_from(objects.serial()).ok().and_then(NonZeroU32::new);
        if std::mem::replace(&mut cell.latest, serial) == serial && serial.is_some() {
            return;
        }
        let arrival = Arrival { slot, key, objects: objects.clone() };
        let has_missed_its_turn = cell.turn >= self.turn && cell.grown_in_wave != self.wave;
        if cell.turn == Turn::ALWAYS || has_missed_its_turn {
            self.ready.push(arrival);
        } else {
            self.waiting[usize::from(cell.turn.0)].push(arrival);
            self.waiting_count += 1;
        }
    }

    pub fn has_waiting(&self) -> bool {
        self.waiting_count > 0
    }

    /// Makes the cells of the next turn ready. After the last turn, a new wave starts once nothing is ready.
    pub fn take_turn(&mut self) {
        let is_filled = |arrivals: &Vec<_>| !arrivals.is_empty();
        let mut next = self.waiting[..usize::from(self.turn.0)].iter().rposition(is_filled);
        if next.is_none() && self.ready.is_empty() && self.has_waiting() {
            self.wave = self.wave.wrapping_add(1);
            next = self.waiting.iter().rposition(is_filled);
        }
        self.turn = next.map_or(Turn::ALWAYS, |turn| Turn(turn as u16));
        if let Some(turn) = next {
            self.waiting_count -= self.waiting[turn].len();
            self.ready.extend(std::mem::take(&mut self.waiting[turn]));
        }
    }

    /// Gives each ready cell the union of its arrivals, in the order of the slots.
    /// `take` answers with the cell's size, if it has grown and is to keep to the waves.
    #[inline]
    pub fn drain(&mut self, pool: &mut Pool, mut take: impl FnMut(Slot, K, Objects, &mut Pool) -> Option<usize>) {
        self.ready.sort_unstable_by_key(|arrival| arrival.slot);
        for arrivals in self.ready.chunk_by_mut(|a, b| a.slot == b.slot) {
            let arrived = match arrivals {
                [only] => std::mem::take(&mut only.objects),
                _ => pool.union(arrivals.iter().map(|arrival| &arrival.objects)),
            };
            let Arrival { slot, key, .. } = arrivals[0];
            let cell = &mut self.cells[slot];
            cell.latest = None;
            if let Some(size) = take(slot, key, arrived, pool) {
                (cell.turn, cell.grown_in_wave) = (Turn::of(size), self.wave);
                if self.waiting.len() <= usize::from(cell.turn.0) {
                    self.waiting.resize_with(usize::from(cell.turn.0) + 1, Vec::new);
                }
            }
        }
        self.ready.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Object;
    use crate::facts::Id;

    /// Cells whose key is their size.
    #[derive(Default)]
    struct Sizes(Queues<usize>, Pool);

    impl Sizes {
        fn push(&mut self, size: usize, object: usize) {
            self.0.push(Slot::new(size), size, &self.1.single(Object::new(object)));
        }

        /// The cells of the next round, each with the number of objects that it gets.
        fn round(&mut self) -> Vec<(usize, usize)> {
            let mut grown = Vec::new();
            self.0.take_turn();
            self.0.drain(&mut self.1, |_, size, arrived, _| {
                grown.push((size, arrived.len()));
                Some(size)
            });
            grown
        }
    }

    #[test]
    fn large_cells_take_turns_and_grow_once_in_a_wave() {
        let mut cells = Sizes::default();
        [1, 50, 900].into_iter().for_each(|size| cells.push(size, 0));
        assert_eq!(cells.round(), [(1, 1), (50, 1), (900, 1)]);
        [1, 50, 900].into_iter().for_each(|size| cells.push(size, 1));
        assert_eq!(cells.round(), [(1, 1)]);
        assert_eq!(cells.round(), [(900, 1)]);
        [50, 900].into_iter().for_each(|size| cells.push(size, 2));
        assert_eq!(cells.round(), [(50, 2)]);
        assert_eq!(cells.round(), [(900, 1)]);
        assert!(!cells.0.has_waiting());
    }

    #[test]
    fn a_cell_that_missed_its_turn_does_not_wait_for_the_next_wave() {
        let mut cells = Sizes::default();
        [20, 50, 900].into_iter().for_each(|size| cells.push(size, 0));
        cells.round();
        [20, 50].into_iter().for_each(|size| cells.push(size, 1));
        assert_eq!(cells.round(), [(50, 1)]);
        cells.push(900, 1);
        assert_eq!(cells.round(), [(20, 1), (900, 1)]);
    }
}
