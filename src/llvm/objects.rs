//! Objects and their cells, and the facts that belong to no function.

use rustc_hash::FxHashMap;

use super::casts::MemberAccesses;
use super::constants::Address;
use super::ir::{Class, ModuleId, Node, Symbol};
use super::link::{self, Linked};
use super::prepare::Prepared;
use super::types::Ty;
use crate::facts::{Facts, Field, Heap, IdVec, Method, POINTEE_FIELD, Step, Text, Type, Var};

/// A file and a line.
pub type Place = (Text, u32);

/// The types of objects. They let nothing be stored into a function, or into a constant without addresses.
pub struct Kinds {
    pub object: Type,
    pub nothing: Type,
    pub stack: Type,
    pub heap: Type,
    global: Type,
    constant: Type,
}

pub struct Emitter<'m> {
    pub facts: Facts,
    pub linked: &'m Linked<'m>,
    pub prepared: &'m Prepared,
    pub kinds: Kinds,
    pub pointee: Field,
    pub members: MemberAccesses<'m>,
    heaps: IdVec<Symbol, Option<Heap>>,
    files: FxHashMap<(ModuleId, Node), Option<Text>>,
    member_paths: FxHashMap<(ModuleId, Node, u64), Option<String>>,
    /// How many names of each stem have been tried.
    versions: FxHashMap<String, u32>,
}

/// What an object is made of.
pub struct Description<'a> {
    pub kind: Type,
    pub ty: Option<&'a Ty>,
    pub repeats: bool,
    /// Whether it is one object whenever it exists, as far as its declaration tells.
    pub is_single: bool,
    /// The function that allocates it, unless it has static storage.
    pub method: Option<Method>,
    pub module: ModuleId,
    /// Its type in the debug information.
    pub described: Option<Node>,
    pub place: Option<Place>,
}

impl<'m> Emitter<'m> {
    pub fn new(linked: &'m Linked<'m>, prepared: &'m Prepared) -> Self {
        let mut facts = Facts::default();
        let [object, nothing, stack, heap, global, constant] =
            ["object", "nothing", "stack", "heap", "global", "constant"].map(|name| facts.names.types.intern(name));
        facts.subtype.extend([nothing, stack, heap, global, constant].map(|kind| (kind, object)));
        facts.component_type.push((constant, nothing));
        Emitter {
            pointee: facts.names.fields.intern(POINTEE_FIELD),
            kinds: Kinds { object, nothing, stack, heap, global, constant },
            heaps: IdVec::filled(None, linked.symbols.len()),
            members: MemberAccesses::default(),
            files: FxHashMap::default(),
            member_paths: FxHashMap::default(),
            versions: FxHashMap::default(),
            facts,
            linked,
            prepared,
        }
    }

    pub fn method(&mut self, symbol: Symbol) -> Method {
        self.facts.names.methods.intern(&self.linked.symbols[symbol].name)
    }

    /// Where a location, variable or function of a module is.
    pub fn place(&mut self, module: ModuleId, node: Option<Node>) -> Option<Place> {
        let debug = &self.linked.modules[module].debug;
        let (holder, line) = debug.line(node?)?;
        let intern = || debug.file(holder).map(|file| self.facts.names.texts.intern(&file));
        Some(((*self.files.entry((module, holder)).or_insert_with(intern))?, line))
    }

    /// `stem`, or else `stem#2` and so on: a name that no variable or object has.
    pub fn unused(&mut self, stem: String) -> String {
        let names = &self.facts.names;
        let is_unused = |name: &str| names.vars.find(name).is_none() && names.heaps.find(name).is_none();
        if is_unused(&stem) {
            return stem;
        }
        let version = self.versions.entry(stem.clone()).or_insert(1);
        loop {
            *version += 1;
            let name = format!("{stem}#{version}");
            if is_unused(&name) {
                return name;
            }
        }
    }

    fn cell(&mut self, stem: String, object: &Description) -> Heap {
        let name = self.unused(stem);
        let heap = self.facts.names.heaps.push_new(&[&name]);
        self.facts.heap_type.push((heap, object.kind));
        self.facts.shared_heap.extend(object.method.is_none().then_some((heap,)));
        self.facts.heap_location.extend(object.place.map(|(file, line)| (heap, file, line)));
        heap
    }

    /// Makes an object with its cells.
    pub fn object(&mut self, stem: String, description: &Description) -> Heap {
        let object = self.cell(stem, description);
        let Some(ty) = description.ty else { return object };
        let (element, repeats) = (ty.element(), description.repeats || !std::ptr::eq(ty, ty.element()));
        let members = element.members();
        if members.len() <= usize::from(repeats) || element.size > Step::ONWARDS.into() {
            return object;
        }
        let name = self.facts.names[object].to_owned();
        for member in members {
            let path = description.described.and_then(|ty| self.member_path(description.module, ty, member.offset));
            let stem = path.map_or_else(|| format!("{name}+{}", member.offset), |path| format!("{name}{path}"));
            let heap = if member.offset == 0 { object } else { self.cell(stem.clone(), description) };
            let rest = member.is_array.then(|| self.cell(format!("{stem}[?]"), description));
            if heap != object || rest.is_some() {
                self.facts.member.push((object, member.offset as u32, heap, rest));
            }
            if description.is_single && !repeats && !member.is_array {
                self.facts.concrete_cell.push((heap, member.size as u32, description.method));
            }
        }
        let row = (object, element.size as u32, self.cell(format!("{name}+?"), description));
        if repeats { &mut self.facts.array_layout } else { &mut self.facts.layout }.push(row);
        object
    }

    fn member_path(&mut self, module: ModuleId, ty: Node, offset: u64) -> Option<&str> {
        let debug = &self.linked.modules[module].debug;
        self.member_paths.entry((module, ty, offset)).or_insert_with(|| debug.member_path(ty, offset)).as_deref()
    }

    /// Lets users ask about a pointer variable that lives in memory: the variable of an object's name is its cell.
    pub fn name_contents(&mut self, object: Heap, description: &Description) -> bool {
        let is_pointer =
            description.ty.map(Ty::element).is_some_and(|ty| ty.class == Class::Pointer && ty.compound.is_none());
        if is_pointer {
            let names = &mut self.facts.names;
            let var = names.vars.push_new(&[&names.heaps[object]]);
            // No other row mentions the variable, so it needs this one even without a place.
            let source = self.linked.modules[description.module].source.to_string_lossy();
            let (file, line) = description.place.unwrap_or_else(|| (names.texts.intern(&source), 0));
            self.facts.var_location.push((var, file, line));
        }
        is_pointer
    }

    /// The object of a symbol, if some fact has needed it.
    pub fn existing_heap(&self, symbol: Symbol) -> Option<Heap> {
        self.heaps[symbol]
    }

    /// The object of a function or a global variable.
    pub fn heap_of(&mut self, symbol: Symbol) -> Heap {
        if let Some(heap) = self.heaps[symbol] {
            return heap;
        }
        let (linkee, module) = (&self.linked.symbols[symbol], self.linked.module_of(symbol));
        let described = linkee.entity.and_then(|entity| entity.described);
        let variable = described.and_then(|it| module.debug.global_variable(it)).filter(|_| linkee.global().is_some());
        let mut description = Description {
            kind: self.kinds.global,
            ty: None,
            repeats: false,
            is_single: false,
            method: None,
            module: linkee.module,
            described: variable.and_then(|variable| module.debug.type_of(variable)),
            place: self.place(linkee.module, variable.or(described)),
        };
        let mut literal = None;
        if linkee.function().is_some() || symbol == link::unknown() {
            description.kind = self.callable_type(symbol);
        } else if let Some(global) = linkee.global() {
            if global.is_constant && global.initializer.is_some() && self.prepared.initializers[symbol].is_empty() {
                description.kind = self.kinds.constant;
                literal = module.literal(global).filter(|_| global.is_unnamed).map(|text| quoted(&text));
            }
            // A declaration need not have the whole type, and the linker may merge constants that have no name.
            description.ty = Some(&global.ty).filter(|ty| global.initializer.is_some() || ty.compound.is_none());
            description.repeats = global.initializer.is_none();
            description.is_single =
                global.initializer.is_some() && !global.is_thread_local && !(global.is_unnamed && global.is_constant);
        }
        let heap = match literal.as_ref().and_then(|literal| self.facts.names.heaps.find(literal)) {
            Some(equal) => equal,
            None => self.object(literal.unwrap_or_else(|| linkee.name.clone()), &description),
        };
        self.heaps[symbol] = Some(heap);
        if self.name_contents(heap, &description) {
            self.static_address(symbol, Step::NONE, None);
        }
        // The library's memory leads to more of it, and so on.
        let is_library_data = linkee.global().is_some() && self.linked.model_of(symbol).is_some();
        if is_library_data || [link::unknown(), link::integer(), link::libc()].contains(&symbol) {
            let held = if is_library_data { link::libc() } else { symbol };
            self.initialize(symbol, &[Address { at: 0, symbol: held, step: Step::NONE }], None);
        }
        self.facts.open_heap.extend((symbol == link::unknown()).then_some((heap,)));
        heap
    }

    /// The type that says which calls may run a function.
    pub fn callable_type(&mut self, symbol: Symbol) -> Type {
        self.facts.names.types.intern(&format!("function {}", self.linked.symbols[symbol].name))
    }

    /// A variable of no function that holds `symbol + step`.
    fn static_address(&mut self, symbol: Symbol, step: Step, place: Option<Place>) -> Var {
        let heap = self.heap_of(symbol);
        let new_var = |facts: &mut Facts| {
            let var = facts.names.vars.push_new(&["<initial>/$", &facts.names.vars.len().to_string()]);
            facts.var_location.extend(place.map(|(file, line)| (var, file, line)));
            facts.ssa_var.push((var,));
            facts.exact_var.push((var,));
            facts.temporary.push((var,));
            var
        };
        let base = new_var(&mut self.facts);
        self.facts.alloc.push((base, heap, None));
        if step == Step::NONE {
            return base;
        }
        let address = new_var(&mut self.facts);
        self.facts.field_address.push((address, base, step.offset, step.stride, step.count));
        address
    }

    fn initialize(&mut self, global: Symbol, addresses: &[Address], place: Option<Place>) {
        let linkee = &self.linked.symbols[global];
        let element = linkee.global().map(|global| global.ty.element());
        let (size, tag) = (element.map_or(0, |ty| ty.size), element.and_then(Ty::tag));
        let (mut cells, mut values) = (FxHashMap::default(), FxHashMap::default());
        for &Address { at, symbol, step } in addresses {
            // The elements of an array share their cells.
            let offset = Step::by(at.checked_rem(size).unwrap_or(at).try_into().unwrap_or(i64::MAX));
            let cell = *cells.entry(offset).or_insert_with(|| self.static_address(global, offset, place));
            let value = *values.entry((symbol, step)).or_insert_with(|| self.static_address(symbol, step, place));
            self.facts.store.push((cell, self.pointee, value));
            self.facts.initial_store.push((cell, self.pointee, value));
            let members = tag.map(|tag| (tag, offset.offset)).into_iter().chain([(linkee.name.as_str(), 0)]);
            self.members.stored.extend(members.map(|member| (member, value)));
            self.facts
                .store_location
                .extend(place.map(|(file, line)| (value, file, line, Some(cell), Some(self.pointee))));
        }
    }

    /// Emits the global variables that have a name in the source or hold an address.
    pub fn globals(&mut self) {
        let (linked, prepared) = (self.linked, self.prepared);
        for (symbol, linkee) in linked.symbols.iter().filter(|(_, it)| !it.linked_as().starts_with("llvm.")) {
            let (Some(global), addresses) = (linkee.global(), &prepared.initializers[symbol]) else { continue };
            if !addresses.is_empty() || global.ty.class == Class::Pointer && global.ty.compound.is_none() {
                self.heap_of(symbol);
                let described =
                    linkee.entity.and_then(|entity| linked.module_of(symbol).debug.global_variable(entity.described?));
                let place = self.place(linkee.module, described);
                self.initialize(symbol, addresses, place);
            }
        }
    }
}

/// The name of a string literal: its first characters, in quotes. Literals that start alike are one object.
fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 48;
    format!("{:?}", text.chars().take(SHOWN_CHARS).collect::<String>())
}
