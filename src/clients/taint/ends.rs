//! Sources, where labels are made, and sinks, where they are collected.

use rustc_hash::FxHashMap;

use super::labels::Labelling;
use super::matching::Match;
use super::model::{STRING, SpotId, Typed, Values};
use super::operand::{Operand, Root};
use super::pattern::{TypePattern, plain_type};
use super::rulebook::{Effect, Rule};
use crate::facts::{Heap, Var};

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub spot: SpotId,
    /// What a rule names. It is `spot`, unless that calls a helper round it.
    pub origin: SpotId,
    /// The parameter and its number, if the source is one.
    pub parameter: Option<(u32, Var)>,
    /// Where its labels are allocated.
    pub var: Var,
}

pub(super) struct Sink<'a> {
    pub spot: SpotId,
    pub kind: &'a str,
    /// The labels that arrive.
    pub var: Var,
    /// The labels of the receiver and the arguments, and the mark that must be among them.
    pub marked: Option<(Var, Heap)>,
}

impl<'a> Labelling<'a> {
    /// Adds the sources and sinks that are inside a method, or else those at a call.
    pub fn add_ends(&mut self, values: &mut Values<'a>, found: &[Match], inside: bool) {
        // Several rules may say the same, and one source or sink is one finding.
        let mut sources: FxHashMap<Option<(u32, Var)>, Var> = FxHashMap::default();
        let mut sinks: Vec<(_, Vec<Typed<'a>>)> = Vec::new();
        for &found in found {
            let (rule, only) = (self.model.matcher.rule(found), found.only);
            let (Effect::Source { at, .. } | Effect::Sink { at, .. }) = &rule.effect else { continue };
            for operand in at.iter().filter(|operand| operand.is_inside() == inside) {
                for root in self.chosen_roots(values, rule, operand, only) {
                    match &rule.effect {
                        Effect::Sink { kind, marked, shallow, .. } => {
                            let key = (&**kind, marked.as_deref());
                            let read = self.sunk(values, root, operand, *shallow);
                            match sinks.iter_mut().find(|sink| sink.0 == key) {
                                Some(sink) => sink.1.extend(read),
                                None => sinks.push((key, read)),
                            }
                        }
                        Effect::Source { mark: Some(mark), .. } => {
                            let mark = self.mark(mark);
                            let var = self.model.allocate(values.spot, mark);
                            self.model.write(values, vec![root], operand, var);
                        }
                        _ => {
                            let parameter = values.arguments.iter().copied().find(|it| inside && it.1 == root.0);
                            let var = *sources.entry(parameter).or_insert_with(|| {
                                let var = self.model.var(values.spot);
                                self.sources.push(Source { spot: values.spot, origin: values.spot, parameter, var });
                                var
                            });
                            self.model.write(values, vec![root], operand, var);
                        }
                    }
                }
            }
        }
        for ((kind, mark), read) in sinks {
            let marked = mark.map(|mark| {
                let mut holders = self.model.roots(values, &Operand::plain(Root::Arguments(0)));
                holders.retain(|&(_, class)| class != Some(STRING));
                holders.extend(values.base.map(|base| (base, None)));
                (self.model.labels(values.spot, &holders), self.mark(mark))
            });
            let var = self.model.labels(values.spot, &read);
            self.sinks.push(Sink { spot: values.spot, kind, var, marked });
        }
    }

    /// What a sink takes in. A shallow one takes it as text, which holds nothing, and which no object of the
    /// application is.
    fn sunk(&mut self, values: &mut Values<'a>, root: Typed<'a>, operand: &Operand, shallow: bool) -> Vec<Typed<'a>> {
        if shallow && operand.path.is_empty() && self.model.survey.holds_only_own(root.0) {
            return Vec::new();
        }
        let read = self.model.follow(values, vec![root], operand.steps());
        read.into_iter().map(|(var, class)| (var, if shallow { Some(STRING) } else { class })).collect()
    }

    fn chosen_roots(
        &mut self,
        values: &Values<'a>,
        rule: &Rule,
        operand: &Operand,
        only: Option<u32>,
    ) -> Vec<Typed<'a>> {
        let mut roots = self.model.roots(values, operand);
        roots.retain(|&(var, _)| only.is_none_or(|only| values.arguments.contains(&(only, var))));
        if !(rule.types.is_empty() && rule.other_than.is_empty()) {
            roots.retain(|&(_, class)| {
                let Some(class) = class.map(plain_type) else { return true };
                let fits = |patterns: &[TypePattern]| patterns.iter().any(|it| it.matches(&class));
                (rule.types.is_empty() || fits(&rule.types)) && !fits(&rule.other_than)
            });
        }
        roots
    }

    fn mark(&mut self, name: &'a str) -> Heap {
        *self.marks.entry(name).or_insert_with(|| {
            let mark = self.model.new_heap("mark", self.unsieved);
            self.model.facts.shared_heap.push((mark,));
            mark
        })
    }
}
