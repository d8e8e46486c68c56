//! Which rules apply to each call and method, and which of the user's rules apply to nothing.

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::operand::{Operand, Root};
use super::pattern::{MethodName, MethodPattern, plain_parameters, plain_type};
use super::rulebook::{Effect, Rule, Selects, TaintRules};
use super::survey::{Call, Standing, Survey};
use crate::error::{Result, Warning};
use crate::facts::{Id, Method, Text, ids};
use crate::groups::{Groups, grouped};
use crate::wildcard;

ids! {
    /// The position of a rule among all.
    RuleId;
}

/// A rule that applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Match {
    rule: RuleId,
    /// The parameter that has the annotation, if the method does not.
    pub only: Option<u32>,
}

/// A rule, and the position of one of its selectors.
type SelectorId = (RuleId, usize);

pub(super) struct Matcher<'a> {
    survey: &'a Survey<'a>,
    rules: &'a [Rule],
    by_name: Groups<&'a str, (SelectorId, &'a MethodPattern)>,
    with_wildcards: Vec<(SelectorId, &'a MethodPattern)>,
    annotations: Groups<Method, (Text, Option<u32>)>,
    of_names: FxHashMap<MethodName<'a>, Vec<SelectorId>>,
    of_annotations: FxHashMap<Text, Vec<SelectorId>>,
    harmless: RefCell<FxHashMap<&'a str, bool>>,
    used: FxHashSet<SelectorId>,
    /// For each of the user's rules, the methods that it has matched.
    matched: FxHashMap<RuleId, FxHashSet<MethodName<'a>>>,
}

fn selectors(rules: &[Rule]) -> impl Iterator<Item = (SelectorId, &Selects)> {
    let of_rule = |(at, rule): (usize, _)| {
        let Rule { selectors, .. }: &Rule = rule;
        selectors.iter().enumerate().map(move |(index, selector)| ((RuleId::new(at), index), &selector.selects))
    };
    rules.iter().enumerate().flat_map(of_rule)
}

impl<'a> Matcher<'a> {
    pub fn new(survey: &'a Survey<'a>, book: &'a TaintRules) -> Matcher<'a> {
        let patterns = selectors(&book.rules).flat_map(|(id, selects)| {
            let patterns = if let Selects::Methods(patterns) = selects { &patterns[..] } else { &[] };
            patterns.iter().map(move |pattern| (id, pattern))
        });
        let (with_wildcards, exact): (Vec<_>, Vec<_>) = patterns.partition(|(_, pattern)| pattern.name.contains('*'));
        Matcher {
            survey,
            rules: &book.rules,
            by_name: grouped(exact.into_iter().map(|(id, pattern)| (&*pattern.name, (id, pattern)))),
            with_wildcards,
            annotations: grouped(survey.facts.annotation.iter().map(|&(method, name, index)| (method, (name, index)))),
            of_names: FxHashMap::default(),
            of_annotations: FxHashMap::default(),
            harmless: RefCell::default(),
            used: FxHashSet::default(),
            matched: FxHashMap::default(),
        }
    }

    pub fn rule(&self, found: Match) -> &'a Rule {
        &self.rules[found.rule.index()]
    }

    /// The rules for a call, in their order.
    pub fn of_call(&mut self, call: &Call<'a>) -> Vec<Match> {
        let mut found = match call.direct {
            Some(target) => self.of_method(target),
            None => self.of_name(call.callee),
        };
        // A call through an interface or a pointer is also one of each method behind it. It is not sanitised by one.
        let survey = self.survey;
        for &target in survey.targets(call.site).iter().filter(|&&it| call.direct.is_none() && survey.follows(it)) {
            let more = self.of_method(target);
            found.extend(more.into_iter().filter(|&it| match (&self.rule(it).effect, &self.rule(it).origin) {
                (Effect::Sanitizer { .. }, _) => false,
                (Effect::Transfer(_), None) => call.callee.parameters.is_none(),
                _ => true,
            }));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn of_method(&mut self, method: Method) -> Vec<Match> {
        let name = self.survey.name(method);
        let mut found = self.of_name(name);
        for (annotation, only) in self.annotations.of(&method).to_vec() {
            let ids = self.of_annotations.entry(annotation).or_insert_with(|| {
                let name = plain_type(&self.survey.facts.names[annotation]);
                let fits = |selects: &Selects| matches!(selects, Selects::Annotations(any) if any.iter().any(|it| it.matches(&name)));
                selectors(self.rules).filter(|(_, selects)| fits(selects)).map(|(id, _)| id).collect()
            });
            let ids = ids.clone();
            self.note(&ids, name);
            found.extend(ids.iter().map(|&(rule, _)| Match { rule, only }));
        }
        found
    }

    fn of_name(&mut self, name: MethodName<'a>) -> Vec<Match> {
        if !self.of_names.contains_key(&name) {
            let ids = self.search(name);
            self.note(&ids, name);
            self.of_names.insert(name, ids);
        }
        self.of_names[&name].iter().map(|&(rule, _)| Match { rule, only: None }).collect()
    }

    fn search(&self, name: MethodName<'_>) -> Vec<SelectorId> {
        // A library's constructor is taken to do as its superclass's does. The application's calls that one itself.
        let classes = match name.class {
            Some(class)
                if name.is_constructor() && self.survey.standing_of_named(name.class) == Some(Standing::Own) =>
            {
                vec![plain_type(class)]
            }
            class => class.map_or_else(Vec::new, |class| self.survey.supertypes(class)),
        };
        let parameters = name.parameters.map(plain_parameters);
        let fits = |(id, pattern): &&(SelectorId, &MethodPattern)| {
            let fits_class = match &pattern.class {
                Some(class) => classes.iter().any(|name| class.matches(name)),
                // The built-in `system` is C's, and no method of that name.
                None => classes.is_empty() || self.rules[id.0.index()].origin.is_some(),
            };
            fits_class
                && pattern.parameters.iter().zip(&parameters).all(|(wanted, given)| wildcard::matches(wanted, given))
        };
        let loosely = self.with_wildcards.iter().filter(|(_, pattern)| wildcard::matches(&pattern.name, name.name));
        let mut ids: Vec<_> = self.by_name.of(&name.name).iter().chain(loosely).filter(fits).map(|it| it.0).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn note(&mut self, ids: &[SelectorId], name: MethodName<'a>) {
        for &id in ids.iter().filter(|id| self.rules[id.0.index()].origin.is_some()) {
            self.used.insert(id);
            self.matched.entry(id.0).or_default().insert(name);
        }
    }

    /// Whether values of a type never carry labels, as numbers do not.
    pub fn is_harmless(&self, class: &'a str) -> bool {
        *self.harmless.borrow_mut().entry(class).or_insert_with(|| {
            let supertypes = self.survey.supertypes(class);
            selectors(self.rules).any(|(_, selects)| fits_values(selects, &supertypes))
        })
    }

    /// Fails if a user's rule names a value that none of its methods has. Otherwise lists the idle patterns.
    pub fn review(&self) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        for (id, rule) in (0..).map(RuleId::new).zip(self.rules) {
            let Some(origin) = &rule.origin else { break };
            let operands: Vec<&Operand> = match &rule.effect {
                Effect::Source { at, .. } | Effect::Sink { at, .. } => at.iter().collect(),
                Effect::Transfer(transfer) => transfer.from.iter().chain(&transfer.to).collect(),
                Effect::Sanitizer { .. } | Effect::Quiet => Vec::new(),
            };
            let sanitized = matches!(rule.effect, Effect::Sanitizer { .. }).then_some(&Root::Result);
            for root in operands.iter().map(|operand| &operand.root).chain(sanitized) {
                let lacks = self.matched.get(&id).into_iter().flatten().map(|name| lack(name, root));
                if let Some(problem) = lacks.collect::<Option<Vec<_>>>().and_then(|lacks| lacks.into_iter().min()) {
                    let help = "arguments count from 0 without the receiver, which is `this`; numbers carry no labels";
                    return Err(origin.error(format!("this {} cannot apply: {problem}", rule.effect)).help(help));
                }
            }
            for (index, selector) in rule.selectors.iter().enumerate() {
                let types = &self.survey.facts.names.types;
                let is_used = match &selector.selects {
                    values @ Selects::Values(_) => types.ids().any(|it| fits_values(values, &[plain_type(&types[it])])),
                    _ => self.used.contains(&(id, index)),
                };
                if let Some(origin) = selector.origin.as_ref().filter(|_| !is_used) {
                    let problem =
                        format!("the {} `{}` matches nothing in the code that may run", rule.effect, selector.text);
                    warnings.push(origin.error(problem).help(self.advice(
                        &selector.selects,
                        &selector.text,
                        warnings.len(),
                    )));
                }
            }
        }
        Ok(warnings)
    }

    fn advice(&self, selects: &Selects, text: &str, earlier: usize) -> String {
        /// Looking for a similar name reads them all.
        const MOST_SUGGESTIONS: usize = 20;
        let wanted = MethodName::parse(text).to_string();
        let is_searched = matches!(selects, Selects::Methods(_)) && earlier < MOST_SUGGESTIONS;
        let spelled = self.of_names.keys().filter(|_| is_searched).map(|name| {
            let class = name.class.map_or_else(String::new, |class| format!("{class}."));
            let parameters = name.parameters.map_or_else(String::new, |list| format!("({list})"));
            (strsim::damerau_levenshtein(&wanted, &name.to_string()), format!("{class}{}{parameters}", name.name))
        });
        match (spelled.min().filter(|nearest| nearest.0 <= 3), selects) {
            (Some((_, nearest)), _) => format!("did you mean `{nearest}`?"),
            (None, Selects::Annotations(_)) => {
                "check the spelling, and that the annotation is retained at run time".into()
            }
            (None, _) => "check the spelling, and that an entry leads to code that uses it".into(),
        }
    }
}

fn fits_values(selects: &Selects, classes: &[Cow<'_, str>]) -> bool {
    matches!(selects, Selects::Values(any) if any.iter().any(|it| classes.iter().any(|class| it.matches(class))))
}

/// Why a method has no such value. Names without types are given the benefit of the doubt.
fn lack(name: &MethodName<'_>, root: &Root) -> Option<String> {
    let is_primitive =
        |class: &str| "void boolean byte char short int long float double".split(' ').any(|it| it == class);
    match *root {
        Root::Argument(index) | Root::Parameter(Some(index)) if name.parameters.is_some() => {
            match name.parameter_types().nth(index as usize) {
                None => Some(format!("`{name}` has no argument {index}")),
                Some(class) => {
                    is_primitive(class).then(|| format!("argument {index} of `{name}` is of type `{class}`"))
                }
            }
        }
        Root::Result | Root::Return if !name.is_constructor() => {
            name.result.filter(|class| is_primitive(class)).map(|class| format!("`{name}` returns `{class}`"))
        }
        _ => None,
    }
}
