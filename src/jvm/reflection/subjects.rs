//! What an object can stand for: a name, a class or some members.

use std::fmt;
use std::sync::Arc;

use super::names::Pattern;
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Member, MemberId, Origin, STRING};
use crate::jvm::descriptor;

const CLASS: &str = "java/lang/Class";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Subject {
    Text(Arc<str>),
    /// A concatenation, of which only the constant pieces are known.
    Pattern(Pattern),
    UnknownText,
    Class(ClassId),
    UnknownClass,
    Members(Members),
    UnknownMember(Sort, View),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Sort {
    Method,
    Constructor,
    Field,
}

/// The kind of object through which a program holds a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum View {
    /// A `Method`, `Constructor` or `Field`.
    Plain,
    /// A method handle that calls the member, or reads it if it is a field.
    Handle,
    /// A method handle that calls without dispatch.
    Special,
    /// A method handle that writes a field.
    Setter,
    RecordComponent,
}

/// Members of one sort that one class declares. All that a wildcard picks are one object, which keeps sets small.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) struct Members {
    /// Never empty.
    pub ids: Arc<[MemberId]>,
    /// How they were picked, if they are several.
    pub picked_by: Option<Arc<str>>,
    pub view: View,
}

/// Questions and actions each concern one of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Names,
    Classes,
    Members,
}

/// How the translated code comes by a class or member. The more directly, the more is worked out about it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::jvm) struct Mention {
    /// By a literal, by name, or as an array's component; not just by `getClass` and the like.
    pub is_constant: bool,
    /// By name, so probably in order to use it.
    pub is_loaded: bool,
    /// The application's own code names it.
    pub by_application: bool,
    /// Only by a name that ends in anything, which is more often a message. Nothing is translated ahead for it.
    pub is_doubtful: bool,
    /// For members: who has looked them up.
    pub for_jdk: bool,
    pub for_program: bool,
}

impl Mention {
    pub(super) const CONSTANT: Mention = Mention {
        is_constant: true,
        is_loaded: false,
        by_application: false,
        is_doubtful: false,
        for_jdk: false,
        for_program: false,
    };
    pub(super) const LOADED: Mention = Mention { is_loaded: true, ..Mention::CONSTANT };

    pub(super) fn and(self, other: Mention) -> Mention {
        Mention {
            is_constant: self.is_constant || other.is_constant,
            is_loaded: self.is_loaded || other.is_loaded,
            by_application: self.by_application || other.by_application,
            is_doubtful: self.is_doubtful && other.is_doubtful,
            for_jdk: self.for_jdk || other.for_jdk,
            for_program: self.for_program || other.for_program,
        }
    }
}

impl Sort {
    pub(super) fn of(member: &Member) -> Sort {
        match member.descriptor.starts_with('(') {
            true if *member.name == *CONSTRUCTOR => Sort::Constructor,
            true => Sort::Method,
            false => Sort::Field,
        }
    }

    pub(super) fn class_name(self, view: View) -> &'static str {
        match (view, self) {
            (View::Plain, Sort::Method) => "java/lang/reflect/Method",
            (View::Plain, Sort::Constructor) => "java/lang/reflect/Constructor",
            (View::Plain, Sort::Field) => "java/lang/reflect/Field",
            (View::RecordComponent, _) => "java/lang/reflect/RecordComponent",
            (View::Handle | View::Special | View::Setter, _) => "java/lang/invoke/MethodHandle",
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Sort::Method => "method",
            Sort::Constructor => "constructor",
            Sort::Field => "field",
        })
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            View::Plain => "",
            View::Handle => " handle",
            View::Special => " special handle",
            View::Setter => " setter handle",
            View::RecordComponent => " component",
        })
    }
}

impl Members {
    pub(super) fn one(member: MemberId, view: View) -> Members {
        Members { ids: Arc::new([member]), picked_by: None, view }
    }

    pub(super) fn class(&self) -> ClassId {
        self.ids[0].class
    }

    pub(super) fn sort(&self, classes: &Classes) -> Sort {
        Sort::of(&classes[self.ids[0]])
    }
}

impl Subject {
    pub(super) fn topic(&self) -> Topic {
        match self {
            Subject::Text(_) | Subject::Pattern(_) | Subject::UnknownText => Topic::Names,
            Subject::Class(_) | Subject::UnknownClass => Topic::Classes,
            Subject::Members(_) | Subject::UnknownMember(..) => Topic::Members,
        }
    }

    /// Where the class, or the class of the members, comes from.
    pub(super) fn origin(&self, classes: &Classes) -> Origin {
        match self {
            Subject::Class(class) => classes[*class].origin,
            Subject::Members(members) => classes[members.class()].origin,
            _ => Origin::Missing,
        }
    }

    /// The class of the object itself.
    pub(super) fn class_of_object(&self, classes: &Classes) -> ClassId {
        classes.named(match self {
            Subject::Text(_) | Subject::Pattern(_) | Subject::UnknownText => STRING,
            Subject::Class(_) | Subject::UnknownClass => CLASS,
            Subject::Members(members) => members.sort(classes).class_name(members.view),
            Subject::UnknownMember(sort, view) => sort.class_name(*view),
        })
    }

    /// The name of the object.
    pub(super) fn spell(&self, classes: &Classes) -> String {
        match self {
            Subject::Text(text) => format!("\"{text}\""),
            Subject::Pattern(pattern) => format!("<string {pattern}>"),
            Subject::UnknownText => "<unknown string>".to_owned(),
            Subject::Class(class) => format!("<class {}>", classes[*class].name),
            Subject::UnknownClass => "<unknown class>".to_owned(),
            Subject::UnknownMember(sort, view) => format!("<unknown {sort}{view}>"),
            Subject::Members(members) => {
                let first = &classes[members.ids[0]];
                let mut spelled = format!("<{}{} {}: ", Sort::of(first), members.view, classes[members.class()].name);
                match &members.picked_by {
                    Some(query) => spelled.push_str(query),
                    None => descriptor::spell_member(&first.name, &first.descriptor, &mut spelled),
                }
                spelled + ">"
            }
        }
    }
}
