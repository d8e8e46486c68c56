//! What a check reports. Every output format is written from this.

use std::fmt;

use crate::facts::{Facts, Text};

/// A line of a source file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Place {
    /// The path as the facts give it. For Java that is the package's folders and the file's name.
    pub file: String,
    /// Counted from 1; 0 is unknown.
    pub line: u32,
}

impl Place {
    /// The place that a row of the facts gives.
    pub fn new(facts: &Facts, file: Text, line: u32) -> Place {
        Place { file: facts.names[file].to_owned(), line }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line == 0 { f.write_str(&self.file) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}

/// One statement on the way to a finding.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Step {
    /// What happens, as text.
    pub statement: String,
    /// Where, if the facts say.
    pub place: Option<Place>,
}

/// How much a finding matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Level {
    /// Likely a fault, such as a vulnerability.
    Error,
    /// Perhaps a fault.
    Warning,
    /// A fact worth knowing.
    Note,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        })
    }
}

/// A kind of finding.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Rule {
    /// A stable word, such as `cast-may-fail`.
    pub id: String,
    /// How much its findings matter.
    pub level: Level,
    /// One sentence on what its findings mean.
    pub description: String,
}

impl Rule {
    /// A rule from its parts.
    pub fn new(id: &str, level: Level, description: &str) -> Rule {
        Rule { id: id.to_owned(), level, description: description.to_owned() }
    }
}

/// One answer of a check. Findings sort by place.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Finding {
    /// Where it is shown.
    pub place: Option<Place>,
    /// The name of what it is about. With the rule it identifies the finding from run to run, so it holds no line.
    pub subject: String,
    /// The id of one of the check's [`Findings::rules`].
    pub rule: String,
    /// One sentence, without the place.
    pub message: String,
    /// A value for each of the check's [`Findings::columns`].
    pub cells: Vec<String>,
    /// The statements that lead to it, first to last.
    pub path: Vec<Step>,
}

/// All that a check has to say.
#[derive(Clone, Default, Debug)]
pub struct Findings {
    /// The kinds of finding that the check knows.
    pub rules: Vec<Rule>,
    /// The names of each finding's cells. CSV has these columns, then `file` and `line`.
    pub columns: Vec<&'static str>,
    /// The findings, in any order.
    pub list: Vec<Finding>,
    /// One line that counts them.
    pub summary: String,
}

impl Findings {
    /// The level of a finding's rule.
    pub fn level(&self, finding: &Finding) -> Level {
        self.rules.iter().find(|rule| rule.id == finding.rule).map_or(Level::Warning, |rule| rule.level)
    }
}
