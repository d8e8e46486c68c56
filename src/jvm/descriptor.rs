//! Descriptors, and how they are spelled in the names of facts. Malformed text never panics here.

/// As in the JVM. It also bounds every recursion over an array's components.
const MAX_ARRAY_DIMENSIONS: usize = 255;
/// As in the JVM. The name of each parameter's variable spells them all.
const MAX_PARAMETERS: usize = 255;

/// Whether a class or interface can have this internal name.
pub(super) fn is_class_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('[') && !name.contains(';')
}

/// What follows the field descriptor that `text` starts with, if it starts with one.
fn after_type(text: &[u8]) -> Option<&[u8]> {
    let dimensions = text.iter().take_while(|&&byte| byte == b'[').count();
    match &text[dimensions..] {
        _ if dimensions > MAX_ARRAY_DIMENSIONS => None,
        [b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z', rest @ ..] => Some(rest),
        [b'L', first, rest @ ..] if !b"[;".contains(first) => Some(&rest[memchr::memchr(b';', rest)? + 1..]),
        _ => None,
    }
}

pub(super) fn is_of_field(descriptor: &str) -> bool {
    matches!(after_type(descriptor.as_bytes()), Some([]))
}

pub(super) fn is_of_method(descriptor: &str) -> bool {
    let after_parameters = std::iter::successors(descriptor.as_bytes().strip_prefix(b"("), |rest| after_type(rest));
    match after_parameters.take(1 + MAX_PARAMETERS).last() {
        Some([b')', result @ ..]) => matches!(result, b"V") || matches!(after_type(result), Some([])),
        _ => false,
    }
}

/// The descriptors of a method's parameters.
pub(super) fn parameters(method: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = method.strip_prefix('(').unwrap_or_default();
    std::iter::from_fn(move || {
        let element = rest.trim_start_matches('[');
        let length = match element.chars().next()? {
            ')' => return None,
            'L' => element.find(';')? + 1,
            primitive => primitive.len_utf8(),
        };
        let (parameter, after) = rest.split_at(rest.len() - element.len() + length);
        rest = after;
        Some(parameter)
    })
}

/// The descriptor of a method's result.
pub(super) fn result(method: &str) -> &str {
    method.get(parameters(method).map(str::len).sum::<usize>() + "()".len()..).unwrap_or("V")
}

pub(super) fn is_reference(descriptor: &str) -> bool {
    descriptor.starts_with(['L', '['])
}

/// How many stack or local slots a value takes.
pub(super) fn slots(descriptor: &str) -> usize {
    match descriptor {
        "V" => 0,
        "J" | "D" => 2,
        _ => 1,
    }
}

/// The internal name of a reference type: `a/B` for `La/B;`, and an array's descriptor itself.
pub(super) fn class_name(descriptor: &str) -> Option<&str> {
    if descriptor.starts_with('[') { Some(descriptor) } else { descriptor.strip_prefix('L')?.strip_suffix(';') }
}

/// The inverse of [`class_name`].
pub(super) fn of_class(name: &str) -> String {
    if name.starts_with('[') { name.to_owned() } else { format!("L{name};") }
}

/// The internal name of an array of the class or array that is named.
pub(super) fn array_of(name: &str) -> String {
    format!("[{}", of_class(name))
}

/// `a.B[]` for the internal name `[La/B;`, and `a.B` for `a/B`.
pub(super) fn spell_class(name: &str) -> String {
    if name.starts_with('[') { spelled_type(name) } else { name.replace('/', ".") }
}

/// Appends `void put(int,a.B)` for a method, or `a.B item` for a field.
pub(super) fn spell_member(name: &str, descriptor: &str, out: &mut String) {
    let is_method = descriptor.starts_with('(');
    spell_type(if is_method { result(descriptor) } else { descriptor }, out);
    out.push(' ');
    out.push_str(name);
    if is_method {
        out.push('(');
        for (index, parameter) in parameters(descriptor).enumerate() {
            if index > 0 {
                out.push(',');
            }
            spell_type(parameter, out);
        }
        out.push(')');
    }
}

const PRIMITIVES: [(&str, &str); 9] = [
    ("V", "void"),
    ("I", "int"),
    ("Z", "boolean"),
    ("J", "long"),
    ("B", "byte"),
    ("C", "char"),
    ("S", "short"),
    ("F", "float"),
    ("D", "double"),
];

/// `a.B` for `La/B;`, and `int` for `I`.
pub(super) fn spelled_type(descriptor: &str) -> String {
    let mut spelled = String::new();
    spell_type(descriptor, &mut spelled);
    spelled
}

fn spell_type(descriptor: &str, out: &mut String) {
    let element = descriptor.trim_start_matches('[');
    match class_name(element) {
        Some(class) => out.extend(class.chars().map(|c| if c == '/' { '.' } else { c })),
        None => out.push_str(PRIMITIVES.iter().find(|known| known.0 == element).map_or(element, |known| known.1)),
    }
    out.extend(std::iter::repeat_n("[]", descriptor.len() - element.len()));
}

/// The descriptor of a type that is spelled as in Java.
pub(super) fn unspell_type(spelled: &str) -> String {
    let element = spelled.trim_end_matches("[]");
    let arrays = "[".repeat((spelled.len() - element.len()) / "[]".len());
    match PRIMITIVES.iter().find(|known| known.1 == element) {
        Some((primitive, _)) => arrays + primitive,
        None => format!("{arrays}L{};", element.replace('.', "/")),
    }
}

/// The inverse of [`spell_class`].
pub(super) fn unspell_class(spelled: &str) -> String {
    if spelled.ends_with("[]") { unspell_type(spelled) } else { spelled.replace('.', "/") }
}

/// The name and descriptor of a method, from `void put(int,a.B)`.
pub(super) fn unspell_signature(signature: &str) -> Option<(&str, String)> {
    let (result, rest) = signature.split_once(' ')?;
    let (name, parameters) = rest.strip_suffix(')')?.rsplit_once('(')?;
    let parameters = parameters.split(',').map(str::trim).filter(|parameter| !parameter.is_empty());
    Some((name, format!("({}){}", parameters.map(unspell_type).collect::<String>(), unspell_type(result))))
}
