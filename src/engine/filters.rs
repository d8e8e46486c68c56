//! Sorting the objects of a set by their types.

use std::cell::{OnceCell, RefMut};
use std::rc::Rc;

use smallvec::SmallVec;

use super::objects::Memo;
use super::words::{self, Word};
use super::{Domain, Object, Objects};
use crate::facts::{Id, IdVec, Method, Signature, Type};
use crate::program::{Program, Subtyping};

/// Which objects a filter keeps.
#[derive(Clone, Copy)]
pub enum Keep {
    /// Those that may be of the type.
    Instances,
    /// Those that may be of another.
    Others,
}

/// What is known about sixty-four objects and one type.
#[derive(Clone, Copy, Default)]
struct Mask {
    tested: u64,
    kept: [u64; 2],
}

#[derive(Default)]
pub struct Filters {
    /// Of the objects without a heap context: those that may be of each type, and those that are.
    plain: IdVec<Type, [OnceCell<Vec<Word>>; 2]>,
    open_types: OnceCell<Vec<Type>>,
    /// The others appear as the solve goes on, so each is tested when it first meets a type.
    masks: IdVec<Type, Vec<Mask>>,
    results: Memo<Objects>,
    parts: Memo<Option<ByType>>,
    sweeps_seen: u32,
    kept: Vec<Word>,
    of_type: IdVec<Type, Vec<Word>>,
}

/// A set split into its objects of each type, in the order of the types' ids.
type ByType = Rc<[(Type, Objects)]>;

impl Domain {
    /// The memos are emptied when the pool has been swept, so that they keep no set alive for long.
    fn filters(&self) -> RefMut<'_, Filters> {
        let (mut filters, sweeps) = (self.filters.borrow_mut(), self.pool.borrow().sweeps());
        if std::mem::replace(&mut filters.sweeps_seen, sweeps) != sweeps {
            filters.results.clear();
            filters.parts.clear();
        }
        filters
    }

    pub(super) fn filter(&self, objects: &Objects, ty: Type, keep: Keep) -> Objects {
        // Unification has no direction in which to filter: a cast is a move.
        if objects.is_empty() || self.unifier.is_some() {
            return objects.clone();
        }
        let Filters { plain, open_types, masks, results, kept, .. } = &mut *self.filters();
        let filter = || {
            let (all, first_tested) = (objects.words(), self.space.plain_count() / 64);
            let (early, late) = all.split_at(all.partition_point(|word| (word.at as usize) < first_tested));
            let listed = &plain.grow_to(ty)[keep as usize];
            let known = || listed.get_or_init(|| self.plain_instances(ty, keep, open_types));
            match keep {
                _ if early.is_empty() => kept.clear(),
                Keep::Instances => words::intersect(early, known(), kept),
                Keep::Others => words::difference(early, known(), kept),
            }
            for &Word { at, bits } in late {
                let (masks, position) = (masks.grow_to(ty), at as usize - first_tested);
                masks.resize(masks.len().max(position + 1), Mask::default());
                let mask = &mut masks[position];
                if bits & !mask.tested != 0 {
                    self.test(Word { at, bits: bits & !mask.tested }, ty, mask);
                }
                let bits = bits & mask.kept[keep as usize];
                if bits != 0 {
                    kept.push(Word { at, bits });
                }
            }
            if kept == all { objects.clone() } else { self.pool.borrow_mut().set(kept) }
        };
        results.get_or_compute((objects.serial(), ty.index() as u64 * 2 + keep as u64), filter).clone()
    }

    /// The objects without a heap context that a filter keeps, or else those that it takes out.
    fn plain_instances(&self, ty: Type, keep: Keep, open_types: &OnceCell<Vec<Type>>) -> Vec<Word> {
        let hierarchy = &self.program.hierarchy;
        let is_open = |&ty: &Type| !self.space.plain_of_type(ty).is_empty() && hierarchy.is_open(ty);
        let open = match keep {
            Keep::Instances if hierarchy.admits_open(ty) => {
                &open_types.get_or_init(|| hierarchy.types().filter(is_open).collect())[..]
            }
            _ => &[],
        };
        let mut ranges: Vec<_> =
            hierarchy.descendants(ty).iter().chain(open).map(|&ty| self.space.plain_of_type(ty)).collect();
        ranges.sort_unstable_by_key(|range| (range.start, range.end));
        ranges.dedup();
        let mut instances = Vec::new();
        ranges.into_iter().for_each(|range| words::append_range(&mut instances, range));
        instances
    }

    fn test(&self, untested: Word, ty: Type, mask: &mut Mask) {
        mask.tested |= untested.bits;
        for id in words::ids(&[untested]) {
            let answer = self.program.hierarchy.is_subtype(self.space.type_of(Object::new(id)), ty);
            mask.kept[Keep::Instances as usize] |= u64::from(answer != Subtyping::No) << (id % 64);
            mask.kept[Keep::Others as usize] |= u64::from(answer != Subtyping::Yes) << (id % 64);
        }
    }

    /// The methods that a call of `signature` runs on `objects`, each with the receivers that select it.
    pub(super) fn dispatch(&self, objects: &Objects, signature: Signature) -> SmallVec<(Method, Objects), 2> {
        let Program { dispatch, hierarchy, .. } = &self.program;
        let mut found = SmallVec::<_, 2>::new();
        for (ty, part) in self.receivers(objects, signature) {
            found.extend(dispatch.lookup(hierarchy, ty, signature).into_iter().map(|target| (target, part.clone())));
        }
        if found.len() < 2 {
            return found;
        }
        found.sort_unstable_by_key(|&(target, _)| target);
        let is_whole =
            |parts: &[(Method, Objects)]| parts.iter().map(|part| part.1.len()).sum::<usize>() == objects.len();
        let unite = |parts: &[(Method, Objects)]| match is_whole(parts) {
            true => (parts[0].0, objects.clone()),
            false => (parts[0].0, self.pool.borrow_mut().union(parts.iter().map(|part| &part.1))),
        };
        found.chunk_by(|a, b| a.0 == b.0).map(unite).collect()
    }

    /// The objects of each type in a set. Types that have no method for `signature` may be left out.
    fn receivers(&self, objects: &Objects, signature: Signature) -> Parts {
        const MANY: usize = 64;
        let all = self.by_type(objects);
        let Parts::Several(parts, _) = &all else { return all };
        let Program { dispatch, hierarchy, .. } = &self.program;
        let few = (parts.len() >= MANY).then(|| dispatch.only_receivers(hierarchy, signature, parts.len() / 4));
        let Some(types) = few.flatten() else { return all };
        let part = |ty| parts.binary_search_by_key(&ty, |part| part.0).ok().map(|at| parts[at].clone());
        Parts::Several(types.into_iter().filter_map(part).collect(), 0)
    }

    pub(super) fn by_type(&self, objects: &Objects) -> Parts {
        let Some(first) = objects.iter().next() else { return Parts::One(None) };
        let whole = || Parts::One(Some((self.space.type_of(first), objects.clone())));
        if objects.len() == 1 {
            return whole();
        }
        let Filters { parts, of_type, .. } = &mut *self.filters();
        let parts = parts.get_or_compute((objects.serial(), 0), || self.split(objects, of_type));
        parts.clone().map_or_else(whole, |parts| Parts::Several(parts, 0))
    }

    /// Gives nothing for a set of one type.
    fn split(&self, objects: &Objects, of_type: &mut IdVec<Type, Vec<Word>>) -> Option<ByType> {
        let mut present = Vec::new();
        for &Word { at, mut bits } in objects.words() {
            while bits != 0 {
                let first = at as usize * 64 + bits.trailing_zeros() as usize;
                let ty = self.space.type_of(Object::new(first));
                let run = bits & words::bits_before(at as usize, self.space.plain_of_type(ty).end.max(first + 1));
                let part = of_type.grow_to(ty);
                if part.is_empty() {
                    present.push(ty);
                }
                words::append_word(part, Word { at, bits: run });
                bits &= !run;
            }
        }
        if let [only] = present[..] {
            of_type[only].clear();
            return None;
        }
        present.sort_unstable();
        let mut pool = self.pool.borrow_mut();
        let take_part = |ty: Type| {
            let part = match of_type[ty][..] {
                [word] if word.bits.is_power_of_two() => {
                    pool.single(Object::new(word.at as usize * 64 + word.bits.trailing_zeros() as usize))
                }
                _ => pool.set(&of_type[ty]),
            };
            of_type[ty].clear();
            (ty, part)
        };
        Some(present.into_iter().map(take_part).collect())
    }
}

pub enum Parts {
    One(Option<(Type, Objects)>),
    Several(ByType, usize),
}

impl Iterator for Parts {
    type Item = (Type, Objects);

    #[inline]
    fn next(&mut self) -> Option<(Type, Objects)> {
        match self {
            Parts::One(only) => only.take(),
            Parts::Several(parts, next) => parts.get(*next).cloned().inspect(|_| *next += 1),
        }
    }
}
