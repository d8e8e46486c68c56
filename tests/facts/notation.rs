use pointsto::facts::write_folder;
use pointsto::{Facts, Result};

use crate::support::{Solved, assert_mentions, folder, read, rows};

fn parse(text: &str) -> Result<Facts> {
    let mut facts = Facts::default();
    pointsto::notation::read(&folder(&[("book.pts", text)]).path().join("book.pts"), &mut facts).map(|()| facts)
}

#[test]
fn each_new_is_an_object_with_fields_of_its_own() {
    let text = "a = new T; b = new T()\nv = new V; a.f = v; b.g = v; b.f = null\nx = a.f; y = b.f; z := b->g";
    let solved = Solved::new(parse(text).unwrap(), "andersen");
    let sets = ["a", "b", "x", "y", "z"].map(|var| solved.points_to(var).join(" "));
    assert_eq!(sets, ["new T/0", "new T/1", "new V/0", "", "new V/0"]);
}

#[test]
fn comments_and_spacing_change_nothing() {
    let plain = parse("p = &x; q = *p\n\n*q = p").unwrap();
    let commented = parse("\u{feff}p=&x;;q = ∗ p; // r = p\r\n/* s = p;\r\n t = p */ *q=p # u = p").unwrap();
    assert_eq!(rows(&plain), rows(&commented));
}

#[test]
fn variables_and_objects_have_the_line_that_defines_them() {
    let facts = parse("q = p\n\np = &x\np = new T").unwrap();
    let vars: Vec<_> = facts.var_location.iter().map(|&(var, _, line)| (&facts.names[var], line)).collect();
    let heaps: Vec<_> = facts.heap_location.iter().map(|&(heap, _, line)| (&facts.names[heap], line)).collect();
    assert_eq!(vars, [("q", 1), ("p", 3)]);
    assert_eq!(heaps, [("x", 3), ("new T/0", 4)]);
}

#[test]
fn a_variable_whose_address_is_taken_is_still_an_object_after_extraction() {
    let facts = parse("p = &x; x = &y").unwrap();
    let dir = tempfile::tempdir().unwrap();
    write_folder(&facts, dir.path()).unwrap();
    for facts in [facts, read(&dir).unwrap().0] {
        assert_eq!(Solved::new(facts, "andersen").solution.counts().field_points_to, 1);
    }
}

#[test]
fn an_else_may_be_followed_by_an_if() {
    let text = "p = &w\nif (a)\n{ p = &x }\nelse if (b == 2) { p = &y } else { p = &z }\nif = p; use(if)";
    assert_eq!(Solved::new(parse(text).unwrap(), "flow-sensitive").points_to("if"), ["x", "y", "z"]);
}

#[test]
fn an_error_shows_its_line() {
    let cases = [
        ("p = **q", "t = *q; p = *t"),
        ("int *p = &x", "left side"),
        ("p = &x q = &y", "is a `;` missing?"),
        ("*p = &x", "t = &x; *p = t"),
        ("p =", "nothing on the right"),
        ("f(p)", "no `=`"),
        ("p = q.f.g", "more than one pointer"),
        ("p = 0x10", "right side"),
        ("/* p = q", "never closed"),
        ("use(&p)", "`use` takes"),
        ("if (c) p = q", "no `{`"),
        ("while (c) {", "never closed"),
        ("}", "closes nothing"),
        ("while (c) { } else { }", "follows no `if`"),
    ];
    for (line, cause) in cases {
        assert_mentions(parse(&format!("a = &b\n{line}\nc = a")).unwrap_err(), &["book.pts:2", line, cause]);
    }
    assert_mentions(parse("// nothing\n").unwrap_err(), &["no statements"]);
}
