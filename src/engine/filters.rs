//! Sorting the objects of a set by their types.

use super::objects::{ByType, Memo};
use super::words::{self, Word};
use super::{Domain, Object, Objects};
use crate::facts::{Id, IdVec, Signature, Type};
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
    masks: IdVec<Type, Vec<Mask>>,
    results: Memo<Objects>,
    sweeps_seen: u32,
    kept: Vec<Word>,
    of_type: IdVec<Type, Vec<Word>>,
}

impl Domain {
    pub(super) fn filter(&self, objects: &Objects, ty: Type, keep: Keep) -> Objects {
        // Unification has no direction in which to filter: a cast is a move.
        if objects.is_empty() || self.unifier.is_some() {
            return objects.clone();
        }
        let Filters { masks, results, sweeps_seen, kept, .. } = &mut *self.filters.borrow_mut();
        let sweeps = self.pool.borrow().sweeps();
        if std::mem::replace(sweeps_seen, sweeps) != sweeps {
            results.clear();
        }
        let filter = || {
            let (all, masks) = (objects.words(), masks.grow_to(ty));
            masks.resize(masks.len().max(all[all.len() - 1].at as usize + 1), Mask::default());
            kept.clear();
            for &Word { at, bits } in all {
                let mask = &mut masks[at as usize];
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

    fn test(&self, untested: Word, ty: Type, mask: &mut Mask) {
        mask.tested |= untested.bits;
        for id in words::ids(&[untested]) {
            let answer = self.program.hierarchy.is_subtype(self.space.type_of(Object::new(id)), ty);
            mask.kept[Keep::Instances as usize] |= u64::from(answer != Subtyping::No) << (id % 64);
            mask.kept[Keep::Others as usize] |= u64::from(answer != Subtyping::Yes) << (id % 64);
        }
    }

    /// The objects of each type in a set. Types that have no method for `signature` may be left out.
    pub(super) fn receivers(&self, objects: &Objects, signature: Signature) -> Parts {
        const MANY: usize = 64;
        let all = self.by_type(objects);
        let Parts::Several(parts, _) = &all else { return all };
        let Program { dispatch, hierarchy, .. } = &self.program;
        let few = (parts.len() >= MANY).then(|| dispatch.only_receivers(hierarchy, signature, parts.len() / 4));
        let Some(types) = few.flatten() else { return all };
        let part = |ty| parts.binary_search_by_key(&ty, |part| part.0).ok().map(|at| parts[at].clone());
        Parts::Several(types.into_iter().filter_map(part).collect(), 0)
    }

    fn by_type(&self, objects: &Objects) -> Parts {
        let Some(memo) = objects.by_type_memo() else { return Parts::One(None) };
        if let Some(parts) = memo.get() {
            return Parts::Several(parts.clone(), 0);
        }
        let mut types = objects.iter().map(|object| self.space.type_of(object));
        let first = types.next().expect("the set is not empty");
        if types.all(|ty| ty == first) {
            return Parts::One(Some((first, objects.clone())));
        }
        let (of_type, mut present) = (&mut self.filters.borrow_mut().of_type, Vec::new());
        for object in objects {
            let ty = self.space.type_of(object);
            let part = of_type.grow_to(ty);
            if part.is_empty() {
                present.push(ty);
            }
            words::append(part, object.index());
        }
        present.sort_unstable();
        let mut pool = self.pool.borrow_mut();
        let take_part = |ty: Type| {
            let part = pool.set(&of_type[ty]);
            of_type[ty].clear();
            (ty, part)
        };
        Parts::Several(memo.get_or_init(|| present.into_iter().map(take_part).collect()).clone(), 0)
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
