//! What the application's constant pools say about its use of code outside it.

use noak::reader::cpool::Item;
use rustc_hash::FxHashMap;

use super::catalog::{self, Effect};
use crate::jvm::class_file::{ClassFile, Constant, Malformed, PoolIndex};
use crate::jvm::classes::{ClassId, Classes, MemberId, Origin};
use crate::jvm::descriptor;

/// The lambdas that implement a method of an interface from outside the JDK.
#[derive(PartialEq)]
pub(super) struct Lambda {
    pub method: MemberId,
    /// The method's descriptor with its type variables filled in.
    pub instantiated: String,
}

#[derive(Default)]
pub(super) struct Mentions {
    /// Whether some method starts a container.
    pub starts_container: bool,
    /// The frameworks' types that are named, and found.
    pub framework_types: Vec<ClassId>,
    lambdas: FxHashMap<ClassId, Vec<Lambda>>,
    /// The methods of missing classes, by name.
    missing: FxHashMap<Box<str>, Vec<MemberId>>,
}

impl Mentions {
    pub fn read(classes: &Classes) -> Mentions {
        let mut mentions = Mentions::default();
        for file in classes.application.iter().filter_map(|&class| classes[class].file.as_deref()) {
            for (index, item) in file.pool().iter_indices() {
                // A bad constant is reported if code that may run uses it.
                _ = match item {
                    Item::MethodRef(_) | Item::InterfaceMethodRef(_) => mentions.method(classes, file, index.into()),
                    Item::InvokeDynamic(_) => mentions.lambda(classes, file, index.into()),
                    Item::Class(_) => file.class_name(index.into()).map(|name| mentions.class(classes, &name)),
                    _ => Ok(()),
                };
            }
        }
        mentions
    }

    fn class(&mut self, classes: &Classes, name: &str) {
        if catalog::is_in_framework_package(name)
            && let Some(class) = classes.find(name)
            && classes.origin(class) != Origin::Jdk
            && !self.framework_types.contains(&class)
        {
            self.framework_types.push(class);
        }
    }

    fn method(&mut self, classes: &Classes, file: &ClassFile, index: PoolIndex) -> Result<(), Malformed> {
        let method = file.method(index)?;
        let class = classes.named(&method.class);
        if classes.origin(class) == Origin::Jdk {
            return Ok(());
        }
        self.starts_container |= catalog::effect(&method.class, &method.name) == Some(Effect::StartsContainer);
        if classes.origin(class) != Origin::Library && classes.missing_ancestor(class).is_some() {
            let resolved = classes.resolve_method(class, &method.name, &method.descriptor);
            let known = self.missing.entry(method.name.into()).or_default();
            if classes[resolved.class].origin == Origin::Missing && !known.contains(&resolved) {
                known.push(resolved);
            }
        }
        Ok(())
    }

    fn lambda(&mut self, classes: &Classes, file: &ClassFile, index: PoolIndex) -> Result<(), Malformed> {
        let site = file.call_site(index)?;
        let interface = classes.described(descriptor::result(&site.descriptor));
        if let Some(interface) = interface.filter(|&interface| classes.origin(interface) != Origin::Jdk)
            && let &[erased, _, instantiated, ..] = &site.arguments[..]
            && let Constant::MethodType(erased) = file.constant(erased)?
            && let Constant::MethodType(instantiated) = file.constant(instantiated)?
        {
            let method = classes.resolve_method(interface, &site.name, &erased);
            let lambda = Lambda { method, instantiated: instantiated.into_owned() };
            let known = self.lambdas.entry(interface).or_default();
            if !known.contains(&lambda) {
                known.push(lambda);
            }
        }
        Ok(())
    }

    pub fn lambdas(&self, interface: ClassId) -> &[Lambda] {
        self.lambdas.get(&interface).map_or(&[], Vec::as_slice)
    }

    /// The methods of missing classes that the application calls and that look like `method`.
    pub fn missing_like<'a>(
        &'a self,
        classes: &'a Classes,
        method: MemberId,
    ) -> impl Iterator<Item = MemberId> + Clone {
        let named = self.missing.get(&classes[method].name).into_iter().flatten().copied();
        named.filter(move |&other| classes[other].descriptor == classes[method].descriptor)
    }
}

/// Whether one missing type may extend the other, to judge by their packages.
pub(super) fn are_related(classes: &Classes, first: ClassId, second: ClassId) -> bool {
    const SHARED_PACKAGES: usize = 3;
    let packages = |class: ClassId| classes[class].package().split('.').take(SHARED_PACKAGES);
    packages(first).zip(packages(second)).all(|(first, second)| first == second)
}
