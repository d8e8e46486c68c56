//! Linking: which definition each name in each module stands for.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ir::{ModuleId, Symbol};
use super::lex::{Fault, unescape};
use super::libc::{self, Term};
use super::module::{Entity, Function, Global, Kind, Linkage, Module};
use crate::error::{Result, Warning};
use crate::facts::{EXTERNAL_METHOD, Id, IdVec};

/// Several where the inputs hold more than one program, each with a definition of its own.
pub type Meanings = SmallVec<Symbol, 1>;

/// With the name that it stands for.
type Alias<'m> = (ModuleId, &'m Entity<'m>, &'m str);

/// The symbols that every program has, in the order of their ids. All but the first are objects of one cell.
pub const BUILT_IN: [&str; 11] = [
    EXTERNAL_METHOD,
    "<unknown>",
    "<integer>",
    "<libc>",
    "<files>",
    "<threads>",
    "<thread keys>",
    "<signal handlers>",
    "<strtok>",
    "<errno>",
    "<buffers>",
];

pub fn built_in(name: &str) -> Option<Symbol> {
    BUILT_IN.iter().position(|known| *known == name).map(Symbol::new)
}

/// The function that stands for all unknown code.
pub fn external() -> Symbol {
    Symbol::new(0)
}

/// The memory of unknown code, which holds whatever that code has been given.
pub fn unknown() -> Symbol {
    Symbol::new(1)
}

/// Where an integer points that is no known address. It holds the addresses that were cut into narrow integers.
pub fn integer() -> Symbol {
    Symbol::new(2)
}

/// The C library's own memory, with the arguments of `main`.
pub fn libc() -> Symbol {
    Symbol::new(3)
}

/// What any call of the library may set.
pub fn errno() -> Symbol {
    Symbol::new(9)
}

pub struct Linked<'m> {
    pub modules: &'m IdVec<ModuleId, Module<'m>>,
    pub symbols: IdVec<Symbol, Linkee<'m>>,
    pub scopes: IdVec<ModuleId, FxHashMap<&'m str, Meanings>>,
    /// The library's variables that the program uses and that a call of the library may change.
    pub library_state: Vec<Symbol>,
    pub warnings: Vec<Warning>,
}

pub struct Linkee<'m> {
    /// Its name in results, which no other symbol has.
    pub name: String,
    pub module: ModuleId,
    /// Its definition, or else a declaration. A built-in symbol has neither.
    pub entity: Option<&'m Entity<'m>>,
    model: Option<&'static [Term]>,
}

impl<'m> Linkee<'m> {
    pub fn function(&self) -> Option<&'m Function<'m>> {
        self.entity.and_then(|entity| if let Kind::Function(function) = &entity.kind { Some(function) } else { None })
    }

    pub fn global(&self) -> Option<&'m Global> {
        self.entity.and_then(|entity| if let Kind::Variable(global) = &entity.kind { Some(global) } else { None })
    }

    /// Its name in the IR.
    pub fn linked_as(&self) -> &str {
        self.entity.map_or(&self.name, |entity| entity.name)
    }

    /// Whether it is a variable that can change, and that other code cannot name.
    pub fn is_static_state(&self) -> bool {
        self.global().is_some_and(|it| !it.is_constant) && self.entity.is_some_and(|it| it.linkage == Linkage::Internal)
    }

    /// Whether the program defines it, and other code could refer to it.
    pub fn is_exported(&self) -> bool {
        self.entity.is_some_and(|entity| matches!(entity.linkage, Linkage::Weak | Linkage::Strong))
    }
}

impl<'m> Linked<'m> {
    pub fn new(modules: &'m IdVec<ModuleId, Module<'m>>) -> Result<Self> {
        let built_in = BUILT_IN.iter().map(|&name| Linkee {
            name: name.into(),
            module: ModuleId::new(0),
            entity: None,
            model: None,
        });
        let scopes = IdVec::filled(FxHashMap::default(), modules.len());
        let (library_state, warnings) = Default::default();
        let mut linked = Linked { modules, symbols: built_in.collect(), scopes, library_state, warnings };
        let entities =
            || modules.iter().flat_map(|(id, module)| module.entities.iter().map(move |entity| (id, entity)));

        // Of several tentative definitions of a variable, the linker takes the largest.
        let rank =
            |entity: &Entity| (entity.linkage, if let Kind::Variable(it) = &entity.kind { it.ty.size } else { 0 });
        let mut winners: FxHashMap<&str, &Entity> = FxHashMap::default();
        for (_, entity) in entities().filter(|(_, entity)| entity.linkage != Linkage::Internal) {
            let winner = winners.entry(entity.name).or_insert(entity);
            *winner = if rank(entity) > rank(winner) { entity } else { winner };
        }
        let wins = |entity: &Entity| entity.linkage >= Linkage::Strong || std::ptr::eq(winners[entity.name], entity);

        let mut exported: FxHashMap<&str, Meanings> = FxHashMap::default();
        let mut aliases = Vec::new();
        for (module, entity) in entities().filter(|(_, entity)| wins(entity)) {
            if let Kind::Alias(target) = entity.kind {
                aliases.push((module, entity, target));
                continue;
            }
            let name = source_name(&modules[module], entity);
            let model = (entity.linkage <= Linkage::Borrowed).then(|| libc::model(&name)).flatten();
            let symbol = linked.symbols.push(Linkee { name, module, entity: Some(entity), model });
            if model.is_some() && libc::is_state(entity.name) {
                linked.library_state.push(if linked.symbols[symbol].global().is_some() { symbol } else { errno() });
            }
            linked.scopes[module].insert(entity.name, Meanings::from([symbol]));
            if entity.linkage != Linkage::Internal {
                exported.entry(entity.name).or_default().push(symbol);
            }
        }
        linked.resolve_aliases(&aliases, &mut exported)?;
        for (module, entity) in entities() {
            if let Some(meanings) = exported.get(entity.name) {
                linked.scopes[module].entry(entity.name).or_insert_with(|| meanings.clone());
            }
        }
        linked.warn_of_repeats(exported.iter().filter(|(_, all)| all.len() > 1).map(|(&name, _)| name).collect());
        linked.tell_names_apart();
        Ok(linked)
    }

    /// An alias may name another, and then waits for it.
    fn resolve_aliases(&mut self, aliases: &[Alias<'m>], exported: &mut FxHashMap<&'m str, Meanings>) -> Result<()> {
        let mut waiting: FxHashMap<&str, Vec<Alias>> = FxHashMap::default();
        let mut pending: Vec<_> = aliases.iter().rev().copied().collect();
        while let Some(alias @ (module, entity, target)) = pending.pop() {
            let Some(meanings) = self.scopes[module].get(target).or(exported.get(target)).cloned() else {
                waiting.entry(target).or_default().push(alias);
                continue;
            };
            if entity.linkage != Linkage::Internal {
                exported.entry(entity.name).or_default().extend(meanings.iter().copied());
            }
            self.scopes[module].insert(entity.name, meanings);
            pending.extend(waiting.remove(entity.name).unwrap_or_default());
        }
        let left = waiting.into_values().flatten().min_by_key(|&(module, entity, _)| (module, entity.name.as_ptr()));
        let Some((module, Entity { name, .. }, _)) = left else { return Ok(()) };
        let (module, problem) =
            (&self.modules[module], format!("the alias `@{name}` leads to no function or variable"));
        let fault = Fault::new(module.span_of(name).start, problem);
        Err(module.error(Fault { remedy: "let it name a definition, and no alias that leads back to it", ..fault }))
    }

    pub fn module_of(&self, symbol: Symbol) -> &'m Module<'m> {
        &self.modules[self.symbols[symbol].module]
    }

    /// Whether it is a function whose body counts. A model goes before the inline copy in a library's header.
    pub fn has_definition(&self, symbol: Symbol) -> bool {
        self.model_of(symbol).is_none() && self.symbols[symbol].function().is_some_and(|it| it.body.is_some())
    }

    /// What the library's table says of a symbol that the inputs do not define.
    pub fn model_of(&self, symbol: Symbol) -> Option<&'static [Term]> {
        self.symbols[symbol].model
    }

    /// Whether neither the inputs nor the table have it.
    pub fn is_unknown(&self, symbol: Symbol) -> bool {
        let Linkee { entity, model, .. } = &self.symbols[symbol];
        model.is_none() && entity.is_some_and(|it| it.linkage == Linkage::Declared && !libc::is_intrinsic(it.name))
    }

    pub fn gap_for(&self, symbol: Symbol) -> (&'static str, String) {
        ("external", format!("`{}` is defined in no input, so it counts as unknown code", self.symbols[symbol].name))
    }

    fn warn_of_repeats(&mut self, mut names: Vec<&str>) {
        names.sort_unstable();
        let Some(first) = names.first() else { return };
        let more = if names.len() > 1 { format!(" (the first of {} such names)", names.len()) } else { String::new() };
        let warning =
            Warning::new(format!("several inputs define `{first}`{more}, so other files may use any of them"));
        self.warnings.push(warning.help("give only the files of one program"));
    }

    /// Puts the file in front of each name that several symbols have: `util.c:helper`.
    fn tell_names_apart(&mut self) {
        let mut counts: FxHashMap<String, usize> = FxHashMap::default();
        self.symbols.iter().for_each(|(_, symbol)| *counts.entry(symbol.name.clone()).or_default() += 1);
        let mut qualified: FxHashMap<String, usize> = FxHashMap::default();
        for symbol in (BUILT_IN.len()..self.symbols.len()).map(Symbol::new) {
            let Linkee { name, module, .. } = &mut self.symbols[symbol];
            if counts[name] > 1 {
                let file = self.modules[*module].source.file_name().unwrap_or_default().to_string_lossy();
                let earlier = qualified.entry(format!("{file}:{name}")).or_default();
                *earlier += 1;
                *name = if *earlier == 1 { format!("{file}:{name}") } else { format!("{file}~{earlier}:{name}") };
            }
        }
    }
}

/// A static local, which the IR calls `function.name`, is named as other locals are.
fn source_name(module: &Module, entity: &Entity) -> String {
    let debug = &module.debug;
    let as_local = || {
        let variable = debug.global_variable(entity.described.filter(|_| matches!(entity.kind, Kind::Variable(_)))?)?;
        Some(format!("{}/{}", debug.name(debug.function_of(variable)?)?, debug.name(variable)?))
    };
    // The byte 1 marks a name that the source gave with `asm`.
    as_local().unwrap_or_else(|| unescape(entity.name).trim_start_matches('\u{1}').to_owned())
}
