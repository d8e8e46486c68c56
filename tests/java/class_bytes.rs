//! Class files that no current javac writes, built byte by byte.

use std::fs;

use pointsto::jvm::{Extraction, Options};
use tempfile::TempDir;

use crate::support::{assert_refused, extract, solve, tests, without_jdk};

tests!(
    subroutines_keep_their_callers_apart,
    bad_code_names_its_method,
    a_class_may_extend_itself,
    damaged_classes_never_panic,
);

const MAIN: &str = "<Old: void main(java.lang.String[])>";

// The constant pool that `class` writes.
const OLD: u8 = 2;
const OBJECT: u8 = 4;
const FIELDS: [(&str, u8); 3] = [("first", 11), ("second", 14), ("inner", 17)];

const ACONST_NULL: u8 = 0x01;
const ALOAD: u8 = 0x19;
const ASTORE: u8 = 0x3a;
const POP: u8 = 0x57;
const GOTO: u8 = 0xa7;
const JSR: u8 = 0xa8;
const RET: u8 = 0xa9;
const RETURN: u8 = 0xb1;
const PUTSTATIC: u8 = 0xb3;
const NEW: u8 = 0xbb;
const JSR_W: u8 = 0xc9;

/// A Java 1.1 class `Old` whose `main` has this code, and which has the static `FIELDS`.
fn class(superclass: u8, code: &[u8]) -> Vec<u8> {
    let utf8 = |text: &str| [&[1, 0, text.len() as u8], text.as_bytes()].concat();
    let mut pool = vec![utf8("Old"), vec![7, 0, 1], utf8("java/lang/Object"), vec![7, 0, 3]];
    pool.extend(["main", "([Ljava/lang/String;)V", "Code", "Ljava/lang/Object;"].map(utf8));
    let mut fields = vec![0, FIELDS.len() as u8];
    for (name, reference) in FIELDS {
        pool.extend([utf8(name), vec![12, 0, reference - 2, 0, 8], vec![9, 0, OLD, 0, reference - 1]]);
        fields.extend([0, 8, 0, reference - 2, 0, 8, 0, 0]);
    }
    let length = code.len() as u8;
    [
        &[0xca, 0xfe, 0xba, 0xbe, 0, 3, 0, 45, 0, pool.len() as u8 + 1][..],
        &pool.concat(),
        &[0, 0x21, 0, OLD, 0, superclass, 0, 0],
        &fields,
        &[0, 1, 0, 9, 0, 5, 0, 6, 0, 1],
        &[0, 7, 0, 0, 0, length + 12, 0, 2, 0, 4, 0, 0, 0, length],
        code,
        &[0, 0, 0, 0, 0, 0],
    ]
    .concat()
}

fn saved(bytes: &[u8]) -> (TempDir, Options) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Old.class"), bytes).unwrap();
    let options = without_jdk(folder.path());
    (folder, options)
}

/// Two callers keep different objects in slot 1 across one subroutine, which fills slot 2.
#[rustfmt::skip]
fn with_subroutine() -> Vec<u8> {
    let [first, second, inner] = FIELDS.map(|field| field.1);
    class(OBJECT, &[
        /*  0 */ NEW, 0, OBJECT, ASTORE, 1, JSR, 0, 29,
        /*  8 */ ALOAD, 1, PUTSTATIC, 0, first,
        /* 13 */ NEW, 0, OBJECT, ASTORE, 1, JSR_W, 0, 0, 0, 16,
        /* 23 */ ALOAD, 1, PUTSTATIC, 0, second, ALOAD, 2, PUTSTATIC, 0, inner, RETURN,
        /* 34 */ ASTORE, 3, NEW, 0, OBJECT, ASTORE, 2, RET, 3,
    ])
}

fn subroutines_keep_their_callers_apart() {
    let (_folder, options) = saved(&with_subroutine());
    let facts = extract(&options).into_facts();
    let solution = solve(&facts, "context-insensitive");
    for (number, (name, _)) in FIELDS.iter().enumerate() {
        let field = facts.names.fields.find(&format!("<Old: java.lang.Object {name}>")).unwrap();
        let &(_, set) = solution.static_fields().iter().find(|row| row.0 == field).unwrap();
        let held: Vec<_> = solution.set(set).iter().map(|&heap| &facts.names[heap]).collect();
        assert_eq!(held, [format!("{MAIN}/new java.lang.Object/{number}")]);
    }
}

fn bad_code_names_its_method() {
    let cases: [(&[u8], &str); 4] = [
        (&[POP, RETURN], "too little on the stack"),
        (&[GOTO, 0, 1, RETURN], "leads to no instruction"),
        (&[ACONST_NULL, GOTO, 0xff, 0xff], "different heights"),
        (&[], "has no code"),
    ];
    for (code, problem) in cases {
        let (_folder, options) = saved(&class(OBJECT, code));
        assert_refused(&options, &["Old.class", MAIN, problem]);
    }
}

fn a_class_may_extend_itself() {
    let (_folder, options) = saved(&class(OLD, &[NEW, 0, OLD, PUTSTATIC, 0, FIELDS[0].1, RETURN]));
    assert_eq!(extract(&options).facts().static_store.len(), 1);
}

fn damaged_classes_never_panic() {
    let intact = with_subroutine();
    for at in 0..intact.len() {
        let (_folder, options) = saved(&intact[..at]);
        assert_refused(&options, &["no valid class file", "Old.class"]);
        for byte in [0, 1, b'[', 0xaa, 0xab, 0xff] {
            let mut damaged = intact.clone();
            damaged[at] = byte;
            let (_folder, options) = saved(&damaged);
            if let Err(error) = Extraction::new(&options) {
                assert!(error.to_string().contains("help:"), "{error}");
            }
        }
    }
}
