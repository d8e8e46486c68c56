//! The followed code as a program of its own. What comes to it from other code is taken from the first solution.
//!
//! Invariant: every name keeps its id, so the two solutions speak of the same things.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::STRING;
use super::survey::{Standing, Survey};
use crate::facts::{Cell, Channel, Facts, Field, Heap, Id, IdVec, Kind, Method, Owner, RELATIONS, Site, Var};
use crate::groups::{Groups, grouped};
use crate::solution::SetId;

/// Relations that say what runs, or that would hide calls. In the slice every method is an entry.
const LEFT_OUT: [&str; 7] =
    ["Entry", "InitializesClass", "InitializesParent", "ClassInitializer", "Untranslated", "Gap", "Relay"];

/// The rows of the followed methods, and those that are of no method.
pub(super) fn copy(survey: &Survey<'_>) -> Facts {
    let (whole, owners) = (survey.facts, survey.solution.owners());
    let is_followed = |owner: Owner| owner.method().is_none_or(|method| survey.follows(method));
    let mut slice = Facts { names: whole.names.clone(), ..Facts::default() };
    for relation in RELATIONS.iter().filter(|relation| !LEFT_OUT.contains(&relation.name)) {
        let is_kept = |(cell, kind): (&Cell, Kind)| match kind {
            _ if *cell == Cell::ABSENT => true,
            Kind::Var => is_followed(owners.of_var(Var::new(cell.index()))),
            Kind::Site => is_followed(owners.of_site(Site::new(cell.index()))),
            Kind::Channel => is_followed(owners.of_channel(Channel::new(cell.index()))),
            _ => true,
        };
        (relation.for_each_row)(whole, &mut |row| {
            if row.iter().zip(relation.columns.iter().map(|column| column.kind)).all(is_kept) {
                (relation.push)(&mut slice, row);
            }
        });
    }
    slice.lookup.retain(|&(.., method)| survey.follows(method));
    slice.heap_action.retain(|&(.., relay)| survey.follows(relay));
    slice.entry.extend(survey.methods().filter(|&method| !survey.is_relay(method)).map(|method| (method,)));
    slice
}

/// Gives variables of the slice the objects that they have in the first solution.
pub(super) struct Supplier<'a> {
    survey: &'a Survey<'a>,
    /// Whether an object can matter: it may hold a label, run followed code, or be used by reflection.
    matters: IdVec<Heap, bool>,
    allocations: Groups<Heap, Method>,
    /// A static field with the objects of an allocation site in all their contexts.
    of_heaps: FxHashMap<Heap, Field>,
    of_sets: FxHashMap<SetId, Option<Field>>,
    of_lists: FxHashMap<Vec<Heap>, Field>,
    supplied: FxHashSet<Var>,
    home: Method,
}

impl<'a> Supplier<'a> {
    /// Also gives each allocation of a merged builder or exception an object of its own.
    pub fn new(survey: &'a Survey<'a>, slice: &mut Facts) -> Supplier<'a> {
        let whole = survey.facts;
        let shared: FxHashSet<Heap> = whole.shared_heap.iter().map(|row| row.0).collect();
        let mut matters = IdVec::filled(false, whole.names.heaps.len());
        for &(heap, class) in &whole.heap_type {
            matters[heap] = survey.standing(class) != Standing::Opaque && !whole.names[class].ends_with("[]");
        }
        let reflective = whole.heap_aspect.iter().flat_map(|row| [row.0, row.3.unwrap_or(row.0)]);
        reflective.chain(whole.heap_action.iter().map(|row| row.0)).for_each(|heap| matters[heap] = true);

        let own = slice.alloc.iter().filter(|row| !shared.contains(&row.1));
        let is_string = |heap| survey.type_of(heap).is_some_and(|class| whole.names[class] == *STRING);
        own.clone().for_each(|&(_, heap, _)| matters[heap] |= !is_string(heap));
        let allocations =
            grouped(own.filter_map(|&(var, heap, method)| Some((heap, method.or(survey.method_of(var))?))));
        for (_, heap, _) in &mut slice.alloc {
            let name = &whole.names[*heap];
            if name.starts_with("<merged ") && name != "<merged java.lang.String>" {
                let class = survey.type_of(*heap);
                *heap = slice.names.heaps.push_new(&[name, &format!(" {}", slice.names.heaps.len())]);
                slice.heap_type.extend(class.map(|class| (*heap, class)));
            }
        }
        let home = slice.names.methods.intern("<other code>");
        slice.entry.push((home,));
        Supplier {
            survey,
            matters,
            allocations,
            of_heaps: FxHashMap::default(),
            of_sets: FxHashMap::default(),
            of_lists: FxHashMap::default(),
            supplied: FxHashSet::default(),
            home,
        }
    }

    /// Says whether that added anything.
    pub fn supply(&mut self, slice: &mut Facts, var: Var) -> bool {
        self.survey.set_of(var).is_some() && self.supply_from(slice, var, var)
    }

    /// Gives `var` the objects of `like`, a variable of the same method.
    pub fn supply_from(&mut self, slice: &mut Facts, var: Var, like: Var) -> bool {
        let method = self.survey.method_of(like).filter(|_| self.supplied.insert(var));
        method.is_some_and(|method| self.load(slice, var, method, like))
    }

    /// Calls `method` with the objects that these parameters have, so that its other contexts stay as they are.
    pub fn call(&mut self, slice: &mut Facts, method: Method, parameters: &[(u32, Var)]) {
        let site = new_site(slice);
        slice.scall.push((method, site, self.home));
        for &(index, parameter) in parameters {
            let argument = new_var(slice);
            if self.load(slice, argument, self.home, parameter) {
                slice.actual_arg.push((site, index, argument));
                slice.formal_arg.push((method, index, parameter));
            }
        }
    }

    fn load(&mut self, slice: &mut Facts, var: Var, method: Method, like: Var) -> bool {
        let set = self.survey.solution.set_of(like);
        let field = self.of_sets.get(&set).copied().unwrap_or_else(|| {
            let heaps: Vec<_> = self.survey.solution.set(set).iter().copied().filter(|&it| self.matters[it]).collect();
            (!heaps.is_empty()).then(|| self.field_with(slice, heaps))
        });
        self.of_sets.insert(set, field);
        slice.static_load.extend(field.map(|field| (var, field, method)));
        field.is_some()
    }

    fn field_with(&mut self, slice: &mut Facts, heaps: Vec<Heap>) -> Field {
        if let Some(&field) = self.of_lists.get(&heaps) {
            return field;
        }
        let (field, all) = (new_field(slice), new_var(slice));
        for &heap in &heaps {
            match self.allocations.of(&heap) {
                [] => slice.alloc.push((all, heap, Some(self.home))),
                methods => {
                    let made = *self.of_heaps.entry(heap).or_insert_with(|| {
                        let made = new_field(slice);
                        // The program's own variable may hold more than this object.
                        for &method in methods {
                            let var = new_var(slice);
                            slice.alloc.push((var, heap, Some(method)));
                            slice.static_store.push((made, var));
                        }
                        made
                    });
                    slice.static_load.push((all, made, self.home));
                }
            }
        }
        slice.static_store.push((field, all));
        self.of_lists.insert(heaps, field);
        field
    }
}

fn new_field(slice: &mut Facts) -> Field {
    slice.names.fields.push_new(&[&format!("<supplied {}>", slice.names.fields.len())])
}

/// A variable that is in no source code.
pub(super) fn new_var(slice: &mut Facts) -> Var {
    slice.names.vars.push_new(&[&format!("<taint {}>", slice.names.vars.len())])
}

/// The same for a call.
pub(super) fn new_site(slice: &mut Facts) -> Site {
    slice.names.sites.push_new(&[&format!("<taint {}>", slice.names.sites.len())])
}
