//! The unknown caller of a library's API, or of an entry that the user names.
//!
//! It has an object of each application class that an entry can take, and keeps them in one cell, from which each
//! receiver and parameter takes those of its type. Objects of other types are supplied as for a framework.

use rustc_hash::FxHashSet;

use super::generics::Generic;
use super::routines::Cell;
use super::supply::{self, Source, Supply};
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Flags, Member, MemberId, Origin};

#[derive(Default)]
pub(super) struct Caller {
    /// Whether the caller keeps to the public API. Otherwise a framework has set up its objects.
    is_client: bool,
    made: Vec<ClassId>,
    passed: Vec<Generic>,
    is_made: FxHashSet<ClassId>,
    is_passed: FxHashSet<Generic>,
}

/// The declared types of the receiver and of each parameter; `None` where there is no reference.
fn formal_types(classes: &Classes, method: MemberId) -> impl Iterator<Item = Option<Generic>> {
    let receiver = (!classes[method].is(Flags::STATIC)).then(|| Generic::plain(classes, method.class));
    [receiver].into_iter().chain(Generic::of_parameters(classes, method))
}

impl Caller {
    pub fn new(is_client: bool) -> Caller {
        Caller { is_client, ..Caller::default() }
    }

    /// Provides for an entry, and gives the constructors that have to be entries for that.
    pub fn provide_for(&mut self, classes: &Classes, entry: MemberId) -> Vec<MemberId> {
        let mut constructors = Vec::new();
        let mut unprovided: Vec<_> = formal_types(classes, entry).flatten().collect();
        while let Some(declared) = unprovided.pop() {
            if !self.is_passed.insert(declared.clone()) {
                continue;
            }
            let is_specific = |part: &&Generic| classes[part.class].superclass.is_some();
            for class in
                declared.parts().into_iter().filter(is_specific).flat_map(|it| classes.application_subtypes(it.class))
            {
                if !self.is_made.insert(class) {
                    continue;
                }
                self.made.push(class);
                if !self.is_managed(classes, class) && !classes[class].is(Flags::ENUM) {
                    constructors.extend(classes.constructors(class));
                    unprovided.extend(self.open_fields(classes, class).filter_map(|it| Generic::of_field(classes, it)));
                }
            }
            self.passed.push(declared);
        }
        constructors
    }

    fn is_managed(&self, classes: &Classes, class: ClassId) -> bool {
        !self.is_client && classes.container().bean_constructed_as(class).is_some()
    }

    /// The fields that the caller may have set: a client the public ones, and anyone else also those with a setter
    /// or an annotation, or of a class that has no code to set them.
    fn open_fields<'a>(&self, classes: &'a Classes, class: ClassId) -> impl Iterator<Item = MemberId> + use<'a> {
        let is_client = self.is_client;
        supply::fields(classes, class).filter(move |&id| {
            let (field, members) = (&classes[id], &classes[id.class].members);
            let is_setter =
                |it: &Member| it.name.strip_prefix("set").is_some_and(|it| it.eq_ignore_ascii_case(&field.name));
            let is_bare = || {
                members
                    .iter()
                    .all(|it| !it.is_concrete_method() || it.name.starts_with('<') || it.name.starts_with("get"))
            };
            let is_set = || members.iter().any(is_setter) || is_bare() || !classes.annotations(id).is_empty();
            let is_open = field.is(Flags::PUBLIC) || !is_client && is_set();
            is_open && !field.is(Flags::FINAL) && classes[id.class].origin == Origin::Application
        })
    }

    /// Writes the body that makes the caller's objects.
    pub fn make_objects(&self, body: &mut BodyBuilder<'_>) {
        let classes = body.classes;
        let supply = Supply { source: Source::Caller, content: Value::NONE };
        for &class in &self.made {
            let object = match classes.container().bean_constructed_as(class).filter(|_| !self.is_client) {
                Some(bean) => bean.objects(body),
                None if classes[class].is(Flags::ENUM) => supply::constants(body, class),
                None => {
                    let object = body.supplied("entry", class);
                    for field in self.open_fields(classes, class) {
                        let value = Generic::of_field(classes, field).map_or(Value::NONE, |it| passed(body, &it));
                        body.add(Op::Store(field), &[object, value]);
                    }
                    object
                }
            };
            body.put(Cell::Callers, object);
        }
        for declared in &self.passed {
            let objects = supply.objects(body, declared);
            body.put(Cell::Passed(&declared.spell(classes)), objects);
        }
    }
}

fn passed(body: &mut BodyBuilder<'_>, declared: &Generic) -> Value {
    let own = body.take_only(Cell::Callers, declared.class);
    let others = body.take(Cell::Passed(&declared.spell(body.classes)));
    body.merge(&[own, others])
}

/// Adds what the caller passes to the formals of an entry.
pub(super) fn pass_arguments(body: &mut BodyBuilder<'_>) {
    let classes = body.classes;
    let is_constructor = *classes[body.method].name == *CONSTRUCTOR;
    for (index, declared) in formal_types(classes, body.method).enumerate() {
        let Some(declared) = declared else { continue };
        let passed = if index == 0 && is_constructor {
            super::stand_ins::object(body, declared.class)
        } else {
            passed(body, &declared)
        };
        body.formals[index] = body.merge(&[body.formals[index], passed]);
    }
}

/// The methods that code outside the application can call: those that a public class has, or that override one.
pub(super) fn public_api(classes: &Classes) -> impl Iterator<Item = MemberId> {
    let is_public = |class: ClassId| classes[class].is(Flags::PUBLIC);
    let public_classes = classes.application.iter().copied().filter(|&class| is_public(class));
    let exposed: FxHashSet<ClassId> = public_classes.flat_map(|class| classes.ancestors(class)).copied().collect();
    let overrides_public = move |class: ClassId, method: &Member| {
        let declares = |ancestor: ClassId| {
            classes[ancestor].origin == Origin::Missing
                || classes.declared(ancestor, &method.name, &method.descriptor).is_some()
        };
        !method.is(Flags::STATIC)
            && classes.ancestors(class).iter().any(|&ancestor| is_public(ancestor) && declares(ancestor))
    };
    let methods = classes.application.iter().flat_map(|&class| classes.members(class));
    let visible =
        methods.filter(|(_, method)| method.is_concrete_method() && method.is(Flags::PUBLIC | Flags::PROTECTED));
    visible
        .filter(move |(id, method)| match *method.name == *CONSTRUCTOR {
            true => is_public(id.class),
            false => exposed.contains(&id.class) || overrides_public(id.class, method),
        })
        .map(|(id, _)| id)
}
