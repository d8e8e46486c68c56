//! The rules that say what is a source, a sink, a sanitiser and a transfer.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use super::operand::Operand;
use super::pattern::{self, MethodPattern, TypePattern};
use super::reader::{Mention, Reader};
use crate::error::{Error, Result};
use crate::facts::text_file::read_text;

const BUILT_IN: [&str; 4] = [
    include_str!("builtin/sources.toml"),
    include_str!("builtin/sinks.toml"),
    include_str!("builtin/sanitizers.toml"),
    include_str!("builtin/transfers.toml"),
];
/// The largest file of rules, in bytes.
const LARGEST_FILE: u64 = 1 << 20;

/// Sources, sinks, sanitisers and transfers. `docs/taint.md` describes their files.
pub struct TaintRules {
    /// The user's come first.
    pub(super) rules: Vec<Rule>,
    /// The classes whose code is not followed.
    pub(super) opaque: Vec<TypePattern>,
    /// What each kind of sink is, to follow "reaches".
    pub(super) kinds: BTreeMap<String, String>,
    /// How many names the patterns stand for.
    pub(super) names: usize,
}

pub(super) struct Rule {
    pub selectors: Vec<Selector>,
    /// If there are any, an operand counts only if it is declared with one of these types.
    pub types: Vec<TypePattern>,
    pub other_than: Vec<TypePattern>,
    pub effect: Effect,
    /// Built-in rules have none.
    pub origin: Option<Origin>,
}

/// One pattern as it is written.
pub(super) struct Selector {
    pub text: String,
    pub selects: Selects,
    pub origin: Option<Origin>,
}

pub(super) enum Selects {
    Methods(Vec<MethodPattern>),
    Annotations(Vec<TypePattern>),
    /// The values of these types and their subtypes.
    Values(Vec<TypePattern>),
}

#[derive(Clone)]
pub(super) struct Origin {
    pub path: PathBuf,
    pub line: u64,
    pub text: String,
}

impl Origin {
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::new(problem).at_line(&self.path, self.line).excerpt(&self.text)
    }
}

pub(super) enum Effect {
    Source {
        at: Vec<Operand>,
        mark: Option<String>,
    },
    Sink {
        at: Vec<Operand>,
        kind: String,
        marked: Option<String>,
        /// Whether input in what a value holds is left out.
        shallow: bool,
    },
    /// With no kinds it is for all.
    Sanitizer {
        kinds: Vec<String>,
    },
    Transfer(Transfer),
    /// What the method throws has no input in it.
    Quiet,
}

pub(super) struct Transfer {
    /// The labels of these, and of all that they hold, pass to each of `to`.
    pub from: Vec<Operand>,
    pub to: Vec<Operand>,
    /// Objects and labels pass from each of the first to each of the second.
    pub moves: Vec<(Vec<Operand>, Vec<Operand>)>,
    pub complete: bool,
    pub decodes: bool,
    pub when: Option<Condition>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Condition {
    /// Argument 0 is a constant regular expression for everything but letters, digits and the like.
    RemovesSymbols,
    /// Argument 0 may be a string, a builder, or an array of characters or bytes.
    Text,
}

impl fmt::Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Effect::Source { .. } => "source",
            Effect::Sink { .. } => "sink",
            Effect::Sanitizer { .. } => "sanitizer",
            Effect::Transfer(_) => "transfer",
            Effect::Quiet => "quiet method",
        })
    }
}

impl TaintRules {
    /// The rules in `files`, and then the built-in ones. Without `built_in`, their transfers and types stay.
    pub fn load(files: &[PathBuf], built_in: bool) -> Result<TaintRules> {
        let mut book = TaintRules { rules: Vec::new(), opaque: Vec::new(), kinds: BTreeMap::new(), names: 0 };
        let mut mentions = Vec::new();
        for path in files {
            if std::fs::metadata(path).is_ok_and(|file| file.len() > LARGEST_FILE) {
                let error = Error::new("this file of rules is larger than 1 MiB").at(path.display());
                return Err(error.help("name a TOML file of rules; many rules can be spread over several files"));
            }
            Reader::new(&mut book, &mut mentions, Some(path), &read_text(path)?).read()?;
        }
        for text in BUILT_IN {
            Reader::new(&mut book, &mut Vec::new(), None, text).read()?;
        }
        book.check(&mentions)?;
        book.rules.retain(|rule| {
            let is_about_types = matches!(rule.selectors[0].selects, Selects::Values(_));
            let is_basic =
                matches!(rule.effect, Effect::Transfer(_) | Effect::Quiet | Effect::Source { mark: Some(_), .. });
            built_in || rule.origin.is_some() || is_about_types || is_basic
        });
        Ok(book)
    }

    pub(super) fn is_opaque(&self, class: &str) -> bool {
        let class = pattern::plain_type(class);
        self.opaque.iter().any(|pattern| pattern.matches(&class))
    }

    fn check(&self, mentions: &[Mention]) -> Result<()> {
        let marks = self.rules.iter().filter_map(|rule| match &rule.effect {
            Effect::Source { mark, .. } => mark.as_deref(),
            _ => None,
        });
        let (mut marks, kinds): (Vec<_>, Vec<_>) = (marks.collect(), self.kinds.keys().map(String::as_str).collect());
        marks.sort_unstable();
        marks.dedup();
        for Mention { name, is_mark, origin } in mentions {
            let (known, problem) =
                if *is_mark { (&marks, "no source has the mark") } else { (&kinds, "no sink is of kind") };
            if !known.contains(&&**name) {
                return Err(origin.error(format!("{problem} `{name}`")).help(format!("choose {}", known.join(", "))));
            }
        }
        Ok(())
    }
}
