//! What is known of one class and its members, whether they come from a file or from a model.

use std::sync::{Arc, OnceLock};

use super::{ClassId, Flags};
use crate::jvm::body::BodyBuilder;
use crate::jvm::bytecode::Slot;
use crate::jvm::class_file::ClassFile;
use crate::jvm::descriptor;
use crate::jvm::models::Assignments;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(in crate::jvm) enum Origin {
    Application,
    Library,
    Jdk,
    /// Not found, or an array of such a class.
    Missing,
}

/// Writes the body of a synthetic method.
pub(in crate::jvm) type Model = Box<dyn Fn(&mut BodyBuilder<'_>) + Send + Sync>;

pub(in crate::jvm) enum Content {
    None,
    /// The position of the method in its class file.
    Bytecode(usize),
    Model(Model),
    /// The constant that a static string field starts with.
    Text(Box<str>),
}

pub(in crate::jvm) struct Member {
    pub name: Box<str>,
    pub descriptor: Box<str>,
    pub flags: Flags,
    pub content: Content,
    /// The local that the method always returns, once someone has asked.
    pub returned_slot: OnceLock<Option<Slot>>,
}

impl Member {
    pub fn new(name: &str, descriptor: &str, flags: Flags, content: Content) -> Member {
        Member { name: name.into(), descriptor: descriptor.into(), flags, content, returned_slot: OnceLock::new() }
    }

    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether this is a method that can run.
    pub fn is_concrete_method(&self) -> bool {
        self.descriptor.starts_with('(') && !self.is(Flags::ABSTRACT)
    }
}

pub(in crate::jvm) struct Class {
    /// As facts spell it: `a.B$C[]`.
    pub name: String,
    pub origin: Origin,
    pub flags: Flags,
    pub superclass: Option<ClassId>,
    /// For an array, all its other direct supertypes.
    pub interfaces: Vec<ClassId>,
    /// The type of an array's elements, if they are references.
    pub component: Option<ClassId>,
    pub members: Vec<Member>,
    pub file: Option<Arc<ClassFile>>,
    /// Such as `a/B.java`.
    pub source_path: Option<String>,
    /// What its initialiser assigns, once someone has asked.
    pub assignments: OnceLock<Box<Assignments>>,
}

impl Class {
    /// A public class without members, to be filled in.
    pub fn new(internal_name: &str, origin: Origin, superclass: Option<ClassId>) -> Class {
        Class {
            name: descriptor::spell_class(internal_name),
            origin,
            flags: Flags::PUBLIC,
            superclass,
            interfaces: Vec::new(),
            component: None,
            members: Vec::new(),
            file: None,
            source_path: None,
            assignments: OnceLock::new(),
        }
    }

    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether the class can have instances of its own.
    pub fn is_concrete(&self) -> bool {
        !self.is(Flags::ABSTRACT | Flags::INTERFACE)
    }

    pub fn package(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(package, _)| package)
    }

    pub fn supertypes(&self) -> impl Iterator<Item = ClassId> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }
}
