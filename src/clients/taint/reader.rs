//! Reads a TOML file of rules. Each error gives the file and the line.

use std::collections::BTreeMap;
use std::path::Path;
use std::slice;

use serde::Deserialize;
use toml::Spanned;

use super::operand::{Operand, Root};
use super::pattern::{self, MethodPattern, TypePattern};
use super::rulebook::{Condition, Effect, Origin, Rule, Selector, Selects, TaintRules, Transfer};
use crate::error::Result;

/// The most names that the patterns of all rules may stand for.
const MOST_NAMES: usize = 200_000;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text or an argument's number, or a list of them")]
enum OneOrMany {
    One(Word),
    Many(Vec<Word>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Word {
    Text(String),
    Number(u32),
}

type Words = Option<Spanned<OneOrMany>>;

fn words(value: &Words) -> Vec<String> {
    let words = match value.as_ref().map(Spanned::get_ref) {
        None => &[],
        Some(OneOrMany::One(word)) => slice::from_ref(word),
        Some(OneOrMany::Many(words)) => &words[..],
    };
    let text = |word: &Word| match word {
        Word::Text(text) => text.clone(),
        Word::Number(number) => number.to_string(),
    };
    words.iter().map(text).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    opaque: Words,
    quiet: Words,
    #[serde(default)]
    kinds: BTreeMap<String, String>,
    #[serde(default, alias = "sources")]
    source: Vec<Spanned<Source>>,
    #[serde(default, alias = "sinks")]
    sink: Vec<Spanned<Sink>>,
    #[serde(default, alias = "sanitiser", alias = "sanitizers", alias = "sanitisers")]
    sanitizer: Vec<Spanned<Sanitizer>>,
    #[serde(default, alias = "transfers")]
    transfer: Vec<Spanned<WrittenTransfer>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    method: Words,
    annotation: Words,
    at: Words,
    r#type: Words,
    other_than: Words,
    mark: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sink {
    method: Words,
    annotation: Words,
    at: Words,
    r#type: Words,
    other_than: Words,
    kind: Option<Spanned<String>>,
    marked: Option<Spanned<String>>,
    #[serde(default)]
    shallow: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sanitizer {
    method: Words,
    annotation: Words,
    r#type: Words,
    #[serde(alias = "kinds")]
    kind: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTransfer {
    method: Words,
    annotation: Words,
    from: Words,
    to: Words,
    moves: Words,
    #[serde(default)]
    complete: bool,
    #[serde(default)]
    decodes: bool,
    when: Option<Condition>,
}

/// A kind or a mark that some other rule must bring.
pub(super) struct Mention {
    pub name: String,
    pub is_mark: bool,
    pub origin: Origin,
}

pub(super) struct Reader<'a> {
    book: &'a mut TaintRules,
    mentions: &'a mut Vec<Mention>,
    path: Option<&'a Path>,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(
        book: &'a mut TaintRules,
        mentions: &'a mut Vec<Mention>,
        path: Option<&'a Path>,
        text: &'a str,
    ) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Reader { book, mentions, path, text, line_starts }
    }

    fn origin(&self, offset: usize) -> Origin {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let text = self.text[self.line_starts[line - 1]..].chars().take(200).take_while(|&c| c != '\n').collect();
        Origin { path: self.path.unwrap_or(Path::new("built-in rules")).to_owned(), line: line as u64, text }
    }

    /// Where a word of a value is: a list may span many lines.
    fn origin_in(&self, value: &Words, word: &str) -> Origin {
        let span = value.as_ref().map_or(0..0, Spanned::span);
        let end = self.text.floor_char_boundary(span.end.min(span.start + (1 << 14)));
        self.origin(span.start + self.text[span.start..end].find(&format!("\"{word}\"")).unwrap_or(0))
    }

    pub fn read(mut self) -> Result<()> {
        let file: File = toml::from_str(self.text).map_err(|error| {
            let origin = self.origin(error.span().map_or(0, |span| span.start));
            origin.error(error.message().trim()).help(
                "a file of rules is TOML with `[[source]]`, `[[sink]]`, `[[sanitizer]]` and `[[transfer]]` tables, \
                 as in docs/taint.md",
            )
        })?;
        let opaque = self.types(&file.opaque)?;
        self.book.opaque.extend(opaque);
        if let Some(quiet) = file.quiet.as_ref().filter(|_| !words(&file.quiet).is_empty()) {
            self.add(quiet, [&file.quiet, &None, &None], [&None; 2], Effect::Quiet)?;
        }
        file.source.iter().try_for_each(|source| self.source(source))?;
        file.sink.iter().try_for_each(|sink| self.sink(sink))?;
        file.sanitizer.iter().try_for_each(|sanitizer| self.sanitizer(sanitizer))?;
        file.transfer.iter().try_for_each(|transfer| self.transfer(transfer))?;
        for (kind, description) in file.kinds {
            let known = self.book.kinds.entry(kind).or_default();
            if known.is_empty() {
                *known = description;
            }
        }
        Ok(())
    }

    fn source(&mut self, table: &Spanned<Source>) -> Result<()> {
        let source = table.get_ref();
        let default = if source.annotation.is_some() { Root::Parameter(None) } else { Root::Result };
        let at = self.operands(&source.at, Some(default), |operand| {
            (operand.root == Root::Return).then_some("a source cannot be `return`; a call's value is `result`")
        })?;
        let effect = Effect::Source { at, mark: source.mark.clone() };
        self.add(table, [&source.method, &source.annotation, &None], [&source.r#type, &source.other_than], effect)
    }

    fn sink(&mut self, table: &Spanned<Sink>) -> Result<()> {
        let sink = table.get_ref();
        let at = self.operands(&sink.at, Some(Root::Arguments(0)), |operand| {
            let problem = "a sink takes a value, so it is an argument or `this`, and not the `result`";
            (operand.root == Root::Result).then_some(problem)
        })?;
        let kind = sink.kind.as_ref().map_or("custom", |kind| kind.get_ref());
        if kind.is_empty() || !kind.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')) {
            let origin = self.origin(sink.kind.as_ref().map_or(0, |kind| kind.span().start));
            return Err(origin.error("a kind is one word").help("use letters, digits, `-` and `_`"));
        }
        self.book.kinds.entry(kind.to_owned()).or_default();
        if let Some(mark) = &sink.marked {
            let origin = self.origin(mark.span().start);
            self.mentions.push(Mention { name: mark.get_ref().clone(), is_mark: true, origin });
        }
        let marked = sink.marked.clone().map(Spanned::into_inner);
        let effect = Effect::Sink { at, kind: kind.to_owned(), marked, shallow: sink.shallow };
        self.add(table, [&sink.method, &sink.annotation, &None], [&sink.r#type, &sink.other_than], effect)
    }

    fn sanitizer(&mut self, table: &Spanned<Sanitizer>) -> Result<()> {
        let sanitizer = table.get_ref();
        let kinds = words(&sanitizer.kind);
        for name in kinds.iter().cloned() {
            let origin = self.origin_in(&sanitizer.kind, &name);
            if sanitizer.r#type.is_some() {
                return Err(origin.error("a `type` is harmless for every kind of sink").help("leave out `kind`"));
            }
            self.mentions.push(Mention { name, is_mark: false, origin });
        }
        if sanitizer.kind.is_some() && kinds.is_empty() {
            let origin = self.origin_in(&sanitizer.kind, "");
            return Err(origin.error("this list of kinds is empty").help("leave out `kind` to sanitise for all"));
        }
        let selected = [&sanitizer.method, &sanitizer.annotation, &sanitizer.r#type];
        self.add(table, selected, [&None; 2], Effect::Sanitizer { kinds })
    }

    fn transfer(&mut self, table: &Spanned<WrittenTransfer>) -> Result<()> {
        let written = table.get_ref();
        let at_call = |operand: &Operand| operand.is_inside().then_some("a transfer names the values of a call");
        let (from, to) = (self.operands(&written.from, None, at_call)?, self.operands(&written.to, None, at_call)?);
        if from.is_empty() != to.is_empty() {
            let error = self.origin(table.span().start).error("this transfer has only one of `from` and `to`");
            return Err(error.help("give both, as in `from = 0` and `to = \"result\"`"));
        }
        let parse_move = |text: String| {
            let side = |side: &str| -> Option<Vec<_>> {
                side.split(',').map(|operand| Operand::parse(operand).filter(|it| !it.is_inside())).collect()
            };
            text.split_once("->").and_then(|(from, to)| side(from).zip(side(to))).ok_or_else(|| {
                let error = self.origin_in(&written.moves, &text).error(format!("`{text}` is not a move"));
                error.help("write two values of the call round an arrow, as in `0 -> this[]`")
            })
        };
        let moves = words(&written.moves).into_iter().map(parse_move).collect::<Result<_>>()?;
        let &WrittenTransfer { complete, decodes, when, .. } = written;
        let effect = Effect::Transfer(Transfer { from, to, moves, complete, decodes, when });
        self.add(table, [&written.method, &written.annotation, &None], [&None; 2], effect)
    }

    /// `refuse` says what is wrong with an operand in this place.
    fn operands(
        &self,
        value: &Words,
        default: Option<Root>,
        refuse: impl Fn(&Operand) -> Option<&'static str>,
    ) -> Result<Vec<Operand>> {
        let parse = |word: String| {
            let fail = |problem: &str| self.origin_in(value, &word).error(problem).help(Operand::HELP);
            let operand = Operand::parse(&word).ok_or_else(|| fail(&format!("`{word}` names no value")))?;
            refuse(&operand).map_or(Ok(operand), |problem| Err(fail(problem)))
        };
        let operands: Vec<_> = words(value).into_iter().map(parse).collect::<Result<_>>()?;
        Ok(if operands.is_empty() { default.into_iter().map(Operand::plain).collect() } else { operands })
    }

    fn patterns<P>(
        &mut self,
        value: &Words,
        word: &str,
        new: impl Fn(&str) -> Result<P, &'static str>,
    ) -> Result<Vec<P>> {
        let patterns = pattern::alternatives(word).and_then(|texts| {
            self.book.names += texts.len();
            match self.book.names > MOST_NAMES && self.path.is_some() {
                true => Err("the rules stand for more than 200,000 names"),
                false => texts.iter().map(|text| new(text)).collect(),
            }
        });
        let help = "write a pattern such as `a.B.run`, `B.get*`, `a.B.{read|write}` or `a.B.run(String,int)`";
        patterns.map_err(|problem| self.origin_in(value, word).error(problem).help(help))
    }

    fn type_patterns(&mut self, value: &Words, word: &str) -> Result<Vec<TypePattern>> {
        self.patterns(value, word, |text| Ok(TypePattern::new(text.trim_start_matches('@'))))
    }

    fn types(&mut self, value: &Words) -> Result<Vec<TypePattern>> {
        let patterns: Result<Vec<_>> = words(value).iter().map(|word| self.type_patterns(value, word)).collect();
        Ok(patterns?.concat())
    }

    /// `selected` are the patterns for methods, annotations and values.
    fn add<T>(
        &mut self,
        table: &Spanned<T>,
        selected: [&Words; 3],
        filters: [&Words; 2],
        effect: Effect,
    ) -> Result<()> {
        let origin = self.origin(table.span().start);
        if selected.iter().filter(|value| !words(value).is_empty()).count() != 1 {
            let error = origin.error(format!("this {effect} must say in one way what it is for"));
            return Err(error.help("give either `method` or `annotation`, as in `method = \"a.B.run\"`"));
        }
        let mut selectors = Vec::new();
        for (position, value) in selected.into_iter().enumerate() {
            for text in words(value) {
                let selects = match position {
                    0 => Selects::Methods(self.patterns(value, &text, MethodPattern::new)?),
                    1 => Selects::Annotations(self.type_patterns(value, &text)?),
                    _ => Selects::Values(self.type_patterns(value, &text)?),
                };
                selectors.push(Selector { origin: self.path.map(|_| self.origin_in(value, &text)), text, selects });
            }
        }
        let (types, other_than) = (self.types(filters[0])?, self.types(filters[1])?);
        self.book.rules.push(Rule { selectors, types, other_than, effect, origin: self.path.map(|_| origin) });
        Ok(())
    }
}
