//! Text to statements.

use std::fmt;
use std::path::Path;

use crate::error::{Error, Result};
use crate::facts::POINTEE_FIELD;

pub(super) const FORMS: &str = "the statements are `p = &x`, `p = q`, `p = *q`, `*p = q`, `p = new T`, `p = q.f`, \
    `p.f = q`, `*p = 1`, `use(*p)`, `if (..) { } else { }` and `while (..) { }`";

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
    /// Null or a number, as it is spelled.
    Constant(&'a str),
}

/// Blocks are flat: each `If` and `While` has an `End` further on.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Assign(Place<'a>, Value<'a>),
    Use(Place<'a>),
    If,
    Else,
    While,
    End,
}

pub(super) struct Statement<'a> {
    pub form: Form<'a>,
    pub line: u32,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Place::Var(var) => f.write_str(var),
            Place::Field(base, POINTEE_FIELD) => write!(f, "*{base}"),
            Place::Field(base, field) => write!(f, "{base}.{field}"),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Read(place) => place.fmt(f),
            Value::Address(name) => write!(f, "&{name}"),
            Value::New(name) => write!(f, "new {name}"),
            Value::Constant(text) => f.write_str(text),
        }
    }
}

/// The tokens between two of `;`, `{` and `}`, or one brace.
struct Phrase<'a> {
    tokens: Vec<&'a str>,
    line: u32,
    source: &'a str,
}

impl Phrase<'_> {
    fn locate(&self, error: Error, path: &Path) -> Error {
        error.at_line(path, self.line.into()).excerpt(self.source)
    }
}

/// A block whose `}` is still to come.
struct Open<'p, 'a> {
    head: &'p Phrase<'a>,
    may_have_else: bool,
    /// How many blocks end with it: one more for each `else if` before it.
    depth: usize,
}

pub(super) fn statements<'a>(text: &'a str, path: &Path) -> Result<Vec<Statement<'a>>> {
    let phrases = phrases(text, path)?;
    let (mut statements, mut open, mut before_else) = (Vec::new(), Vec::<Open>::new(), None);
    let mut phrases = phrases.iter().peekable();
    while let Some(phrase) = phrases.next() {
        let fault = |problem: &str, help: &str| phrase.locate(Error::new(problem).help(help), path);
        let mut add = |form| statements.push(Statement { form, line: phrase.line });
        let (forms, depth): (&[Form], _) = match (&phrase.tokens[..], before_else.take()) {
            (["}"], _) => {
                let block = open.pop().ok_or_else(|| fault("this `}` closes nothing", "delete it, or add a `{`"))?;
                let is_else = |next: &&Phrase| matches!(next.tokens[..], ["else"] | ["else", "if", "(", ..]);
                before_else = (block.may_have_else && phrases.peek().is_some_and(is_else)).then_some(block.depth);
                (0..block.depth).filter(|_| before_else.is_none()).for_each(|_| add(Form::End));
                continue;
            }
            (["if", "(", ..], _) => (&[Form::If], 1),
            (["while", "(", ..], _) => (&[Form::While], 1),
            (["else"], Some(depth)) => (&[Form::Else], depth),
            (["else", ..], Some(depth)) => (&[Form::Else, Form::If], depth + 1),
            (["else"] | ["else", "if", "(", ..], None) => return Err(fault("this `else` follows no `if`", FORMS)),
            (["{"], _) => return Err(fault("this `{` follows no `if`, `else` or `while`", FORMS)),
            (tokens, _) => {
                add(simple(tokens).map_err(|error| phrase.locate(error, path))?);
                continue;
            }
        };
        let is_whole = matches!(phrase.tokens[..], ["else"] | [.., ")"]);
        if !is_whole || phrases.next_if(|next| next.tokens == ["{"]).is_none() {
            return Err(fault("this block has no `{`", "put its statements in braces: `if (c) { p = &x }`"));
        }
        forms.iter().copied().for_each(add);
        open.push(Open { head: phrase, may_have_else: matches!(forms, [.., Form::If]), depth });
    }
    match open.pop() {
        Some(block) => Err(block.head.locate(Error::new("this block is never closed").help("add `}`"), path)),
        None => Ok(statements),
    }
}

fn phrases<'a>(text: &'a str, path: &Path) -> Result<Vec<Phrase<'a>>> {
    let mut phrases = Vec::new();
    let mut open_comment = None;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (line, source) in (1..).zip(lines) {
        let mut in_comment = open_comment.is_some();
        let tokens = tokens(source, &mut in_comment);
        open_comment = in_comment.then(|| open_comment.unwrap_or((line, source)));
        let parts = tokens.chunk_by(|a, b| [a, b].iter().all(|token| !matches!(**token, ";" | "{" | "}")));
        phrases.extend(parts.filter(|part| *part != [";"]).map(|part| Phrase { tokens: part.to_vec(), line, source }));
    }
    match open_comment {
        Some((line, source)) => {
            Err(Error::new("this comment is never closed").at_line(path, line.into()).excerpt(source).help("add `*/`"))
        }
        None => Ok(phrases),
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

/// A statement that opens or closes no block.
fn simple<'a>(tokens: &[&'a str]) -> Result<Form<'a>> {
    let fault = |problem: &str| Error::new(problem).help(FORMS);
    let steps = |side: &[&str]| side.iter().filter(|&&token| matches!(token, "*" | "." | ">")).count();
    if tokens.split(|&token| token == "=").any(|side| steps(side) > 1) {
        return Err(Error::new("this expression goes through more than one pointer")
            .help("take one step in each statement: for `p = **q`, write `t = *q; p = *t`"));
    }
    if let ["use", "(", used @ .., ")"] = tokens {
        return place(used).map(Form::Use).ok_or_else(|| fault("`use` takes `p`, `*p` or `p.f`"));
    }
    let equals = tokens.iter().position(|&token| token == "=").ok_or_else(|| fault("this statement has no `=`"))?;
    let (left, right) = (&tokens[..equals], &tokens[equals + 1..]);
    let place = place(left.strip_suffix(&[":"]).unwrap_or(left))
        .ok_or_else(|| fault("the left side of this `=` is not `p`, `*p` or `p.f`"))?;
    let value = value(right).ok_or_else(|| {
        fault(match right {
            [] => "there is nothing on the right side of this `=`",
            _ if right.contains(&"=") => "this statement has more than one `=`; is a `;` missing?",
            _ => "the right side of this `=` is not `&x`, `q`, `*q`, `q.f`, `new T` or a number",
        })
    })?;
    match (place, value) {
        (Place::Var(_), _) | (_, Value::Read(Place::Var(_)) | Value::Constant(_)) => Ok(Form::Assign(place, value)),
        _ => Err(Error::new("a store takes its value from a variable or a number")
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
        [null @ ("null" | "NULL")] => Some(Value::Constant(null)),
        [number] if number.bytes().all(|digit| digit.is_ascii_digit()) => Some(Value::Constant(number)),
        ["&", name] if is_name(name) => Some(Value::Address(name)),
        ["new", name] | ["new", name, "(", ")"] if is_name(name) => Some(Value::New(name)),
        _ => place(tokens).map(Value::Read),
    }
}
