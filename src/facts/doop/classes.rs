//! Types and the declarations of methods.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Folder;
use super::spelling::{self, OBJECT};
use crate::error::{Error, Result};
use crate::facts::{Facts, Id, IdVec, Method, Signature, Type};

/// Dispatch takes time for each supertype of each class. In the JDK no class has fifty.
const MOST_SUPERTYPES: usize = 1000;

#[derive(Clone, Default)]
pub(super) struct Class {
    pub is_interface: bool,
    pub is_application: bool,
    pub superclass: Option<Type>,
    pub interfaces: Vec<Type>,
    pub methods: Vec<Method>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Private,
    Package,
    /// Public or protected: any subclass may override it.
    Open,
}

#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub owner: Type,
    pub signature: Signature,
    pub access: Access,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_native: bool,
    /// `<init>` or `<clinit>`.
    pub is_initializer: bool,
}

impl Declaration {
    pub fn is_virtual(&self) -> bool {
        !self.is_static && !self.is_initializer && self.access != Access::Private
    }
}

#[derive(Default)]
pub(super) struct Classes {
    pub classes: IdVec<Type, Class>,
    has_application: bool,
    declarations: IdVec<Method, Option<Declaration>>,
    by_signature: FxHashMap<(Type, Signature), Method>,
}

impl Classes {
    /// Reads the declarations, and adds the rows that merely repeat them.
    pub fn read(folder: Folder, facts: &mut Facts) -> Result<Self> {
        let mut this = Classes::default();
        this.read_types(folder, facts)?;
        this.check_hierarchy(folder, facts)?;
        this.has_application = this.classes.iter().any(|(_, class)| class.is_application);
        this.read_methods(folder, facts)?;
        Ok(this)
    }

    fn read_types(&mut self, folder: Folder, facts: &mut Facts) -> Result<()> {
        let types = &mut facts.names.types;
        let object = types.intern(OBJECT);
        folder.rows("InterfaceType", |[name]| self.classes.grow_to(types.intern(name)).is_interface = true)?;
        folder.rows("ApplicationClass", |[name]| self.classes.grow_to(types.intern(name)).is_application = true)?;
        folder.rows("DirectSuperclass", |[class, superclass]| {
            self.classes.grow_to(types.intern(class)).superclass = Some(types.intern(superclass));
        })?;
        folder.rows("DirectSuperinterface", |[class, interface]| {
            self.classes.grow_to(types.intern(class)).interfaces.push(types.intern(interface));
        })?;
        folder.rows("PhantomType", |[name]| {
            let missing = types.intern(name);
            if missing != object {
                self.classes.grow_to(missing).superclass.get_or_insert(object);
                facts.missing_type.push((missing,));
            }
        })?;
        // An interface gets no row for Object, through which a class would inherit methods that it overrides.
        for (type_, class) in self.classes.iter() {
            facts.subtype.extend(class.superclass.iter().chain(&class.interfaces).map(|&parent| (type_, parent)));
            facts.application_type.extend(class.is_application.then_some((type_,)));
        }
        Ok(())
    }

    fn check_hierarchy(&self, folder: Folder, facts: &Facts) -> Result<()> {
        let count = |type_: Type| self.lineage(type_).count() + self.superinterfaces(type_).len();
        let Some((type_, _)) = self.classes.iter().find(|&(type_, _)| count(type_) > MOST_SUPERTYPES + 1) else {
            return Ok(());
        };
        Err(Error::new(format!("the supertypes of this class form a cycle, or are more than {MOST_SUPERTYPES}"))
            .at(folder.0.display())
            .excerpt(&facts.names[type_])
            .help("correct DirectSuperclass.facts and DirectSuperinterface.facts"))
    }

    fn read_methods(&mut self, folder: Folder, facts: &mut Facts) -> Result<()> {
        let names = &mut facts.names;
        folder.rows("Method", |[id, name, _, class, _, _, _]| {
            let (method, owner) = (names.methods.intern(id), names.types.intern(class));
            let signature = names.signatures.intern(spelling::split_member(id).1);
            let declaration = Declaration {
                owner,
                signature,
                access: Access::Package,
                is_static: false,
                is_abstract: false,
                is_native: false,
                is_initializer: name.starts_with('<'),
            };
            if let first @ None = self.declarations.grow_to(method) {
                *first = Some(declaration);
                self.classes.grow_to(owner).methods.push(method);
                self.by_signature.insert((owner, signature), method);
                facts.method_owner.push((method, owner));
                facts.class_initializer.extend((name == "<clinit>").then_some((owner, method)));
            }
        })?;
        folder.rows("Method-Modifier", |[modifier, id]| {
            let Some(method) = names.methods.find(id) else { return };
            let Some(declaration) = self.declarations.grow_to(method) else { return };
            match modifier {
                "public" | "protected" => declaration.access = Access::Open,
                "private" => declaration.access = Access::Private,
                "static" => declaration.is_static = true,
                "abstract" => declaration.is_abstract = true,
                "native" => declaration.is_native = true,
                _ => {}
            }
        })
    }

    pub fn declaration(&self, method: Method) -> Option<Declaration> {
        self.declarations.get(method).copied().flatten()
    }

    pub fn declarations(&self) -> impl Iterator<Item = (Method, Declaration)> {
        self.declarations.iter().filter_map(|(method, declaration)| Some((method, (*declaration)?)))
    }

    pub fn methods(&self) -> impl Iterator<Item = Method> {
        self.declarations().map(|(method, _)| method)
    }

    pub fn is_interface(&self, type_: Type) -> bool {
        self.classes.get(type_).is_some_and(|class| class.is_interface)
    }

    /// Where the facts mark no application, there is no library either.
    pub fn is_library_method(&self, method: Method) -> bool {
        self.has_application
            && self.declaration(method).is_some_and(|method| !self.classes[method.owner].is_application)
    }

    /// The class and its superclasses, nearest first. It ends even if the facts have a cycle.
    pub fn lineage(&self, class: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(class), |&class| self.classes.get(class)?.superclass).take(MOST_SUPERTYPES + 2)
    }

    /// The declarations of a signature in the class and its superclasses, nearest first.
    pub fn inherited(&self, class: Type, signature: Signature) -> impl Iterator<Item = (Method, Declaration)> {
        let declared = self.lineage(class).filter_map(move |class| self.by_signature.get(&(class, signature)));
        declared.filter_map(|&method| Some((method, self.declaration(method)?)))
    }

    /// Every interface that the type or one of its supertypes names.
    pub fn superinterfaces(&self, type_: Type) -> FxHashSet<Type> {
        let (mut found, mut pending) = (FxHashSet::default(), self.lineage(type_).collect::<Vec<_>>());
        while let Some(next) = pending.pop() {
            let direct = self.classes.get(next).into_iter().flat_map(|class| &class.interfaces);
            pending.extend(direct.filter(|&&interface| found.insert(interface)));
        }
        found
    }

    /// The methods of a type that have a body and a receiver, and can be inherited.
    pub fn definitions(&self, type_: Type) -> impl Iterator<Item = (Method, Declaration)> {
        let methods = self.classes.get(type_).into_iter().flat_map(|class| &class.methods);
        let declared = methods.filter_map(|&method| Some((method, self.declaration(method)?)));
        declared.filter(|(_, declaration)| declaration.is_virtual() && !declaration.is_abstract)
    }

    /// A class first initialises its superclass and its interfaces that have default methods (JVMS 5.5).
    pub fn add_initialisation_order(&self, facts: &mut Facts) {
        for (type_, class) in self.classes.iter().filter(|(_, class)| !class.is_interface) {
            let interfaces = self.superinterfaces(type_).into_iter();
            let with_defaults = interfaces.filter(|&interface| self.definitions(interface).next().is_some());
            facts.initializes_parent.extend(with_defaults.chain(class.superclass).map(|parent| (type_, parent)));
        }
    }

    /// Doop states no supertypes of arrays (JLS 4.10.3). Those that this adds are visited in their turn.
    pub fn add_array_types(&self, folder: Folder, facts: &mut Facts) -> Result<()> {
        let types = &mut facts.names.types;
        let mut next = 0;
        while next < types.len() {
            let array = Type::new(next);
            next += 1;
            let Some(element) = types[array].strip_suffix("[]").map(str::to_owned) else { continue };
            if spelling::has_too_many_dimensions(&types[array]) {
                return Err(Error::new(format!(
                    "this array type has more than {} dimensions",
                    spelling::MOST_DIMENSIONS
                ))
                .at(folder.0.display())
                .excerpt(&types[array])
                .help("no class file can name it, so correct the facts"));
            }
            facts.component_type.push((array, types.intern(&element)));
            let base = element.trim_end_matches("[]");
            let brackets = &types[array][base.len()..];
            let parents: Vec<String> = if base == OBJECT || spelling::is_primitive(base) {
                let roots = [OBJECT, "java.lang.Cloneable", "java.io.Serializable"];
                roots.iter().map(|root| format!("{root}{}", &brackets["[]".len()..])).collect()
            } else {
                let class = types.find(base).and_then(|base| self.classes.get(base));
                let direct = class.into_iter().flat_map(|class| class.superclass.iter().chain(&class.interfaces));
                direct.map(|&parent| &types[parent]).chain([OBJECT]).map(|name| format!("{name}{brackets}")).collect()
            };
            facts.subtype.extend(parents.iter().map(|parent| (array, types.intern(parent))));
        }
        Ok(())
    }
}
