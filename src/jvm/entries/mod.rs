//! Where the program starts, and the objects that its entries receive.
//!
//! The unknown caller of an entry other than `main` is a synthetic class. It keeps the objects that it could
//! pass in one static field, from which each receiver and parameter takes those of its type.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{BodyBuilder, Op, Value};
use super::classes::{CONSTRUCTOR, Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT, Origin, STRING};
use super::entry_names::{MAIN_DESCRIPTOR, main_of, method_named};
use super::{Options, descriptor};
use crate::error::{Error, Result, Warning};

const CALLER: &str = "pointsto/UnknownCaller";
const CALLER_OBJECTS: (&str, &str) = ("objects", "Ljava/lang/Object;");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Main,
    /// Called with objects of the unknown caller's.
    Open,
    /// Takes nothing.
    Setup,
}

#[derive(Default)]
pub(super) struct Entries {
    pub methods: Vec<MemberId>,
    /// Such as `antlr.Tool.main` or `812 methods of the public API`.
    pub description: String,
    roles: FxHashMap<MemberId, Role>,
    caller_objects: Option<MemberId>,
    /// A library's client can pass back what the library gave it.
    results_come_back: bool,
}

impl Entries {
    pub fn choose(
        classes: &Classes,
        options: &Options,
        manifest_mains: &[String],
        warnings: &mut Vec<Warning>,
    ) -> Result<Entries> {
        let mut entries = Entries::default();
        for name in &options.mains {
            entries.add(main_of(classes, name)?, Role::Main);
        }
        for name in &options.entries {
            let method = method_named(classes, name)?;
            entries.add(method, if is_main(&classes[method]) { Role::Main } else { Role::Open });
        }
        if entries.methods.is_empty() && !options.library {
            for name in manifest_mains {
                match main_of(classes, name) {
                    Ok(main) => entries.add(main, Role::Main),
                    Err(_) => warnings.push(
                        Warning::new(format!("the manifest's Main-Class `{name}` is missing or has no `main`"))
                            .help("add its jar with `--lib`, or name the entry with `--main`"),
                    ),
                }
            }
            let methods = classes.application.iter().flat_map(|&class| classes.members(class));
            methods.filter(|(_, method)| is_main(method)).for_each(|(main, _)| entries.add(main, Role::Main));
        }
        entries.description = match entries.methods[..] {
            [only] => format!("{}.{}", classes[only.class].name, classes[only].name),
            _ => format!("{} entries", entries.methods.len()),
        };
        if entries.methods.is_empty() || options.library {
            entries.results_come_back = true;
            public_api(classes).for_each(|method| entries.add(method, Role::Open));
            entries.description = format!("the public API ({} methods)", entries.methods.len());
        }
        if entries.methods.is_empty() {
            return Err(Error::new("the inputs have neither a `main` nor a public method of a public class")
                .help("name the method at which the program starts with `--entry`"));
        }
        entries.add_unknown_caller(classes);
        entries.add_jdk_start_up(classes);
        Ok(entries)
    }

    fn add(&mut self, method: MemberId, role: Role) {
        self.roles.entry(method).or_insert_with(|| {
            self.methods.push(method);
            role
        });
    }

    /// The JVM runs this before `main`. It opens `System.out` and sets the properties.
    fn add_jdk_start_up(&mut self, classes: &Classes) {
        let system = classes.named("java/lang/System");
        for name in ["initPhase1", "initializeSystemClass"] {
            classes.declared(system, name, "()V").into_iter().for_each(|method| self.add(method, Role::Setup));
        }
    }

    /// Gives the caller an object for each type that an entry takes. The constructors of the application's
    /// objects become entries in turn, so that their fields are set.
    fn add_unknown_caller(&mut self, classes: &Classes) {
        let (mut wanted, mut is_made, mut made) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
        let mut visited = 0;
        while let Some(&method) = self.methods.get(visited) {
            visited += 1;
            if self.roles[&method] != Role::Open {
                continue;
            }
            let declared = formal_types(classes, method).flatten();
            let with_components =
                declared.flat_map(|class| std::iter::successors(Some(class), |&array| classes[array].component));
            for declared in with_components.filter(|&class| wanted.insert(class)) {
                for class in stand_ins(classes, declared).into_iter().filter(|&class| is_made.insert(class)) {
                    made.push(class);
                    let is_own = classes[class].origin == Origin::Application;
                    let constructors =
                        classes.members(class).filter(|(_, member)| is_own && *member.name == *CONSTRUCTOR);
                    constructors.for_each(|(constructor, _)| self.add(constructor, Role::Open));
                }
            }
        }
        if made.is_empty() {
            return;
        }
        let (name, type_) = CALLER_OBJECTS;
        let make = Content::Model(Box::new(move |body| make_objects(body, &made)));
        let members = vec![
            Member::new("make", "()V", Flags::STATIC, make),
            Member::new(name, type_, Flags::STATIC, Content::None),
        ];
        let object = classes.named(OBJECT);
        let caller = classes.define(CALLER, || Class { members, ..Class::new(CALLER, Origin::Jdk, Some(object)) });
        self.add(classes.resolve_method(caller, "make", "()V"), Role::Setup);
        self.caller_objects = classes.declared(caller, name, type_);
    }

    /// If the method is an entry, adds what it is passed to its formals. Call this before they are used.
    pub fn pass_arguments(&self, body: &mut BodyBuilder<'_>) {
        let classes = body.classes;
        match (self.roles.get(&body.method), self.caller_objects) {
            (Some(Role::Main), _) => {
                let string = classes.named(STRING);
                let [array, argument] = [classes.array_of(string), string].map(|class| body.supplied("main", class));
                body.add(Op::ArrayStore, &[array, argument]);
                body.formals[1] = body.add(Op::Merge, &[body.formals[1], array]);
            }
            (Some(Role::Open), Some(field)) => {
                let objects = body.read_static(field);
                let is_constructor = *classes[body.method].name == *CONSTRUCTOR;
                for (index, declared) in formal_types(classes, body.method).enumerate() {
                    let Some(declared) = declared else { continue };
                    let passed = if index == 0 && is_constructor {
                        body.supplied("entry", declared)
                    } else {
                        body.add(Op::Filter(declared), &[objects])
                    };
                    body.formals[index] = body.add(Op::Merge, &[body.formals[index], passed]);
                }
            }
            _ => {}
        }
    }

    /// If the method is part of a library's API, hands what it returns to the unknown caller.
    pub fn take_results(&self, body: &mut BodyBuilder<'_>) {
        if let Some(field) = self.caller_objects
            && self.results_come_back
            && self.roles.get(&body.method) == Some(&Role::Open)
        {
            for result in body.results() {
                body.add(Op::StaticStore(field), &[result]);
            }
        }
    }
}

fn is_main(method: &Member) -> bool {
    *method.name == *"main" && *method.descriptor == *MAIN_DESCRIPTOR && method.is(Flags::STATIC)
}

/// The declared types of the receiver and of each parameter; `None` where there is no reference.
fn formal_types(classes: &Classes, method: MemberId) -> impl Iterator<Item = Option<ClassId>> {
    let receiver = (!classes[method].is(Flags::STATIC)).then_some(method.class);
    let parameters = descriptor::parameters(&classes[method].descriptor).map(|parameter| classes.described(parameter));
    [receiver].into_iter().chain(parameters)
}

/// The classes of the objects that stand for a value of the declared type: the application's concrete
/// subclasses, and the type itself unless it is abstract and they cover it.
fn stand_ins(classes: &Classes, declared: ClassId) -> Vec<ClassId> {
    let is_concrete = |class: ClassId| !classes[class].is(Flags::ABSTRACT | Flags::INTERFACE);
    let is_specific = classes[declared].superclass.is_some();
    let is_subclass = |&class: &ClassId| is_concrete(class) && classes.ancestors(class)[1..].contains(&declared);
    let mut stand_ins: Vec<_> =
        classes.application.iter().copied().filter(|_| is_specific).filter(is_subclass).collect();
    if stand_ins.is_empty() || is_concrete(declared) || classes[declared].origin != Origin::Application {
        stand_ins.push(declared);
    }
    stand_ins
}

fn make_objects(body: &mut BodyBuilder<'_>, made: &[ClassId]) {
    let classes = body.classes;
    let (name, type_) = CALLER_OBJECTS;
    let field = classes.resolve_field(body.method.class, name, type_);
    let all: Value = body.read_static(field);
    for &class in made {
        let object = body.supplied("entry", class);
        body.add(Op::StaticStore(field), &[object]);
        if classes[class].component.is_some() {
            body.add(Op::ArrayStore, &[object, all]);
        }
    }
}

/// The methods that code outside the application can call: those that a public class has, or that override one.
fn public_api(classes: &Classes) -> impl Iterator<Item = MemberId> {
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
