//! Doop's fact folders, mapped onto our schema. docs/doop.md describes the mapping.

mod calls;
mod classes;
mod dispatch;
mod entries;
mod files;
mod handlers;
mod lambdas;
mod natives;
mod spelling;
mod statements;

use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashSet};

pub(super) use files::is_hallmark;

use super::{Channel, Facts, Field, Heap, IdVec, Method, Site, Text, Type, Var};
use crate::error::{Result, Warning};
use classes::Classes;
use files::Folder;
use handlers::Handlers;

/// Adds the program in a folder of Doop's facts.
pub(super) fn read(dir: &Path, facts: &mut Facts) -> Result<Vec<Warning>> {
    let folder = Folder(dir);
    let classes = Classes::read(folder, facts)?;
    let mut import = Import {
        folder,
        facts,
        classes,
        handlers: Handlers::default(),
        var_types: IdVec::default(),
        primitive_vars: FxHashSet::default(),
        last_method: None,
        source_files: IdVec::default(),
        first_lines: IdVec::default(),
        shared_heaps: FxHashSet::default(),
    };
    import.variables()?;
    import.read_handlers()?;
    import.statements()?;
    let modelled = import.calls()?;
    import.natives(modelled)?;
    let warning = import.entries()?;
    import.finish()?;
    Ok(warning.into_iter().collect())
}

/// The state of one import. Each module of this folder adds the methods for its part of the facts.
struct Import<'a> {
    folder: Folder<'a>,
    facts: &'a mut Facts,
    classes: Classes,
    handlers: Handlers,
    var_types: IdVec<Var, Option<Type>>,
    /// Hashes of the names, which are half of all variables and not worth keeping.
    primitive_vars: FxHashSet<u64>,
    last_method: Option<Method>,
    source_files: IdVec<Method, Option<Text>>,
    first_lines: IdVec<Method, Option<u32>>,
    shared_heaps: FxHashSet<Heap>,
}

/// A call, with where its exceptions go.
#[derive(Clone, Copy)]
struct Place {
    site: Site,
    method: Method,
    channel: Channel,
}

impl Import<'_> {
    fn variables(&mut self) -> Result<()> {
        self.folder.rows("Var-Type", |[name, type_name]| {
            if spelling::is_primitive(type_name) {
                self.primitive_vars.insert(FxBuildHasher.hash_one(name));
                return;
            }
            let var = self.facts.names.vars.intern(name);
            let type_ = self.type_(type_name);
            if self.var_types.grow_to(var).replace(type_).is_none()
                && let Some(method) = spelling::enclosing_method(name)
            {
                let method = self.method(method);
                let (file, line) = self.location(method, spelling::line_of_local(name).unwrap_or(0));
                self.facts.var_location.push((var, file, line));
            }
        })
    }

    /// The variable of that name, unless it holds a primitive value.
    fn var(&mut self, name: &str) -> Option<Var> {
        let vars = &mut self.facts.names.vars;
        vars.find(name)
            .or_else(|| (!self.primitive_vars.contains(&FxBuildHasher.hash_one(name))).then(|| vars.intern(name)))
    }

    fn declared_type(&self, var: Var) -> Option<Type> {
        self.var_types.get(var).copied().flatten()
    }

    /// The method of that name. Rows of one method mostly follow each other, which saves the look-up.
    fn method(&mut self, name: &str) -> Method {
        let methods = &mut self.facts.names.methods;
        let method = self.last_method.filter(|&last| &methods[last] == name).unwrap_or_else(|| methods.intern(name));
        *self.last_method.insert(method)
    }

    fn type_(&mut self, name: &str) -> Type {
        self.facts.names.types.intern(name)
    }

    fn field(&mut self, name: &str) -> Field {
        let known = self.facts.names.fields.len();
        let field = self.facts.names.fields.intern(name);
        if self.facts.names.fields.len() > known {
            let owner = self.type_(spelling::split_member(name).0);
            self.facts.field_owner.push((field, owner));
        }
        field
    }

    /// A variable of a method, such as its `@this`.
    fn local(&mut self, method: Method, name: &str) -> Var {
        let name = format!("{}/{name}", &self.facts.names[method]);
        self.facts.names.vars.intern(&name)
    }

    /// The place of a call that a model adds to a method.
    fn place_in(&mut self, method: Method, label: &str) -> Place {
        let name = format!("{}/{label}", &self.facts.names[method]);
        Place { site: self.facts.names.sites.intern(&name), method, channel: self.exit_channel(method) }
    }

    fn virtual_call(&mut self, place: Place, base: Var, signature: &str) {
        let signature = self.facts.names.signatures.intern(signature);
        self.facts.vcall.push((base, signature, place.site, place.method));
        self.facts.call_throw.push((place.site, place.channel));
    }

    /// Calls `target` directly, if the program has such a method.
    fn direct_call(&mut self, place: Place, base: Option<Var>, target: &str, arguments: &[Var]) {
        let Some(target) = self.declared_method(target) else { return };
        match base {
            Some(base) => self.facts.special_call.push((base, target, place.site, place.method)),
            None => self.facts.scall.push((target, place.site, place.method)),
        }
        self.facts.actual_arg.extend((0..).zip(arguments).map(|(index, &var)| (place.site, index, var)));
        self.facts.call_throw.push((place.site, place.channel));
        self.initialize_owner(place.method, target);
    }

    fn declared_method(&self, name: &str) -> Option<Method> {
        self.facts.names.methods.find(name).filter(|&method| self.classes.declaration(method).is_some())
    }

    /// Records that running `method` initialises the class that declares `member`.
    fn initialize_owner(&mut self, method: Method, member: Method) {
        self.facts.initializes_class.extend(self.classes.declaration(member).map(|member| (method, member.owner)));
    }

    /// Lets `var` hold the one object that stands for all that the virtual machine makes of a type.
    fn mock(&mut self, var: Var, type_name: &str, method: Method) {
        self.shared_object(var, &format!("{type_name}::MockObject"), type_name, method);
    }

    fn shared_object(&mut self, var: Var, name: &str, type_name: &str, method: Method) {
        let heap = self.facts.names.heaps.intern(name);
        self.facts.alloc.push((var, heap, Some(method)));
        let type_ = self.type_(type_name);
        self.facts.initializes_class.push((method, type_));
        if self.shared_heaps.insert(heap) {
            self.facts.heap_type.push((heap, type_));
            self.facts.shared_heap.push((heap,));
        }
    }

    fn gap(&mut self, place: Place, kind: &str, detail: &str) {
        let texts = &mut self.facts.names.texts;
        self.facts.gap.push((place.site, place.method, texts.intern(kind), texts.intern(detail)));
    }

    /// The file and line columns for a line of a method.
    fn location(&mut self, method: Method, line: u32) -> (Text, u32) {
        let names = &mut self.facts.names;
        let file = *self.source_files.grow_to(method).get_or_insert_with(|| {
            names.texts.intern(&spelling::source_file(spelling::split_member(&names.methods[method]).0))
        });
        if line > 0 {
            let first = self.first_lines.grow_to(method).get_or_insert(line);
            *first = line.min(*first);
        }
        (file, line)
    }

    fn finish(mut self) -> Result<()> {
        for method in self.classes.methods().collect::<Vec<_>>() {
            let line = self.first_lines.get(method).copied().flatten().unwrap_or(0);
            let (file, line) = self.location(method, line);
            self.facts.method_location.push((method, file, line));
        }
        self.facts.initializes_class.sort_unstable();
        self.facts.initializes_class.dedup();
        self.classes.add_dispatch(self.facts);
        self.classes.add_initialisation_order(self.facts);
        self.classes.add_array_types(self.folder, self.facts)
    }
}
