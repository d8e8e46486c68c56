//! Strings as names: constants, concatenations and the words in resource files.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::aspects::Aspect;
use super::nearness::Region;
use super::subjects::Subject;
use crate::facts::Id;
use crate::jvm::body::{BodyBuilder, Call, Op, Value};
use crate::jvm::classes::{CONSTRUCTOR, ClassId, Classes, Origin, STRING};
use crate::jvm::descriptor;

/// The one object for the string constants of libraries that name nothing.
pub(super) const OTHER_CONSTANTS: &str = "<string constant>";
/// A pattern that matches more classes says nothing about them.
const MOST_MATCHES: usize = 256;
/// Each `text += text` doubles a pattern. A longer one counts as an unknown string.
const LONGEST_PATTERN: usize = 1024;
/// Resources of libraries that name more library classes describe a framework, of which a program uses a small part.
const MOST_IN_LIBRARY_RESOURCES: usize = 64;

/// A name in which `*` stands for any text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) struct Pattern(Arc<str>);

/// A piece of a concatenated string.
pub(in crate::jvm) enum Piece<'a> {
    Constant(&'a str),
    Computed(Value),
}

impl Pattern {
    pub(super) fn new(pattern: &str) -> Pattern {
        Pattern(pattern.into())
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        crate::wildcard::matches(&self.0, name)
    }

    pub(super) fn is_open_ended(&self) -> bool {
        self.0.ends_with('*')
    }

    pub(super) fn may_name_member(&self) -> bool {
        !self.0.contains('.')
    }

    /// The classes that match, or `None` if they are too many. The JDK's match only where a package is given.
    pub(super) fn classes(&self, classes: &Classes) -> Option<Vec<ClassId>> {
        let internal = Pattern::new(&self.0.replace('.', "/"));
        let prefix = internal.0.split('*').next().unwrap_or_default();
        let is_offered = |&class: &ClassId| prefix.contains('/') || classes.origin(class) != Origin::Jdk;
        let matches = |&class: &ClassId| internal.matches(classes.internal_name(class));
        let found = classes.starting_with(prefix).filter(is_offered).filter(matches);
        let found: Vec<_> = found.take(MOST_MATCHES + 1).collect();
        (found.len() <= MOST_MATCHES).then_some(found)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_' | '$')
}

pub(super) fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c != '.' && is_name_character(c))
}

/// The class that `Class.forName` finds by that name.
pub(super) fn class_named(classes: &Classes, name: &str) -> Option<ClassId> {
    if name.starts_with('[') {
        let element = name.trim_start_matches('[');
        let exists = descriptor::class_name(element)
            .map_or(element.len() == 1 && "ZBCSIJFD".contains(element), |class| {
                class.chars().all(is_name_character) && classes.exists(&class.replace('.', "/"))
            });
        return exists.then(|| classes.named(&name.replace('.', "/")));
    }
    name.chars().all(is_name_character).then(|| classes.find(&name.replace('.', "/"))).flatten()
}

/// The application and library classes whose names stand in a text resource, in the order of the files.
pub(super) fn classes_in_resources(classes: &Classes) -> Vec<ClassId> {
    let is_configuration = |name: &str| {
        let is_metadata = ["META-INF/maven/", "META-INF/native-image/"].iter().any(|start| name.starts_with(start));
        !(is_metadata || [".MF", ".SF", ".java", ".html", ".md", "metadata.json"].iter().any(|end| name.ends_with(end)))
    };
    let named_in = |resource| {
        let text = classes.read_resource(resource);
        let words = text.split(|c| !is_name_character(c));
        let words = words.filter(|word| word.contains(char::is_uppercase) || word.contains('.'));
        let named = words.filter_map(|word| class_named(classes, word));
        if text.contains('\0') {
            Vec::new()
        } else {
            named.filter(|&class| classes.origin(class) != Origin::Jdk).collect()
        }
    };
    let files: Vec<_> = classes.resources().filter(|resource| is_configuration(&resource.name)).collect();
    let found: Vec<(Origin, ClassId)> = files
        .into_par_iter()
        .flat_map_iter(|file| named_in(file).into_iter().map(|class| (file.origin, class)))
        .collect();
    let is_own = |&(file, class): &(Origin, ClassId)| [file, classes.origin(class)].contains(&Origin::Application);
    let others: FxHashSet<_> = found.iter().filter(|named| !is_own(named)).map(|named| named.1).collect();
    let counts = |named: &&(Origin, ClassId)| is_own(named) || others.len() <= MOST_IN_LIBRARY_RESOURCES;
    let mut named: Vec<_> = found.iter().filter(counts).map(|named| named.1).collect();
    let mut seen = FxHashSet::default();
    named.retain(|&class| seen.insert(class) && classes.missing_ancestor(class).is_none());
    named
}

impl BodyBuilder<'_> {
    /// The string that joins `pieces`.
    pub(in crate::jvm) fn concatenation(&mut self, pieces: &[Piece<'_>]) -> Value {
        let joined = self.joined_name(pieces).unwrap_or_else(|| self.some_string());
        let computed = |piece: &Piece<'_>| if let Piece::Computed(value) = *piece { Some(value) } else { None };
        self.computed(joined, &pieces.iter().filter_map(computed).collect::<Vec<_>>())
    }

    /// The classes that the strings in `name` name.
    pub(in crate::jvm) fn classes_named(&mut self, name: Value) -> Value {
        self.aspect(Aspect::ClassNamed(Region::of(self.classes, self.method.class)), name)
    }

    /// The concatenation, if its constant pieces say enough about what it may name.
    pub(super) fn joined_name(&mut self, pieces: &[Piece<'_>]) -> Option<Value> {
        let mut joined = String::new();
        for piece in pieces {
            match *piece {
                Piece::Constant(text) => joined.push_str(text.chars().all(is_name_character).then_some(text)?),
                Piece::Computed(value) => match self.subject(value) {
                    Some(Subject::Text(text)) => joined.push_str(text.chars().all(is_name_character).then_some(text)?),
                    Some(Subject::Pattern(pattern)) => joined.push_str(&pattern.0),
                    _ if joined.ends_with('*') => {}
                    _ => joined.push('*'),
                },
            }
            if joined.len() > LONGEST_PATTERN {
                return None;
            }
        }
        // The one name of the JDK that matters and ends in anything, as `InetAddress` completes it.
        if self.in_jdk() && joined == "java.net.*" {
            joined = "java.net.Inet*AddressImpl".to_owned();
        }
        let is_telling = if self.in_jdk() {
            !joined.ends_with('*') && joined.split('*').next().is_some_and(|prefix| prefix.matches('.').count() >= 2)
        } else {
            joined.chars().filter(|c| c.is_alphabetic()).count() >= 2
        };
        is_telling.then(|| self.constant(Subject::Pattern(Pattern::new(&joined))))
    }

    /// What was appended to a string builder, if it is new and nothing else has been done with it.
    pub(super) fn appended(&self, builder: Value) -> Option<Vec<Piece<'static>>> {
        let start = self.definition(builder);
        if !matches!(self.graph.ops[start.index()], Op::New(_) | Op::Shared(..)) {
            return None;
        }
        let mut pieces = Vec::new();
        for (op, inputs) in self.uses(start, Value::new(self.graph.ops.len()))? {
            let Op::Call(call, _) = op else { return None };
            match (&*self.classes[call.method].name, &inputs[1..]) {
                (_, &[piece]) if self.definition(piece) == start => return None,
                (CONSTRUCTOR, [] | [Value::NONE]) => {}
                (CONSTRUCTOR | "append", &[piece]) => pieces.push(Piece::Computed(piece)),
                _ => return None,
            }
        }
        Some(pieces)
    }

    pub(super) fn is_builder(&self, call: Call) -> bool {
        matches!(&*self.classes[call.class].name, "java.lang.StringBuilder" | "java.lang.StringBuffer")
    }

    /// Makes one object of the string constants in a library's method, except those that may name something.
    pub(in crate::jvm) fn merge_idle_constants(&mut self) {
        let classes = self.classes;
        let mut beside_class = FxHashSet::<Value>::default();
        if !self.in_jdk() {
            for (op, inputs) in self.graph.ops.iter().zip(&self.graph.inputs) {
                let takes_name = match op {
                    Op::Call(call, _) => classes[call.method].descriptor.contains("Ljava/lang/Class;"),
                    Op::Reflect(aspect) => **aspect == Aspect::AsName,
                    _ => false,
                };
                beside_class.extend(inputs.iter().filter(|_| takes_name));
            }
        }
        // The descriptors of the JDK's modules name every provider of every service.
        let names_classes = !classes[self.method.class].name.starts_with("jdk.internal.module.SystemModules$");
        let string = classes.named(STRING);
        for (node, op) in self.graph.ops.iter_mut().enumerate() {
            if let Op::Reflective(subject, _) = op
                && let Subject::Text(text) = &**subject
                && !(beside_class.contains(&Value::new(node)) && is_identifier(text))
                && !(names_classes && text.contains('.') && class_named(classes, text).is_some())
            {
                *op = Op::Shared(OTHER_CONSTANTS.into(), string);
            }
        }
    }
}
