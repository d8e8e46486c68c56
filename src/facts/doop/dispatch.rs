//! Lookup rows. The engine inherits them, so beyond the definitions only Java's exceptions to that need rows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Access, Classes, Declaration};
use super::spelling::package;
use crate::facts::{Facts, Method, Signature, Type};

impl Classes {
    pub fn add_dispatch(&self, facts: &mut Facts) {
        for (type_, class) in self.classes.iter() {
            for (method, declaration) in self.definitions(type_) {
                facts.lookup.push((type_, declaration.signature, method));
                self.add_not_overridden(declaration, facts);
            }
            if !class.is_interface && !class.interfaces.is_empty() {
                self.add_choices_among_defaults(type_, facts);
            }
        }
    }

    /// A package-private method is overridden only from its own package, so it may still run for this class.
    fn add_not_overridden(&self, definition: Declaration, facts: &mut Facts) {
        let mut packages = Vec::new();
        for (method, above) in self.inherited(definition.owner, definition.signature) {
            let home = package(&facts.names.types[above.owner]);
            let is_hidden = above.access == Access::Package && !packages.is_empty() && !packages.contains(&home);
            if is_hidden && above.is_virtual() && !above.is_abstract {
                facts.lookup.push((definition.owner, definition.signature, method));
            }
            if above.is_virtual() {
                packages.push(home);
            }
        }
    }

    /// A superclass's method wins over a default method, and a subinterface's over its parents' (JVMS 5.4.6).
    fn add_choices_among_defaults(&self, class: Type, facts: &mut Facts) {
        let mut defaults: FxHashMap<Signature, Vec<(Method, Type)>> = FxHashMap::default();
        for (method, default) in self.superinterfaces(class).into_iter().flat_map(|parent| self.definitions(parent)) {
            defaults.entry(default.signature).or_default().push((method, default.owner));
        }
        for (signature, candidates) in defaults {
            match self.inherited(class, signature).find(|(_, declaration)| declaration.is_virtual()) {
                Some((_, declaration)) if declaration.owner == class || declaration.is_abstract => {}
                Some((method, _)) => facts.lookup.push((class, signature, method)),
                None => {
                    let above: FxHashSet<_> =
                        candidates.iter().flat_map(|&(_, owner)| self.superinterfaces(owner)).collect();
                    let most_specific = candidates.iter().filter(|(_, owner)| !above.contains(owner));
                    facts.lookup.extend(most_specific.map(|&(method, _)| (class, signature, method)));
                }
            }
        }
    }
}
