//! The objects that `getAnnotation` gives: one for each annotation as it is written, holding its values.

use rustc_hash::FxHashMap;

use super::relays::{Action, ClassAction, Timing};
use super::subjects::Subject;
use crate::jvm::annotations::{Annotation, Element};
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT, Origin};
use crate::jvm::descriptor;

pub(super) const ANNOTATION: &str = "java/lang/annotation/Annotation";

/// The annotations of a subject or of its parameters, with the inherited and the repeated ones.
pub(super) fn written_on(classes: &Classes, subject: &Subject, action: Action) -> Vec<Annotation> {
    let mut found: Vec<Annotation> = match (subject, action) {
        (&Subject::Class(class), Action::Annotations) => {
            let is_inherited = |written: &Annotation| {
                classes
                    .annotations(written.class)
                    .iter()
                    .any(|meta| classes[meta.class].name == "java.lang.annotation.Inherited")
            };
            let inherited = classes.superclasses(class).skip(1).flat_map(|parent| classes.annotations(parent));
            classes.annotations(class).into_iter().chain(inherited.filter(is_inherited)).collect()
        }
        (Subject::Members(members), Action::Annotations) => {
            members.ids.iter().flat_map(|&id| classes.annotations(id)).collect()
        }
        (Subject::Members(members), _) => {
            members.ids.iter().flat_map(|&id| classes.parameter_annotations(id)).flatten().collect()
        }
        _ => Vec::new(),
    };
    let values = found.iter().flat_map(|container| container.values("value"));
    let repeated: Vec<_> = values
        .filter_map(|value| if let Element::Annotation(one) = value { Some(one.clone()) } else { None })
        .collect();
    found.extend(repeated);
    // The JVM skips an annotation whose class is missing.
    found.retain(|written| classes[written.class].origin != Origin::Missing);
    found
}

/// Gives an array of that annotation type, with those of the first argument that fit.
pub(super) static ARRAY_OF: ClassAction = ClassAction {
    name: "annotationArray",
    timing: |classes, class, mention| {
        Timing::Ahead.only_if(mention.is_constant && classes[class].is(Flags::ANNOTATION))
    },
    write: |body, class, [annotations, _]| body.array_holding(body.classes.array_of(class), &[annotations]),
};

fn elements(classes: &Classes, annotation: ClassId) -> impl Iterator<Item = (MemberId, &Member)> {
    classes.members(annotation).filter(|(_, member)| member.is(Flags::ABSTRACT))
}

/// A class with a field and a getter for each element.
fn implementation(classes: &Classes, annotation: ClassId) -> ClassId {
    let name = format!("pointsto/Annotation${}", classes.internal_name(annotation));
    classes.define(&name, || {
        let method = |name, descriptor, write| Member::new(name, descriptor, Flags::PUBLIC, Content::Model(write));
        let own_type = move |body: &mut BodyBuilder<'_>| {
            let class = body.class_object(annotation);
            body.give(class);
        };
        let mut members = vec![method("annotationType", "()Ljava/lang/Class;", Box::new(own_type))];
        for (_, element) in elements(classes, annotation) {
            members.push(Member::new(
                &element.name,
                descriptor::result(&element.descriptor),
                Flags::PRIVATE,
                Content::None,
            ));
            members.push(method(&element.name, &element.descriptor, Box::new(write_getter)));
        }
        Class {
            interfaces: vec![annotation],
            members,
            ..Class::new(&name, Origin::Library, Some(classes.named(OBJECT)))
        }
    })
}

fn field_of(classes: &Classes, implementation: ClassId, element: &Member) -> MemberId {
    classes.resolve_field(implementation, &element.name, descriptor::result(&element.descriptor))
}

fn write_getter(body: &mut BodyBuilder<'_>) {
    let field = field_of(body.classes, body.method.class, &body.classes[body.method]);
    let value = body.add(Op::Load(field), &[body.formals[0]]);
    body.give(value);
}

/// The value of each element that some annotation of a body leaves to its default.
#[derive(Default)]
struct Defaults {
    values: FxHashMap<MemberId, Value>,
    unwritten: Vec<(MemberId, Value)>,
}

impl BodyBuilder<'_> {
    /// The objects for some annotations. They share their defaults, which may hold each other.
    pub(super) fn annotations(&mut self, written: &[Annotation]) -> Vec<Value> {
        let mut defaults = Defaults::default();
        let objects = written.iter().map(|written| self.annotation(written, &mut defaults)).collect();
        while let Some((element, merge)) = defaults.unwritten.pop() {
            if let Some(default) = self.classes.annotation_default(element) {
                let value = self.value_of(element, &default, &mut defaults);
                self.join(merge, value);
            }
        }
        objects
    }

    fn annotation(&mut self, written: &Annotation, defaults: &mut Defaults) -> Value {
        let (classes, class) = (self.classes, implementation(self.classes, written.class));
        let object = self.allocate(class);
        for (id, element) in elements(classes, written.class) {
            let value = match written.elements.iter().find(|(name, _)| **name == *element.name) {
                Some((_, given)) => self.value_of(id, given, defaults),
                None => *defaults.values.entry(id).or_insert_with(|| {
                    let merge = self.merge(&[]);
                    defaults.unwritten.push((id, merge));
                    merge
                }),
            };
            self.add(Op::Store(field_of(classes, class, element)), &[object, value]);
        }
        object
    }

    fn value_of(&mut self, element: MemberId, given: &Element, defaults: &mut Defaults) -> Value {
        let items: Vec<_> = given.items().iter().map(|item| self.element(item, defaults)).collect();
        let (classes, value) = (self.classes, self.merge(&items));
        let declared = descriptor::result(&classes[element].descriptor);
        if declared.starts_with('[') { self.array_holding(classes.named(declared), &[value]) } else { value }
    }

    fn element(&mut self, element: &Element, defaults: &mut Defaults) -> Value {
        match element {
            Element::Primitive | Element::Array(_) => Value::NONE,
            Element::Text(text) => self.text(text),
            // A framework's own annotations name all that it could ever load.
            Element::Class(class) if self.merges_constants => self.class_object(*class),
            Element::Class(class) => self.loaded(Subject::Class(*class)),
            Element::Annotation(nested) => self.annotation(nested, defaults),
            Element::Enum(class, name) => {
                let constant = self.classes.members_named(*class, name).find(|(_, member)| member.is(Flags::ENUM));
                constant.map_or(Value::NONE, |(constant, _)| self.get_field(constant, Value::NONE))
            }
        }
    }
}
