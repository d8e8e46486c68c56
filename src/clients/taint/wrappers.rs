//! Moves a source out of a helper that returns its input, to each call of that helper.
//!
//! Handlers that read through one helper and write through another would otherwise be a single finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ends::Source;
use super::labels::Labelling;
use super::model::{FIRST_SOURCE, Spot};
use crate::Solution;
use crate::groups::grouped;
use crate::rules::taint::SourceId;
use crate::rules::taint_contexts::CallStrings;

/// How many helpers round each other a source moves out of.
const DEEPEST: usize = 3;

impl Labelling<'_> {
    /// `sliced` is the solution without contexts. Calls that `strings` does not keep apart share their source.
    pub fn lift_sources(&mut self, sliced: &Solution, strings: &CallStrings) {
        let survey = self.model.survey;
        let located: FxHashSet<_> = survey.facts.site_location.iter().map(|row| row.0).collect();
        let calls: FxHashMap<_, _> = survey.calls.iter().map(|call| (call.site, call)).collect();
        let callers = grouped(sliced.call_graph().iter().map(|&(_, site, callee)| (callee, site)));
        let returned = grouped(self.model.facts.formal_return.iter().copied());
        let labels = grouped(self.labels.iter().map(|&(label, source, _)| (source, label)));

        let of_calls = self.sources.iter().filter(|(_, source)| source.parameter.is_none());
        let mut pending: Vec<(SourceId, SourceId, usize)> = of_calls.map(|(id, _)| (id, id, 0)).collect();
        let mut lifted = FxHashSet::default();
        while let Some((id, original, depth)) = pending.pop() {
            let Source { spot, var, origin, .. } = self.sources[id];
            let helper = self.model.spots[spot].method;
            let has_label =
                |&var: &_| labels.of(&original).iter().any(|it| sliced.points_to(var).binary_search(it).is_ok());
            let is_apart = |site: &_| located.contains(site) && calls.contains_key(site) && strings.keeps_apart(*site);
            let sites = callers.of(&helper);
            if depth == DEEPEST
                || sites.len() < 2
                || !sites.iter().all(is_apart)
                || !returned.of(&helper).iter().any(has_label)
            {
                continue;
            }
            lifted.insert(var);
            // One site may call several helpers, so each source has a number of its own.
            let index = FIRST_SOURCE + lifted.len() as u32;
            self.model.facts.formal_arg.push((helper, index, var));
            for call in sites.iter().map(|site| calls[site]) {
                let spot =
                    self.model.spots.push(Spot { method: call.caller, site: Some(call.site), name: call.callee });
                let var = self.model.var(spot);
                self.model.facts.actual_arg.push((call.site, index, var));
                let outer = self.sources.push(Source { spot, origin, parameter: None, var });
                self.make_labels(outer);
                pending.push((outer, original, depth + 1));
            }
        }
        self.model.facts.alloc.retain(|row| !lifted.contains(&row.0));
    }
}
