//! The one error type: what is wrong, where, and what to do about it.

use std::fmt;
use std::path::Path;

/// The result of anything that can meet bad input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad usage or bad input, described for the person who supplied it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    problem: String,
    place: Option<String>,
    excerpt: Option<String>,
    help: Option<String>,
}

impl Error {
    /// Describes a problem in the user's terms, without a final full stop.
    pub fn new(problem: impl Into<String>) -> Self {
        Error { problem: problem.into(), place: None, excerpt: None, help: None }
    }

    /// A failed file operation; `action` is a verb such as "read".
    pub fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        let help = match cause.kind() {
            std::io::ErrorKind::NotFound => "check the spelling of the path",
            std::io::ErrorKind::PermissionDenied => "check the permissions of the path",
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => {
                "free some space, or choose another disk"
            }
            std::io::ErrorKind::FileTooLarge => "raise the limit on the size of files, or choose another disk",
            _ => "check the path and run the command again",
        };
        Error::new(format!("cannot {action} `{}`: {cause}", path.display())).help(help)
    }

    /// Names the file, or the entry of an archive, that holds the problem.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place = Some(place.to_string());
        self
    }

    /// Names the line that holds the problem, counted from 1.
    #[must_use]
    pub fn at_line(self, path: &Path, line: u64) -> Self {
        self.at(format_args!("{}:{line}", path.display()))
    }

    /// Quotes the offending text.
    #[must_use]
    pub fn excerpt(mut self, text: &str) -> Self {
        const SHOWN_CHARS: usize = 200;
        let visible = |c: char| if c.is_control() && c != '\t' { '\u{fffd}' } else { c };
        self.excerpt = Some(text.trim_end().chars().take(SHOWN_CHARS).map(visible).collect());
        self
    }

    /// Gives the remedy.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        if let Some(place) = &self.place {
            write!(f, "\n --> {place}")?;
        }
        if let Some(excerpt) = &self.excerpt {
            write!(f, "\n  | {excerpt}")?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n  = help: {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Something that a run goes on despite. It has an error's parts: problem, place and remedy.
pub type Warning = Error;
