//! Objects for a declared type, as code outside the application supplies them.
//!
//! There is one object for each class, named `<entry a.B>`, and it is usable: its fields are filled, an array or
//! collection has elements, and an abstract type has a stand-in that answers calls.

use super::beans::Wish;
use super::generics::Generic;
use super::marks::{Mark, Marks};
use super::routines::Cell;
use super::stand_ins;
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Flags, Member, MemberId, OBJECT, Origin, STRING};
use crate::jvm::descriptor;

/// The class that is made for a collection: the first of these that fits.
const COLLECTIONS: [&str; 7] = [
    "java/util/ArrayList",
    "java/util/LinkedHashSet",
    "java/util/LinkedHashMap",
    "java/util/LinkedList",
    "java/util/TreeSet",
    "java/util/TreeMap",
    "java/util/concurrent/ConcurrentHashMap",
];

/// Where objects of the application's own classes come from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Made without their setters, as by a database mapper.
    Stored,
    /// Made with their setters, as from a request or a document.
    Bound,
    /// The beans that fit, or else as `Stored`.
    Beans(&'a Wish),
    /// The unknown caller's.
    Caller,
    /// As `Stored`, for a field of a JDK object. A class from outside gets no fields, or they would never end.
    Shallow,
}

#[derive(Clone, Copy)]
pub(super) struct Supply<'a> {
    pub source: Source<'a>,
    /// What a type variable or `Object` stands for.
    pub content: Value,
}

impl<'a> Supply<'a> {
    pub fn from(source: Source<'a>) -> Self {
        Supply { source, content: Value::NONE }
    }

    pub fn objects(self, body: &mut BodyBuilder<'_>, wanted: &Generic) -> Value {
        let (classes, class) = (body.classes, wanted.class);
        let is_object = classes.internal_name(class) == OBJECT;
        if wanted.is_variable && self.content != Value::NONE {
            return body.add(Op::Filter(class), &[self.content]);
        }
        let (beans, is_complete) = match self.source {
            Source::Beans(wish) => wish.beans(body, class),
            _ => (Value::NONE, false),
        };
        let others = if is_complete && wanted.arguments.is_empty() {
            Value::NONE
        } else if is_object {
            let [object, text] = [class, classes.named(STRING)].map(|class| body.supplied("entry", class));
            let own = if let Source::Caller = self.source { body.take(Cell::Callers) } else { Value::NONE };
            body.merge(&[self.content, object, text, own])
        } else if classes.internal_name(class).starts_with('[') {
            self.array(body, wanted)
        } else if let Some(collection) = self.collection(body, wanted) {
            collection
        } else if is_complete {
            Value::NONE
        } else {
            self.instances(body, wanted)
        };
        body.merge(&[beans, others])
    }

    /// Objects for each parameter of a method.
    pub fn arguments(self, body: &mut BodyBuilder<'_>, method: MemberId) -> Vec<Value> {
        let parameters = Generic::of_parameters(body.classes, method);
        parameters
            .iter()
            .map(|wanted| wanted.as_ref().map_or(Value::NONE, |wanted| self.objects(body, wanted)))
            .collect()
    }

    pub fn all(self, body: &mut BodyBuilder<'_>, wanted: &[Generic]) -> Value {
        let values: Vec<_> = wanted.iter().map(|wanted| self.objects(body, wanted)).collect();
        body.merge(&values)
    }

    fn array(self, body: &mut BodyBuilder<'_>, wanted: &Generic) -> Value {
        let is_common = !matches!(self.source, Source::Beans(_)) && self.content == Value::NONE;
        let array = if is_common { body.supplied("entry", wanted.class) } else { body.add(Op::New(wanted.class), &[]) };
        let elements = self.all(body, &wanted.arguments);
        body.add(Op::ArrayStore, &[array, elements]);
        array
    }

    /// One of the JDK's own collections, so that whatever the application does with it is analysed.
    fn collection(self, body: &mut BodyBuilder<'_>, wanted: &Generic) -> Option<Value> {
        let classes = body.classes;
        let is_stream = classes.internal_name(wanted.class) == "java/util/stream/Stream";
        let is_collection = is_stream
            || classes.is_a(wanted.class, "java/lang/Iterable")
            || classes.is_a(wanted.class, "java/util/Map");
        if !is_collection || classes.origin(wanted.class) != Origin::Jdk {
            return None;
        }
        let fits = |&class: &ClassId| is_stream || classes.is_subtype(class, wanted.class);
        let itself = Some(wanted.class).filter(|&class| classes[class].is_concrete());
        let class = itself.or_else(|| COLLECTIONS.iter().map(|name| classes.named(name)).find(fits))?;
        let constructor = classes.declared(class, CONSTRUCTOR, "()V")?;
        let collection = body.add(Op::New(class), &[]);
        body.invoke(constructor, collection, &[]);
        let any = Generic::plain(classes, classes.named(OBJECT));
        let element = self.objects(body, wanted.arguments.last().unwrap_or(&any));
        if classes.is_a(class, "java/util/Map") {
            let source = if let Source::Beans(_) = self.source { Source::Stored } else { self.source };
            let key = Supply { source, ..self }.objects(body, wanted.arguments.first().unwrap_or(&any));
            let put = "java/util/Map.put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
            body.call_jdk(put, &[collection, key, element]);
        } else {
            body.call_jdk("java/util/Collection.add(Ljava/lang/Object;)Z", &[collection, element]);
        }
        let stream = "java/util/Collection.stream()Ljava/util/stream/Stream;";
        Some(if is_stream { body.call_jdk(stream, &[collection]) } else { collection })
    }

    fn instances(self, body: &mut BodyBuilder<'_>, wanted: &Generic) -> Value {
        let (classes, class) = (body.classes, wanted.class);
        let container = classes.container();
        let implementations = container.implementations(classes, class, matches!(self.source, Source::Caller));
        let objects = if classes[class].is(Flags::ENUM) {
            list_constants(body, class);
            constants(body, class)
        } else if implementations.is_empty() {
            // The application may cast the object down, as from `ServletRequest` to `HttpServletRequest`.
            let is_subtype =
                |&it: &ClassId| container.is_framework(classes, it) && classes.ancestors(it)[1..].contains(&class);
            let named =
                container.mentions.framework_types.iter().copied().filter(|_| container.is_framework(classes, class));
            let objects: Vec<_> = named.filter(is_subtype).chain([class]).map(|it| self.outsider(body, it)).collect();
            body.merge(&objects)
        } else if let Source::Caller = self.source {
            body.take_only(Cell::Callers, class)
        } else {
            let made: Vec<_> = implementations.into_iter().map(|class| self.own(body, class)).collect();
            let known = body.add(Op::Filter(class), &[self.content]);
            body.merge(&[&made[..], &[known]].concat())
        };
        // Without its signature, a type may have type arguments that are not seen.
        let is_generic = || classes.generic_signature(class).is_some_and(|signature| signature.starts_with('<'));
        let is_raw = wanted.arguments.is_empty() && (classes[class].origin == Origin::Missing || is_generic());
        let content = if is_raw { self.content } else { self.all(body, &wanted.arguments) };
        body.add_content(objects, content);
        objects
    }

    fn own(self, body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
        if let Some(bean) = body.classes.container().bean_constructed_as(class) {
            return bean.objects(body);
        }
        let (source, purpose) = match self.source {
            Source::Bound => (Source::Bound, "Bound"),
            _ => (Source::Stored, "Stored"),
        };
        body.start(class, purpose, move |body| make(body, class, source));
        body.supplied("entry", class)
    }

    /// An object that is not of the application's classes. No constructor is run for it.
    pub fn outsider(self, body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
        let classes = body.classes;
        // What the JVM's own classes hold is modelled where it is used.
        let has_fields = !classes.internal_name(class).starts_with("java/lang/") && classes[class].file.is_some();
        if has_fields && !matches!(self.source, Source::Shallow) {
            body.start(class, "Filled", move |body| {
                let object = stand_ins::object(body, class);
                let bound = Generic::bound_in(body.classes, class);
                let is_in_jdk = body.classes.origin(class) == Origin::Jdk;
                let source = if is_in_jdk { Source::Shallow } else { Source::Stored };
                let content = Supply::from(source).all(body, &bound);
                body.add_content(object, content);
                let content = body.content(object);
                // A field of a missing type belongs to an optional part, and its object would pass every cast.
                let classes = body.classes;
                let is_complete = |type_: ClassId| classes.missing_ancestor(type_).is_none();
                let fields = fields(classes, class)
                    .filter(|&it| classes.described(&classes[it].descriptor).is_some_and(is_complete));
                Supply { source, content }.fill(body, object, fields);
            });
        }
        stand_ins::object(body, class)
    }

    pub fn fill(self, body: &mut BodyBuilder<'_>, object: Value, fields: impl Iterator<Item = MemberId>) {
        for field in fields {
            let Some(wanted) = Generic::of_field(body.classes, field) else { continue };
            let is_from_jdk = body.classes.origin(field.class) == Origin::Jdk;
            let value =
                if is_from_jdk { Supply { source: Source::Shallow, ..self } } else { self }.objects(body, &wanted);
            body.add(Op::Store(field), &[object, value]);
        }
    }

    /// Calls the setters of the class's properties.
    pub fn bind(self, body: &mut BodyBuilder<'_>, object: Value, class: ClassId) {
        let classes = body.classes;
        let is_setter = |&(id, method): &(MemberId, &Member)| {
            let has_name = method.name.starts_with("set") && descriptor::parameters(&method.descriptor).count() == 1;
            let is_marked = || !method.descriptor.starts_with("()") && Marks::of(classes, id).has(Mark::Property);
            method.is_concrete_method() && !method.is(Flags::STATIC) && (has_name || is_marked())
        };
        let owners = classes.superclasses(class).filter(|&owner| classes.container().is_own(owner));
        for (setter, _) in owners.flat_map(|owner| classes.members(owner)).filter(is_setter) {
            let arguments = self.arguments(body, setter);
            body.invoke(setter, object, &arguments);
        }
    }
}

/// Whatever converts an enum from text or to text asks for its constants.
pub(super) fn list_constants(body: &mut BodyBuilder<'_>, class: ClassId) {
    if body.classes[class].is(Flags::ENUM) && body.classes.container().is_own(class) {
        body.start(class, "Listed", move |body| {
            let is_listing = |it: &Member| {
                it.is(Flags::STATIC) && matches!(&*it.name, "values" | "valueOf") && it.is_concrete_method()
            };
            for (method, _) in body.classes.members(class).filter(|(_, member)| is_listing(member)) {
                let arguments = Supply::from(Source::Stored).arguments(body, method);
                body.invoke(method, Value::NONE, &arguments);
            }
        });
    }
}

pub(super) fn constants(body: &mut BodyBuilder<'_>, class: ClassId) -> Value {
    body.add(Op::Initialize(class), &[]);
    let constants = body.classes.members(class).filter(|(_, member)| member.is(Flags::ENUM));
    let values: Vec<_> = constants.map(|(field, _)| body.read_static(field)).collect();
    body.merge(&values)
}

/// The instance fields of a class and its superclasses.
pub(super) fn fields(classes: &Classes, class: ClassId) -> impl Iterator<Item = MemberId> {
    let members = classes.superclasses(class).flat_map(|owner| classes.members(owner));
    members
        .filter(|(_, member)| descriptor::is_reference(&member.descriptor) && !member.is(Flags::STATIC))
        .map(|it| it.0)
}

/// The constructors that a framework uses: those that are annotated, or else the one without parameters, or else any.
pub(super) fn constructors(classes: &Classes, class: ClassId) -> Vec<MemberId> {
    let all: Vec<_> = classes.constructors(class).collect();
    let is_marked = |&id: &MemberId| {
        let marks = Marks::of(classes, id);
        marks.has(Mark::Inject) || marks.has(Mark::Creator)
    };
    let mut chosen: Vec<_> = all.iter().copied().filter(is_marked).collect();
    chosen.extend(classes.declared(class, CONSTRUCTOR, "()V").filter(|plain| !chosen.contains(plain)));
    // Kotlin and records have a primary constructor, whatever others there are.
    let is_kotlin = || classes.annotations(class).iter().any(|it| classes.internal_name(it.class) == "kotlin/Metadata");
    if chosen.is_empty() || is_record(classes, class) || is_kotlin() { all } else { chosen }
}

pub(super) fn is_record(classes: &Classes, class: ClassId) -> bool {
    classes[class].superclass.is_some_and(|superclass| classes.internal_name(superclass) == "java/lang/Record")
}

/// Makes the application's object as a mapper does: with a constructor or a factory, and by writing to its fields.
fn make(body: &mut BodyBuilder<'_>, class: ClassId, source: Source<'_>) {
    let classes = body.classes;
    let container = classes.container();
    let object = body.supplied("entry", class);
    let supply = Supply { source, content: body.content(object) };
    let is_factory = |&(id, method): &(MemberId, &Member)| {
        let parses = matches!(source, Source::Bound) && matches!(&*method.name, "valueOf" | "fromString");
        method.is(Flags::STATIC) && method.is_concrete_method() && (parses || Marks::of(classes, id).has(Mark::Creator))
    };
    let factories = classes.members(class).filter(is_factory).map(|(id, _)| id);
    for creator in constructors(classes, class).into_iter().chain(factories) {
        let arguments = supply.arguments(body, creator);
        body.invoke(creator, object, &arguments);
    }
    supply.fill(body, object, fields(classes, class).filter(|field| container.is_own(field.class)));
    let members = container.annotated_members(classes, class);
    let is_mapped_by_getters =
        members.iter().any(|(id, marks)| marks.has(Mark::Id) && classes[*id].is_concrete_method());
    if is_mapped_by_getters {
        super::views::show_any(body, object);
    }
    if is_mapped_by_getters || matches!(source, Source::Bound) {
        supply.bind(body, object, class);
    }
}
