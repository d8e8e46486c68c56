//! The operations that reflective models add to a body, and what a body already knows of its values.

use std::iter::successors;

use super::aspects::Aspect;
use super::relays::{Action, ClassAction};
use super::subjects::{Members, Subject, View};
use crate::facts::Id;
use crate::facts::lambda::BOXES;
use crate::jvm::body::{BodyBuilder, Call, Inputs, Op, Value};
use crate::jvm::classes::{ClassId, MemberId};
use crate::jvm::descriptor;
use crate::jvm::models::static_source;
use crate::jvm::models::synthetic::{ANY, call_of, hidden_field};

/// How far a value is followed back, so that long expressions cost little.
const MOST_MERGES: usize = 32;
const MOST_NODES: usize = 2048;

/// A field in which the models keep what the JDK would.
#[derive(Clone, Copy)]
pub(super) enum Kept {
    /// Static: the classes of beans.
    Introspected,
    /// Static: the objects in any object stream.
    Serialized,
    /// Of a method handle: the arguments that it is bound to.
    Bound,
    /// Of a method handle: the handles that it is combined with.
    Partners,
    /// Of a method handle: what passes through it, for its partners.
    Carried,
}

impl BodyBuilder<'_> {
    pub(in crate::jvm) fn constant(&mut self, subject: Subject) -> Value {
        self.add(Op::Reflective(Box::new(subject), false), &[])
    }

    /// A constant that the program has asked for by name.
    pub(super) fn loaded(&mut self, subject: Subject) -> Value {
        self.add(Op::Reflective(Box::new(subject), true), &[])
    }

    /// A `Class` object that may be any class.
    pub(in crate::jvm) fn unknown_class(&mut self) -> Value {
        self.constant(Subject::UnknownClass)
    }

    /// A constant method handle.
    pub(in crate::jvm) fn method_handle(&mut self, member: MemberId, writes_field: bool) -> Value {
        self.loaded(Subject::Members(Members::one(member, if writes_field { View::Setter } else { View::Handle })))
    }

    /// Looks through the merges that only carry the stack past a conditional expression. Those of local variables
    /// have no inputs yet.
    pub(in crate::jvm) fn definition(&self, value: Value) -> Value {
        let first_input = |value: &Value| match (&self.graph.ops[value.index()], &self.graph.inputs[value.index()][..])
        {
            (Op::Merge, &[first, ..]) if first < *value => Some(first),
            _ => None,
        };
        if first_input(&value).is_none() {
            return value;
        }
        let earliest = |value| successors(Some(value), first_input).take(MOST_MERGES + 2).last().unwrap_or(value);
        let (found, mut merges, mut seen) = (earliest(value), vec![value], Vec::new());
        while let Some(merge) = merges.pop() {
            if merge != found && !seen.contains(&merge) {
                if earliest(merge) != found || seen.len() == MOST_MERGES {
                    return value;
                }
                seen.push(merge);
                merges.extend(&self.graph.inputs[merge.index()]);
            }
        }
        found
    }

    pub(super) fn subject(&self, value: Value) -> Option<&Subject> {
        let mut node = self.definition(value).index();
        if self.graph.ops[node] == Op::Computed {
            node = self.graph.inputs[node][0].index();
        }
        if let Op::Reflective(subject, _) = &self.graph.ops[node] { Some(subject) } else { None }
    }

    /// The text of a value that is plainly a string constant.
    pub(in crate::jvm) fn constant_text(&self, value: Value) -> Option<&str> {
        if let Subject::Text(text) = self.subject(value)? { Some(text) } else { None }
    }

    /// The class of a value that is plainly a class literal.
    pub(in crate::jvm) fn constant_class(&self, value: Value) -> Option<ClassId> {
        if let Subject::Class(class) = self.subject(value)? { Some(*class) } else { None }
    }

    /// The descriptor of the type, if the value is plainly `int.class` or the like. That is compiled as `Integer.TYPE`.
    pub(in crate::jvm) fn primitive_class(&self, value: Value) -> Option<String> {
        let field = static_source(self, value).filter(|&field| *self.classes[field].name == *"TYPE")?;
        let wrapper = self.classes[field.class].name.strip_prefix("java.lang.")?;
        BOXES.into_iter().find(|row| row.1 == wrapper).map(|(primitive, _)| descriptor::unspell_type(primitive))
    }

    /// The elements of an array that was just made and filled, as for variable arguments. `null` has none.
    pub(super) fn listed(&self, array: Value) -> Option<Vec<Value>> {
        self.listed_before(array, Value::new(self.graph.ops.len()))
    }

    /// The same, as it was when the node `end` was added.
    pub(super) fn listed_before(&self, array: Value, end: Value) -> Option<Vec<Value>> {
        let array = self.definition(array);
        if array == Value::NONE {
            return Some(Vec::new());
        }
        let length = self.fills.length_if_filled(array)?;
        let stored = |(op, inputs): (&Op, &[Value])| {
            (matches!(op, Op::ArrayStore) && self.definition(inputs[0]) == array).then(|| inputs[1])
        };
        self.uses(array, end)?.map(stored).collect::<Option<Vec<_>>>().filter(|elements| elements.len() == length)
    }

    /// The statements before the node `end` that use a new object, unless that was made too long before.
    pub(super) fn uses(&self, object: Value, end: Value) -> Option<impl Iterator<Item = (&Op, &[Value])>> {
        let nodes = Some(object.index()..end.index()).filter(|nodes| nodes.len() <= MOST_NODES)?;
        let statements = nodes.map(move |node| (&self.graph.ops[node], &self.graph.inputs[node][..]));
        Some(statements.filter(move |(op, inputs)| {
            !matches!(op, Op::Merge) && inputs.iter().any(|&input| self.definition(input) == object)
        }))
    }

    pub(super) fn aspect(&mut self, aspect: Aspect, of: Value) -> Value {
        self.add(Op::Reflect(Box::new(aspect)), &[of])
    }

    /// `value.getClass()`.
    pub(in crate::jvm) fn class_of(&mut self, value: Value) -> Value {
        self.aspect(Aspect::Class { in_jdk: self.in_jdk() }, value)
    }

    /// Runs the relay of each object in `subjects`, at the site of the replaced call `at` or else at a new one.
    pub(super) fn for_each(&mut self, action: Action, subjects: Value, with: [Value; 2], at: Option<Value>) -> Value {
        let channel = self.channel();
        self.add(Op::Each { action, channel, at }, &[subjects, with[0], with[1]])
    }

    /// Runs the method that `action` writes for each class in `classes` that is the application's or that some
    /// constant names, and gives their results.
    pub(in crate::jvm) fn for_each_class(
        &mut self,
        action: &'static ClassAction,
        classes: Value,
        with: [Value; 2],
    ) -> Value {
        self.for_each(Action::OnNamedClass(action), classes, with, None)
    }

    /// A call whose callee counts as run and is not translated, since a model does its work.
    pub(in crate::jvm) fn replace(&mut self, call: Call, receiver: Value) -> Value {
        self.add(Op::Replaced(call), &[receiver])
    }

    /// The same for a look-up by name. Outside the JDK it keeps the names that are no constants, as taint may reach them.
    pub(super) fn replace_look_up(&mut self, call: Call, inputs: &[Value]) -> Value {
        let arguments = descriptor::parameters(&self.classes[call.method].descriptor).zip(&inputs[1..]);
        let names = arguments.map(|(type_, &name)| {
            let is_kept = type_ == "Ljava/lang/String;" && !self.in_jdk() && self.constant_text(name).is_none();
            if is_kept { name } else { Value::NONE }
        });
        let inputs: Inputs = [inputs[0]].into_iter().chain(names).collect();
        self.add(Op::Replaced(call), &inputs)
    }

    /// Those of `value` that fit a descriptor.
    pub(super) fn fitting(&mut self, value: Value, descriptor: &str) -> Value {
        match self.classes.described(descriptor) {
            Some(_) if descriptor == ANY => value,
            Some(class) => self.add(Op::Filter(class), &[value]),
            None => Value::NONE,
        }
    }

    /// `value`, or a box if the descriptor is a primitive's.
    pub(super) fn boxed(&mut self, value: Value, descriptor: &str) -> Value {
        match BOXES.iter().find(|(primitive, _)| *primitive == descriptor::spelled_type(descriptor)) {
            Some((_, class)) => self.supplied("boxed", self.classes.named(&format!("java/lang/{class}"))),
            None => value,
        }
    }

    /// Throws an exception without running its constructor, and gives it.
    pub(super) fn raise(&mut self, class: &str) -> Value {
        let exception = self.supplied("thrown", self.classes.named(class));
        self.throw(exception);
        exception
    }

    /// Calls the method of `class` with a signature such as `run()V`.
    pub(super) fn call_on(&mut self, class: ClassId, signature: &str, inputs: &[Value]) -> Value {
        self.call(call_of(self.classes, class, signature), inputs)
    }

    pub(super) fn kept(&self, field: Kept) -> MemberId {
        let name = match field {
            Kept::Introspected => "introspected",
            Kept::Serialized => "serialized",
            Kept::Bound => "boundArguments",
            Kept::Partners => "partnerHandles",
            Kept::Carried => "carriedValues",
        };
        hidden_field(self.classes, name)
    }
}
