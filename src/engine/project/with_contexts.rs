//! The derived relations with their contexts spelled out.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Derived;
use crate::engine::{Context, Domain, Objects};
use crate::facts::{Facts, Heap, Id};
use crate::solution::{Callees, CallingContext, ContextObject, Contexts, PointsTo, SetId};

impl Derived {
    pub fn with_contexts(&self, domain: &Domain, facts: &Facts, points_to: &PointsTo) -> Contexts {
        let program = &domain.program;
        let calling = |context: Context| domain.contexts.frame(context).calling;
        let own_methods = self.reachable.iter().filter(|&&(_, method)| method < program.root);
        let mut contexts = Contexts {
            reachable: own_methods.map(|&(context, method)| (calling(context), method)).collect(),
            ..Contexts::default()
        };

        let forwarded = self.forwarded(domain, |context, callee| (calling(context), callee));
        let forwarded: FxHashMap<_, Callees> =
            forwarded.into_iter().map(|(batch, list)| (batch, list.into())).collect();
        for &(context, site, callee_ctx, callee) in self.calls.iter().filter(|call| !program.is_stand_in_site(call.1)) {
            let callees = match program.is_stand_in(callee) {
                true => forwarded.get(&callee_ctx).cloned(),
                false => Some(Callees::from([(calling(callee_ctx), callee)])),
            };
            contexts.call_graph.extend(callees.map(|callees| (calling(context), site, callees)));
        }

        if domain.unifier.is_some() {
            add_without_contexts(&mut contexts, points_to);
        } else {
            self.add_points_to(&mut contexts, domain, facts);
        }
        contexts
    }

    fn add_points_to(&self, contexts: &mut Contexts, domain: &Domain, facts: &Facts) {
        let mut lists: FxHashMap<u64, Arc<[ContextObject]>> = FxHashMap::default();
        let mut list = |objects: &Objects| {
            let named = || objects.iter().map(|object| domain.space.named(object)).collect();
            lists.entry(objects.serial()).or_insert_with(named).clone()
        };
        for (slot, objects) in self.vars.iter().filter(|(_, objects)| !objects.is_empty()) {
            let (context, var) = domain.contexts.variable_at(slot);
            if var.index() < facts.names.vars.len() {
                contexts.var_points_to.push((domain.contexts.frame(context).calling, var, list(objects)));
            }
        }
        for (slot, held) in self.fields.iter().filter(|(_, held)| !held.is_empty()) {
            let (base, field) = domain.space.field_at(slot);
            match domain.space.named(base) {
                base if base.heap == domain.program.statics => {
                    contexts.static_field_points_to.push((field, list(held)))
                }
                base => contexts.field_points_to.push((base, field, list(held))),
            }
        }
    }
}

/// Unification has no contexts, and its cells hold only representatives, so its rows come from the projection.
fn add_without_contexts(contexts: &mut Contexts, points_to: &PointsTo) {
    let plain = |heap: Heap| ContextObject { heap, context: CallingContext::EMPTY };
    let lists: Vec<Arc<[_]>> = points_to.sets.iter().map(|(_, set)| set.iter().copied().map(plain).collect()).collect();
    let list = |set: SetId| lists[set.index()].clone();
    let vars = points_to.vars.iter().filter(|(_, set)| !lists[set.index()].is_empty());
    contexts.var_points_to.extend(vars.map(|(var, &set)| (CallingContext::EMPTY, var, list(set))));
    for (base, fields) in points_to.fields.iter() {
        contexts.field_points_to.extend(fields.iter().map(|&(field, set)| (plain(base), field, list(set))));
    }
    contexts.static_field_points_to.extend(points_to.static_fields.iter().map(|&(field, set)| (field, list(set))));
}
