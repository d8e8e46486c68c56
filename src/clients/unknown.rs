//! Where unknown code meets the program: the rows that the rules in `rules/unknown.rs` start from.

#[path = "../../rules/unknown.rs"]
mod rules;

use std::hash::{Hash, Hasher};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::facts::{ELEMENT_FIELD, Facts, Field, Heap, Id, IdVec, Method, POINTEE_FIELD, Site, Var};
use crate::groups::grouped;
use crate::output::method_of;
use crate::solution::{SetId, Solution};
use rules::UnknownRules;

/// Every object passes through it, and it does nothing, so it hides nothing even when there is no JDK.
const OBJECT_CONSTRUCTOR: &str = "<java.lang.Object: void <init>()>";

/// The end of the name of Java's `main`. The front end supplies its arguments in a variable beside the parameter.
const JAVA_MAIN: &str = ": void main(java.lang.String[])>";

/// The variables and static fields that may hold a value which their points-to sets lack.
#[derive(Debug)]
pub struct Unknown {
    vars: IdSet,
    static_fields: IdSet,
}

impl Unknown {
    /// Follows the values that come from unresolved calls, gaps and methods without a body.
    pub fn find(facts: &Facts, solution: &Solution) -> Unknown {
        let program = Reached { facts, solution, methods: IdSet::of(solution.reachable().iter().copied()) };
        let mut rules = UnknownRules::default();
        program.statements(&mut rules);
        program.calls(&mut rules);
        program.values_from_outside(&mut rules);
        program.unknown_code(&mut rules);

        let watched = rules.load.iter().map(|row| row.2).chain(rules.overridable.iter().map(|row| row.0));
        let sets = Sets::new(solution, watched.collect());
        // Bound again, because the rules must be dropped before the sets that they borrow.
        let mut rules = rules;
        rules.sets.push((&sets,));
        rules.run();
        Unknown {
            vars: IdSet::of(rules.unknown.iter().map(|row| row.0)),
            static_fields: IdSet::of(rules.unknown_static.iter().map(|row| row.0)),
        }
    }

    /// Whether `var` may hold such a value.
    pub fn may_be_in_var(&self, var: Var) -> bool {
        self.vars.has(var)
    }

    /// Whether the static field may.
    pub fn may_be_in_static_field(&self, field: Field) -> bool {
        self.static_fields.has(field)
    }
}

#[derive(Debug)]
struct IdSet(FixedBitSet);

impl IdSet {
    fn of<I: Id>(ids: impl Iterator<Item = I>) -> IdSet {
        IdSet(ids.map(Id::index).collect())
    }

    fn has(&self, id: impl Id) -> bool {
        self.0.contains(id.index())
    }
}

/// The part of the program that may run.
struct Reached<'a> {
    facts: &'a Facts,
    solution: &'a Solution,
    methods: IdSet,
}

impl Reached<'_> {
    fn runs(&self, var: Var) -> bool {
        self.solution.owners().of_var(var).method().is_none_or(|method| self.methods.has(method))
    }

    fn statements(&self, rules: &mut UnknownRules<'_>) {
        let Reached { facts, solution, .. } = self;
        let casts = facts.cast.iter().chain(&facts.filter).map(|&(to, from, _)| (to, from));
        rules.assign.extend(facts.moves.iter().copied().chain(casts).filter(|&(to, _)| self.runs(to)));

        let elements = facts.names.fields.find(ELEMENT_FIELD);
        let named = |field: Field| Some(field).filter(|_| Some(field) != elements);
        let loads = facts.load.iter().map(|&(to, base, field)| (to, base, named(field)));
        let loads =
            loads.chain(facts.array_load.iter().map(|&(to, base)| (to, base, None))).filter(|row| self.runs(row.0));
        rules.load.extend(loads.map(|(to, base, field)| (to, base, solution.set_of(base), field)));
        let stores = facts.store.iter().map(|&(base, field, from)| (base, named(field), from));
        let stores = stores
            .chain(facts.array_store.iter().map(|&(base, from)| (base, None, from)))
            .filter(|row| self.runs(row.0));
        rules.store.extend(stores.map(|(base, field, from)| (base, solution.set_of(base), field, from)));

        rules
            .static_load
            .extend(facts.static_load.iter().filter(|row| self.methods.has(row.2)).map(|row| (row.0, row.1)));
        rules.static_store.extend(facts.static_store.iter().filter(|row| self.runs(row.1)));
        if facts.names.fields.find(POINTEE_FIELD).is_some() {
            let cell = |heap: Heap| Some((facts.names.vars.find(&facts.names[heap])?, heap));
            rules.address_taken.extend(facts.names.heaps.ids().filter_map(cell));
        }
    }

    fn calls(&self, rules: &mut UnknownRules<'_>) {
        let Reached { facts, solution, .. } = self;
        // The receiver is the parameter without an index.
        let this_vars = facts.this_var.iter().map(|&(method, var)| ((method, None), var));
        let formals =
            grouped(facts.formal_arg.iter().map(|&(method, index, var)| ((method, Some(index)), var)).chain(this_vars));
        let receivers =
            facts.vcall.iter().map(|row| (row.2, row.0)).chain(facts.special_call.iter().map(|row| (row.2, row.0)));
        let actuals = facts.actual_arg.iter().map(|&(site, index, var)| (site, (Some(index), var)));
        let actuals = grouped(actuals.chain(receivers.map(|(site, base)| (site, (None, base)))));
        let (returned, results) =
            (grouped(facts.formal_return.iter().copied()), grouped(facts.actual_return.iter().copied()));
        for &(_, site, callee) in solution.call_graph() {
            for &(index, actual) in actuals.of(&site) {
                rules.assign.extend(formals.of(&(callee, index)).iter().map(|&formal| (formal, actual)));
            }
            for &result in results.of(&site) {
                rules.assign.extend(returned.of(&callee).iter().map(|&var| (result, var)));
            }
        }

        rules.vcall.extend(facts.vcall.iter().filter(|row| self.methods.has(row.3)).map(|row| (row.0, row.2)));
        rules.argument.extend(facts.actual_arg.iter().map(|&(site, _, var)| (site, var)));
        rules.result.clone_from(&facts.actual_return);
        rules.parameter.extend(facts.formal_arg.iter().map(|&(method, _, var)| (method, var)));
        rules.returned.clone_from(&facts.formal_return);
        let dispatched = IdSet::of(facts.lookup.iter().map(|row| row.2));
        let this_vars = facts.this_var.iter().filter(|row| facts.lookup.is_empty() || dispatched.has(row.0));
        rules.overridable.extend(this_vars.map(|&(method, this)| (solution.set_of(this), method)));
    }

    /// What the caller of an entry passes, what the runtime throws, and static fields that it alone sets.
    fn values_from_outside(&self, rules: &mut UnknownRules<'_>) {
        let Reached { facts, solution, .. } = self;
        let entries = IdSet::of(facts.entry.iter().map(|row| row.0));
        let formals =
            facts.formal_arg.iter().map(|&(method, _, var)| (method, var)).chain(facts.this_var.iter().copied());
        let is_entry = |method: Method| facts.entry.is_empty() || entries.has(method);
        let of_entries = formals.filter(|&(method, _)| is_entry(method) && !facts.names[method].ends_with(JAVA_MAIN));
        let without_object = of_entries.map(|(_, var)| var).filter(|&var| solution.points_to(var).is_empty());
        let caught = facts.catch.iter().map(|row| row.2).filter(|&var| self.runs(var));
        rules.unknown.extend(without_object.chain(caught).map(|var| (var,)));

        let stored = IdSet::of(rules.static_store.iter().map(|row| row.0));
        let never_stored: FxHashSet<_> =
            rules.static_load.iter().map(|row| (row.1,)).filter(|row| !stored.has(row.0)).collect();
        rules.unknown_static.extend(never_stored);
    }

    fn unknown_code(&self, rules: &mut UnknownRules<'_>) {
        let Reached { facts, solution, .. } = self;
        let owner = |var: Var| method_of(facts, solution, var);
        let calls =
            facts.vcall.iter().map(|row| (row.2, row.3)).chain(facts.special_call.iter().map(|row| (row.2, row.3)));
        let calls = calls.chain(facts.scall.iter().map(|row| (row.1, row.2)));
        let passes_values = facts.actual_arg.iter().map(|row| row.0).chain(facts.actual_return.iter().map(|row| row.0));
        let shows_its_values = IdSet::of(calls.clone().map(|(site, _)| site).chain(passes_values));
        // A gap without arguments or a result in the facts may give or take any value of its method.
        let is_vague = |site: Option<Site>| site.is_none_or(|site| !shows_its_values.has(site));
        let vague =
            IdSet::of(solution.unresolved().iter().filter(|place| is_vague(place.site)).map(|place| place.method));

        let located = IdSet::of(facts.method_location.iter().map(|row| row.0));
        let with_statements =
            IdSet::of(facts.names.vars.ids().filter_map(owner).chain(calls.map(|(_, method)| method)));
        let with_formals =
            IdSet::of(facts.formal_arg.iter().map(|row| row.0).chain(facts.this_var.iter().map(|row| row.0)));
        let returning = IdSet::of(facts.formal_return.iter().map(|row| row.0));
        let is_bodiless = |method: Method| {
            !(located.has(method) || with_statements.has(method) || with_formals.has(method) || returning.has(method))
        };
        let to_unknown = solution.call_graph().iter().filter(|edge| vague.has(edge.2) || is_bodiless(edge.2));
        let unresolved = solution.unresolved().iter().filter_map(|place| place.site);
        let opaque: FxHashSet<Site> = to_unknown.map(|edge| edge.1).chain(unresolved).collect();

        let harmless = facts.names.methods.find(OBJECT_CONSTRUCTOR);
        let special = facts.special_call.iter().filter(|row| Some(row.1) != harmless);
        let receivers = facts.vcall.iter().map(|row| (row.0, row.2)).chain(special.map(|row| (row.0, row.2)));
        rules.handed_over.extend(receivers.filter(|(_, site)| opaque.contains(site)).map(|(base, _)| (base,)));
        rules.opaque.extend(opaque.into_iter().map(|site| (site,)));

        // A result must come from somewhere, so a callee without a return is only declared, unless it has a source.
        let declared = solution.call_graph().iter().filter(|edge| !returning.has(edge.2) && !located.has(edge.2));
        let declared = IdSet::of(declared.map(|edge| edge.1));
        rules.opaque.extend(facts.actual_return.iter().filter(|row| declared.has(row.0)).map(|row| (row.0,)));

        for var in facts.names.vars.ids().filter(|&var| owner(var).is_some_and(|method| vague.has(method))) {
            rules.handed_over.push((var,));
            rules.unknown.push((var,));
        }
        let called_vaguely =
            IdSet::of(solution.call_graph().iter().filter(|edge| vague.has(edge.0)).map(|edge| edge.2));
        rules.unknown.extend(facts.formal_arg.iter().filter(|row| called_vaguely.has(row.0)).map(|row| (row.2,)));
    }
}

/// The solution's sets, as the rules ask about them. As a column it is compared by address.
struct Sets<'a> {
    solution: &'a Solution,
    holding: IdVec<Heap, Vec<SetId>>,
}

impl<'a> Sets<'a> {
    fn new(solution: &'a Solution, watched: FxHashSet<SetId>) -> Self {
        let mut holding = IdVec::<Heap, Vec<SetId>>::default();
        for set in watched {
            solution.set(set).iter().for_each(|&heap| holding.grow_to(heap).push(set));
        }
        Sets { solution, holding }
    }

    /// The sets of loads' bases and methods' receivers that hold `heap`.
    fn holding(&self, heap: Heap) -> &[SetId] {
        self.holding.get(heap).map_or(&[], Vec::as_slice)
    }

    fn overlap(&self, a: SetId, b: SetId) -> bool {
        let mut sets = [a, b].map(|set| self.solution.set(set));
        sets.sort_by_key(|set| set.len());
        sets[0].iter().any(|heap| sets[1].binary_search(heap).is_ok())
    }
}

impl PartialEq for Sets<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Sets<'_> {}

impl Hash for Sets<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
