//! The text of one CSV cell: RFC 4180 quoting, and the apostrophe that keeps a spreadsheet from running a name.

use std::borrow::Cow;

/// `name` as it stands between the commas of a CSV row.
///
/// ```
/// use pointsto::facts::cell::escape;
/// assert_eq!(escape("put(int,int)"), "\"put(int,int)\"");
/// assert_eq!(escape("=1+1"), "'=1+1");
/// assert_eq!(escape("@this"), "@this");
/// ```
pub fn escape(name: &str) -> Cow<'_, str> {
    let guarded = if !name.is_empty() && needs_apostrophe(name) { format!("'{name}").into() } else { Cow::from(name) };
    // No early exit, so that the compiler can test many bytes at a time.
    let is_special = |byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\r' | b'\n');
    let has_special = name.bytes().fold(false, |found, byte| found | is_special(byte));
    if has_special || trim(name).len() != name.len() { quote(&guarded).into() } else { guarded }
}

/// The name in a cell whose quotes a CSV parser has already taken off.
///
/// ```
/// use pointsto::facts::cell::unescape;
/// assert_eq!(unescape("'=1+1"), "=1+1");
/// assert_eq!(unescape("'a'"), "'a'");
/// ```
pub fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| needs_apostrophe(name)).unwrap_or(cell)
}

/// The cell for a name of no characters, where an empty cell would mean a missing value.
pub(super) const EMPTY_NAME: &str = "'";

pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Drops the padding that is no part of an unquoted cell.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Apostrophes that a name already has are looked through, so that adding one can always be undone.
fn needs_apostrophe(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    let mut chars = bare.trim_start().chars();
    match chars.next() {
        Some('=') => true,
        Some('+' | '-' | '@') => !chars.all(|c| c.is_alphanumeric() || c == '_' || c == '.'),
        _ => bare.is_empty(),
    }
}
