//! The supertypes and subtypes of a class. Classes may extend each other in a cycle.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ClassId, Classes, Flags, OBJECT, Origin};
use crate::error::{Error, Result};
use crate::facts::Id;
use crate::groups::{Groups, grouped};
use crate::jvm::class_file::Malformed;
use crate::walk::reach;

/// Each class keeps a list of its supertypes, so a chain takes the square of its length in memory.
const MAX_SUPERTYPES: usize = 10_000;

/// Some concrete classes, by each type that they have.
pub(in crate::jvm) type Subtypes = Groups<ClassId, ClassId>;

#[derive(Default)]
pub(super) struct SubtypeIndex {
    direct: FxHashMap<ClassId, Vec<ClassId>>,
    concrete: FxHashSet<ClassId>,
}

impl Classes {
    /// Loads the application's classes and their supertypes, on all cores.
    pub fn load_application(&self) -> Result<()> {
        let extended: FxHashSet<_> = self.application.par_iter().flat_map_iter(|&it| self[it].supertypes()).collect();
        // From the lowest classes, too deep a hierarchy shows at once.
        let (upper, lowest): (Vec<ClassId>, Vec<ClassId>) =
            self.application.iter().partition(|&it| extended.contains(it));
        for classes in [lowest, upper] {
            if let Some(&class) = classes.par_iter().find_first(|&&it| self.ancestors(it).len() > 1 + MAX_SUPERTYPES) {
                return Err(self.too_many_supertypes(class));
            }
        }
        self.check()
    }

    fn too_many_supertypes(&self, class: ClassId) -> Error {
        let place = self[class].file.as_ref().map_or(&self[class].name, |file| &file.place);
        Malformed::beyond(MAX_SUPERTYPES, "this class has more supertypes than").at(place)
    }

    /// The class itself and all its supertypes, nearest first. Beyond the limit, [`Classes::check`] fails.
    pub fn ancestors(&self, class: ClassId) -> &[ClassId] {
        self.slots[class.index()].ancestors.get_or_init(|| {
            let mut followed = 0..=MAX_SUPERTYPES;
            let ancestors = reach([class], |it| followed.next().map(|_| self[it].supertypes()).into_iter().flatten());
            if ancestors.len() > 1 + MAX_SUPERTYPES {
                self.errors.push(self.too_many_supertypes(class));
            }
            ancestors.into()
        })
    }

    pub fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        self.ancestors(class).contains(&of)
    }

    /// The same, for a supertype with that internal name.
    pub fn is_a(&self, class: ClassId, name: &str) -> bool {
        self.is_subtype(class, self.named(name))
    }

    /// The class itself and its superclasses, upwards. It ends even if the classes extend each other.
    pub fn superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self[class].superclass).take(self.ancestors(class).len())
    }

    /// The nearest of the class and its supertypes that was not found.
    pub fn missing_ancestor(&self, class: ClassId) -> Option<ClassId> {
        let find = || self.ancestors(class).iter().copied().find(|&ancestor| self[ancestor].origin == Origin::Missing);
        *self.slots[class.index()].missing_ancestor.get_or_init(find)
    }

    /// The application and library classes of that type that can have instances, sorted by name.
    /// The first call reads every library class, so prefer [`Classes::application_subtypes`] where that will do.
    pub fn concrete_subtypes(&self, of: ClassId) -> Vec<ClassId> {
        let index = self.subtypes.get_or_init(|| self.index_subtypes());
        let mut concrete = reach([of], |class| index.direct.get(&class).into_iter().flatten().copied());
        concrete.retain(|class| index.concrete.contains(class));
        concrete.sort_unstable_by_key(|&class| self.internal_name(class));
        concrete
    }

    /// The application's classes of that type that can have instances, in the order of the class path.
    pub fn application_subtypes(&self, of: ClassId) -> impl Iterator<Item = ClassId> {
        self.application_subtypes.get_or_init(|| self.subtypes_among(&self.application)).of(&of).iter().copied()
    }

    pub fn subtypes_among(&self, classes: &[ClassId]) -> Subtypes {
        let concrete = classes.iter().filter(|&&class| self[class].is_concrete());
        grouped(concrete.flat_map(|&class| self.ancestors(class).iter().map(move |&ancestor| (ancestor, class))))
    }

    /// Keeps no library class in memory.
    fn index_subtypes(&self) -> SubtypeIndex {
        let mut index = SubtypeIndex::default();
        let mut in_jdk = FxHashSet::default();
        for (class, source) in self.outside_jdk() {
            let Some(file) = self.or_leave_out(source.load()) else { continue };
            let declaration = file.declaration().map_err(|malformed| malformed.at(&file.place));
            let Some(declaration) = self.or_leave_out(declaration) else { continue };
            if file.name != self.internal_name(class) {
                continue;
            }
            index.concrete.extend((!declaration.flags.intersects(Flags::ABSTRACT | Flags::INTERFACE)).then_some(class));
            let named = declaration.superclass.iter().chain(&declaration.interfaces).map(|name| self.named(name));
            // A missing superclass cannot lead to the root.
            for supertype in named.chain([self.named(OBJECT)]) {
                index.direct.entry(supertype).or_default().push(class);
                if self.origin(supertype) == Origin::Jdk && in_jdk.insert(supertype) {
                    for &ancestor in &self.ancestors(supertype)[1..] {
                        index.direct.entry(ancestor).or_default().push(supertype);
                    }
                }
            }
        }
        index
    }
}
