//! What the slice needs besides the rules of calls: how labels follow its own statements, and what other code does to it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::functions::is_function_method;
use super::labels::Labelling;
use super::model::RECEIVER;
use super::pattern::MethodName;
use super::slice::new_var;
use super::survey::Standing;
use crate::Solution;
use crate::facts::{Field, Method, Site};
use crate::groups::grouped;
use crate::rules::taint::LabelRules;

impl Labelling<'_> {
    /// Call this before rules add statements of their own.
    pub fn follow_statements(&mut self) {
        let (survey, model) = (self.model.survey, &mut self.model);
        let (names, facts) = (&survey.facts.names, &mut model.facts);
        let mut rules = LabelRules::default();
        let elements = facts.array_load.iter().map(|&(to, base)| (to, base, model.element));
        rules.load = facts.load.iter().copied().chain(elements).collect();
        let fields: FxHashSet<Field> = facts.load.iter().map(|row| row.2).collect();
        let is_harmless = |class| model.matcher.is_harmless(class);
        let harmless = fields.into_iter().filter(|&it| {
            names.fields.get(it).and_then(|name| MethodName::parse(name).result).is_some_and(is_harmless)
        });
        rules.harmless = harmless.map(|field| (field,)).collect();
        (rules.derive, rules.this_var) = (facts.derive.clone(), facts.this_var.clone());
        for &(base, _, site, caller) in facts.vcall.iter().filter(|row| names.sites.get(row.2).is_some()) {
            let targets = survey.targets(site).iter().filter(|&&target| survey.follows(target)).map(|&it| Some(it));
            let unknown = survey.is_relay(caller).then_some(None);
            rules.dispatch.extend(targets.chain(unknown).map(|target| (base, site, target)));
        }
        rules.run();

        // A number that is taken from a container has lost the container's labels.
        facts.cast.retain(|&(.., class)| survey.standing(class) != Standing::Opaque || !is_harmless(&names[class]));
        facts.filter.extend(rules.carries.iter().map(|&(to, from)| (to, from, model.label)));
        facts.formal_arg.extend(rules.receives.iter().map(|&(method, this)| (method, RECEIVER, this)));
        rules.sends.sort_unstable_by_key(|&(site, base)| (base, site));
        for sends in rules.sends.chunk_by(|a, b| a.1 == b.1) {
            let labels = new_var(facts);
            facts.filter.push((labels, sends[0].1, model.label));
            facts.actual_arg.extend(sends.iter().map(|&(site, _)| (site, RECEIVER, labels)));
        }
    }

    /// Supplies the objects that other code passes to followed methods, or keeps in its own fields.
    pub fn supply_from_outside(&mut self) {
        let (survey, facts) = (self.model.survey, &mut self.model.facts);
        let whole = survey.facts;
        let mut called = BTreeMap::<Method, bool>::new();
        for &(caller, _, callee) in survey.solution.call_graph() {
            if survey.follows(callee) && !survey.follows(caller) {
                // The transfers say what streams and collections pass to a function, and they keep the callers apart.
                let is_modelled =
                    || whole.names[caller].starts_with("<java.util.") && is_function_method(&survey.name(callee));
                let with_arguments = called.entry(callee).or_default();
                *with_arguments = *with_arguments || !is_modelled();
            }
        }
        let receivers = facts.this_var.iter().map(|&(method, this)| (method, RECEIVER, this));
        let parameters = facts.formal_arg.iter().copied().filter(|row| called.get(&row.0) == Some(&true));
        let parameters = grouped(receivers.chain(parameters).map(|(method, index, var)| (method, (index, var))));
        called.keys().for_each(|method| self.supplier.call(facts, *method, parameters.of(method)));

        let owners = grouped(whole.field_owner.iter().copied());
        let has_standing =
            |field: Field, wanted| owners.of(&field).iter().any(|&class| survey.standing(class) == wanted);
        facts.static_store.retain(|&(field, _)| !has_standing(field, Standing::Opaque));
        let is_foreign = |field| has_standing(field, Standing::Opaque) || has_standing(field, Standing::Library);
        let mut supplied: Vec<_> = facts.static_load.iter().filter(|row| is_foreign(row.1)).map(|row| row.0).collect();
        // Such as the stream that a subclass of `FilterInputStream` wraps.
        let inherited: Vec<_> =
            facts.load.iter().copied().filter(|row| has_standing(row.2, Standing::Opaque)).collect();
        facts.load.extend(inherited.iter().map(|&(to, base, _)| (to, base, self.model.element)));
        supplied.extend(inherited.iter().map(|row| row.0));
        supplied.into_iter().for_each(|var| _ = self.supplier.supply(facts, var));
    }

    /// Where a call has lost all its followed targets, an object has gone through other code in a way that no rule
    /// knows. Supplies those receivers, and says whether there were any.
    pub fn supply_lost_receivers(&mut self, sliced: &Solution) -> bool {
        let (survey, facts) = (self.model.survey, &mut self.model.facts);
        let made: FxHashSet<Site> = sliced.call_graph().iter().map(|edge| edge.1).collect();
        let on_followed_class = |class| survey.standing_of_named(class).is_some_and(|it| it != Standing::Opaque);
        let calls = survey.calls.iter().filter(|call| on_followed_class(call.callee.class));
        let calls = calls.filter_map(|call| Some((call.base?, call.site)));
        let reflective = facts.reflective_call.iter().map(|&(base, _, site, _)| (base, site));
        let is_lost = |site: Site| !made.contains(&site) && survey.targets(site).iter().any(|&it| survey.follows(it));
        let lost: Vec<_> = calls.chain(reflective).filter(|&(_, site)| is_lost(site)).collect();
        lost.into_iter().filter(|&(base, _)| self.supplier.supply(facts, base)).count() > 0
    }
}
