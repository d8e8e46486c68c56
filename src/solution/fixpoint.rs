//! The relations with their contexts, in the form in which the solver had them: keeping this costs little.

use std::sync::{Arc, OnceLock};

use super::semantics::Semantics;
use super::{Callees, CallingContext, ContextObject, Contexts, PointsTo, SetId};
pub(crate) use crate::engine::Object;
pub(crate) use crate::engine::words::{self, Word};
use crate::facts::{Field, Heap, Id, IdVec, Method, Site, Var, ids};

ids! {
    /// Names one of the distinct sets of objects with heap contexts.
    ObjectSet;
    /// Names a list of callees, which many calls may share.
    CalleeList;
}

#[derive(Default)]
pub(crate) struct Rows {
    pub objects: IdVec<Object, ContextObject>,
    pub sets: IdVec<ObjectSet, Box<[Word]>>,
    pub vars: Vec<(Var, CallingContext, ObjectSet)>,
    /// A static field has no base. Under unification there are no rows, as whole classes share their fields.
    pub fields: Vec<(Option<Object>, Field, ObjectSet)>,
    pub reachable: Vec<(Method, CallingContext)>,
    pub calls: Vec<(Site, CallingContext, CalleeList)>,
    pub callees: IdVec<CalleeList, Callees>,
}

pub(crate) struct Fixpoint {
    /// Those of variables, methods and calls are sorted.
    pub rows: Rows,
    pub semantics: Semantics,
    spelled_out: OnceLock<Contexts>,
}

impl std::fmt::Debug for Fixpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fixpoint").finish_non_exhaustive()
    }
}

impl Fixpoint {
    pub fn new(mut rows: Rows, semantics: Semantics) -> Fixpoint {
        rows.vars.sort_unstable();
        rows.reachable.sort_unstable();
        rows.calls.sort_unstable();
        rows.calls.dedup();
        Fixpoint { rows, semantics, spelled_out: OnceLock::new() }
    }

    pub fn members(&self, set: ObjectSet) -> impl Iterator<Item = Object> {
        words::ids(&self.rows.sets[set]).map(Object::new)
    }

    pub fn contains(&self, set: ObjectSet, object: Object) -> bool {
        words::is_subset(&[Word::single(object.index())], &self.rows.sets[set])
    }

    pub(super) fn spelled_out(&self, points_to: &PointsTo) -> &Contexts {
        self.spelled_out.get_or_init(|| self.spell_out(points_to))
    }

    fn spell_out(&self, points_to: &PointsTo) -> Contexts {
        let Rows { objects, sets, vars, fields, reachable, calls, callees } = &self.rows;
        let list = |(set, _)| self.members(set).map(|object| objects[object]).collect();
        let lists: IdVec<ObjectSet, Arc<[_]>> = sets.iter().map(list).collect();
        let mut contexts = Contexts {
            reachable: reachable.iter().map(|&(method, ctx)| (ctx, method)).collect(),
            var_points_to: vars.iter().map(|&(var, ctx, set)| (ctx, var, lists[set].clone())).collect(),
            call_graph: calls.iter().map(|&(site, ctx, list)| (ctx, site, callees[list].clone())).collect(),
            ..Contexts::default()
        };
        for &(base, field, held) in fields {
            match base {
                Some(base) => contexts.field_points_to.push((objects[base], field, lists[held].clone())),
                None => contexts.static_field_points_to.push((field, lists[held].clone())),
            }
        }
        if self.semantics.unifies {
            // The sets are then those of the projection, in its order.
            let list = |set: SetId| lists[ObjectSet::new(set.index())].clone();
            let plain = |heap: Heap| ContextObject { heap, context: CallingContext::EMPTY };
            for (base, fields) in points_to.fields.iter() {
                contexts.field_points_to.extend(fields.iter().map(|&(field, set)| (plain(base), field, list(set))));
            }
            let static_fields = points_to.static_fields.iter();
            contexts.static_field_points_to.extend(static_fields.map(|&(field, set)| (field, list(set))));
        }
        contexts
    }
}
