//! Which code gets an answer about which class.
//!
//! Without contexts, shared maps and string methods hand most names and classes to every reflective call. Answering
//! them all would run every library, so outside the application a name or class counts only near where it is written.

use std::fmt;

use super::catalog::{Catalog, EntryId};
use super::guesses::says_nothing;
use super::lookup::{Name, Query};
use super::subjects::Sort;
use crate::jvm::classes::{ClassId, Classes, Origin};

/// The application as a whole, or one package outside it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::jvm) enum Region {
    Application,
    Library(Box<str>),
    Jdk(Box<str>),
}

impl Region {
    pub(super) fn of(classes: &Classes, class: ClassId) -> Region {
        match classes[class].origin {
            Origin::Application => Region::Application,
            Origin::Jdk => Region::Jdk(classes[class].package().into()),
            Origin::Library | Origin::Missing => Region::Library(classes[class].package().into()),
        }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Region::Application => out.write_str("the application"),
            Region::Library(package) => write!(out, "library package {package}"),
            Region::Jdk(package) => write!(out, "JDK package {package}"),
        }
    }
}

/// A library class whose supertype is missing cannot be loaded.
pub(super) fn can_load(classes: &Classes, class: ClassId) -> bool {
    classes[class].origin == Origin::Application || classes.missing_ancestor(class).is_none()
}

impl Catalog {
    /// Whether code in `asker` finds `class` by a name that matches it.
    pub(super) fn is_found(&self, classes: &Classes, name: EntryId, class: ClassId, asker: &Region) -> bool {
        let writers = &self.entries[name].writers;
        let Region::Jdk(package) = asker else {
            return writers.contains(asker)
                || writers.contains(&Region::Application)
                || classes.origin(class) == Origin::Application;
        };
        let services = &self.security_services;
        if writers.contains(asker) {
            return !package.starts_with("sun.security.") || **package == *"sun.security.x509" && !services.is_empty();
        }
        if classes.origin(class) == Origin::Jdk {
            return **package == *"java.security"
                && !services.is_empty()
                && classes.ancestors(class).iter().any(|parent| services.contains(parent));
        }
        // The JDK can use the program's class only through a type of its own.
        let is_socket = |&parent: &ClassId| classes[parent].package() == &**package && !says_nothing(&classes[parent]);
        classes.ancestors(class).iter().any(is_socket)
    }

    /// Whether a query is answered for a class: for a name that is known, and for all members at once.
    pub(super) fn is_answered(&self, classes: &Classes, of: EntryId, class: ClassId, query: &Query) -> (bool, bool) {
        let (entry, origin) = (&self.entries[of], classes[class].origin);
        let is_near = entry.mention.by_application || self.allocated_by_application.contains(&class);
        let (is_literal, is_constructor) = (matches!(query.name, Name::Is(_)), query.sort == Sort::Constructor);
        let is_loaded = entry.mention.is_loaded;
        match (origin, &query.jdk_asker) {
            _ if !can_load(classes, class) => (false, false),
            (_, Some(asker)) => {
                let is_own = entry.writers.contains(asker);
                (is_literal && (origin == Origin::Application || is_own), is_constructor && is_own)
            }
            // Objects with a missing supertype pass every cast, so they are not made on the off chance.
            (Origin::Application, None) => {
                (true, !is_constructor || is_near || is_loaded || classes.missing_ancestor(class).is_none())
            }
            (Origin::Library, None) => (is_literal || is_near, is_near || is_constructor && is_loaded),
            (_, None) => {
                let is_common = matches!(classes[class].package(), "java.lang" | "java.util");
                (is_near || is_literal && (is_common || is_loaded), is_constructor && is_near)
            }
        }
    }
}
