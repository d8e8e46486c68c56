//! Code that is not there: the abstract methods of an object from outside, and the methods of a missing class.
//!
//! Such a method keeps the objects that it is given, calls those that are callbacks, and returns an object of its
//! result type. Where that type is `Object` or a variable, it returns what the receiver holds.

use rustc_hash::FxHashSet;

use super::catalog::{self, Effect, Keeping};
use super::generics::Generic;
use super::routines::Cell;
use super::supply::{Source, Supply};
use super::{drivers, views};
use crate::facts::Id;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT, Origin};
use crate::jvm::descriptor;

/// The one object from outside of that type.
pub(super) fn object(body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
    let classes = body.classes;
    if classes[class].is_concrete() {
        return body.supplied("entry", class);
    }
    let name = format!("{}$$StandIn", classes.internal_name(class));
    let stand_in = classes.define(&name, || {
        let implement = |method: MemberId| {
            let model = Content::Model(Box::new(move |body| answer(body, method)));
            Member::new(&classes[method].name, &classes[method].descriptor, Flags::PUBLIC, model)
        };
        let is_interface = classes[class].is(Flags::INTERFACE);
        Class {
            members: unimplemented_methods(classes, class).into_iter().map(implement).collect(),
            interfaces: if is_interface { vec![class] } else { Vec::new() },
            ..Class::new(&name, Origin::Jdk, Some(if is_interface { classes.named(OBJECT) } else { class }))
        }
    });
    body.add(Op::Initialize(stand_in), &[]);
    body.add(Op::Shared(format!("<entry {}>", classes[class].name).into(), stand_in), &[])
}

fn unimplemented_methods(classes: &Classes, class: ClassId) -> Vec<MemberId> {
    let mut seen = FxHashSet::default();
    let members = classes.ancestors(class).iter().flat_map(|&ancestor| classes.members(ancestor));
    let is_unimplemented = |&(id, member): &(MemberId, &Member)| {
        member.is(Flags::ABSTRACT) && classes.select(class, id).is_none_or(|target| classes[target].is(Flags::ABSTRACT))
    };
    members.filter(is_unimplemented).filter(|(_, it)| seen.insert((&it.name, &it.descriptor))).map(|it| it.0).collect()
}

/// Writes a body for the method that is `declared`.
pub(super) fn answer(body: &mut BodyBuilder<'_>, declared: MemberId) {
    let classes = body.classes;
    let formals = body.formals.clone();
    let content = body.content(formals[0]);
    let content = body.merge(&[content]);
    let supply = Supply { source: Source::Stored, content };
    for (&formal, parameter) in formals[1..].iter().zip(Generic::of_parameters(classes, declared)) {
        let Some(parameter) = parameter else { continue };
        let is_kept =
            |part: &Generic| classes.internal_name(part.class) == OBJECT || classes.container().is_own(part.class);
        let mut given = vec![call_back(body, formal, &parameter, supply)];
        if is_kept(&parameter) {
            given.push(formal);
        } else if parameter.arguments.iter().any(is_kept) {
            given.push(views::elements(body, formal, Some(parameter.class)));
        }
        given.into_iter().for_each(|value| body.join(content, value));
    }
    body.add_content(formals[0], content);
    if let Some(fragment) = repository_fragment(classes, declared) {
        let receiver = supply.objects(body, &Generic::plain(classes, fragment.class));
        let result = body.invoke(fragment, receiver, &formals[1..]);
        return body.give(result);
    }
    if !apply_effect(body, declared)
        && let Some(wanted) = Generic::of_result(classes, declared)
    {
        let result = supply.objects(body, &wanted);
        body.give(result);
        if classes.internal_name(wanted.class) == OBJECT {
            let expected = body.take(Cell::Expected(&classes[declared].name));
            body.give(expected);
        }
    }
}

/// Where the application casts an `Object` that it gets from outside, has an object of that type supplied.
/// An object of its own classes is made outside only by a method that is told the class.
pub(super) fn expect_casts(body: &mut BodyBuilder<'_>) {
    let (classes, container) = (body.classes, body.classes.container());
    let is_outside = |class: ClassId| !container.is_own(class) && !classes.internal_name(class).starts_with("java/");
    for node in 0..body.graph.ops.len() {
        let Op::Cast(class) = body.graph.ops[node] else { continue };
        let method = match body.graph.ops[body.graph.inputs[node][0].index()] {
            Op::Parameter(_) if container.extends_framework(classes, body.method.class) => body.method,
            Op::Call(call, _) if classes[call.method].is(Flags::ABSTRACT) && is_outside(call.method.class) => {
                call.method
            }
            _ => continue,
        };
        let is_told = method != body.method && classes[method].descriptor.contains("Ljava/lang/Class;");
        let has_effect = catalog::effect(classes.internal_name(method.class), &classes[method].name).is_some();
        if (is_told || !container.is_own(class)) && !has_effect && !classes[class].name.ends_with("[]") {
            body.start(class, &format!("ExpectedOf${}", classes[method].name), move |body| {
                let objects = Supply::from(Source::Bound).objects(body, &Generic::plain(body.classes, class));
                body.put(Cell::Expected(&body.classes[method].name), objects);
            });
        }
    }
}

/// Spring Data passes a call of `Search.find` on to the class `SearchImpl`.
fn repository_fragment(classes: &Classes, declared: MemberId) -> Option<MemberId> {
    let class = classes.find(&format!("{}Impl", classes.internal_name(declared.class)))?;
    classes.container().bean_constructed_as(class)?;
    classes.declared(class, &classes[declared].name, &classes[declared].descriptor)
}

/// Adds what the catalog says that the method does, and says whether that includes its result.
pub(super) fn apply_effect(body: &mut BodyBuilder<'_>, declared: MemberId) -> bool {
    let classes = body.classes;
    let of_class = |class: ClassId| catalog::effect(classes.internal_name(class), &classes[declared].name);
    let content = match of_class(body.method.class).or_else(|| of_class(declared.class)) {
        None => return false,
        Some(Effect::Keeps(keeping)) => {
            keep_arguments(body, declared, keeping);
            return false;
        }
        Some(Effect::StartsContainer) => {
            drivers::start_container(body);
            Value::NONE
        }
        Some(Effect::GivesBeans) => body.take(Cell::AllBeans),
        Some(Effect::GivesEntities) => Supply::from(Source::Stored).all(body, &classes.container().entities),
        Some(Effect::Proceeds) => body.take(Cell::AdvisedResults),
    };
    if let Some(wanted) = Generic::of_result(classes, declared) {
        let is_variable = wanted.is_variable || classes.internal_name(wanted.class) == OBJECT;
        let result = Supply { source: Source::Stored, content }.objects(body, &Generic { is_variable, ..wanted });
        body.give(result);
    }
    true
}

fn keep_arguments(body: &mut BodyBuilder<'_>, declared: MemberId, keeping: Keeping) {
    let parameters = Generic::of_parameters(body.classes, declared);
    for (formal, parameter) in body.formals.clone().into_iter().skip(1).zip(parameters) {
        let Some(parameter) = parameter else { continue };
        match keeping {
            Keeping::Shown => views::show(body, formal, &parameter),
            Keeping::Events => body.put(Cell::Events, formal),
            Keeping::Forwarded => body.put(Cell::Forwarded, formal),
            Keeping::TestData => body.put(Cell::TestData, formal),
            Keeping::Callbacks => _ = call_back(body, formal, &parameter, Supply::from(Source::Stored)),
        }
    }
}

/// Calls what a framework may call on objects that it knows by the `declared` type, and gives the results.
pub(super) fn call_back(body: &mut BodyBuilder<'_>, objects: Value, declared: &Generic, supply: Supply<'_>) -> Value {
    let (classes, class) = (body.classes, declared.class);
    let container = classes.container();
    let mut results = Vec::new();
    if classes[class].origin == Origin::Jdk {
        if let (true, &[only]) = (classes[class].is(Flags::INTERFACE), &unimplemented_methods(classes, class)[..]) {
            let bound = supply.all(body, &declared.arguments);
            let arguments = Supply { content: body.merge(&[supply.content, bound]), ..supply }.arguments(body, only);
            results.push(body.invoke(only, objects, &arguments));
        }
    } else if !container.is_own(class) {
        results.push(call_lambdas(body, objects, class, supply));
        let mut called = FxHashSet::default();
        for implementation in classes.application_subtypes(class).filter(|&it| container.is_own(it)) {
            let methods = drivers::callbacks(classes, implementation, Some(class));
            for method in methods.into_iter().filter(|&method| called.insert(method)) {
                let arguments = supply.arguments(body, method);
                results.push(body.invoke(method, objects, &arguments));
            }
        }
    }
    body.merge(&results)
}

/// Calls the application's lambdas of an interface from outside the JDK, and gives the results.
pub(super) fn call_lambdas(
    body: &mut BodyBuilder<'_>,
    objects: Value,
    interface: ClassId,
    supply: Supply<'_>,
) -> Value {
    let classes = body.classes;
    let mut results = Vec::new();
    for lambda in classes.container().mentions.lambdas(interface) {
        let wanted = descriptor::parameters(&lambda.instantiated).map(|parameter| classes.described(parameter));
        let mut argument = |class| supply.objects(body, &Generic::plain(classes, class));
        let arguments: Vec<_> = wanted.map(|class| class.map_or(Value::NONE, &mut argument)).collect();
        results.push(body.invoke(lambda.method, objects, &arguments));
    }
    body.merge(&results)
}
