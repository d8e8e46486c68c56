//! Relays: the synthetic methods that carry out an action on one class or member, such as a call or a field's load.

use std::hash::{Hash, Hasher};

use super::annotations;
use super::subjects::{Members, Mention, Sort, Subject, View};
use crate::jvm::body::{BodyBuilder, Call, Inputs, Op, Value};
use crate::jvm::bytecode::Invoke;
use crate::jvm::classes::{Class, ClassId, Classes, Content, Flags, Member, MemberId, OBJECT, Origin};
use crate::jvm::{descriptor, models};

/// Whether a class is one of those that hold a relay each.
pub(in crate::jvm) fn is_relay(class: &Class) -> bool {
    class.name.starts_with("pointsto.Relay$")
}

/// When a relay is translated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::jvm) enum Timing {
    /// The action does nothing to this subject.
    Never,
    /// It is unlikely to run, so it is offered only for classes that the application has or names.
    OnDemand,
    Ahead,
}

/// Something to do with each class that a value holds.
pub(in crate::jvm) struct ClassAction {
    /// No two actions share one.
    pub name: &'static str,
    pub timing: fn(&Classes, ClassId, Mention) -> Timing,
    /// Writes the relay for a class, given the action's two arguments, and gives its result.
    pub write: fn(&mut BodyBuilder<'_>, ClassId, [Value; 2]) -> Value,
}

impl PartialEq for ClassAction {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for ClassAction {}

impl Hash for ClassAction {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
    }
}

/// The comments name each action's two arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Action {
    OnClass(&'static ClassAction),
    /// The same, but not for the many library classes that only `getClass` and the like give.
    OnNamedClass(&'static ClassAction),
    /// The receiver, and all arguments at once. Calls a method or handle.
    Invoke,
    /// Nothing, and all arguments. Constructors mix in caches, so the JDK and the program each run only their own.
    Construct {
        in_jdk: bool,
    },
    /// The base.
    Get,
    /// The base and the value.
    Set,
    Annotations,
    ParameterAnnotations,
}

impl Timing {
    pub(in crate::jvm) fn ahead_if(is_likely: bool) -> Timing {
        if is_likely { Timing::Ahead } else { Timing::OnDemand }
    }

    pub(in crate::jvm) fn only_if(self, applies: bool) -> Timing {
        if applies { self } else { Timing::Never }
    }
}

impl Action {
    pub(in crate::jvm) fn name(self) -> &'static str {
        match self {
            Action::OnClass(action) | Action::OnNamedClass(action) => action.name,
            Action::Invoke => "invoke",
            Action::Construct { in_jdk: false } => "newInstance",
            Action::Construct { in_jdk: true } => "newInstanceForJdk",
            Action::Get => "get",
            Action::Set => "set",
            Action::Annotations => "annotations",
            Action::ParameterAnnotations => "parameterAnnotations",
        }
    }

    pub(super) fn timing(self, classes: &Classes, subject: &Subject, mention: Mention) -> Timing {
        match (self, subject) {
            (Action::OnClass(action), &Subject::Class(class)) => (action.timing)(classes, class, mention),
            (Action::OnNamedClass(action), &Subject::Class(class))
                if mention.is_constant || classes[class].origin == Origin::Application =>
            {
                (action.timing)(classes, class, mention)
            }
            (Action::Annotations | Action::ParameterAnnotations, _) => Timing::Ahead.only_if(
                (subject.origin(classes) != Origin::Jdk || mention.by_application)
                    && !annotations::written_on(classes, subject, self).is_empty(),
            ),
            (_, Subject::Members(members)) => {
                Timing::Ahead.only_if(match (members.view, members.sort(classes), self) {
                    (View::Plain, Sort::Constructor, Action::Construct { in_jdk: true }) => mention.for_jdk,
                    (View::Plain, Sort::Constructor, Action::Construct { in_jdk: false }) => mention.for_program,
                    (View::Plain, Sort::Field, _) => matches!(self, Action::Get | Action::Set),
                    (View::Plain, Sort::Constructor, _) | (View::RecordComponent, ..) => false,
                    _ => self == Action::Invoke,
                })
            }
            _ => Timing::Never,
        }
    }

    pub(super) fn relay(self, classes: &Classes, subject: &Subject) -> MemberId {
        const DESCRIPTOR: &str = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
        let spelled = subject.spell(classes).replace(['<', '>', ':'], "").replace('.', "/");
        let name = format!("pointsto/Relay${spelled}${}", self.name());
        let class = classes.define(&name, || {
            let subject = subject.clone();
            let write = move |body: &mut BodyBuilder<'_>| {
                body.merges_constants = subject.origin(body.classes) != Origin::Application;
                let result = self.write(body, &subject, [body.formals[1], body.formals[2]]);
                body.give(result);
            };
            let relay = Member::new(self.name(), DESCRIPTOR, Flags::STATIC, Content::Model(Box::new(write)));
            Class { members: vec![relay], ..Class::new(&name, Origin::Library, Some(classes.named(OBJECT))) }
        });
        classes.resolve_method(class, self.name(), DESCRIPTOR)
    }

    fn write(self, body: &mut BodyBuilder<'_>, subject: &Subject, [first, second]: [Value; 2]) -> Value {
        let classes = body.classes;
        let results: Vec<_> = match (self, subject) {
            (Action::OnClass(action) | Action::OnNamedClass(action), &Subject::Class(class)) => {
                return (action.write)(body, class, [first, second]);
            }
            (
                Action::Invoke | Action::Construct { .. } | Action::Get | Action::Set,
                Subject::Members(Members { ids, view, .. }),
            ) => {
                let receiver = body.add(Op::Filter(ids[0].class), &[first]);
                let use_member = |&member: &MemberId| match Sort::of(&classes[member]) {
                    Sort::Field if self == Action::Set || *view == View::Setter => {
                        body.set_field(member, receiver, second)
                    }
                    Sort::Field => body.get_field(member, receiver),
                    Sort::Method | Sort::Constructor => body.invoke_member(member, *view, receiver, second),
                };
                ids.iter().map(use_member).collect()
            }
            _ => body.annotations(&annotations::written_on(classes, subject, self)),
        };
        body.merge(&results)
    }
}

impl BodyBuilder<'_> {
    /// Each parameter takes those of `arguments` that fit it.
    pub(super) fn invoke_member(&mut self, method: MemberId, view: View, receiver: Value, arguments: Value) -> Value {
        let (classes, class) = (self.classes, method.class);
        let member = &classes[method];
        let is_constructor = Sort::of(member) == Sort::Constructor;
        let (kind, receiver) = match () {
            () if is_constructor && (!classes[class].is_concrete() || classes[class].is(Flags::ENUM)) => {
                return Value::NONE;
            }
            () if is_constructor => (Invoke::Special, self.supplied("reflective", class)),
            () if member.is(Flags::STATIC) => (Invoke::Static, Value::NONE),
            () if member.is(Flags::PRIVATE) || view == View::Special => (Invoke::Special, receiver),
            () => (Invoke::Virtual, receiver),
        };
        let mut inputs = Inputs::from(&[receiver]);
        inputs.extend(descriptor::parameters(&member.descriptor).map(|parameter| self.fitting(arguments, parameter)));
        // A handle may collect its last arguments in an array.
        if let Some(array) = descriptor::parameters(&member.descriptor).last().filter(|last| last.starts_with('['))
            && view != View::Plain
        {
            let (given, collected) = (inputs[inputs.len() - 1], self.array_holding(classes.named(array), &[arguments]));
            inputs.pop();
            inputs.push(self.merge(&[given, collected]));
        }
        let result = models::call(self, Call { kind, class, method }, &inputs);
        if is_constructor { receiver } else { self.boxed(result, descriptor::result(&member.descriptor)) }
    }

    pub(super) fn get_field(&mut self, field: MemberId, base: Value) -> Value {
        let member = &self.classes[field];
        if member.is(Flags::STATIC) {
            self.add(Op::Initialize(field.class), &[]);
        }
        match descriptor::is_reference(&member.descriptor) {
            true => models::read(self, field, (!member.is(Flags::STATIC)).then_some(base)),
            false => self.boxed(Value::NONE, &member.descriptor),
        }
    }

    fn set_field(&mut self, field: MemberId, base: Value, value: Value) -> Value {
        let member = &self.classes[field];
        let value = self.fitting(value, &member.descriptor);
        if !member.is(Flags::STATIC) {
            self.add(Op::Store(field), &[base, value]);
        } else {
            self.add(Op::Initialize(field.class), &[]);
            // Not even reflection writes a static final field.
            let value = if member.is(Flags::FINAL) { Value::NONE } else { value };
            self.add(Op::StaticStore(field), &[value]);
        }
        Value::NONE
    }
}

pub(super) static INITIALIZE: ClassAction = ClassAction {
    name: "initialize",
    timing: |classes, class, mention| {
        let runs_code = || classes.ancestors(class).iter().any(|&class| classes.initializer(class).is_some());
        Timing::Ahead.only_if(mention.is_loaded && runs_code())
    },
    write: |body, class, _| {
        body.add(Op::Initialize(class), &[]);
        Value::NONE
    },
};

/// Gives the array of an enum's constants.
pub(super) static ENUM_VALUES: ClassAction = ClassAction {
    name: "enumValues",
    timing: |classes, class, _| {
        Timing::Ahead.only_if(classes[class].superclass.is_some_and(|parent| classes[parent].name == "java.lang.Enum"))
    },
    write: |body, class, _| {
        let signature = format!("values(){}", descriptor::array_of(body.classes.internal_name(class)));
        body.call_on(class, &signature, &[Value::NONE])
    },
};
