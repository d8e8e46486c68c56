//! Transfers, which stand for code that is not followed.

use super::labels::Labelling;
use super::matching::Match;
use super::model::{STRING, Values};
use super::rulebook::{Condition, Effect, Transfer};
use super::sieves::ENCODED;
use crate::facts::Heap;

impl<'a> Labelling<'a> {
    /// All the user's transfers for a call, or else the first built-in one if the call needs it.
    pub fn chosen_transfers(&self, values: &Values<'a>, found: &[Match], needs_model: bool) -> Vec<&'a Transfer> {
        let transfers = |are_users: bool| {
            let rules = found.iter().map(|&it| self.model.matcher.rule(it));
            rules.filter(move |rule| rule.origin.is_some() == are_users).filter_map(|rule| match &rule.effect {
                Effect::Transfer(transfer) if self.holds(transfer.when, values) => Some(transfer),
                _ => None,
            })
        };
        let users: Vec<_> = transfers(true).collect();
        if users.is_empty() && needs_model { transfers(false).take(1).collect() } else { users }
    }

    fn holds(&self, condition: Option<Condition>, values: &Values<'_>) -> bool {
        let (whole, solution) = (self.model.survey.facts, self.model.survey.solution);
        let is_text = |heap: &Heap| {
            let class = self.model.survey.type_of(*heap).map(|class| &whole.names[class]);
            class.is_none_or(|class| {
                class.starts_with(STRING) && !class.ends_with("[]") || ["char[]", "byte[]"].contains(&class)
            })
        };
        match condition {
            None => true,
            Some(Condition::RemovesSymbols) => self.model.constant_argument(values, 0).is_some_and(removes_symbols),
            Some(Condition::Text) => values
                .arguments
                .iter()
                .filter(|argument| argument.0 == 0)
                .any(|&(_, var)| solution.points_to(var).is_empty() || solution.points_to(var).iter().any(is_text)),
        }
    }

    pub fn transfer(&mut self, values: &mut Values<'a>, transfer: &Transfer) {
        let derived = [(&transfer.from, &transfer.to, true)].into_iter();
        for (from, to, labels_only) in derived.chain(transfer.moves.iter().map(|(from, to)| (from, to, false))) {
            let mut targets: Vec<_> = to.iter().map(|operand| (self.model.roots(values, operand), operand)).collect();
            targets.retain(|(roots, _)| !roots.is_empty());
            if targets.is_empty() {
                continue;
            }
            let read: Vec<_> = from.iter().flat_map(|operand| self.model.read(values, operand)).collect();
            if read.is_empty() {
                continue;
            }
            let value = if labels_only { self.model.labels(values.spot, &read) } else { self.model.var(values.spot) };
            if !labels_only {
                self.model.facts.moves.extend(read.iter().map(|&(var, _)| (value, var)));
            } else if transfer.decodes {
                self.has_decoders = true;
                let encoded = self.model.facts.names.fields.intern(ENCODED);
                self.model.facts.load.push((value, value, encoded));
            }
            targets.into_iter().for_each(|(roots, operand)| self.model.write(values, roots, operand, value));
        }
    }
}

/// Whether a regular expression matches every character but some letters, digits, `_`, `-` and `.`.
fn removes_symbols(expression: &str) -> bool {
    let expression = expression.strip_suffix('+').unwrap_or(expression);
    let Some(kept) = expression.strip_prefix("[^").and_then(|rest| rest.strip_suffix(']')) else {
        return matches!(expression, r"\W" | r"\D" | r"[\W]" | r"[\D]" | r"\P{Alnum}");
    };
    let kept = kept.strip_prefix('-').unwrap_or(kept);
    let parts =
        [r"\w", r"\d", r"\p{Alnum}", r"\p{Alpha}", r"\p{L}", r"\p{N}", r"\-", r"\.", "a-z", "A-Z", "a-f", "A-F", "0-9"];
    let rest = parts.iter().fold(kept.to_owned(), |rest, part| rest.replace(part, "_"));
    rest.strip_suffix('-').unwrap_or(&rest).chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'))
}

#[cfg(test)]
#[test]
fn only_a_narrow_class_counts_as_removing_symbols() {
    for narrow in ["[^a-zA-Z0-9]", r"[^\w.-]+", r"\D", r"[^0-9_\-]"] {
        assert!(removes_symbols(narrow), "{narrow}");
    }
    for wide in ["[a-z]", "[^a-z']", "[^ -~]", "[^A-z]", "[^a-z ]", "[^a]b[^c]", "'", ""] {
        assert!(!removes_symbols(wide), "{wide}");
    }
}
