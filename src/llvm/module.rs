//! The outline of a module: where its types, symbols and metadata are. Bodies and initialisers are read later.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::debug::{self, Debug};
use super::ir::{Class, Node};
use super::lex::{Cursor, Fault, Parsed, Token, bare, unescape};
use super::types::{Ty, Types};
use crate::error::Error;

pub struct Module<'t> {
    pub path: &'t Path,
    /// The file that it was compiled from, or else its own.
    pub source: PathBuf,
    pub text: &'t str,
    pub types: Types<'t>,
    pub debug: Debug<'t>,
    pub entities: Vec<Entity<'t>>,
}

/// A definition or declaration.
pub struct Entity<'t> {
    pub name: &'t str,
    pub linkage: Linkage,
    pub kind: Kind<'t>,
    /// Its `DISubprogram` or `DIGlobalVariableExpression`.
    pub described: Option<Node>,
}

/// In the order in which they win over each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    Declared,
    /// A copy, for inlining, of a definition that is elsewhere.
    Borrowed,
    Weak,
    Strong,
    Internal,
}

pub enum Kind<'t> {
    Function(Function<'t>),
    Variable(Global),
    Alias(&'t str),
}

pub struct Function<'t> {
    pub returns: Class,
    pub parameters: Vec<Formal<'t>>,
    pub is_variadic: bool,
    pub body: Option<Range<usize>>,
}

pub struct Formal<'t> {
    pub name: Option<&'t str>,
    pub class: Class,
    pub attributes: Attributes,
}

/// What matters among the attributes of a parameter or an argument.
#[derive(Default)]
pub struct Attributes {
    pub by_value: Option<Ty>,
    pub no_alias: bool,
    pub alignment: u32,
}

pub struct Global {
    pub ty: Ty,
    pub is_constant: bool,
    pub is_thread_local: bool,
    /// Whether its address means nothing, so that the linker may merge it with an equal one.
    pub is_unnamed: bool,
    pub initializer: Option<Range<usize>>,
}

/// The lines of `range` that hold something, without the spaces round them.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut start = range.start;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text[range.clone()].as_bytes()).map(move |end| range.start + end);
    ends.chain([range.end]).filter_map(move |end| {
        let line = text[std::mem::replace(&mut start, end + 1)..end].trim_ascii_start();
        (!line.is_empty() && !line.starts_with(';'))
            .then(|| end - line.len()..end - line.len() + line.trim_ascii_end().len())
    })
}

/// The node of a statement's `!dbg` attachment.
pub fn attached(statement: &str) -> Option<Node> {
    let mut marks = memchr::memrchr_iter(b'!', statement.as_bytes());
    let number = marks.find_map(|at| statement[at..].strip_prefix("!dbg ").filter(|it| it.starts_with('!')))?;
    debug::node(&number[..1 + number[1..].bytes().take_while(u8::is_ascii_digit).count()])
}

impl<'t> Module<'t> {
    pub fn read(path: &'t Path, text: &'t str) -> Result<Self, Error> {
        Module::outline(path, text).map_err(|fault| located(path, text, fault))
    }

    pub fn error(&self, fault: Fault) -> Error {
        located(self.path, self.text, fault)
    }

    /// The text of a constant array of `char`.
    pub fn literal(&self, global: &Global) -> Option<Cow<'t, str>> {
        let initializer = &self.text[global.initializer.clone().filter(|_| global.is_constant)?];
        let text = match initializer.strip_prefix("c\"") {
            Some(rest) => rest.split('"').next()?,
            None => initializer.starts_with("zeroinitializer").then_some("")?,
        };
        Some(unescape(text.strip_suffix("\\00").unwrap_or(text)))
    }

    /// Where a part of its text lies.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn outline(path: &'t Path, text: &'t str) -> Parsed<Self> {
        let (mut data_layout, mut definitions, mut symbols) = ("", Vec::new(), Vec::<(Range<usize>, _)>::new());
        let (mut debug, mut is_ir, mut source) = (Debug::new(text), false, path.to_owned());
        let mut lines = lines(text, 0..text.len());
        while let Some(line) = lines.next() {
            is_ir = true;
            if text.as_bytes()[line.start] == b'!' {
                debug.define(line);
                continue;
            }
            let mut cursor = Cursor::new(text, line.clone());
            match (cursor.token, cursor.advance()) {
                (Token::Local, name) => {
                    cursor.expect("=")?;
                    cursor.expect("type")?;
                    definitions.push((bare(name), cursor.position()..line.end));
                }
                (Token::Global, _) | (_, "declare") => symbols.push((line, None)),
                (_, "define") => {
                    let ends = |inner: &Range<usize>| {
                        text[inner.clone()].starts_with("define ") || text.as_bytes()[inner.start] == b'}'
                    };
                    let end = lines.find(ends).filter(|end| text.as_bytes()[end.start] == b'}');
                    let unclosed = || Fault::new(line.start, "this function has no line with its closing `}`");
                    symbols.push((line.clone(), Some(line.end..end.ok_or_else(unclosed)?.start)));
                }
                (_, "source_filename") if cursor.eat("=") && cursor.text != "\"llvm-link\"" => {
                    source = unescape(bare(cursor.text)).as_ref().into();
                }
                (_, "target") if cursor.eat("datalayout") && cursor.eat("=") => data_layout = bare(cursor.text),
                (
                    _,
                    "target" | "source_filename" | "attributes" | "module" | "uselistorder" | "uselistorder_bb" | "^",
                ) => {}
                (_, word) if word.starts_with('$') => {}
                _ => return Err(Fault::new(line.start, "this line is not LLVM IR")),
            }
        }
        if !is_ir {
            return Err(Fault::new(0, "this file holds no LLVM IR"));
        }
        let types = Types::new(text, data_layout, &definitions)?;
        let entity = |(line, body): (Range<usize>, _)| {
            let (mut cursor, described) = (Cursor::new(text, line.clone()), attached(&text[line.clone()]));
            let entity = match cursor.token {
                Token::Global => variable(&mut cursor, &types, line.end),
                _ => function(&mut cursor, &types, body),
            };
            entity.map(|(name, linkage, kind)| Entity { name, linkage, kind, described })
        };
        let entities = symbols.into_iter().map(entity).collect::<Parsed<_>>()?;
        Ok(Module { path, source, text, types, debug, entities })
    }
}

fn located(path: &Path, text: &str, Fault { at, problem, remedy }: Fault) -> Error {
    let start = text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let number = text[..start].matches(['\n', '\r']).count() - text[..start].matches("\r\n").count() + 1;
    let line = text[start..].split(['\n', '\r']).next().unwrap_or_default();
    let error = match line.chars().find(|&c| (c.is_control() || c.is_whitespace()) && !c.is_ascii_whitespace()) {
        Some(c) => Error::new(format!("{problem}; the line has the invisible character U+{:04X}", u32::from(c))),
        None => Error::new(problem),
    };
    error.at_line(path, number as u64).excerpt(line).help(remedy)
}

fn linkage(word: &str) -> Option<Linkage> {
    Some(match word {
        "private" | "internal" | "appending" => Linkage::Internal,
        "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "common" => Linkage::Weak,
        "available_externally" => Linkage::Borrowed,
        "external" | "extern_weak" => Linkage::Declared,
        _ => return None,
    })
}

fn variable<'t>(cursor: &mut Cursor<'t>, types: &Types, end: usize) -> Parsed<(&'t str, Linkage, Kind<'t>)> {
    let name = bare(cursor.advance());
    cursor.expect("=")?;
    let linkage = linkage(cursor.text).unwrap_or(Linkage::Strong);
    let (mut is_thread_local, mut is_unnamed) = (false, false);
    while !matches!(cursor.text, "global" | "constant" | "alias" | "ifunc") {
        if cursor.token != Token::Word {
            return Err(cursor.expected("`global` or `constant`"));
        }
        is_thread_local |= cursor.text == "thread_local";
        is_unnamed |= cursor.text == "unnamed_addr";
        cursor.skip_attribute();
    }
    let keyword = cursor.advance();
    let ty = types.parse(cursor)?;
    let kind = match keyword {
        // The loader picks the function.
        "ifunc" => {
            Kind::Function(Function { returns: ty.class, parameters: Vec::new(), is_variadic: true, body: None })
        }
        "alias" => {
            while !matches!(cursor.token, Token::Global | Token::End) {
                cursor.advance();
            }
            Kind::Alias(bare(cursor.text))
        }
        _ => {
            let initializer = (linkage != Linkage::Declared).then(|| cursor.position()..end);
            Kind::Variable(Global { ty, is_constant: keyword == "constant", is_thread_local, is_unnamed, initializer })
        }
    };
    Ok((name, linkage, kind))
}

fn function<'t>(
    cursor: &mut Cursor<'t>,
    types: &Types,
    body: Option<Range<usize>>,
) -> Parsed<(&'t str, Linkage, Kind<'t>)> {
    cursor.advance();
    let linkage = linkage(cursor.text).filter(|&linkage| linkage != Linkage::Declared).unwrap_or(Linkage::Strong);
    let linkage = if body.is_some() { linkage } else { Linkage::Declared };
    let returns = types.parse_next(cursor)?.class;
    if cursor.token != Token::Global {
        return Err(cursor.expected("the function's name"));
    }
    let name = bare(cursor.advance());
    let (mut parameters, mut is_variadic) = (Vec::new(), false);
    cursor.expect("(")?;
    cursor.list(")", |cursor| {
        if cursor.eat("...") {
            is_variadic = true;
            return Ok(());
        }
        let (class, attributes) = (types.parse(cursor)?.class, Attributes::parse(cursor, types)?);
        let name = (cursor.token == Token::Local).then(|| bare(cursor.advance()));
        parameters.push(Formal { name, class, attributes });
        Ok(())
    })?;
    while body.is_some() && cursor.token != Token::End {
        let mut inside = cursor.clone();
        cursor.skip();
        if inside.eat("{") && inside.token != Token::End && cursor.token == Token::End {
            return Err(inside.expected("a new line after the function's `{`"));
        }
    }
    Ok((name, linkage, Kind::Function(Function { returns, parameters, is_variadic, body })))
}

impl Attributes {
    /// Reads up to a value. A word that starts no constant is an attribute, known or not.
    pub fn parse(cursor: &mut Cursor, types: &Types) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            match cursor.token {
                Token::Word if !super::constants::starts_constant(cursor.text) => {}
                Token::Quoted => {}
                Token::Mark if cursor.text == "=" => {}
                _ => return Ok(attributes),
            }
            match cursor.advance() {
                "noalias" => attributes.no_alias = true,
                "align" if cursor.token == Token::Word => attributes.alignment = cursor.number()?.min(1 << 16) as u32,
                "byval" if cursor.eat("(") => {
                    attributes.by_value = Some(types.parse(cursor)?);
                    cursor.expect(")")?;
                }
                _ if cursor.text == "(" => cursor.skip(),
                _ => {}
            }
        }
    }
}
