//! The supertypes and subtypes of a class. Classes may extend each other in a cycle.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ClassId, Classes, Flags, OBJECT, Origin};

#[derive(Default)]
pub(super) struct SubtypeIndex {
    direct: FxHashMap<ClassId, Vec<ClassId>>,
    concrete: FxHashSet<ClassId>,
}

impl Classes {
    /// The class itself and all its supertypes, nearest first.
    pub fn ancestors(&self, class: ClassId) -> &[ClassId] {
        self.slots[class.index()].ancestors.get_or_init(|| {
            let mut ancestors = vec![class];
            let mut visited = 0;
            while let Some(&ancestor) = ancestors.get(visited) {
                for supertype in self[ancestor].supertypes() {
                    if !ancestors.contains(&supertype) {
                        ancestors.push(supertype);
                    }
                }
                visited += 1;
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
        let (mut found, mut unvisited) = (FxHashSet::from_iter([of]), vec![of]);
        while let Some(class) = unvisited.pop() {
            unvisited.extend(index.direct.get(&class).into_iter().flatten().filter(|&&subtype| found.insert(subtype)));
        }
        let mut concrete: Vec<_> = found.into_iter().filter(|class| index.concrete.contains(class)).collect();
        concrete.sort_unstable_by_key(|&class| self.internal_name(class));
        concrete
    }

    /// The application's classes of that type that can have instances, in the order of the class path.
    pub fn application_subtypes(&self, of: ClassId) -> impl Iterator<Item = ClassId> {
        let is_subtype = move |&class: &ClassId| self[class].is_concrete() && self.is_subtype(class, of);
        self.application.iter().copied().filter(is_subtype)
    }

    /// Keeps no library class in memory, and skips those that cannot be read, as the JVM does until one is used.
    fn index_subtypes(&self) -> SubtypeIndex {
        let mut index = SubtypeIndex::default();
        let mut in_jdk = FxHashSet::default();
        for (class, source) in self.outside_jdk() {
            let Ok(file) = source.load() else { continue };
            let Ok(declaration) = file.declaration() else { continue };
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
