//! Where a C program starts.

use rustc_hash::FxHashSet;

use super::Options;
use super::constants::Address;
use super::ir::Symbol;
use super::link::{self, Linked};
use crate::error::{Error, Result};
use crate::facts::IdVec;
use crate::groups::grouped;

pub struct Starts {
    pub all: Vec<Symbol>,
    /// The functions that unknown code calls by name, with arguments of its own.
    pub open: Vec<Symbol>,
    /// Those that it calls by name for their effect on `static` variables. They get no addresses from it.
    pub stateful: Vec<Symbol>,
    /// The `main` that runs first and once, if this is one whole program.
    pub main: Option<Symbol>,
}

pub fn is_main(linked: &Linked, symbol: Symbol) -> bool {
    linked.symbols[symbol].linked_as() == "main"
}

/// `uses` has the symbols that each definition names.
pub fn find(
    linked: &Linked,
    options: &Options,
    initializers: &IdVec<Symbol, Vec<Address>>,
    uses: &IdVec<Symbol, Vec<Symbol>>,
) -> Result<Starts> {
    let symbols = || linked.symbols.iter().map(|(symbol, _)| symbol);
    let functions: Vec<_> = symbols().filter(|&symbol| linked.has_definition(symbol)).collect();
    let mains = functions.iter().copied().filter(|&function| is_main(linked, function));
    let is_named = |function: Symbol, typed: &str| {
        [linked.symbols[function].name.as_str(), linked.symbols[function].linked_as()].contains(&typed)
    };

    let mut all = Vec::new();
    for typed in options.mains.iter().chain(&options.entries) {
        let is_its_file = |main: &Symbol| {
            let module = linked.module_of(*main);
            [module.path, &module.source]
                .iter()
                .any(|path| path.ends_with(typed) || path.file_stem() == Some(typed.as_ref()))
        };
        let before = all.len();
        all.extend(functions.iter().copied().filter(|&function| is_named(function, typed)));
        all.extend(mains.clone().filter(is_its_file));
        if all.len() == before {
            let names = functions.iter().map(|&function| &linked.symbols[function].name);
            let nearest = names.min_by_key(|name| strsim::osa_distance(name, typed));
            let error =
                Error::new(format!("no input defines a function `{typed}`, or is a file of that name with a `main`"));
            return Err(error
                .help(nearest.map_or("give the files that hold the program".into(), |name| {
                    format!("the nearest is `{name}`")
                })));
        }
    }
    if all.is_empty() {
        all.extend(mains.clone());
    }
    let is_library = options.library || all.is_empty();
    if is_library {
        all.extend(functions.iter().copied().filter(|&function| linked.symbols[function].is_exported()));
    }
    let takes_addresses = |function: Symbol| {
        let function = linked.symbols[function].function();
        function.is_some_and(|it| it.is_variadic || it.parameters.iter().any(|formal| formal.class.holds_address()))
    };
    let is_open = |&entry: &Symbol| !is_main(linked, entry) && (is_library || takes_addresses(entry));
    all.sort_unstable();
    all.dedup();
    let mut open: Vec<_> = all.iter().copied().filter(is_open).collect();

    let lists =
        symbols().filter(|&it| matches!(linked.symbols[it].linked_as(), "llvm.global_ctors" | "llvm.global_dtors"));
    let listed = lists.flat_map(|list| &initializers[list]).map(|address| address.symbol);
    all.extend(listed.filter(|&symbol| linked.has_definition(symbol)));
    // Whoever defines a variable that the inputs only declare may have put anything into it.
    let has_unknown_data =
        symbols().any(|symbol| linked.symbols[symbol].global().is_some() && linked.is_unknown(symbol));
    if is_library || has_unknown_data || !open.is_empty() {
        all.push(link::external());
    }
    // Where some code is missing, an exported function that the program never uses may be there for it.
    let lacks_code = symbols().any(|symbol| linked.symbols[symbol].function().is_some() && linked.is_unknown(symbol));
    let mut stateful = Vec::new();
    if lacks_code && !is_library && options.entries.is_empty() {
        let used = closure(all.iter().copied().chain(mains), |symbol| &uses[symbol]);
        let users = grouped(uses.iter().flat_map(|(user, used)| used.iter().map(move |&symbol| (symbol, user))));
        // Unknown code can change all other memory by itself.
        let with_state = closure(symbols().filter(|&it| linked.symbols[it].is_static_state()), |it| users.of(&it));
        let exported = functions.iter().copied().filter(|&it| linked.symbols[it].is_exported() && !is_main(linked, it));
        open.extend(exported.clone().filter(|function| !used.contains(function)));
        stateful.extend(exported.filter(|function| used.contains(function) && with_state.contains(function)));
    }
    let mains: Vec<_> = all.iter().copied().filter(|&entry| is_main(linked, entry)).collect();
    Ok(Starts { main: mains.first().copied().filter(|_| mains.len() == 1 && !is_library), all, open, stateful })
}

/// `start`, and all that it leads to.
fn closure<'a>(start: impl Iterator<Item = Symbol>, next: impl Fn(Symbol) -> &'a [Symbol]) -> FxHashSet<Symbol> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(start));
    while let Some(symbol) = pending.pop() {
        if found.insert(symbol) {
            pending.extend(next(symbol));
        }
    }
    found
}
