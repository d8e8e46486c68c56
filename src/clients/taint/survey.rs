//! The part of a solved program that labels travel through, and the calls that it makes.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{MethodName, plain_type};
use super::rulebook::TaintRules;
use crate::clients::id_set::IdSet;
use crate::facts::lambda::CLASS_INFIX;
use crate::facts::{Facts, Heap, Id, IdVec, Method, Site, Type, Var};
use crate::groups::{Groups, grouped};
use crate::program::{Hierarchy, Subtyping};
use crate::solution::{SetId, Solution};

/// How taint treats the code of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// The application's, or what the front end wrote to drive it. Its code says all that it does.
    Own,
    /// In the application, but under a name that is opaque. It may be a stub, so rules apply as well.
    Stub,
    /// Followed where the application names it. Rules apply as well, since labels do not follow its characters.
    Library,
    /// Only rules say what it does.
    Opaque,
}

/// A call in followed code.
pub(super) struct Call<'a> {
    pub site: Site,
    pub caller: Method,
    /// What it names. A virtual call has the declared class of its receiver.
    pub callee: MethodName<'a>,
    pub base: Option<Var>,
    /// `None` for a virtual call.
    pub direct: Option<Method>,
}

pub(super) struct Survey<'a> {
    pub facts: &'a Facts,
    pub solution: &'a Solution,
    hierarchy: Hierarchy,
    rules: &'a TaintRules,
    application: FxHashSet<Type>,
    /// An application that lies wholly in opaque packages is that framework, or a sample of it.
    may_have_stubs: bool,
    standings: IdVec<Type, OnceCell<Standing>>,
    owners: IdVec<Method, Option<Type>>,
    types: IdVec<Heap, Option<Type>>,
    receivers: IdVec<Site, Option<Type>>,
    followed: IdVec<Method, bool>,
    has_body: IdVec<Method, bool>,
    relays: FxHashSet<Method>,
    located: IdSet,
    /// The calls whose effect on objects is in the caller's own statements, and those of code that is not there.
    in_place: FxHashSet<Site>,
    with_gaps: FxHashSet<Site>,
    /// The calls whose work relays do.
    reflective: FxHashSet<Site>,
    targets: Groups<Site, Method>,
    pub calls: Vec<Call<'a>>,
}

impl<'a> Survey<'a> {
    pub fn new(facts: &'a Facts, solution: &'a Solution, rules: &'a TaintRules) -> Survey<'a> {
        let names = &facts.names;
        let mut survey = Survey {
            facts,
            solution,
            rules,
            hierarchy: Hierarchy::new(facts),
            application: facts.application_classes(),
            may_have_stubs: facts.application_type.iter().any(|row| !rules.is_opaque(&names[row.0])),
            standings: IdVec::filled(OnceCell::new(), names.types.len()),
            owners: IdVec::filled(None, names.methods.len()),
            types: IdVec::filled(None, names.heaps.len()),
            receivers: IdVec::filled(None, names.sites.len()),
            followed: IdVec::filled(false, names.methods.len()),
            has_body: IdVec::filled(false, names.methods.len()),
            relays: facts.relay.iter().map(|row| row.0).collect(),
            located: IdSet::of(facts.method_location.iter().map(|row| row.0)),
            in_place: facts.modelled_value.iter().map(|row| row.0).collect(),
            reflective: facts.reflective_call.iter().map(|row| row.2).collect(),
            with_gaps: facts.gap.iter().map(|row| row.0).collect(),
            targets: grouped(std::iter::empty()),
            calls: Vec::new(),
        };
        facts.method_owner.iter().for_each(|&(method, class)| survey.owners[method] = Some(class));
        facts.heap_type.iter().for_each(|&(heap, class)| survey.types[heap] = Some(class));
        facts.receiver_type.iter().for_each(|&(site, class)| survey.receivers[site] = Some(class));
        survey.find_bodies();
        survey.follow_calls();
        survey.follow_relays();
        let edges = solution.call_graph().iter().filter(|edge| survey.followed[edge.0]);
        survey.targets = grouped(edges.map(|&(_, site, callee)| (site, callee)));
        survey.calls = survey.list_calls();
        survey
    }

    fn find_bodies(&mut self) {
        let (facts, owners) = (self.facts, self.solution.owners());
        let with_variables = facts.names.vars.ids().filter_map(|var| owners.of_var(var).method());
        for method in with_variables.chain(facts.method_location.iter().map(|row| row.0)) {
            self.has_body[method] = true;
        }
        let native = facts.names.texts.find("native");
        let natives = facts.gap.iter().filter(|gap| Some(gap.2) == native).map(|gap| gap.1);
        natives.chain(facts.untranslated.iter().map(|row| row.0)).for_each(|method| self.has_body[method] = false);
    }

    /// A library that the application knows only by an opaque type, such as a database driver, is not followed.
    fn follow_calls(&mut self) {
        let edges = self.solution.call_graph();
        let is_own = |method: &Method| matches!(self.standing_of(*method), Standing::Own | Standing::Stub);
        let mut pending: Vec<Method> = self.solution.reachable().iter().copied().filter(is_own).collect();
        pending.iter().for_each(|&method| self.followed[method] = true);
        while let Some(caller) = pending.pop() {
            let own_edges = edges[edges.partition_point(|edge| edge.0 < caller)..].iter();
            let in_library = self.standing_of(caller) == Standing::Library;
            for &(_, site, callee) in own_edges.take_while(|edge| edge.0 == caller) {
                let is_named = self.receivers[site].is_none_or(|class| self.standing(class) != Standing::Opaque);
                if !self.followed[callee] && self.standing_of(callee) == Standing::Library && (in_library || is_named) {
                    self.followed[callee] = true;
                    pending.push(callee);
                }
            }
        }
    }

    /// A solution leaves relays out, so they are found from the objects that reflective calls have.
    fn follow_relays(&mut self) {
        let relays = grouped(self.facts.heap_action.iter().map(|&(heap, action, relay)| ((heap, action), relay)));
        let calls =
            grouped(self.facts.reflective_call.iter().map(|&(base, action, _, caller)| (caller, (base, action))));
        let (mut pending, mut seen): (Vec<_>, _) = (self.methods().collect(), FxHashSet::default());
        while let Some(caller) = pending.pop() {
            for &(base, action) in calls.of(&caller) {
                let is_new = seen.insert((self.solution.set_of(base), action));
                let subjects = if is_new { self.solution.points_to(base) } else { &[] };
                for &relay in subjects.iter().flat_map(|&heap| relays.of(&(heap, action))) {
                    if !std::mem::replace(&mut self.followed[relay], true) {
                        pending.push(relay);
                    }
                }
            }
        }
    }

    fn list_calls(&self) -> Vec<Call<'a>> {
        let (facts, names) = (self.facts, &self.facts.names);
        let direct = (facts.scall.iter().map(|&(target, site, caller)| (None, target, site, caller)))
            .chain(facts.special_call.iter().map(|&(base, target, site, caller)| (Some(base), target, site, caller)))
            .filter(|call| self.followed[call.3])
            .map(|(base, target, site, caller)| Call {
                site,
                caller,
                callee: self.name(target),
                base,
                direct: Some(target),
            });
        let dispatched =
            facts.vcall.iter().filter(|call| self.followed[call.3]).map(|&(base, signature, site, caller)| {
                let named = MethodName::parse(&names[signature]);
                let callee =
                    MethodName { class: self.receivers[site].map(|class| &names[class]).or(named.class), ..named };
                Call { site, caller, callee, base: Some(base), direct: None }
            });
        direct.chain(dispatched).collect()
    }

    pub fn name(&self, method: Method) -> MethodName<'a> {
        let named = MethodName::parse(&self.facts.names[method]);
        MethodName { class: named.class.or(self.owners[method].map(|class| &self.facts.names[class])), ..named }
    }

    pub fn standing(&self, class: Type) -> Standing {
        *self.standings[class].get_or_init(|| {
            // The front end names what it writes for a class after that class.
            let name = &self.facts.names[class];
            let host = name.split("$$").next().and_then(|host| self.facts.names.types.find(host));
            let in_application = [Some(class), host].iter().flatten().any(|class| self.application.contains(class));
            match (in_application, self.rules.is_opaque(name)) {
                (true, true) if name.ends_with("$$StandIn") => Standing::Opaque,
                (true, true) if self.may_have_stubs => Standing::Stub,
                (false, true) => Standing::Opaque,
                _ if in_application || self.application.is_empty() || name.starts_with("pointsto.") => Standing::Own,
                _ => Standing::Library,
            }
        })
    }

    pub fn standing_of(&self, method: Method) -> Standing {
        // Unknown C code stores everything into everything.
        let without_class = || if self.facts.names[method] == *"<external>" { Standing::Opaque } else { Standing::Own };
        self.owners[method].map_or_else(without_class, |class| self.standing(class))
    }

    pub fn standing_of_named(&self, class: Option<&str>) -> Option<Standing> {
        Some(self.standing(self.facts.names.types.find(class?)?))
    }

    /// The names of a class and its supertypes, as patterns see them.
    pub fn supertypes<'s>(&'s self, class: &'s str) -> Vec<Cow<'s, str>> {
        let names = &self.facts.names;
        match names.types.find(class) {
            Some(class) => self.hierarchy.supertypes(class).iter().map(|&class| plain_type(&names[class])).collect(),
            None => vec![plain_type(class)],
        }
    }

    /// Whether `class` is a subtype of `declared`. A missing supertype of it is taken to hide only other missing ones.
    pub fn is_kind_of(&self, class: Type, declared: Type) -> bool {
        match self.hierarchy.is_subtype(class, declared) {
            Subtyping::Unknown => self.hierarchy.is_open(declared),
            known => known == Subtyping::Yes,
        }
    }

    pub fn type_of(&self, heap: Heap) -> Option<Type> {
        self.types[heap]
    }

    pub fn receiver_type(&self, site: Site) -> Option<Type> {
        self.receivers[site]
    }

    /// What the solution gives a variable. It has nothing for those that only the slice has.
    pub fn set_of(&self, var: Var) -> Option<SetId> {
        self.facts.names.vars.get(var).map(|_| self.solution.set_of(var))
    }

    /// Whether `var` has objects, and all are of the application's classes.
    pub fn holds_only_own(&self, var: Var) -> bool {
        let objects = self.set_of(var).map_or(&[][..], |set| self.solution.set(set));
        let is_own = |&heap: &Heap| self.type_of(heap).is_some_and(|class| self.standing(class) == Standing::Own);
        !objects.is_empty() && objects.iter().all(is_own)
    }

    pub fn follows(&self, method: Method) -> bool {
        self.followed[method]
    }

    pub fn method_of(&self, var: Var) -> Option<Method> {
        self.solution.owners().of_var(var).method()
    }

    pub fn is_relay(&self, method: Method) -> bool {
        self.relays.contains(&method)
    }

    /// Whether the front end has written the method to stand for a container or another caller.
    pub fn is_driver(&self, method: Method) -> bool {
        let is_made_up = |class: &str| class.starts_with("pointsto.") || class.contains("$$");
        let class = self.owners[method].map(|class| &self.facts.names[class]);
        class.is_some_and(|class| is_made_up(class) && !class.contains(CLASS_INFIX))
            && !self.is_relay(method)
            && !self.located.has(method)
    }

    pub fn is_in_place(&self, site: Site) -> bool {
        self.in_place.contains(&site)
    }

    /// The followed methods.
    pub fn methods(&self) -> impl Iterator<Item = Method> {
        (0..self.followed.len()).map(Method::new).filter(|&method| self.followed[method])
    }

    /// What the solution says that a site calls. It does not say for the sites of relays.
    pub fn targets(&self, site: Site) -> &[Method] {
        self.targets.of(&site)
    }

    /// Whether the call may do more than the code that is followed shows.
    pub fn needs_model(&self, call: &Call<'_>) -> bool {
        let is_shown = |&method: &Method| self.has_body[method] && self.standing_of(method) == Standing::Own;
        match (call.direct, self.targets(call.site)) {
            _ if self.reflective.contains(&call.site) => false,
            (Some(target), _) => {
                !is_shown(&target) || self.is_in_place(call.site) || self.with_gaps.contains(&call.site)
            }
            (None, []) if self.is_relay(call.caller) => {
                self.standing_of_named(call.callee.class) != Some(Standing::Own)
            }
            (None, targets) => targets.is_empty() || !targets.iter().all(is_shown),
        }
    }
}

/// Some objects, with the sets that are known to have one of them or none.
#[derive(Default)]
pub(super) struct Sought {
    heaps: IdSet,
    of_sets: FxHashMap<SetId, bool>,
}

impl Sought {
    pub fn new(heaps: impl Iterator<Item = Heap>) -> Sought {
        Sought { heaps: IdSet::of(heaps), of_sets: FxHashMap::default() }
    }

    pub fn of_classes(survey: &Survey<'_>, classes: &FxHashSet<Type>) -> Sought {
        Sought::new(survey.facts.heap_type.iter().filter(|row| classes.contains(&row.1)).map(|row| row.0))
    }

    pub fn may_be_in(&mut self, survey: &Survey<'_>, var: Var) -> bool {
        let Some(set) = survey.set_of(var) else { return false };
        *self.of_sets.entry(set).or_insert_with(|| survey.solution.set(set).iter().any(|&heap| self.heaps.has(heap)))
    }
}
