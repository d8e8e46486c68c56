//! Every statement but calls. Each row starts with an instruction's id and its index in the method.

use rustc_hash::FxHashMap;

use super::files::short_number;
use super::spelling::{self, OBJECT, STRING};
use super::{Import, Place};
use crate::error::Result;
use crate::facts::{Heap, IdVec, Method, Names, Type, Var};

impl Import<'_> {
    pub(super) fn statements(&mut self) -> Result<()> {
        self.allocations()?;
        self.copies()?;
        self.instance_fields_and_arrays()?;
        self.static_fields()?;
        self.method_boundaries()
    }

    fn pair(&mut self, first: &str, second: &str) -> Option<(Var, Var)> {
        Some((self.var(first)?, self.var(second)?))
    }

    fn allocations(&mut self) -> Result<()> {
        let (mut objects, mut types, mut strings) =
            (Names::<Heap>::default(), IdVec::default(), Names::<Heap>::default());
        self.folder
            .rows("NormalHeap", |[name, type_]| *types.grow_to(objects.intern(name)) = Some(self.type_(type_)))?;
        self.folder.rows("StringConstant", |[text]| _ = strings.intern(text))?;
        self.folder.rows("AssignHeapAllocation", |[_, _, name, to, method, line]| {
            let Some(to) = self.var(to) else { return };
            let method = self.method(method);
            if let Some(type_) = objects.find(name).and_then(|object| types[object]) {
                self.new_object(to, name, type_, method, short_number(line).unwrap_or(0));
            } else if strings.find(name).is_some() {
                self.string_constant(to, name, method);
            } else if let Some(type_name) = spelling::constant_type(name) {
                self.shared_object(to, name, type_name, method);
            } else {
                self.facts.alloc.push((to, self.facts.names.heaps.intern(name), Some(method)));
            }
        })
    }

    /// A library's constants and builders are many, flow everywhere and tell little apart, so they are merged.
    fn string_constant(&mut self, to: Var, text: &str, method: Method) {
        let name = if self.classes.is_library_method(method) { "<<string-constant>>" } else { text };
        self.shared_object(to, name, STRING, method);
    }

    pub(super) fn new_object(&mut self, to: Var, name: &str, type_: Type, method: Method, line: u32) {
        let builders =
            [("java.lang.StringBuilder", "<<string-builder>>"), ("java.lang.StringBuffer", "<<string-buffer>>")];
        let builder = builders.into_iter().find(|(class, _)| *class == &self.facts.names[type_]);
        if let Some((class, merged)) = builder.filter(|_| self.classes.is_library_method(method)) {
            return self.shared_object(to, merged, class, method);
        }
        let heap = self.facts.names.heaps.intern(name);
        let (file, line) = self.location(method, line);
        self.facts.alloc.push((to, heap, Some(method)));
        self.facts.heap_type.push((heap, type_));
        self.facts.heap_location.push((heap, file, line));
        self.construct(to, heap, type_, method);
    }

    /// What the virtual machine does for a new object: it initialises the class, and one day runs the finalizer.
    fn construct(&mut self, var: Var, heap: Heap, type_: Type, method: Method) {
        let names = &mut self.facts.names;
        if names[type_].ends_with("[]") {
            return;
        }
        self.facts.initializes_class.push((method, type_));
        let finalize = names.signatures.intern("void finalize()");
        if let Some((finalizer, declaration)) = self.classes.inherited(type_, finalize).next()
            && ![OBJECT, "java.lang.Enum"].contains(&&names[declaration.owner])
        {
            // What a finalizer throws is dropped, so the call has no channel.
            let site = names.sites.intern(&format!("{}/finalize", &names.heaps[heap]));
            self.facts.special_call.push((var, finalizer, site, method));
        }
    }

    fn copies(&mut self) -> Result<()> {
        self.folder.rows("AssignLocal", |[_, _, from, to, _]| {
            let copy = self.pair(to, from).filter(|(to, from)| to != from);
            self.facts.moves.extend(copy);
        })?;
        self.folder.rows("AssignCast", |[_, _, from, to, type_, _]| {
            if let Some((to, from)) = self.pair(to, from) {
                let type_ = self.type_(type_);
                self.facts.cast.push((to, from, type_));
            }
        })
    }

    fn instance_fields_and_arrays(&mut self) -> Result<()> {
        self.folder.rows("LoadInstanceField", |[_, _, to, base, field, _]| {
            if let Some((to, base)) = self.pair(to, base) {
                let field = self.field(field);
                self.facts.load.push((to, base, field));
            }
        })?;
        self.folder.rows("StoreInstanceField", |[_, _, from, base, field, _]| {
            if let Some((from, base)) = self.pair(from, base) {
                let field = self.field(field);
                self.facts.store.push((base, field, from));
            }
        })?;
        self.folder.rows("LoadArrayIndex", |[_, _, to, base, _]| {
            let load = self.pair(to, base);
            self.facts.array_load.extend(load);
        })?;
        self.folder.rows("StoreArrayIndex", |[_, _, from, base, _]| {
            let store = self.pair(from, base).map(|(from, base)| (base, from));
            self.facts.array_store.extend(store);
        })
    }

    fn static_fields(&mut self) -> Result<()> {
        let mut constants = FxHashMap::default();
        self.folder.rows("FieldInitialValue", |[field, value]| {
            constants.extend(spelling::initial_string(value).map(|string| (field.to_owned(), string)));
        })?;
        self.folder.rows("LoadStaticField", |[_, _, to, name, method]| {
            let method = self.touch_static(name, method);
            let Some(to) = self.var(to) else { return };
            let field = self.field(name);
            self.facts.static_load.push((to, field, method));
            // No statement stores a constant field's value.
            if let Some(string) = constants.get(name) {
                self.string_constant(to, string, method);
            }
        })?;
        self.folder.rows("StoreStaticField", |[_, _, from, name, method]| {
            self.touch_static(name, method);
            if let Some(from) = self.var(from) {
                let field = self.field(name);
                self.facts.static_store.push((field, from));
            }
        })
    }

    /// Any use of a static field initialises its class, even where the field is primitive.
    fn touch_static(&mut self, field: &str, method: &str) -> Method {
        let (method, class) = (self.method(method), self.type_(spelling::split_member(field).0));
        self.facts.initializes_class.push((method, class));
        method
    }

    fn method_boundaries(&mut self) -> Result<()> {
        self.folder.rows("ThisVar", |[method, var]| {
            let row = self.var(var).map(|var| (self.method(method), var));
            self.facts.this_var.extend(row);
        })?;
        self.folder.numbered_rows("FormalParam", |[index, method, var]| {
            let index = short_number(index)?;
            let row = self.var(var).map(|var| (self.method(method), index, var));
            self.facts.formal_arg.extend(row);
            Ok(())
        })?;
        self.folder.rows("Return", |[_, _, var, method]| {
            let row = self.var(var).map(|var| (self.method(method), var));
            self.facts.formal_return.extend(row);
        })?;
        self.folder.numbered_rows("Throw", |[_, index, var, method]| {
            let method = self.method(method);
            let channel = self.channel_at(method, index.parse()?);
            let row = self.var(var).map(|var| (channel, var));
            self.facts.throw.extend(row);
            Ok(())
        })
    }

    /// The place of an invocation.
    pub(super) fn place(&mut self, site: &str, index: u32, method: &str) -> Place {
        let method = self.method(method);
        Place { site: self.facts.names.sites.intern(site), method, channel: self.channel_at(method, index) }
    }
}
