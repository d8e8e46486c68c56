//! Union-find behind the set relations, for `rules/steensgaard.rs`.
//!
//! The objects that meet in one cell become one class, and the objects of a class share their fields. A cell then
//! stores one object, which stands for its class. Only watched variables are given all members.

use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::Pool;
use super::providers::keyed::Key;
use super::{Context, Domain, Object, Objects, Slot};
use crate::facts::{Field, Id, IdVec, Var};
use crate::program::CellKind;
use crate::union_find::UnionFind;

#[derive(Default)]
pub struct Unifier {
    representatives: UnionFind,
    classes: IdVec<Object, Class>,
    /// The serial numbers of the sets whose objects are already one class.
    united: FxHashSet<u64>,
    known_field_slots: usize,
    /// Cells of fields that are yet to be given their object.
    due_fields: Vec<(Slot, Object)>,
    /// Objects of the classes whose watchers may lack members.
    grown: Vec<Object>,
    quiet_rounds: u32,
}

#[derive(Default)]
struct Class {
    /// The members other than the representative.
    others: Vec<Object>,
    watchers: Vec<Slot>,
    fields: FxHashMap<Field, FieldCell>,
}

enum FieldCell {
    /// Nothing was stored yet; these slots wait for it.
    Empty(Vec<Slot>),
    Holds(Object),
}

/// Watchers hear of new members only once no variable has grown for as long as a call takes to pass its
/// arguments. Telling them in every round would cost the size of the class each time.
const QUIET_ROUNDS: u32 = 4;

impl Unifier {
    pub fn representative(&mut self, object: Object) -> Object {
        self.representatives.grow_to(object.index() + 1);
        Object::new(self.representatives.find(object.index()))
    }

    fn class(&mut self, object: Object) -> &mut Class {
        let representative = self.representative(object);
        self.classes.grow_to(representative)
    }

    pub fn members(&mut self, object: Object) -> impl Iterator<Item = Object> {
        let representative = self.representative(object);
        self.class(object).others.iter().copied().chain([representative])
    }

    /// An object of the class that each field of `base` holds.
    pub fn fields(&mut self, base: Object) -> impl Iterator<Item = (Field, Object)> {
        self.class(base).fields.iter().filter_map(|(&field, cell)| match cell {
            FieldCell::Empty(_) => None,
            FieldCell::Holds(held) => Some((field, *held)),
        })
    }

    /// Makes one class of a set that is not empty, and gives one of its objects.
    fn unite(&mut self, objects: &Objects) -> Object {
        let first = objects.iter().next().expect("rules queue no empty set");
        if objects.len() > 1 && self.united.insert(objects.serial()) {
            self.join(objects.iter().map(|object| (first, object)).collect());
        }
        first
    }

    fn join(&mut self, mut pairs: Vec<(Object, Object)>) {
        while let Some((a, b)) = pairs.pop() {
            self.representatives.grow_to(a.max(b).index() + 1);
            let Some((stays, goes)) = self.representatives.union(a.index(), b.index()) else { continue };
            let (stays, goes) = (Object::new(stays), Object::new(goes));
            let gone = std::mem::take(self.classes.grow_to(goes));
            let class = self.classes.grow_to(stays);
            class.others.extend(gone.others.into_iter().chain([goes]));
            class.watchers.extend(gone.watchers);
            if !class.watchers.is_empty() {
                self.grown.push(stays);
            }
            for (field, cell) in gone.fields {
                pairs.extend(self.add_to_field(stays, field, cell));
            }
        }
    }

    /// Joins `cell` with that field of the class of `base`. Gives two objects if both held one.
    fn add_to_field(&mut self, base: Object, field: Field, cell: FieldCell) -> Option<(Object, Object)> {
        let place = self.class(base).fields.entry(field).or_insert(FieldCell::Empty(Vec::new()));
        match (std::mem::replace(place, FieldCell::Empty(Vec::new())), cell) {
            (FieldCell::Holds(held), FieldCell::Holds(other)) => {
                *place = FieldCell::Holds(held);
                return Some((held, other));
            }
            (FieldCell::Holds(held), FieldCell::Empty(waiting))
            | (FieldCell::Empty(waiting), FieldCell::Holds(held)) => {
                *place = FieldCell::Holds(held);
                self.due_fields.extend(waiting.into_iter().map(|slot| (slot, held)));
            }
            (FieldCell::Empty(mut waiting), FieldCell::Empty(more)) => {
                waiting.extend(more);
                *place = FieldCell::Empty(waiting);
            }
        }
        None
    }

    fn tell_watchers(&mut self, pool: &mut Pool, due: &mut Vec<(Slot, Objects)>) {
        let mut grown = std::mem::take(&mut self.grown);
        grown.iter_mut().for_each(|object| *object = self.representative(*object));
        grown.sort_unstable();
        grown.dedup();
        for class in grown {
            let members = pool.collect(self.members(class));
            due.extend(self.class(class).watchers.iter().map(|&slot| (slot, members.clone())));
        }
    }

    fn is_busy(&self) -> bool {
        !(self.due_fields.is_empty() && self.grown.is_empty())
    }
}

impl Domain {
    /// Whether cells are due to get objects although no rule writes to them.
    pub(super) fn is_unifier_busy(&self) -> bool {
        self.unifier.as_ref().is_some_and(|unifier| unifier.borrow().is_busy())
    }
}

/// How one kind of cell takes part in unification.
pub trait UnifiedKey: Key {
    /// Unifies what has arrived with what the cells hold, and gives the sets that are really to be added.
    fn unify(
        arrivals: Vec<(Slot, Self, Objects)>,
        cells: &IdVec<Slot, Objects>,
        unifier: &mut Unifier,
        domain: &Domain,
        pool: &mut Pool,
    ) -> Vec<(Slot, Objects)>;
}

impl UnifiedKey for (Context, Var) {
    fn unify(
        arrivals: Vec<(Slot, Self, Objects)>,
        cells: &IdVec<Slot, Objects>,
        unifier: &mut Unifier,
        domain: &Domain,
        pool: &mut Pool,
    ) -> Vec<(Slot, Objects)> {
        unifier.quiet_rounds = if arrivals.is_empty() { unifier.quiet_rounds + 1 } else { 0 };
        let mut due = Vec::new();
        for (slot, (_, var), arrived) in arrivals {
            let kind = domain.program.cell_kind(var);
            if kind == CellKind::Including {
                due.push((slot, arrived));
                continue;
            }
            let object = unifier.unite(&arrived);
            if let Some(held) = cells.get(slot).and_then(|held| held.iter().next()) {
                unifier.join(vec![(held, object)]);
                continue;
            }
            due.push((slot, pool.single(object)));
            if kind == CellKind::Watching {
                unifier.class(object).watchers.push(slot);
                unifier.grown.push(object);
            }
        }
        if unifier.quiet_rounds >= QUIET_ROUNDS {
            unifier.tell_watchers(pool, &mut due);
        }
        due
    }
}

impl UnifiedKey for (Object, Field) {
    fn unify(
        arrivals: Vec<(Slot, Self, Objects)>,
        _: &IdVec<Slot, Objects>,
        unifier: &mut Unifier,
        domain: &Domain,
        pool: &mut Pool,
    ) -> Vec<(Slot, Objects)> {
        let count = domain.space.field_slot_count();
        for slot in (std::mem::replace(&mut unifier.known_field_slots, count)..count).map(Slot::new) {
            let (base, field) = domain.space.field_at(slot);
            unifier.add_to_field(base, field, FieldCell::Empty(vec![slot]));
        }
        for (_, (base, field), arrived) in arrivals {
            let object = unifier.unite(&arrived);
            let clash = unifier.add_to_field(base, field, FieldCell::Holds(object));
            unifier.join(clash.into_iter().collect());
        }
        unifier.due_fields.drain(..).map(|(slot, held)| (slot, pool.single(held))).collect()
    }
}
