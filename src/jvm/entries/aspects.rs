//! Spring's aspects: a bean's method that a pointcut may match calls the advice.
//!
//! A pointcut is judged by names and annotations. Whatever else it asks for is taken to hold.

use super::beans::Bean;
use super::generics::Generic;
use super::marks::{Mark, Marks};
use super::routines::Cell;
use super::supply::{Source, Supply};
use crate::jvm::body::{BodyBuilder, Op, Value};
use crate::jvm::classes::{ClassId, Classes, MemberId};
use crate::jvm::descriptor;

/// How deep parentheses and references to other pointcuts are followed.
const MAX_DEPTH: usize = 16;

pub(super) struct Advice {
    aspect: ClassId,
    method: MemberId,
    pointcut: String,
}

impl Advice {
    pub fn of(aspect: ClassId, method: MemberId, marks: &Marks) -> Option<Advice> {
        let pointcut = marks.texts(Mark::Advice, &["pointcut", "value"]).next()?;
        Some(Advice { aspect, method, pointcut: pointcut.to_owned() })
    }

    fn may_match(&self, classes: &Classes, expression: &str, target: MemberId, depth: usize) -> bool {
        let expression = expression.trim();
        let part = |part: &str| self.may_match(classes, part, target, depth + 1);
        if depth > MAX_DEPTH {
            return true;
        } else if let Some((left, right)) = split_outside_parentheses(expression, &["||", " or "]) {
            return part(left) || part(right);
        } else if let Some((left, right)) = split_outside_parentheses(expression, &["&&", " and "]) {
            return part(left) && part(right);
        }
        let Some((designator, argument)) = expression.strip_suffix(')').and_then(|it| it.split_once('(')) else {
            return true;
        };
        // A bean's method may be declared in a superclass, and a pattern may name an interface.
        let beans = classes.application_subtypes(target.class).chain([target.class]);
        let mut owners = beans.flat_map(|class| classes.ancestors(class).iter().copied());
        let is_annotation = |class: ClassId| {
            let parameters = descriptor::parameters(&classes[self.method].descriptor);
            let is_bound = parameters.filter_map(|it| classes.described(it)).any(|parameter| parameter == class);
            is_bound || fits(argument, &classes[class].name)
        };
        match designator.trim() {
            "" => part(argument),
            "execution" => {
                let head = argument.rsplit_once('(').map_or(argument, |(head, _)| head);
                let pattern = head.split_whitespace().last().unwrap_or_default();
                pattern.contains(')')
                    || owners.any(|it| fits(pattern, &format!("{}.{}", classes[it].name, classes[target].name)))
            }
            "within" => argument.contains(' ') || owners.any(|owner| fits(argument, &classes[owner].name)),
            "@annotation" => {
                let mut declarations =
                    owners.filter_map(|it| classes.declared(it, &classes[target].name, &classes[target].descriptor));
                declarations.any(|method| classes.annotations(method).iter().any(|it| is_annotation(it.class)))
            }
            "@within" | "@target" => {
                owners.any(|owner| classes.annotations(owner).iter().any(|it| is_annotation(it.class)))
            }
            name => self.named_pointcut(classes, name).is_none_or(|pointcut| part(&pointcut)),
        }
    }

    fn named_pointcut(&self, classes: &Classes, name: &str) -> Option<String> {
        let (class, name) = match name.rsplit_once('.') {
            Some((class, name)) => (classes.find(&descriptor::unspell_class(class))?, name),
            None => (self.aspect, name),
        };
        let mut members = classes.superclasses(class).flat_map(|owner| classes.members(owner));
        let (pointcut, _) = members.find(|(_, member)| *member.name == *name)?;
        Marks::of(classes, pointcut).texts(Mark::Pointcut, &["value"]).next().map(str::to_owned)
    }
}

fn split_outside_parentheses<'a>(expression: &'a str, operators: &[&str]) -> Option<(&'a str, &'a str)> {
    let mut depth = 0;
    expression.char_indices().find_map(|(at, c)| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        let rest = operators.iter().find_map(|operator| expression[at..].strip_prefix(operator));
        Some((&expression[..at], rest.filter(|_| depth == 0)?))
    })
}

/// Whether the end of `name` fits a pattern, in which `*`, `..` and `+` stand for anything.
fn fits(pattern: &str, name: &str) -> bool {
    let (pattern, name) =
        (pattern.trim().replace("..", "*").replace('+', "*").replace('$', "."), name.replace('$', "."));
    let (leading, last) = pattern.rsplit_once('*').unwrap_or(("", &pattern));
    let Some(start) = name.strip_suffix(last) else { return false };
    leading.split('*').try_fold(start, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

/// Adds the advice to the body of a bean's method.
pub(super) fn weave(body: &mut BodyBuilder<'_>) {
    let (classes, method) = (body.classes, body.method);
    let container = classes.container();
    let is_of_bean =
        || container.beans_of_type(method.class).any(Bean::is_exact) || container.may_produce(classes, method.class);
    if container.advice.is_empty() || container.advice.iter().any(|it| it.aspect == method.class) || !is_of_bean() {
        return;
    }
    let results = body.results();
    for advice in container.advice.iter().filter(|advice| advice.may_match(classes, &advice.pointcut, method, 0)) {
        let results = body.merge(&results);
        body.put(Cell::AdvisedResults, results);
        let content = body.merge(&[&body.formals[..], &[results]].concat());
        let mut arguments = Vec::new();
        for parameter in Generic::of_parameters(classes, advice.method) {
            arguments.push(parameter.map_or(Value::NONE, |wanted| {
                if classes.internal_name(wanted.class).starts_with("org/aspectj/") {
                    let join_point = Supply::from(Source::Stored).objects(body, &wanted);
                    body.add_content(join_point, content);
                    join_point
                } else {
                    body.add(Op::Filter(wanted.class), &[content])
                }
            }));
        }
        let aspect = body.take(Cell::Managed(advice.aspect));
        let replacement = body.invoke(advice.method, aspect, &arguments);
        if let Some(declared) = classes.described(descriptor::result(&classes[method].descriptor)) {
            let replacement = body.add(Op::Filter(declared), &[replacement]);
            body.give(replacement);
        }
    }
}
