//! Class files that no current javac writes, and damaged ones.

use std::fs;

use pointsto::jvm::{Extraction, Options};

use crate::assembler::*;
use crate::support::{
    assert_refused, assert_warns, extract, held, main_class, rows, saved, tests, with_main, write_jar,
};

tests!(
    characters_and_looked_up_names_are_in_the_facts,
    subroutines_keep_their_callers_apart,
    bad_code_names_its_method,
    bad_declarations_are_refused,
    damaged_classes_never_panic,
    a_damaged_class_that_no_code_names_gets_a_warning,
    a_class_is_read_whatever_the_encoding_of_its_path,
);

const MAIN: &str = "<Main: void main(java.lang.String[])>";
const FIELDS: [&str; 3] = ["first", "second", "inner"];

/// Two callers keep different objects in slot 1 across one subroutine, which fills slot 2.
#[rustfmt::skip]
fn with_subroutine() -> Entry {
    let mut class = Class::new("Main", OBJECT);
    let [first, second, inner] = FIELDS.map(|name| {
        class.declare(STATIC, &format!("{name}:{ANY}"), &[]);
        class.member(&format!("Main.{name}:{ANY}"))[1]
    });
    let [_, object] = class.class(OBJECT);
    with_main(class, &[
        /*  0 */ NEW, 0, object, ASTORE, 1, JSR, 0, 29,
        /*  8 */ ALOAD, 1, PUTSTATIC, 0, first,
        /* 13 */ NEW, 0, object, ASTORE, 1, JSR_W, 0, 0, 0, 16,
        /* 23 */ ALOAD, 1, PUTSTATIC, 0, second, ALOAD, 2, PUTSTATIC, 0, inner, RETURN,
        /* 34 */ ASTORE, 3, NEW, 0, object, ASTORE, 2, RET, 3,
    ], &[])
}

fn subroutines_keep_their_callers_apart() {
    let (_folder, options) = saved(&[with_subroutine()]);
    for (number, name) in FIELDS.iter().enumerate() {
        assert_eq!(held(&options, name), [format!("{MAIN}/new java.lang.Object/{number}")]);
    }
}

fn characters_and_looked_up_names_are_in_the_facts() {
    const CALOAD: u8 = 0x34;
    let (mut class, _) = main_class();
    let code = [
        vec![ALOAD_0, ICONST_0, CALOAD],
        class.op(PUTSTATIC, "Main.letter:C"),
        vec![ALOAD_0],
        class.op(INVOKESTATIC, "java/lang/Class.forName(Ljava/lang/String;)Ljava/lang/Class;"),
        vec![RETURN],
    ];
    let rows = rows(extract(&saved(&[with_main(class, &code.concat(), &[])]).1).facts());
    for row in [
        "CharLoad(@, @/$arg0, )",
        "CharStore(@, , <Main: char letter>)",
        "ModelledValue(@/java.lang.Class.forName/0, @/$arg0, 0)",
    ] {
        assert!(rows.contains(&row.replace('@', MAIN)), "{row} is not among {rows:#?}");
    }
}

fn bad_code_names_its_method() {
    type Write = fn(&mut Class) -> Vec<u8>;
    let cases: [(Write, &str); 7] = [
        (|_| vec![POP, RETURN], "too little on the stack"),
        (|_| vec![GOTO, 0, 1, RETURN], "leads to no instruction"),
        (|_| vec![ACONST_NULL, GOTO, 0xff, 0xff], "different heights"),
        (|_| vec![], "has no code"),
        (|_| vec![RETURN; 1 << 16], "65,535 bytes"),
        (|class| class.op(INVOKESTATIC, "Main.out:I"), "descriptor is malformed"),
        (|class| class.op(INVOKESTATIC, "Main.run(La)V"), "descriptor is malformed"),
    ];
    for (write, problem) in cases {
        let (mut class, _) = main_class();
        let code = write(&mut class);
        assert_refused(&saved(&[with_main(class, &code, &[])]).1, &["Main.class", MAIN, problem]);
    }
}

fn bad_declarations_are_refused() {
    type Damage = fn(&mut Class);
    let cases: [(Damage, &str); 5] = [
        (|class| class.superclass = [0, 0], "no superclass"),
        (|class| class.implement("[LMain;"), "no class can have"),
        (|class| class.declare(NATIVE, "run(V)V", &[]), "descriptor is malformed"),
        (|class| class.declare(STATIC, "field:()V", &[]), "descriptor is malformed"),
        (
            |class| {
                let code = class.code(&[RETURN], &[], &[]);
                class.declare(STATIC, "<clinit>()V", &[code.clone(), code]);
            },
            "code twice",
        ),
    ];
    for (damage, problem) in cases {
        let (mut class, _) = main_class();
        damage(&mut class);
        assert_refused(&saved(&[with_main(class, &[RETURN], &[])]).1, &["Main.class", problem]);
    }
}

fn damaged_classes_never_panic() {
    let (path, intact) = with_subroutine();
    for at in 0..intact.len() {
        assert_refused(&saved(&[(path.clone(), intact[..at].to_vec())]).1, &["no valid class file", "Main.class"]);
        for byte in [0, 1, b'[', 0xaa, 0xab, 0xff] {
            let mut damaged = intact.clone();
            damaged[at] = byte;
            if let Err(error) = Extraction::new(&saved(&[(path.clone(), damaged)]).1) {
                assert!(error.to_string().contains("help:"), "{error}");
            }
        }
    }
}

fn a_damaged_class_that_no_code_names_gets_a_warning() {
    assert_warns(&saved(&[with_subroutine(), text("module-info.class", "")]).1, &["module-info.class", "left out"]);

    // The first call searches the libraries for subclasses, and the second their modules for providers.
    let calls = [
        ("java/util/ResourceBundle.getBundle(Ljava/lang/String;)Ljava/util/ResourceBundle;", "Texts.class"),
        ("java/util/ServiceLoader.load(Ljava/lang/Class;)Ljava/util/ServiceLoader;", "module-info.class"),
    ];
    for (call, damaged) in calls {
        let (mut class, _) = main_class();
        let next = class.op(INVOKEVIRTUAL, &format!("java/util/ServiceLoader.next(){ANY}"));
        let code = [class.op(LDC_W, "Main"), class.op(INVOKESTATIC, call), next, vec![RETURN]].concat();
        let (folder, options) = saved(&[with_main(class, &code, &[])]);
        let libraries = vec![write_jar(&folder.path().join("lib.jar"), &[text(damaged, "")])];
        assert_warns(&Options { libraries, ..options }, &["lib.jar!/", damaged, "no valid class file", "left out"]);
    }
}

fn a_class_is_read_whatever_the_encoding_of_its_path() {
    let (_folder, options) = saved(&[("caf#/Main.class".to_owned(), with_subroutine().1)]);
    let mut bytes = fs::read(&options.inputs[0]).unwrap();
    for at in memchr::memmem::find_iter(&bytes.clone(), "caf#") {
        bytes[at + 3] = 0xe9;
    }
    fs::write(&options.inputs[0], bytes).unwrap();
    assert_eq!(held(&options, FIELDS[0]).len(), 1);
}
