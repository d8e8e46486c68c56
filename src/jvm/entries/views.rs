//! What a framework does with the objects that it sends out: JSON writers and templates call their getters.

use super::generics::Generic;
use super::marks::{Mark, Marks};
use super::routines::Cell;
use super::supply;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{ClassId, Flags, Origin};
use crate::jvm::descriptor;
use crate::jvm::models::synthetic;

const ITERATOR: &str = "java/lang/Iterable.iterator()Ljava/util/Iterator;";
const NEXT: &str = "java/util/Iterator.next()Ljava/lang/Object;";

/// The calls that lead from a holder to what it holds. The first names the holder's type.
const HOLDERS: [&[&str]; 7] = [
    &[ITERATOR, NEXT],
    &["java/util/Map.values()Ljava/util/Collection;", ITERATOR, NEXT],
    &["java/util/Optional.get()Ljava/lang/Object;"],
    &["java/util/stream/BaseStream.iterator()Ljava/util/Iterator;", NEXT],
    &[NEXT],
    &["java/util/concurrent/Future.get()Ljava/lang/Object;"],
    &["java/util/concurrent/Callable.call()Ljava/lang/Object;"],
];
/// How many of them are tried on a value of unknown type.
const COMMON_HOLDERS: usize = 3;

/// What arrays, collections and other holders of the `declared` type hold.
pub(super) fn elements(body: &mut BodyBuilder<'_>, holders: Value, declared: Option<ClassId>) -> Value {
    let classes = body.classes;
    let arrays = body.reference_arrays(holders);
    let mut elements = vec![body.content(holders), body.add(Op::ArrayLoad, &[arrays])];
    for (position, calls) in HOLDERS.iter().enumerate() {
        let holder = classes.named(calls[0].split('.').next().unwrap_or_default());
        if declared.map_or(position < COMMON_HOLDERS, |declared| classes.is_subtype(declared, holder)) {
            elements.push(calls.iter().fold(holders, |value, call| body.call_jdk(call, &[value])));
        }
    }
    body.merge(&elements)
}

/// The `declared` type keeps out what only the analysis takes a collection to hold.
pub(super) fn show(body: &mut BodyBuilder<'_>, value: Value, declared: &Generic) {
    let classes = body.classes;
    let value = body.add(Op::Filter(declared.class), &[value]);
    let is_own = classes.container().is_own(declared.class);
    supply::list_constants(body, declared.class);
    if is_own || declared.arguments.is_empty() {
        let is_final = classes[declared.class].is(Flags::FINAL) && classes[declared.class].origin == Origin::Jdk;
        if !is_final {
            show_any(body, value);
        }
    } else {
        let elements = elements(body, value, Some(declared.class));
        declared.arguments.iter().for_each(|argument| show(body, elements, argument));
    }
}

pub(super) fn show_any(body: &mut BodyBuilder<'_>, value: Value) {
    body.put(Cell::Shown, value);
    body.start(body.classes.named("pointsto/Outside"), "Shown", |body| {
        let classes = body.classes;
        let shown = body.take(Cell::Shown);
        let elements = elements(body, shown, None);
        body.put(Cell::Shown, elements);
        classes.container().own.iter().for_each(|&class| read_properties(body, shown, class));
    });
}

fn read_properties(body: &mut BodyBuilder<'_>, shown: Value, class: ClassId) {
    let classes = body.classes;
    let objects = body.add(Op::Filter(class), &[shown]);
    let has_field = |name: &str| synthetic::field_named(classes, class, name).is_some();
    let is_component = |name: &str| supply::is_record(classes, class) && has_field(name);
    let has_annotations = classes.has_annotations(class);
    for (id, member) in classes.members(class).filter(|(_, member)| !member.is(Flags::STATIC | Flags::SYNTHETIC)) {
        let is_marked = || has_annotations && Marks::of(classes, id).has(Mark::Property);
        if descriptor::is_reference(&member.descriptor) && (member.is(Flags::PUBLIC) || is_marked()) {
            let value = body.add(Op::Load(id), &[objects]);
            Generic::of_field(classes, id).inspect(|declared| show(body, value, declared));
        } else if member.descriptor.starts_with("()") && *member.descriptor != *"()V" && member.is_concrete_method() {
            let name = &*member.name;
            let is_printed = name == "toString" && classes.container().has_templates;
            let is_getter = name.starts_with("get") || name.starts_with("is") || is_component(name) || is_printed;
            if is_getter && member.is(Flags::PUBLIC) || is_marked() {
                let value = body.invoke(id, objects, &[]);
                Generic::of_result(classes, id).inspect(|declared| show(body, value, declared));
            }
        }
    }
}
