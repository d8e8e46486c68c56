//! What Doop's ids say about the things that they name.

pub(super) const OBJECT: &str = "java.lang.Object";
pub(super) const STRING: &str = "java.lang.String";
/// Of an array type (JVMS 4.3.2).
pub(super) const MOST_DIMENSIONS: usize = 255;

/// The class and the rest of a method's or field's id: `<a.B: void put(int)>` gives `a.B` and `void put(int)`.
pub(super) fn split_member(id: &str) -> (&str, &str) {
    let inside = id.strip_prefix('<').and_then(|id| id.strip_suffix('>')).unwrap_or(id);
    inside.split_once(':').map_or((OBJECT, inside), |(class, member)| (class, member.trim_start()))
}

/// The type of a field, or the return type of a method.
pub(super) fn member_type(id: &str) -> &str {
    split_member(id).1.split(' ').next().unwrap_or(OBJECT)
}

/// `put` for `<a.B: void put(int)>`.
pub(super) fn method_name(id: &str) -> &str {
    split_member(id).1.split([' ', '(']).nth(1).unwrap_or_default()
}

/// The id of the method that a variable's or an invocation's id starts with.
pub(super) fn enclosing_method(id: &str) -> Option<&str> {
    let slash = memchr::memchr(b'/', id.as_bytes())?;
    Some(&id[..slash])
}

/// The class that the bytecode names at an invocation: `M/a.B.put/0` gives `a.B`.
pub(super) fn named_class(invocation: &str) -> Option<&str> {
    Some(invocation.rsplit('/').nth(1)?.rsplit_once('.')?.0)
}

/// The line in a local's id: `M/first#_36` gives 36.
pub(super) fn line_of_local(id: &str) -> Option<u32> {
    id.trim_end_matches(|c: char| c.is_ascii_digit())
        .strip_suffix("#_")
        .and_then(|name| super::files::short_number(&id[name.len() + 2..]).ok())
}

/// Doop records no source files, so this is the file that javac expects for the outermost class.
pub(super) fn source_file(class: &str) -> String {
    format!("{}.java", class.split('$').next().unwrap_or(class).replace('.', "/"))
}

pub(super) fn package(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

pub(super) fn is_primitive(type_name: &str) -> bool {
    matches!(type_name, "int" | "boolean" | "byte" | "char" | "long" | "short" | "float" | "double" | "void")
}

pub(super) fn has_too_many_dimensions(type_name: &str) -> bool {
    type_name.len() - type_name.trim_end_matches("[]").len() > MOST_DIMENSIONS * "[]".len()
}

/// The type of a constant object other than a string.
pub(super) fn constant_type(id: &str) -> Option<&'static str> {
    let kinds = [
        ("<class ", "java.lang.Class"),
        ("<handle ", "java.lang.invoke.MethodHandle"),
        ("<method type ", "java.lang.invoke.MethodType"),
    ];
    kinds.into_iter().find(|(prefix, _)| id.starts_with(prefix)).map(|(_, type_name)| type_name)
}

/// The id that statements give to the string in a field's initial value, which has its quotes left on.
pub(super) fn initial_string(value: &str) -> Option<String> {
    let text = value.strip_prefix(r#"\\""#)?.strip_suffix(r#"\\""#)?;
    Some(if text.is_empty() || text.trim() != text { format!("<<{value}>>") } else { text.to_owned() })
}
