//! Which new arrays the code fills from first to last, as for variable arguments. Only their elements can be listed.

use rustc_hash::FxHashMap;

use super::body::Value;

/// For each array that is filled in order so far, its length and how many indices have been given.
#[derive(Default)]
pub(super) struct Fills(FxHashMap<Value, (i16, i16)>);

impl Fills {
    pub fn note_new(&mut self, array: Value, length: i16) {
        self.0.insert(array, (length, 0));
    }

    /// Notes a constant that is pushed straight after `value`.
    pub fn note_index(&mut self, value: Value, index: i16) {
        match self.0.get_mut(&value) {
            Some((length, given)) if *given == index && index < *length => *given += 1,
            Some(_) => _ = self.0.remove(&value),
            None => {}
        }
    }

    /// The array's length, if each of its indices has been given once.
    pub fn length_if_filled(&self, array: Value) -> Option<usize> {
        self.0.get(&array).filter(|(length, given)| length == given).and_then(|&(length, _)| length.try_into().ok())
    }
}
