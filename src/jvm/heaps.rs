//! Which allocations and constants get an object of their own.
//!
//! The application's are all distinct. A library's strings, string builders and exceptions are many, flow
//! everywhere and tell little apart, so there is one object for each of those types.

use super::body::{BodyBuilder, Op, Value};
use super::classes::{ClassId, Origin};
use super::reflection::Subject;

impl BodyBuilder<'_> {
    /// `new`, without the constructor's call.
    pub fn allocate(&mut self, class: ClassId) -> Value {
        let classes = self.classes;
        let name = &*classes[class].name;
        // A library's optional dependency. Its object would have no methods, yet pass every cast and get every field.
        let is_optional =
            classes[class].origin == Origin::Missing && !name.starts_with("java.") && !name.ends_with("[]");
        if is_optional && self.origin() == Origin::Library {
            return Value::NONE;
        }
        let is_merged = self.origin() != Origin::Application
            && (matches!(name, "java.lang.String" | "java.lang.StringBuilder" | "java.lang.StringBuffer")
                || classes.superclasses(class).any(|superclass| classes[superclass].name == "java.lang.Throwable"));
        self.add(if is_merged { Op::Shared(format!("<merged {name}>").into(), class) } else { Op::New(class) }, &[])
    }

    /// A string constant. The JVM interns them, so equal constants are one object.
    pub fn text(&mut self, text: &str) -> Value {
        self.constant(Subject::Text(text.into()))
    }

    /// `class.class`.
    pub fn class_object(&mut self, class: ClassId) -> Value {
        self.constant(Subject::Class(class))
    }

    /// An object that the JVM or an unknown caller makes, named for its `role` and class.
    pub fn supplied(&mut self, role: &str, class: ClassId) -> Value {
        self.add(Op::Initialize(class), &[]);
        self.add(Op::Shared(format!("<{role} {}>", self.classes[class].name).into(), class), &[])
    }
}
