//! The names of methods, and the patterns with which rules select methods, types and annotations.

use std::borrow::Cow;
use std::fmt;

use crate::wildcard;

/// The most names that the braces of one pattern may stand for.
const MOST_ALTERNATIVES: usize = 2048;
/// The longest pattern, in bytes.
const LONGEST: usize = 4096;

/// The parts of `<a.B: int m(char)>`, `int m(char)`, `a.B.m(char)` or `m`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MethodName<'a> {
    pub class: Option<&'a str>,
    pub result: Option<&'a str>,
    pub name: &'a str,
    /// With commas between them.
    pub parameters: Option<&'a str>,
}

impl<'a> MethodName<'a> {
    pub fn parse(text: &'a str) -> MethodName<'a> {
        let bracketed = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')?.split_once(": "));
        let (class, signature) = bracketed.map_or((None, text), |(class, signature)| (Some(class), signature));
        let (head, parameters) = match signature.split_once('(') {
            Some((head, rest)) => (head, rest.split(')').next()),
            None => (signature, None),
        };
        let (result, name) = head.rsplit_once(' ').map_or((None, head), |(result, name)| (Some(result), name));
        let (class, name) = name.rsplit_once('.').map_or((class, name), |(class, name)| (Some(class), name));
        MethodName { class, result, name, parameters }
    }

    pub fn parameter_types(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.parameters.unwrap_or_default().split(',').filter(|parameter| !parameter.is_empty())
    }

    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }
}

/// As in source code, without the package.
impl fmt::Display for MethodName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.class.map(without_package) {
            Some(class) if self.is_constructor() => write!(out, "new {class}"),
            Some(class) => write!(out, "{class}.{}", self.name),
            None => out.write_str(self.name),
        }
    }
}

fn without_package(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// A type's name as patterns see it: `jakarta` is `javax`, and a nested class follows a dot.
pub(super) fn plain_type(name: &str) -> Cow<'_, str> {
    let name = name.strip_prefix("jakarta.").map_or(Cow::from(name), |rest| format!("javax.{rest}").into());
    if name.contains('$') { name.replace('$', ".").into() } else { name }
}

/// A list of parameters as patterns see it, without packages.
pub(super) fn plain_parameters(parameters: &str) -> String {
    let plain = |parameter: &str| without_package(&plain_type(&parameter.trim().replace("...", "[]"))).to_owned();
    parameters.split(',').map(plain).collect::<Vec<_>>().join(",")
}

/// Selects types by their whole name, or by an end of it that follows a dot.
#[derive(Clone)]
pub(super) struct TypePattern {
    pattern: String,
    may_be_short: bool,
}

impl TypePattern {
    pub fn new(text: &str) -> TypePattern {
        // `java.*` is a package, and must not select `com.example.java.Main`.
        let may_be_short = !text.contains('.') || text.starts_with(|first: char| first.is_uppercase());
        TypePattern { pattern: plain_type(text).into_owned(), may_be_short }
    }

    /// `name` is a [`plain_type`].
    pub fn matches(&self, name: &str) -> bool {
        let mut ends = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
        wildcard::matches(&self.pattern, name)
            || self.may_be_short && ends.any(|end| wildcard::matches(&self.pattern, end))
    }
}

/// Selects methods. What it leaves out may be anything.
#[derive(Clone)]
pub(super) struct MethodPattern {
    pub class: Option<TypePattern>,
    pub name: String,
    pub parameters: Option<String>,
}

impl MethodPattern {
    pub fn new(text: &str) -> Result<MethodPattern, &'static str> {
        let MethodName { class, name, parameters, .. } = MethodName::parse(text);
        if name.is_empty() || text.matches('(').count() != text.matches(')').count() {
            return Err("this is not the name of a method");
        }
        Ok(MethodPattern {
            class: class.map(TypePattern::new),
            name: name.to_owned(),
            parameters: parameters.map(plain_parameters),
        })
    }
}

/// The texts that `a.{b|c}.d` stands for. Braces do not nest, and white space in them means nothing.
pub(super) fn alternatives(text: &str) -> Result<Vec<String>, &'static str> {
    if text.len() > LONGEST {
        return Err("this pattern is longer than 4,096 bytes");
    }
    let (mut texts, mut rest) = (vec![String::new()], text.trim());
    while let Some((before, after)) = rest.split_once('{') {
        let (choices, after) = after.split_once('}').ok_or("a `{` is not closed")?;
        if texts.len() * choices.split('|').count() > MOST_ALTERNATIVES {
            return Err("this pattern stands for more than 2,048 names");
        }
        let extend = |start: &String| {
            choices.split('|').map(|choice| [start, before, choice.trim()].concat()).collect::<Vec<_>>()
        };
        (texts, rest) = (texts.iter().flat_map(extend).collect(), after);
    }
    texts.iter_mut().for_each(|text| text.push_str(rest));
    match texts.iter().any(|text| text.contains(['{', '}', '|'])) {
        true => Err("alternatives are written `{a|b}`, and do not nest"),
        false => Ok(texts),
    }
}
