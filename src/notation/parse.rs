//! Text to statements.

use std::path::Path;

use crate::error::{Error, Result};
use crate::facts::POINTEE_FIELD;

pub(super) const FORMS: &str =
    "the statements are `p = &x`, `p = q`, `p = *q`, `*p = q`, `p = new T`, `p = q.f` and `p.f = q`";

/// Something that holds a pointer. `*p` is the field `*` of `p`.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Var(&'a str),
    Field(&'a str, &'a str),
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Read(Place<'a>),
    Address(&'a str),
    New(&'a str),
    Null,
}

pub(super) struct Statement<'a> {
    pub place: Place<'a>,
    pub value: Value<'a>,
    pub line: u32,
}

pub(super) fn statements<'a>(text: &'a str, path: &Path) -> Result<Vec<Statement<'a>>> {
    let mut statements = Vec::new();
    let mut open_comment = None;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (line, source) in (1..).zip(lines) {
        let located = |error: Error| error.at_line(path, line.into()).excerpt(source);
        let mut in_comment = open_comment.is_some();
        let tokens = tokens(source, &mut in_comment);
        open_comment = in_comment.then(|| open_comment.unwrap_or((line, source)));
        for tokens in tokens.split(|&token| token == ";").filter(|tokens| !tokens.is_empty()) {
            statements.extend(statement(tokens, line).map_err(located)?);
        }
    }
    match open_comment {
        Some((line, source)) => {
            Err(Error::new("this comment is never closed").at_line(path, line.into()).excerpt(source).help("add `*/`"))
        }
        None => Ok(statements),
    }
}

/// The words and single signs of one line, without its comments.
fn tokens<'a>(mut rest: &'a str, in_comment: &mut bool) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    loop {
        if *in_comment {
            let Some((_, after)) = rest.split_once("*/") else { return tokens };
            (rest, *in_comment) = (after, false);
        }
        rest = rest.trim_start();
        let Some(first) = rest.chars().next().filter(|_| !rest.starts_with('#') && !rest.starts_with("//")) else {
            return tokens;
        };
        if let Some(after) = rest.strip_prefix("/*") {
            (rest, *in_comment) = (after, true);
            continue;
        }
        let word = rest.find(|c| !is_name_char(c)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        // Books set the asterisk as a mathematical sign.
        tokens.push(if token == "∗" { "*" } else { token });
        rest = after;
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '\'')
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| is_name_char(c) && !c.is_numeric()) && !matches!(token, "new" | "null" | "NULL")
}

/// The statement, unless it stores a null pointer and so does nothing.
fn statement<'a>(tokens: &[&'a str], line: u32) -> Result<Option<Statement<'a>>> {
    let fault = |problem: &str| Error::new(problem).help(FORMS);
    let equals = tokens.iter().position(|&token| token == "=").ok_or_else(|| fault("this statement has no `=`"))?;
    let (left, right) = (&tokens[..equals], &tokens[equals + 1..]);
    let place = place(left.strip_suffix(&[":"]).unwrap_or(left))
        .ok_or_else(|| fault("the left side of this `=` is not `p`, `*p` or `p.f`"))?;
    let value = value(right).ok_or_else(|| {
        fault(match right {
            [] => "there is nothing on the right side of this `=`",
            _ if right.contains(&"=") => "this statement has more than one `=`; is a `;` missing?",
            _ => "the right side of this `=` is not `&x`, `q`, `*q`, `q.f` or `new T`",
        })
    })?;
    match (place, value) {
        (Place::Field(..), Value::Null) => Ok(None),
        (Place::Var(_), _) | (_, Value::Read(Place::Var(_))) => Ok(Some(Statement { place, value, line })),
        _ => Err(Error::new("a store takes its value from a variable")
            .help("use two statements: for `*p = &x`, write `t = &x; *p = t`")),
    }
}

fn place<'a>(tokens: &[&'a str]) -> Option<Place<'a>> {
    match *tokens {
        [var] if is_name(var) => Some(Place::Var(var)),
        ["*", base] if is_name(base) => Some(Place::Field(base, POINTEE_FIELD)),
        [base, ".", field] | [base, "-", ">", field] if is_name(base) && is_name(field) => {
            Some(Place::Field(base, field))
        }
        _ => None,
    }
}

fn value<'a>(tokens: &[&'a str]) -> Option<Value<'a>> {
    match *tokens {
        ["null" | "NULL"] => Some(Value::Null),
        ["&", name] if is_name(name) => Some(Value::Address(name)),
        ["new", name] | ["new", name, "(", ")"] if is_name(name) => Some(Value::New(name)),
        _ => place(tokens).map(Value::Read),
    }
}
