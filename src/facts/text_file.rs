//! Reading a file as text.

use std::borrow::Cow;
use std::path::Path;

use crate::error::{Error, Result};

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0);
        return Err(not_utf8(path, line as u64 + 1));
    }
    match text {
        // Plain UTF-8 keeps its buffer, which spares a large file the copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(|_| not_utf8(path, 1)),
        text => Ok(text.into_owned()),
    }
}

pub(crate) fn not_utf8(path: &Path, line: u64) -> Error {
    Error::new("this file is not UTF-8 text").at_line(path, line).help("save it with the encoding UTF-8")
}
