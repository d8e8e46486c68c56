//! Numbering of objects, and of the cells of their fields.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Object, Slot, Tally};
use crate::facts::{Field, Heap, Id, IdVec, Type};
use crate::program::Program;
use crate::solution::{CallingContext, ContextObject};

pub struct ObjectSpace {
    /// The object of each allocation site under the empty heap context.
    plain: IdVec<Heap, Object>,
    /// Those of each type, which are neighbours.
    of_type: IdVec<Type, Range<usize>>,
    objects: RefCell<Numbered<Object, ContextObject>>,
    types: RefCell<IdVec<Object, Type>>,
    fields: RefCell<Numbered<Slot, (Object, Field)>>,
    tally: Arc<Tally>,
}

struct Numbered<I, K> {
    ids: FxHashMap<K, I>,
    keys: IdVec<I, K>,
}

impl ObjectSpace {
    /// Objects of related types get neighbouring ids, so that typed sets are dense and a cast is a few masks.
    pub fn new(program: &Program, tally: Arc<Tally>) -> ObjectSpace {
        let rank = program.hierarchy.preorder();
        let mut heaps: Vec<_> = program.heaps.iter().map(|(heap, info)| ((rank[info.ty], info.ty), heap)).collect();
        heaps.sort_unstable();
        let mut plain = IdVec::filled(Object::new(0), heaps.len());
        heaps.iter().enumerate().for_each(|(at, &(_, heap))| plain[heap] = Object::new(at));
        let mut of_type = IdVec::filled(0..0, rank.len());
        for run in heaps.chunk_by(|a, b| a.0 == b.0) {
            let start = plain[run[0].1].index();
            of_type[run[0].0.1] = start..start + run.len();
        }
        let keys = heaps.iter().map(|&(_, heap)| ContextObject { heap, context: CallingContext::EMPTY }).collect();
        ObjectSpace {
            plain,
            of_type,
            objects: RefCell::new(Numbered { ids: FxHashMap::default(), keys }),
            types: RefCell::new(heaps.iter().map(|&(_, heap)| program.heaps[heap].ty).collect()),
            fields: RefCell::new(Numbered { ids: FxHashMap::default(), keys: IdVec::default() }),
            tally,
        }
    }

    pub fn object(&self, named: ContextObject) -> Object {
        let plain = self.plain[named.heap];
        if named.context == CallingContext::EMPTY {
            return plain;
        }
        let Numbered { ids, keys } = &mut *self.objects.borrow_mut();
        *ids.entry(named).or_insert_with(|| {
            let ty = self.type_of(plain);
            self.types.borrow_mut().push(ty);
            self.tally.heap_contexts[named.heap].add(1);
            keys.push(named)
        })
    }

    pub fn all(&self) -> IdVec<Object, ContextObject> {
        self.objects.borrow().keys.clone()
    }

    /// How many objects have no heap context. They come first.
    pub fn plain_count(&self) -> usize {
        self.plain.len()
    }

    pub fn plain_of_type(&self, ty: Type) -> Range<usize> {
        self.of_type[ty].clone()
    }

    pub fn named(&self, object: Object) -> ContextObject {
        self.objects.borrow().keys[object]
    }

    #[inline]
    pub fn type_of(&self, object: Object) -> Type {
        self.types.borrow()[object]
    }

    #[inline]
    pub fn field_slot(&self, base: Object, field: Field) -> Slot {
        let Numbered { ids, keys } = &mut *self.fields.borrow_mut();
        *ids.entry((base, field)).or_insert_with(|| keys.push((base, field)))
    }

    #[inline]
    pub fn find_field_slot(&self, base: Object, field: Field) -> Option<Slot> {
        self.fields.borrow().ids.get(&(base, field)).copied()
    }

    pub fn field_at(&self, slot: Slot) -> (Object, Field) {
        self.fields.borrow().keys[slot]
    }

    pub fn field_slot_count(&self) -> usize {
        self.fields.borrow().keys.len()
    }
}
