//! The places where a solution meets unknown code: the rows that the rules start from.

use rustc_hash::FxHashSet;

use super::rules::UnknownRules;
use super::{Handover, Stance};
use crate::clients::heap_graph::{HeapGraph, Node};
use crate::clients::id_set::IdSet;
use crate::facts::{EXTERNAL_METHOD, Facts, Field, Id, IdVec, Method, Site, Type, Var, lambda};
use crate::groups::grouped;
use crate::output::method_of;
use crate::solution::{Solution, Unresolved};

/// Every object passes through it, and it does nothing, so it hides nothing even when there is no JDK.
const OBJECT_CONSTRUCTOR: &str = "<java.lang.Object: void <init>()>";

/// What any code can call on any object, as the ends of the methods' names.
const METHODS_OF_OBJECT: [&str; 5] = [
    ": java.lang.String toString()>",
    ": int hashCode()>",
    ": boolean equals(java.lang.Object)>",
    ": java.lang.Object clone()>",
    ": void finalize()>",
];

/// A missing class from these packages was not compiled against the program.
const PLATFORM_PACKAGES: [&str; 5] = ["java.", "javax.", "jakarta.", "jdk.", "sun."];

pub(in crate::clients) struct Seeds<'a> {
    pub facts: &'a Facts,
    pub solution: &'a Solution,
    stance: Stance,
    owners: IdVec<Method, Option<Type>>,
    application: IdSet,
    runtime: IdSet,
    /// The reachable methods, and the relays, of which a solution does not say.
    running: IdSet,
    /// Calls that may run unknown code, whatever their receivers.
    opaque: FxHashSet<Site>,
    /// Calls within the JDK of its own unmodelled code, which may keep its arguments.
    keeping: FxHashSet<Site>,
    /// Methods with a gap that may take or give any of their values.
    vague: FxHashSet<Method>,
    /// Entries that are called with unknown arguments.
    called: Vec<Method>,
    unknown: Vec<Var>,
    open_fields: Vec<Field>,
    /// Whether the program has unresolved reflection or untranslated code, which can do anything.
    uses_names: bool,
    /// Whether it has native code or missing classes, which might.
    pub may_know_names: bool,
}

impl<'a> Seeds<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution, stance: Stance) -> Self {
        let mut owners = IdVec::filled(None, facts.names.methods.len());
        facts.method_owner.iter().for_each(|&(method, class)| owners[method] = Some(class));
        let mut seeds = Seeds {
            facts,
            solution,
            stance,
            owners,
            application: IdSet::of(facts.application_type.iter().map(|row| row.0)),
            runtime: IdSet::of(facts.runtime_type.iter().filter(|_| stance == Stance::Check).map(|row| row.0)),
            running: IdSet::of(solution.reachable().iter().copied().chain(facts.relay.iter().map(|row| row.0))),
            opaque: FxHashSet::default(),
            keeping: FxHashSet::default(),
            vague: FxHashSet::default(),
            called: Vec::new(),
            unknown: Vec::new(),
            open_fields: Vec::new(),
            uses_names: false,
            may_know_names: false,
        };
        if stance == Stance::Check && facts.names.methods.find(EXTERNAL_METHOD).is_some() {
            // The sets show all that unknown code does.
            return seeds;
        }
        seeds.add_gaps();
        seeds.add_bodiless_methods();
        seeds.add_entries();
        seeds.add_unmodelled_values();
        let harmless = facts.names.methods.find(OBJECT_CONSTRUCTOR);
        facts.special_call.iter().filter(|row| Some(row.1) == harmless).for_each(|row| _ = seeds.opaque.remove(&row.2));
        seeds
    }

    /// Whether the program meets no unknown code at all.
    pub fn is_empty(&self) -> bool {
        let has_code = self.uses_names || self.may_know_names || !self.opaque.is_empty() || !self.vague.is_empty();
        !has_code && self.called.is_empty() && self.unknown.is_empty() && self.open_fields.is_empty()
    }

    pub(super) fn runs(&self, method: Method) -> bool {
        self.running.has(method)
    }

    pub(super) fn is_trusted(&self, method: Method) -> bool {
        self.owners[method].is_some_and(|class| self.runtime.has(class))
    }

    fn in_application(&self, method: Method) -> bool {
        self.owners[method].is_some_and(|class| self.application.has(class))
    }

    /// Every call with its method.
    pub(super) fn sites(&self) -> impl Iterator<Item = (Site, Method)> + use<'a> {
        let facts = self.facts;
        (facts.vcall.iter().map(|row| (row.2, row.3)))
            .chain(facts.special_call.iter().map(|row| (row.2, row.3)))
            .chain(facts.reflective_call.iter().map(|row| (row.2, row.3)))
            .chain(facts.scall.iter().map(|row| (row.1, row.2)))
    }

    fn add_gaps(&mut self) {
        let passing =
            self.facts.actual_arg.iter().map(|row| row.0).chain(self.facts.actual_return.iter().map(|row| row.0));
        let calls = IdSet::of(self.sites().map(|row| row.0).chain(passing));
        let mut unmodelled = FxHashSet::default();
        for Unresolved { site, method, kind, detail } in self.solution.unresolved() {
            let (call, is_trusted) = (site.filter(|&site| calls.has(site)), self.is_trusted(*method));
            match (kind.as_str(), call) {
                ("no-receiver" | "no-target", _) if is_trusted => {}
                (kind, None) if is_trusted && !matches!(kind, "native" | "untranslated") => {}
                (_, Some(call)) => _ = if is_trusted { &mut self.keeping } else { &mut self.opaque }.insert(call),
                // The application's facts keep the statement, and its field or object shows what is missing.
                ("missing-class" | "missing-member", None)
                    if self.stance == Stance::Check && self.in_application(*method) => {}
                (_, None) => _ = unmodelled.insert(*method),
            }
            match kind.as_str() {
                _ if is_trusted => {}
                "reflection" | "method-handle" | "invokedynamic" | "untranslated" => self.uses_names = true,
                "missing-class" => self.may_know_names |= !PLATFORM_PACKAGES.iter().any(|it| detail.starts_with(it)),
                "native" | "missing-member" => self.may_know_names = true,
                _ => {}
            }
        }
        for &(caller, site, callee) in self.solution.call_graph().iter().filter(|edge| unmodelled.contains(&edge.2)) {
            let is_trusted = self.is_trusted(caller) && self.is_trusted(callee);
            if is_trusted { &mut self.keeping } else { &mut self.opaque }.insert(site);
        }
        self.vague = unmodelled.into_iter().filter(|&method| !self.is_trusted(method)).collect();
    }

    /// Facts may name a method and say nothing more of it, or nothing of the result that its callers take.
    fn add_bodiless_methods(&mut self) {
        let Seeds { facts, solution, .. } = *self;
        let returning =
            facts.formal_return.iter().map(|row| row.0).chain(facts.method_location.iter().map(|row| row.0));
        let with_variables = facts.names.vars.ids().filter_map(|var| solution.owners().of_var(var).method());
        let with_body = IdSet::of(returning.clone().chain(with_variables).chain(self.sites().map(|row| row.1)));
        let (returning, with_result) = (IdSet::of(returning), IdSet::of(facts.actual_return.iter().map(|row| row.0)));
        let missing = IdSet::of(facts.missing_type.iter().map(|row| row.0));
        for &(_, site, callee) in solution.call_graph() {
            let is_declared = !with_body.has(callee) || (with_result.has(site) && !returning.has(callee));
            let is_missing = self.owners[callee].is_some_and(|class| missing.has(class));
            if is_missing || (is_declared && !self.is_trusted(callee) && !self.in_application(callee)) {
                self.opaque.insert(site);
            }
        }
    }

    fn add_entries(&mut self) {
        let Seeds { facts, solution, .. } = *self;
        // A front end supplies the arguments of `main`, and the launcher takes nothing from it.
        let is_java_main = |method: Method| facts.names[method].contains(": void main(");
        let is_main = |method: Method| &facts.names[method] == "main" || is_java_main(method);
        let is_open = |method: Method| self.stance == Stance::Check && !is_main(method) && !self.is_trusted(method);
        self.called = facts.entry.iter().map(|row| row.0).filter(|&method| is_open(method)).collect();
        if !self.called.is_empty() {
            self.open_fields.extend(facts.public_field.iter().map(|row| row.0));
        }
        let is_supplied = |method| is_java_main(method) || (self.stance == Stance::Check && is_main(method));
        let entries = IdSet::of(facts.entry.iter().map(|row| row.0));
        let formals = facts.formal_arg.iter().map(|row| (row.0, row.2)).chain(facts.this_var.iter().copied());
        for (method, var) in formals.filter(|row| facts.entry.is_empty() || entries.has(row.0)) {
            let is_unsupplied = solution.points_to(var).is_empty() && !is_supplied(method);
            self.unknown.extend(is_unsupplied.then_some(var));
        }
    }

    /// Objects from a framework, the runtime's exceptions if nothing models them, and fields that are set elsewhere.
    fn add_unmodelled_values(&mut self) {
        let Seeds { facts, solution, .. } = *self;
        let foreign = IdSet::of(facts.foreign_heap.iter().map(|row| row.0));
        let made = facts.alloc.iter().filter(|row| foreign.has(row.1) && row.2.is_none_or(|it| self.running.has(it)));
        self.unknown.extend(made.map(|row| row.0));

        if !facts.names.types.find("java.lang.Throwable").is_some_and(|class| self.runtime.has(class)) {
            let runs = |var: &Var| solution.owners().of_var(*var).method().is_none_or(|it| self.running.has(it));
            self.unknown.extend(facts.catch.iter().map(|row| row.2).filter(runs));
        }

        let missing = IdSet::of(facts.missing_type.iter().map(|row| row.0));
        let of_class =
            |classes: &IdSet| IdSet::of(facts.field_owner.iter().filter(|it| classes.has(it.1)).map(|it| it.0));
        let (of_missing, of_runtime) = (of_class(&missing), of_class(&self.runtime));
        let stored = IdSet::of(facts.static_store.iter().map(|row| row.0));
        let loaded = facts.static_load.iter().filter(|row| self.running.has(row.2)).map(|row| row.1);
        let unset = loaded.filter(|&field| !stored.has(field) && !of_runtime.has(field));
        let used = facts.static_load.iter().map(|row| row.1).chain(facts.static_store.iter().map(|row| row.0));
        self.open_fields.extend(unset.chain(used.filter(|&field| of_missing.has(field))));
    }

    /// What is passed straight to code that the analysis does not see.
    pub fn passed(&self) -> Vec<(Var, Handover)> {
        self.operands(|site| self.opaque.contains(site) || self.keeping.contains(site)).collect()
    }

    fn operands(&self, is_wanted: impl Fn(&Site) -> bool) -> impl Iterator<Item = (Var, Handover)> {
        let facts = self.facts;
        let receivers = facts.vcall.iter().map(|row| (row.0, row.2));
        let receivers = receivers.chain(facts.special_call.iter().map(|row| (row.0, row.2)));
        let operands = receivers.chain(facts.actual_arg.iter().map(|row| (row.2, row.0)));
        operands.filter(move |row| is_wanted(&row.1)).map(|(var, site)| (var, Handover::Argument(site)))
    }

    pub(super) fn give(&self, graph: &HeapGraph<'_>, rules: &mut UnknownRules<'_>) {
        let Seeds { facts, solution, .. } = *self;
        // The rules hand over every other operand, but not the known receivers of a call that is only perhaps opaque.
        rules.handed_over.extend(self.operands(|site| self.opaque.contains(site)));
        rules.opaque.extend(self.opaque.iter().map(|&site| (site,)));
        rules.called.extend(self.called.iter().map(|&method| (method,)));
        rules.unknown.extend(self.unknown.iter().map(|&var| (var,)));
        rules.open_field.extend(self.open_fields.iter().map(|&field| (field,)));
        let foreign = facts.foreign_heap.iter().map(|row| Node::new(row.0.index()));
        rules.exposed.extend(foreign.map(|node| (node,)));
        for var in facts.names.vars.ids().filter(|_| !self.vague.is_empty()) {
            if let Some(method) = method_of(facts, solution, var).filter(|it| self.vague.contains(it)) {
                rules.handed_over.push((var, Handover::Within(method)));
                rules.unknown.push((var,));
            }
        }

        let from_vague = solution.call_graph().iter().filter(|edge| self.vague.contains(&edge.0));
        let called_vaguely = IdSet::of(from_vague.map(|edge| edge.2));
        rules.unknown.extend(facts.formal_arg.iter().filter(|row| called_vaguely.has(row.0)).map(|row| (row.2,)));

        // The JDK's methods do no more to an exposed object than the unknown code can itself.
        let is_own = |method: Method| self.runs(method) && !self.is_trusted(method);
        rules.has_method.extend(facts.lookup.iter().filter(|row| is_own(row.2)).map(|row| (row.0, row.2)));
        rules.own_this.extend(facts.this_var.iter().filter(|row| is_own(row.0)));
        let typed = IdSet::of(facts.heap_type.iter().map(|row| row.0));
        if facts.lookup.is_empty() || !facts.names.heaps.ids().all(|heap| typed.has(heap)) {
            let dispatched = IdSet::of(facts.lookup.iter().map(|row| row.2));
            for &(method, this) in rules.own_this.iter().filter(|row| facts.lookup.is_empty() || dispatched.has(row.0))
            {
                rules.receivers.extend(graph.sets_of(this).map(|set| (set, method)));
            }
        }
        if self.stance == Stance::Alias {
            return;
        }
        rules.anything.extend(self.uses_names.then_some(((),)));
        rules.has_unanalysed_callback.extend(self.types_with_unanalysed_callbacks());
        rules.named_method.extend(solution.reachable().iter().filter(|&&it| is_own(it)).map(|&method| (method,)));
        let of_runtime = IdSet::of(facts.field_owner.iter().filter(|row| self.runtime.has(row.1)).map(|row| row.0));
        let loaded = facts.static_load.iter().filter(|row| is_own(row.2)).map(|row| row.1);
        let stored = facts.static_store.iter().map(|row| row.0).filter(|&field| !of_runtime.has(field));
        rules.named_field.extend(loaded.chain(stored).map(|field| (field,)));
    }

    /// Code that does not know the application calls only what overrides a method of its own types.
    fn types_with_unanalysed_callbacks(&self) -> Vec<(Type,)> {
        let Seeds { facts, .. } = *self;
        let names = &facts.names;
        let mut heirs = FxHashSet::default();
        let supertypes = facts.subtype.iter().filter(|row| self.application.has(row.0));
        let is_foreign = |ty: Type| !self.application.has(ty) && &names[ty] != "java.lang.Object";
        let mut pending: Vec<_> = supertypes.clone().filter(|row| is_foreign(row.1)).map(|row| row.0).collect();
        // A class may also inherit the method that implements its interface, so both directions count.
        let related =
            grouped(supertypes.filter(|row| self.application.has(row.1)).flat_map(|&(a, b)| [(a, b), (b, a)]));
        while let Some(class) = pending.pop() {
            pending.extend(if heirs.insert(class) { related.of(&class) } else { &[] });
        }

        let is_ordinary = |method: Method| !names[method].contains("init>(");
        let (reached, unreached): (Vec<_>, Vec<_>) = (facts.method_owner.iter())
            .filter(|row| self.application.has(row.1) && is_ordinary(row.0))
            .partition(|row| self.runs(row.0));
        let overrides = |row: &&(Method, Type)| {
            heirs.contains(&row.1) || METHODS_OF_OBJECT.iter().any(|end| names[row.0].ends_with(end))
        };
        // The facts have a lambda's method only once something calls it.
        let used = IdSet::of(reached.iter().map(|row: &&(Method, Type)| row.1));
        let idle_lambdas =
            heirs.iter().filter(|&&class| names[class].contains(lambda::CLASS_INFIX) && !used.has(class));
        unreached.into_iter().filter(overrides).map(|row| row.1).chain(idle_lambdas.copied()).map(|it| (it,)).collect()
    }
}
