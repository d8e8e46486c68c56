//! The table of library functions in `libc.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// An effect or a value: `store(1, within(0))`.
#[derive(Debug)]
pub struct Term {
    pub name: &'static str,
    pub parts: Vec<Term>,
}

struct Table {
    lines: FxHashMap<&'static str, usize>,
    effects: Vec<Vec<Term>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { lines: FxHashMap::default(), effects: Vec::new() };
    let lines = include_str!("libc.txt").lines().filter(|line| !line.starts_with('#'));
    for (names, mut effects) in lines.filter_map(|line| line.split_once(':')) {
        table.lines.extend(names.split(' ').map(|name| (name, table.effects.len())));
        table.effects.push(terms(&mut effects));
    }
    table
});

/// Reads terms up to a closing parenthesis or the end.
fn terms(text: &mut &'static str) -> Vec<Term> {
    let mut all = Vec::new();
    loop {
        *text = text.trim_start_matches([' ', ',']);
        if text.is_empty() || text.starts_with(')') {
            *text = text.get(1..).unwrap_or_default();
            return all;
        }
        let end =
            if text.starts_with('<') { text.find('>').map(|end| end + 1) } else { text.find(['(', ')', ',', ' ']) };
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        *text = rest.strip_prefix('(').unwrap_or(rest);
        all.push(Term { name, parts: if rest.starts_with('(') { terms(text) } else { Vec::new() } });
    }
}

impl Term {
    /// The position of the argument that this term is.
    pub fn argument(&self) -> Option<usize> {
        self.name.parse().ok()
    }
}

pub fn is_intrinsic(name: &str) -> bool {
    name.starts_with("llvm.")
}

/// Whether control may come back from a call of this function a second time.
pub fn returns_twice(name: &str) -> bool {
    name.trim_start_matches('_').trim_start_matches("sig") == "setjmp" || matches!(name, "vfork" | "getcontext")
}

/// Whether it is a variable that calls of the library change, or a function that gives the address of one.
pub fn is_state(name: &str) -> bool {
    let is_errno = matches!(name, "__errno_location" | "__error" | "__h_errno_location");
    is_errno
        || matches!(name, "environ" | "__environ" | "optarg" | "optind" | "optopt" | "tzname" | "timezone" | "daylight")
}

/// Whether a format of `printf` or `scanf` has a conversion that starts with this letter.
pub fn has_conversion(format: &str, letter: &str) -> bool {
    let mut rest = format;
    while let Some((_, conversion)) = rest.split_once('%') {
        rest = conversion.trim_start_matches(|c: char| c.is_ascii_digit() || "$*.#+- 'IhlLqjzZtw".contains(c));
        if rest.starts_with(letter) {
            return true;
        }
        rest = rest.strip_prefix('%').unwrap_or(rest);
    }
    false
}

/// The effects of a function, or none for a variable, if the library has that name.
pub fn model(name: &str) -> Option<&'static [Term]> {
    let exact = |name: &str| TABLE.lines.get(name).map(|&line| &TABLE.effects[line][..]);
    if is_intrinsic(name) {
        return std::iter::successors(Some(name), |name| name.rsplit_once('.').map(|(head, _)| head)).find_map(exact);
    }
    let plain = ["__isoc99_", "__isoc23_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let plain = plain.or_else(|| name.strip_prefix("__")?.strip_suffix("_chk")).unwrap_or(name);
    let plain = plain.trim_end_matches("_unlocked").trim_end_matches("64");
    let of_another_float = || exact(plain.strip_suffix(['f', 'l'])?).filter(|effects| effects.is_empty());
    exact(name).or_else(|| exact(plain)).or_else(of_another_float)
}
