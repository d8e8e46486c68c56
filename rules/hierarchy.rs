//! Call graphs without points-to sets: class hierarchy analysis (CHA) and rapid type analysis (RTA).
//!
//! CHA lets a virtual call reach the method of every type that fits it. RTA asks that a reachable method also
//! allocates that type. A call without a declared receiver type fits every type that has its signature.

use crate::engine::functions::{initial, receiver_candidates, type_of_heap};
use crate::engine::providers::{rows, table};
use crate::engine::{Context, Derived};
use crate::facts::{Facts, Field, Heap, Method, Signature, Site, Text, Type, Var};
use crate::program::Statements;

ascent::ascent! {
    struct CallGraphRules;
    include_source!(super::inputs::inputs);
    include_source!(super::class_init::class_init);

    /// `assumed(ty)`: objects of `ty` are taken to exist. CHA assumes every type, and RTA none.
    #[ds(table)] relation assumed(Type);
    /// `reflected(heap)`: reflection may yield the object.
    #[ds(table)] relation reflected(Heap);
    /// `reflective_call(action, site, method)` runs some `relay(action, relay)`: see `reflection.rs`.
    #[ds(table)] relation reflective_call(Text, Site, Method);
    #[ds(table)] relation relay(Text, Method);
    #[ds(table)] relation untranslated(Method);
    /// `instantiated(ty)`: an object of `ty` may exist.
    relation instantiated(Type);
    /// `called(signature, site)`: a reachable virtual call.
    relation called(Signature, Site);
    #[ds(rows)] relation is_called(Signature);
    /// `candidate(ty, signature, target)`: on an object of `ty`, a reachable call would run `target`.
    relation candidate(Type, Signature, Method);
    /// `selects(signature, target)`: it would on an object that may exist.
    relation selects(Signature, Method);
    /// `calls(site, callee)`: the call graph.
    #[ds(rows)] relation calls(Site, Method);
    #[ds(rows)] relation reachable(Context, Method);

    reachable(initial(*method), method) <-- entry(method);
    reachable(initial(*method), method) <-- calls(_, method);

    instantiated(ty) <-- assumed(ty);
    instantiated(type_of_heap(heap)) <-- reachable(_, method), alloc(_, heap, method);

    calls(site, target) <-- reachable(_, method), scall(target, site, method);
    calls(site, target) <-- reachable(_, method), special_call(_, target, site, method);

    // Without sets, a reflective call may do whatever the facts know to be done by reflection.
    instantiated(type_of_heap(heap)) <-- reflected(heap);
    calls(site, target) <--
        reachable(_, method), reflective_call(action, site, method), relay(action, target), !untranslated(target);

    called(signature, site), is_called(signature) <-- reachable(_, method), vcall(_, signature, site, method);
    candidate(ty, signature, target) <-- is_called(signature), for (ty, target) in receiver_candidates(signature);
    selects(signature, target) <-- candidate(ty, signature, target), instantiated(ty);
    calls(site, target) <-- called(signature, site), selects(signature, target);
}

/// Builds the call graph, taking objects of the `assumed` types to exist.
pub fn solve(statements: Statements, facts: &Facts, assumed: Vec<(Type,)>) -> Derived {
    let mut rules = CallGraphRules {
        assumed,
        reflected: facts
            .heap_aspect
            .iter()
            .map(|row| (row.2,))
            .chain(facts.type_aspect.iter().map(|row| (row.2,)))
            .collect(),
        reflective_call: facts
            .reflective_call
            .iter()
            .map(|&(_, action, site, method)| (action, site, method))
            .collect(),
        relay: facts.heap_action.iter().map(|&(_, action, relay)| (action, relay)).collect(),
        untranslated: facts.untranslated.clone(),
        ..CallGraphRules::default()
    };
    super::give!(statements to rules: entry alloc vcall scall special_call);
    super::give!(statements to rules: initializes_class initializes_parent class_initializer);
    rules.run();
    // Nothing here has contexts, so the callee's stands for the caller's as well.
    let in_context = |(site, callee)| (initial(callee), site, initial(callee), callee);
    Derived {
        reachable: rules.__reachable_ind_common.into_rows(),
        calls: rules.__calls_ind_common.into_rows().into_iter().map(in_context).collect(),
        ..Derived::default()
    }
}
