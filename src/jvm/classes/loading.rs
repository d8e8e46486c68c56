//! Makes the class behind a name: from its file, as an array, or as a missing class.

use super::{CONSTRUCTOR, Class, ClassId, Classes, Content, Flags, Member, OBJECT, Origin, Slot};
use crate::error::Result;
use crate::jvm::class_path::Source;
use crate::jvm::descriptor;

const ARRAY_INTERFACES: [&str; 2] = ["java/lang/Cloneable", "java/io/Serializable"];

impl Classes {
    pub(super) fn load(&self, slot: &Slot) -> Class {
        let name = &*slot.name;
        if let Some((origin, source)) = &slot.source
            && let Some(class) = self.or_report(self.read(name, *origin, source)).flatten()
        {
            return class;
        }
        let object = self.named(OBJECT);
        // Without a JDK, the roots of the hierarchy are still known: otherwise no cast could filter anything.
        if name == OBJECT {
            let constructor = Member::new(CONSTRUCTOR, "()V", Flags::PUBLIC, Content::Model(Box::new(|_| {})));
            let clone = Member::new("clone", "()Ljava/lang/Object;", Flags::PROTECTED | Flags::NATIVE, Content::None);
            Class { members: vec![constructor, clone], ..Class::new(name, Origin::Jdk, None) }
        } else if ARRAY_INTERFACES.contains(&name) {
            Class {
                flags: Flags::PUBLIC | Flags::INTERFACE | Flags::ABSTRACT,
                ..Class::new(name, Origin::Jdk, Some(object))
            }
        } else if name.starts_with('[') && descriptor::is_of_field(name) {
            self.array(name, object)
        } else {
            Class::new(name, Origin::Missing, Some(object))
        }
    }

    fn array(&self, name: &str, object: ClassId) -> Class {
        let component = self.described(&name[1..]);
        let covariant = component.into_iter().flat_map(|component| self[component].supertypes());
        let mut interfaces: Vec<_> = covariant.map(|supertype| self.array_of(supertype)).collect();
        if interfaces.is_empty() {
            interfaces.extend(ARRAY_INTERFACES.map(|interface| self.named(interface)));
        }
        let is_missing = component.is_some_and(|component| self[component].origin == Origin::Missing);
        let origin = if is_missing { Origin::Missing } else { Origin::Jdk };
        Class { interfaces, component, ..Class::new(name, origin, Some(object)) }
    }

    /// `None` where the file holds another class than its path says, which the JVM would not find either.
    fn read(&self, name: &str, origin: Origin, source: &Source) -> Result<Option<Class>> {
        let file = source.load()?;
        let declaration = file.declaration().map_err(|malformed| malformed.at(&file.place))?;
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        let source_path =
            declaration.source_file.map_or_else(|| format!("{name}.class"), |file| [folder, &file].concat());
        Ok((file.name == name).then(|| Class {
            flags: declaration.flags,
            interfaces: declaration.interfaces.iter().map(|interface| self.named(interface)).collect(),
            members: declaration.members,
            source_path: Some(source_path),
            file: Some(file.clone()),
            ..Class::new(name, origin, declaration.superclass.map(|superclass| self.named(&superclass)))
        }))
    }
}
