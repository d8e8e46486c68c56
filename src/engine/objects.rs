//! Immutable sets of objects. Equal sets are one allocation, so work on a set is done once and remembered.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Object;
use super::words::{self, Accumulator, Word};
use crate::facts::{Id, IdVec};

/// A set of objects. Cloning, comparing and hashing take constant time.
#[derive(Clone, Default)]
pub struct Objects(Option<Rc<Members>>);

struct Members {
    words: SmallVec<Word, 1>,
    hash: u64,
    /// Unlike an address, a serial number is never used again, so memos need not keep their keys alive.
    serial: u64,
    len: u32,
    /// The last union that this set took part in.
    last_union: Cell<u32>,
}

impl Objects {
    pub const NONE: Objects = Objects(None);

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |members| members.len as usize)
    }

    pub fn iter(&self) -> <&Self as IntoIterator>::IntoIter {
        self.into_iter()
    }

    pub(super) fn words(&self) -> &[Word] {
        self.0.as_ref().map_or(&[], |members| &members.words)
    }

    pub(super) fn serial(&self) -> u64 {
        self.0.as_ref().map_or(0, |members| members.serial)
    }

    fn address(&self) -> *const Members {
        self.0.as_ref().map_or(std::ptr::null(), Rc::as_ptr)
    }
}

impl PartialEq for Objects {
    fn eq(&self, other: &Objects) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Objects {}

impl Hash for Objects {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.serial().hash(hasher);
    }
}

impl<'a> IntoIterator for &'a Objects {
    type Item = Object;
    type IntoIter = Iter<'a>;
    fn into_iter(self) -> Iter<'a> {
        Iter(words::ids(self.words()))
    }
}

pub struct Iter<'a>(words::Ids<'a>);

impl Iterator for Iter<'_> {
    type Item = Object;
    #[inline]
    fn next(&mut self) -> Option<Object> {
        self.0.next().map(Object::new)
    }
}

/// Makes every set of one solve, and frees those that nothing holds any more.
#[derive(Default)]
pub struct Pool {
    sets: Interner,
    singles: IdVec<Object, Objects>,
    growths: Memo<(Objects, Objects)>,
    accumulator: Accumulator,
    unions: u32,
    sweeps: u32,
    scratch: [Vec<Word>; 2],
}

impl Pool {
    pub fn set(&mut self, words: &[Word]) -> Objects {
        self.sets.intern(words)
    }

    #[inline]
    pub fn single(&mut self, object: Object) -> Objects {
        let single = self.singles.grow_to(object);
        if single.is_empty() {
            *single = self.sets.intern(&[Word::single(object.index())]);
        }
        single.clone()
    }

    pub fn collect(&mut self, objects: impl IntoIterator<Item = Object>) -> Objects {
        objects.into_iter().for_each(|object| self.accumulator.add(&[Word::single(object.index())]));
        self.take_accumulated()
    }

    pub fn union<'a>(&mut self, sets: impl IntoIterator<Item = &'a Objects>) -> Objects {
        // A wrapped counter could mistake an old mark for a new one, so it sticks and marks stop counting.
        self.unions = self.unions.saturating_add(1);
        let (mark, marks_count) = (self.unions, self.unions < u32::MAX);
        let is_new = |members: &Members| members.last_union.replace(mark) != mark || !marks_count;
        let mut distinct = sets.into_iter().filter(|set| set.0.as_deref().is_some_and(is_new));
        let Some(first) = distinct.next() else { return Objects::NONE };
        let Some(second) = distinct.next() else { return first.clone() };
        [first, second].into_iter().chain(distinct).for_each(|set| self.accumulator.add(set.words()));
        self.take_accumulated()
    }

    fn take_accumulated(&mut self) -> Objects {
        self.accumulator.drain_into(&mut self.scratch[0]);
        self.sets.intern(&self.scratch[0])
    }

    /// How often unused sets have been freed. A memo that is older keeps sets alive for nothing.
    pub fn sweeps(&self) -> u32 {
        self.sweeps
    }

    /// Adds `arrived` to `held`. Gives nothing if that changed nothing, and otherwise at least the new objects.
    #[inline]
    pub fn grow(&mut self, held: &mut Objects, arrived: Objects) -> Objects {
        if held.is_empty() {
            *held = arrived.clone();
            return arrived;
        }
        if arrived.is_empty() || *held == arrived {
            return Objects::NONE;
        }
        if self.sets.size > self.sets.sweep_at {
            self.growths.clear();
            self.sets.sweep();
            self.sweeps += 1;
        }
        let (sets, [fresh, grown]) = (&mut self.sets, &mut self.scratch);
        let (added, all) = self.growths.get_or_compute((held.serial(), arrived.serial()), || {
            // A set that is mostly new goes on whole: other cells get the same one, but not the same difference.
            if held.len() * 2 <= arrived.len() && words::is_subset(held.words(), arrived.words()) {
                return (arrived.clone(), arrived.clone());
            }
            words::difference(arrived.words(), held.words(), fresh);
            if fresh.is_empty() {
                return (Objects::NONE, Objects::NONE);
            }
            words::union(fresh, held.words(), grown);
            (if **fresh == *arrived.words() { arrived.clone() } else { sets.intern(fresh) }, sets.intern(grown))
        });
        if !added.is_empty() {
            *held = all.clone();
        }
        added.clone()
    }
}

#[derive(Default)]
struct Interner {
    table: HashTable<Rc<Members>>,
    serials: u64,
    /// The size of the sets in the table, in words, and the size at which the unused ones are next freed.
    size: usize,
    sweep_at: usize,
}

impl Interner {
    fn intern(&mut self, words: &[Word]) -> Objects {
        if words.is_empty() {
            return Objects::NONE;
        }
        let hash = hash_words(words);
        if let Some(known) = self.table.find(hash, |known| known.hash == hash && *known.words == *words) {
            return Objects(Some(known.clone()));
        }
        self.serials += 1;
        let members = Rc::new(Members {
            words: SmallVec::from(words),
            hash,
            serial: self.serials,
            len: words.iter().map(|word| word.bits.count_ones()).sum(),
            last_union: Cell::new(0),
        });
        self.size += size_in_words(&members);
        self.table.insert_unique(hash, members.clone(), |known| known.hash);
        Objects(Some(members))
    }

    fn sweep(&mut self) {
        const SLACK_WORDS: usize = 1 << 19;
        const MOST_SLACK_WORDS: usize = 1 << 23;
        self.table.retain(|members| Rc::strong_count(members) > 1);
        self.size = self.table.iter().map(|members| size_in_words(members)).sum();
        self.sweep_at = self.size + (self.size / 2).min(MOST_SLACK_WORDS).max(self.size / 8) + SLACK_WORDS;
    }
}

fn size_in_words(members: &Members) -> usize {
    members.words.len() + size_of::<Members>() / size_of::<Word>()
}

/// A sum, so that the processor can mix several words at once.
fn hash_words(words: &[Word]) -> u64 {
    let mix = |word: &Word| {
        let position = (u64::from(word.at) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let product = u128::from(word.bits ^ position) * 0xf135_7aea_2e62_a9c5;
        product as u64 ^ (product >> 64) as u64
    };
    words.iter().map(mix).fold(0, u64::wrapping_add)
}

/// Recent results of an operation on sets. A new result replaces the one that shares its place.
pub struct Memo<T> {
    places: Vec<((u64, u64), T)>,
    misses: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo { places: Vec::new(), misses: 0 }
    }
}

impl<T: Default> Memo<T> {
    const MOST_PLACES: usize = 1 << 15;

    pub fn clear(&mut self) {
        self.places.fill_with(Default::default);
    }

    /// The first part of `key` is the serial number of a set that is not empty, so it is never zero.
    #[inline]
    pub fn get_or_compute(&mut self, key: (u64, u64), compute: impl FnOnce() -> T) -> &T {
        // It starts small, so that a small program does not pay for a large table.
        if self.misses >= self.places.len() && self.places.len() < Self::MOST_PLACES {
            self.places.resize_with((self.places.len() * 4).max(8), Default::default);
        }
        let at = FxBuildHasher.hash_one(key) as usize & (self.places.len() - 1);
        let place = &mut self.places[at];
        if place.0 != key {
            self.misses += 1;
            *place = (key, compute());
        }
        &place.1
    }
}
