//! The application, as opposed to its libraries.

use rustc_hash::FxHashSet;

use super::{Facts, Method, Type};

impl Facts {
    /// The application's classes. It is empty where the facts mark no application.
    pub(crate) fn application_classes(&self) -> FxHashSet<Type> {
        self.application_type.iter().map(|row| row.0).collect()
    }

    /// The methods that those classes declare.
    pub(crate) fn application_methods(&self) -> FxHashSet<Method> {
        let classes = self.application_classes();
        self.method_owner.iter().filter(|row| classes.contains(&row.1)).map(|row| row.0).collect()
    }
}
