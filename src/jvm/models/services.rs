//! `ServiceLoader` and `ResourceBundle.getBundle`, which make objects of the classes that the class path offers.
//!
//! Each service gets a subclass of `ServiceLoader` that is its own iterator and `Provider`. So no analysis, however
//! coarse, mixes the providers of two services.

use super::synthetic::{self, ANY, call_of};
use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, Class, ClassId, Classes, Flags, Member, Origin};
use crate::jvm::descriptor;
use crate::jvm::reflection::{ClassAction, Timing};

const LOADER: &str = "java/util/ServiceLoader";
const BUNDLE: &str = "java/util/ResourceBundle";
const NEXT: &str = "next()Ljava/lang/Object;";

static LOAD: ClassAction = ClassAction {
    name: "loadService",
    timing: |classes, service, mention| {
        Timing::ahead_if(mention.is_constant || mention.is_loaded)
            .only_if(!classes.service_providers(service).is_empty())
    },
    write: |body, service, _| new_loader(body, Some(service)),
};

static GET_BUNDLE: ClassAction = ClassAction {
    name: "getBundle",
    timing: |classes, class, mention| Timing::Ahead.only_if(mention.is_loaded && classes.is_a(class, BUNDLE)),
    write: |body, class, _| {
        let bundles = bundle_family(body.classes, body.classes.internal_name(class));
        instantiate_all(body, &bundles)
    },
};

/// `ServiceLoader.load` or `loadInstalled`, in any of their forms.
pub(super) fn load(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    let service = argument_of_type(body.classes, call, inputs, "Ljava/lang/Class;");
    body.replace(call, Value::NONE);
    if let Some(service) = body.constant_class(service) {
        return new_loader(body, Some(service));
    }
    let loaders = [new_loader(body, None), body.for_each_class(&LOAD, service, [Value::NONE; 2])];
    body.merge(&loaders)
}

fn argument_of_type(classes: &Classes, call: Call, inputs: &[Value], wanted: &str) -> Value {
    let mut arguments = descriptor::parameters(&classes[call.method].descriptor).zip(&inputs[1..]);
    arguments.find(|(type_, _)| *type_ == wanted).map_or(Value::NONE, |(_, &argument)| argument)
}

/// `None` stands for the services without providers.
pub(super) fn new_loader(body: &mut BodyBuilder<'_>, service: Option<ClassId>) -> Value {
    let classes = body.classes;
    let suffix = service.map_or(String::new(), |service| format!("${}", classes[service].name.replace('.', "$")));
    let name = format!("pointsto/ServiceLoader{suffix}");
    let class = classes.define(&name, || {
        let interfaces = ["java/util/Iterator", "java/util/ServiceLoader$Provider"];
        Class {
            interfaces: interfaces.into_iter().filter_map(|interface| classes.find(interface)).collect(),
            members: loader_methods(service),
            ..Class::new(&name, Origin::Jdk, Some(classes.named(LOADER)))
        }
    });
    body.allocate(class)
}

fn loader_methods(service: Option<ClassId>) -> Vec<Member> {
    type Write = fn(&mut BodyBuilder<'_>, Value) -> Value;
    fn next(body: &mut BodyBuilder<'_>, this: Value) -> Value {
        body.call(call_of(body.classes, body.method.class, NEXT), &[this])
    }
    let plain: [(&str, Write); 9] = [
        ("iterator()Ljava/util/Iterator;", |_, this| this),
        ("hasNext()Z", |_, _| Value::NONE),
        ("reload()V", |_, _| Value::NONE),
        ("toString()Ljava/lang/String;", |body, _| body.some_string()),
        ("get()Ljava/lang/Object;", next),
        ("forEach(Ljava/util/function/Consumer;)V", |body, this| {
            let inputs = [body.formals[1], next(body, this)];
            body.call_jdk(&format!("java/util/function/Consumer.accept({ANY})V"), &inputs)
        }),
        ("forEachRemaining(Ljava/util/function/Consumer;)V", |body, this| {
            let for_each = call_of(body.classes, body.method.class, "forEach(Ljava/util/function/Consumer;)V");
            body.call(for_each, &[this, body.formals[1]])
        }),
        ("findFirst()Ljava/util/Optional;", |body, this| {
            let inputs = [Value::NONE, next(body, this)];
            body.call_jdk(&format!("java/util/Optional.ofNullable({ANY})Ljava/util/Optional;"), &inputs)
        }),
        ("stream()Ljava/util/stream/Stream;", |body, this| {
            body.call_jdk(&format!("java/util/stream/Stream.of({ANY})Ljava/util/stream/Stream;"), &[Value::NONE, this])
        }),
    ];
    let method = |(signature, write): (&str, Write)| {
        synthetic::method(signature, move |body| {
            let result = write(body, body.formals[0]);
            body.give(result);
        })
    };
    let providers = move |classes: &Classes| service.map(|it| classes.service_providers(it)).unwrap_or_default();
    let make = synthetic::method(NEXT, move |body| {
        let message = body.some_string();
        let error = body.construct_jdk("java/util/ServiceConfigurationError(Ljava/lang/String;)V", &[message]);
        body.throw(error);
        providers(body.classes).into_iter().for_each(|provider| provide(body, provider));
    });
    let types = synthetic::method("type()Ljava/lang/Class;", move |body| {
        for provider in providers(body.classes) {
            let made = factory(body.classes, provider).map(|factory| &*body.classes[factory.method].descriptor);
            let class = made.and_then(|factory| body.classes.described(descriptor::result(factory)));
            let class = body.class_object(class.unwrap_or(provider));
            body.give(class);
        }
    });
    plain.into_iter().map(method).chain([make, types]).collect()
}

/// The static method `provider`, which a named module may have in place of a constructor.
fn factory(classes: &Classes, provider: ClassId) -> Option<Call> {
    let (_, method) = classes.members(provider).find(|(_, member)| {
        *member.name == *"provider" && member.descriptor.starts_with("()L") && member.is(Flags::STATIC)
    })?;
    Some(call_of(classes, provider, &format!("provider{}", method.descriptor)))
}

fn provide(body: &mut BodyBuilder<'_>, provider: ClassId) {
    body.note_if_missing(provider, None);
    let from_factory = factory(body.classes, provider).map_or(Value::NONE, |call| body.call(call, &[Value::NONE]));
    let constructed = instantiate_all(body, &[provider]);
    [from_factory, constructed].into_iter().for_each(|provided| body.give(provided));
}

/// An object of each class that has a constructor without parameters.
fn instantiate_all(body: &mut BodyBuilder<'_>, all: &[ClassId]) -> Value {
    let classes = body.classes;
    let concrete = all.iter().filter(|&&class| classes[class].is_concrete());
    let constructors = concrete.filter_map(|&class| classes.declared(class, CONSTRUCTOR, "()V"));
    let objects: Vec<_> = constructors.map(|constructor| body.construct_with(constructor, &[])).collect();
    body.merge(&objects)
}

/// The classes with that base name, for any locale.
fn bundle_family(classes: &Classes, base: &str) -> Vec<ClassId> {
    let is_member = |&class: &ClassId| {
        let locale = classes.internal_name(class).strip_prefix(base);
        locale.is_some_and(|locale| locale.is_empty() || locale.starts_with('_')) && classes.is_a(class, BUNDLE)
    };
    classes.starting_with(base).filter(is_member).collect()
}

/// `ResourceBundle.getBundle`: a bundle of properties, or one of the classes that the name may stand for.
pub(super) fn get_bundle(body: &mut BodyBuilder<'_>, call: Call, inputs: &[Value]) -> Value {
    let classes = body.classes;
    let name = argument_of_type(classes, call, inputs, "Ljava/lang/String;");
    body.replace(call, Value::NONE);
    let from_classes = match body.constant_text(name).map(descriptor::unspell_class) {
        Some(base) => instantiate_all(body, &bundle_family(classes, &base)),
        None if body.in_jdk() => {
            let named = body.classes_named(name);
            body.for_each_class(&GET_BUNDLE, named, [Value::NONE; 2])
        }
        None => instantiate_all(body, &classes.concrete_subtypes(classes.named(BUNDLE))),
    };
    let from_properties = body.construct_jdk("java/util/PropertyResourceBundle(Ljava/io/Reader;)V", &[Value::NONE]);
    let bundles = body.merge(&[from_classes, from_properties]);
    let locale = body.call_jdk("java/util/Locale.getDefault()Ljava/util/Locale;", &[Value::NONE]);
    let locale = body.merge(&[locale, argument_of_type(classes, call, inputs, "Ljava/util/Locale;")]);
    let control = argument_of_type(classes, call, inputs, "Ljava/util/ResourceBundle$Control;");
    if control != Value::NONE && !body.in_jdk() {
        let controlled = consult(body, control, [name, locale, bundles]);
        body.join(bundles, controlled);
    }
    body.call_jdk(&format!("{BUNDLE}.setParent(L{BUNDLE};)V"), &[bundles, bundles]);
    body.set_jdk_field(BUNDLE, "name", bundles, name);
    body.set_jdk_field(BUNDLE, "locale", bundles, locale);
    let missing = format!("java/util/MissingResourceException({})V", "Ljava/lang/String;".repeat(3));
    let missing = body.construct_jdk(&missing, &[name; 3]);
    body.throw(missing);
    bundles
}

/// Calls every method that a `ResourceBundle.Control` can override, and gives the bundles that it makes.
fn consult(body: &mut BodyBuilder<'_>, control: Value, [name, locale, bundles]: [Value; 3]) -> Value {
    let classes = body.classes;
    let (class, format) = (classes.named("java/util/ResourceBundle$Control"), body.some_string());
    let loader = super::runtime::Activity::ClassLoading.objects(body);
    let offered = body.merge(&[name, format, locale, bundles, loader]);
    let mut results = Vec::new();
    for (_, method) in classes.members(class).filter(|(_, member)| member.flags == Flags::PUBLIC) {
        let mut inputs = vec![control];
        inputs.extend(descriptor::parameters(&method.descriptor).map(|type_| {
            classes.described(type_).map_or(Value::NONE, |class| body.add(Op::Filter(class), &[offered]))
        }));
        results.push(body.call(call_of(classes, class, &format!("{}{}", method.name, method.descriptor)), &inputs));
    }
    let results = body.merge(&results);
    body.add(Op::Filter(classes.named(BUNDLE)), &[results])
}
