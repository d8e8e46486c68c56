//! Doop's fact folders.

use tempfile::TempDir;

use crate::doop_files::{MAIN, doop_files};
use crate::support::{Solved, assert_mentions, folder, read, rows};

fn doop_folder(program: &str) -> TempDir {
    folder(&Vec::from_iter(doop_files(program)))
}

fn solve(program: &str) -> Solved {
    Solved::new(read(doop_folder(program)).unwrap().0, "context-insensitive")
}

fn local(name: &str) -> String {
    format!("{MAIN}/{name}")
}

#[test]
fn objects_flow_through_fields_and_calls_but_numbers_are_left_out() {
    let solved = solve(
        "method static | <Main: A id(int,A)>
         FormalParam 1 | <Main: A id(int,A)> | <Main: A id(int,A)>/@parameter1
         Return i | 0 | <Main: A id(int,A)>/@parameter1 | <Main: A id(int,A)>
         Var-Type M/n#_3 | int
         Var-Type M/got#_9 | A
         new M/a | A
         AssignLocal i | 1 | M/n#_3 | M/n#_3 | M
         StaticMethodInvocation M/Main.id/0 | 2 | <Main: A id(int,A)> | M
         ActualParam 0 | M/Main.id/0 | M/n#_3
         ActualParam 1 | M/Main.id/0 | M/a
         AssignReturnValue M/Main.id/0 | M/b
         StoreInstanceField i | 3 | M/b | M/a | <A: A next> | M
         LoadInstanceField i | 4 | M/got#_9 | M/a | <A: A next> | M
         LoadArrayIndex i | 5 | M/argument | M/@parameter0 | M",
    );
    assert_eq!(solved.points_to(&local("got#_9")), ["new A"]);
    assert_eq!(solved.points_to(&local("argument")), ["java.lang.String::MockObject"]);
    let Solved { facts, .. } = solved;
    assert_eq!(facts.names.vars.find(&local("n#_3")), None);
    let located: Vec<_> = facts.var_location.iter().map(|&(_, file, line)| (&facts.names[file], line)).collect();
    assert_eq!(located, [("Main.java", 9)]);
}

#[test]
fn dispatch_follows_the_virtual_machine() {
    let solved = solve(
        "InterfaceType I
         InterfaceType J
         DirectSuperinterface J | I
         method public | <I: void m()>
         method public | <J: void m()>
         class a.Base | java.lang.Object
         method public | <a.Base: void m()>
         method | <a.Base: void local()>
         method private | <a.Base: void own()>
         class b.Sub | a.Base | I
         method | <b.Sub: void local()>
         method public | <b.Sub: void own()>
         class Both | java.lang.Object | I | J
         new M/sub | b.Sub
         new M/both | Both
         VirtualMethodInvocation class-wins | 1 | <I: void m()> | M/sub | M
         VirtualMethodInvocation most-specific | 2 | <I: void m()> | M/both | M
         VirtualMethodInvocation package | 3 | <a.Base: void local()> | M/sub | M
         VirtualMethodInvocation private | 4 | <a.Base: void own()> | M/sub | M",
    );
    assert_eq!(solved.callees("class-wins"), ["<a.Base: void m()>"]);
    assert_eq!(solved.callees("most-specific"), ["<J: void m()>"]);
    assert_eq!(solved.callees("package"), ["<a.Base: void local()>", "<b.Sub: void local()>"]);
    assert_eq!(solved.callees("private"), ["<a.Base: void own()>"]);
}

/// `main` calls, at index 5, a method that throws a `Minor` and a `Major`; `handlers` are `type | start | begin | end`.
fn caught_by(handlers: &[&str]) -> Vec<String> {
    let mut program = "class Minor | Fault
         class Major | Fault
         class Fault | java.lang.Object
         method static | <Main: void fail()>
         new <Main: void fail()>/e | Minor
         new <Main: void fail()>/e | Major
         Throw i | 1 | <Main: void fail()>/e | <Main: void fail()>
         StaticMethodInvocation call | 5 | <Main: void fail()> | M\n"
        .to_owned();
    // Last first, and named against their order, so that only `Previous` gives the order.
    for (place, handler) in handlers.iter().enumerate().rev() {
        let [caught, start, begin, end] = handler.split(" | ").collect::<Vec<_>>()[..] else { panic!("four cells") };
        let (name, previous) = (8 - place, 9 - place);
        program += &format!("ExceptionHandler h{name} | M | {start} | {caught} | {begin} | {end}\n");
        program += &format!("ExceptionHandler-FormalParam h{name} | M/e{place}\n");
        program +=
            &if place > 0 { format!("ExceptionHandler-Previous h{name} | h{previous}\n") } else { String::new() };
    }
    let solved = solve(&program);
    (0..handlers.len()).map(|place| solved.points_to(&local(&format!("e{place}"))).join(", ")).collect()
}

#[test]
fn the_first_handler_that_covers_and_fits_takes_an_exception() {
    let handlers = ["Fault | 10 | 1 | 5", "Minor | 11 | 5 | 6", "Fault | 12 | 1 | 9", "Fault | 13 | 1 | 9"];
    assert_eq!(caught_by(&handlers), ["", "new Minor", "new Major", ""]);
}

#[test]
fn a_handler_whose_range_is_lost_may_or_may_not_catch() {
    for lost in ["Minor | 7 | 30 | 6", "Minor | 4 | 1 | 30"] {
        assert_eq!(caught_by(&[lost, "Fault | 12 | 1 | 9"]), ["new Minor", "new Major, new Minor"]);
    }
}

#[test]
fn classes_are_initialised_by_use() {
    let classes = ["Main", "Made", "Parent", "Read", "Called", "Plain", "Element"];
    let initializers: String =
        classes.iter().map(|class| format!("method static | <{class}: void <clinit>()>\n")).collect();
    let solved = solve(&format!(
        "{initializers}InterfaceType Plain
         class Made | Parent | Plain
         method static | <Called: void run()>
         new M/made | Made
         new M/array | Element[]
         Var-Type M/n | int
         LoadStaticField i | 1 | M/n | <Read: int count> | M
         StaticMethodInvocation call | 2 | <Called: void run()> | M"
    ));
    let initialised = classes.map(|class| solved.reaches(&format!("<{class}: void <clinit>()>")));
    assert_eq!(initialised, [true, true, true, true, true, false, false]);
}

#[test]
fn arrays_have_the_supertypes_of_their_elements() {
    let solved = solve(
        "class C | B
         class B | java.lang.Object | I
         InterfaceType I
         new M/any | C[][]
         new M/any | int[]
         AssignCast i | 1 | M/any | M/grid | I[][] | M
         AssignCast i | 2 | M/any | M/rows | java.lang.Cloneable[] | M
         AssignCast i | 3 | M/any | M/objects | java.lang.Object[] | M
         AssignCast i | 4 | M/any | M/serial | java.io.Serializable | M
         AssignCast i | 5 | M/any | M/flat | C[] | M",
    );
    let sets = ["grid", "rows", "objects", "serial", "flat"].map(|var| solved.points_to(&local(var)).join(", "));
    assert_eq!(sets, ["new C[][]", "new C[][]", "new C[][]", "new C[][], new int[]", ""]);
}

#[test]
fn constants_keep_their_spelling_and_get_their_types() {
    let solved = solve(
        r#"StringConstant say \\\"hi\\\", A
         AssignHeapAllocation i | 0 | say \\\"hi\\\", A | M/any | M | 0
         AssignHeapAllocation i | 1 | <method type (long)long> | M/any | M | 0
         class java.lang.String | java.lang.Object
         class java.lang.invoke.MethodType | java.lang.Object
         AssignCast i | 2 | M/any | M/text | java.lang.String | M
         FieldInitialValue <Main: java.lang.String KEY> | \\"key\\"
         LoadStaticField i | 3 | M/key | <Main: java.lang.String KEY> | M"#,
    );
    assert_eq!(solved.points_to(&local("text")), [r#"say \\\"hi\\\", A"#]);
    assert_eq!(solved.points_to(&local("key")), ["key"]);
}

#[test]
fn natives_move_objects_and_call_back() {
    let copy = "<java.lang.System: void arraycopy(java.lang.Object,int,java.lang.Object,int,int)>";
    let privileged = "<java.security.AccessController: java.lang.Object doPrivileged(java.security.PrivilegedAction)>";
    let swap =
        "<sun.misc.Unsafe: boolean compareAndSwapObject(java.lang.Object,long,java.lang.Object,java.lang.Object)>";
    let solved = solve(&format!(
        "method static native | {copy}
         method static native | {privileged}
         method public native | <java.lang.Thread: void start0()>
         ThisVar <java.lang.Thread: void start0()> | <java.lang.Thread: void start0()>/@this
         class Job | java.lang.Thread
         method public | <Job: void run()>
         method public | <Job: void finalize()>
         method public | <Job: java.lang.Object run()>
         new <Job: java.lang.Object run()>/r | Answer
         Return i | 1 | <Job: java.lang.Object run()>/r | <Job: java.lang.Object run()>
         new M/job | Job
         new M/from | Job[]
         new M/to | java.lang.Thread[]
         StoreArrayIndex i | 1 | M/job | M/from | M
         VirtualMethodInvocation clone | 2 | <java.lang.Object: java.lang.Object clone()> | M/from | M
         AssignReturnValue clone | M/cloned
         StaticMethodInvocation copy | 3 | {copy} | M
         ActualParam 0 | copy | M/cloned
         ActualParam 2 | copy | M/to
         LoadArrayIndex i | 4 | M/copied | M/to | M
         StaticMethodInvocation act | 5 | {privileged} | M
         ActualParam 0 | act | M/job
         AssignReturnValue act | M/answer
         SpecialMethodInvocation start | 6 | <java.lang.Thread: void start0()> | M/job | M
         Var-Type M/job | Job
         Field-Modifier volatile | <Job: Answer last>
         VirtualMethodInvocation swap | 7 | {swap} | M/unsafe | M
         ActualParam 0 | swap | M/job
         ActualParam 3 | swap | M/answer
         LoadInstanceField i | 8 | M/last | M/job | <Job: Answer last> | M"
    ));
    assert_eq!(solved.points_to(&local("copied")), ["new Job"]);
    assert_eq!(solved.points_to(&local("answer")), ["new Answer"]);
    assert_eq!(solved.points_to(&local("last")), ["new Answer"]);
    assert!(solved.reaches("<Job: void run()>") && solved.reaches("<Job: void finalize()>"));
}

#[test]
fn a_lambda_passes_its_captures_and_arguments_to_its_target() {
    let (body, factory) = ("<Main: A pick(A,B,C)>", "<java.lang.invoke.LambdaMetafactory: Site metafactory()>");
    let solved = solve(&format!(
        "method private static | {body}
         FormalParam 0 | {body} | {body}/a
         FormalParam 1 | {body} | {body}/b
         FormalParam 2 | {body} | {body}/c
         Return i | 0 | {body}/a | {body}
         method public | <D: void <init>()>
         new M/a | A
         new M/b | B
         new M/c | C
         AssignHeapAllocation i | 0 | <method type (java.lang.Object)java.lang.Object> | M/erased | M | 0
         AssignHeapAllocation i | 0 | <method type (C)A> | M/exact | M | 0
         AssignHeapAllocation i | 0 | <handle {body}> | M/body | M | 0
         DynamicMethodInvocation lambda | 1 | {factory} | apply | Function | 2 | A,B | 6 | M
         BootstrapParam 0 | lambda | M/erased
         BootstrapParam 1 | lambda | M/body
         BootstrapParam 2 | lambda | M/exact
         ActualParam 0 | lambda | M/b
         ActualParam 1 | lambda | M/a
         AssignReturnValue lambda | M/function
         VirtualMethodInvocation apply | 2 | <Function: java.lang.Object apply(java.lang.Object)> | M/function | M
         ActualParam 0 | apply | M/c
         AssignReturnValue apply | M/picked
         AssignHeapAllocation i | 0 | <method type ()java.lang.Object> | M/maker | M | 0
         AssignHeapAllocation i | 0 | <handle <D: void <init>()>> | M/constructor | M | 0
         DynamicMethodInvocation reference | 3 | {factory} | get | Supplier | 0 | | 6 | M
         BootstrapParam 0 | reference | M/maker
         BootstrapParam 1 | reference | M/constructor
         BootstrapParam 2 | reference | M/maker
         AssignReturnValue reference | M/supplier
         VirtualMethodInvocation get | 4 | <Supplier: java.lang.Object get()> | M/supplier | M
         AssignReturnValue get | M/made"
    ));
    assert_eq!(solved.points_to(&local("picked")), ["new A"]);
    assert_eq!(solved.points_to(&format!("{body}/b")), ["new B"]);
    assert_eq!(solved.points_to(&format!("{body}/c")), ["new C"]);
    assert_eq!(solved.points_to(&local("made")), ["<Main$$Lambda$main$1: java.lang.Object get()>/new D/0"]);
    assert!(solved.reaches("<D: void <init>()>"));
}

#[test]
fn what_has_no_model_is_reported() {
    let solved = solve(
        "method static native | <Main: java.lang.String name()>
         StaticMethodInvocation name | 1 | <Main: java.lang.String name()> | M
         AssignReturnValue name | M/name
         StaticMethodInvocation absent | 2 | <Absent: void run()> | M
         DynamicMethodInvocation lambda | 3 | <Factory: Site make()> | run | Task | 0 | | 6 | M",
    );
    let mut kinds: Vec<_> = solved.solution.unresolved().iter().map(|row| row.kind.as_str()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["invokedynamic", "missing-method", "native"]);
    assert_eq!(solved.points_to(&local("name")), ["java.lang.String::MockObject"]);
}

#[test]
fn without_a_main_the_application_is_entered_everywhere() {
    let dir = doop_folder(
        "ApplicationClass Api
         method public | <Api: void open()>
         ThisVar <Api: void open()> | <Api: void open()>/@this
         Var-Type <Api: void open()>/@this | Api
         method private | <Api: void hidden()>",
    );
    std::fs::write(dir.path().join("MainClass.facts"), "").unwrap();
    std::fs::write(dir.path().join("ApplicationClass.facts"), "Api\n").unwrap();
    let (facts, warnings) = read(dir).unwrap();
    assert_mentions(&warnings[0], &["no `main`"]);
    let solved = Solved::new(facts, "andersen");
    assert_eq!(solved.points_to("<Api: void open()>/@this"), ["Api::MockObject"]);
    assert!(!solved.reaches("<Api: void hidden()>") && !solved.reaches(MAIN));
}

#[test]
fn order_and_repeats_of_rows_change_nothing() {
    let program = ["class A | B | I", "new M/a | A", "new M/b | A[]", "StoreArrayIndex i | 1 | M/a | M/b | M"];
    let shuffled: Vec<_> = program.iter().rev().chain(&program).copied().collect();
    let rows_of = |lines: &[&str]| rows(&read(doop_folder(&lines.join("\n"))).unwrap().0);
    assert_eq!(rows_of(&program), rows_of(&shuffled));
}

#[test]
fn a_bad_row_is_refused_at_its_line() {
    let cases = [
        ("Return i | 1 | M/a | M\nReturn i | M/a | M", "Return.facts:2", "needs 4 tab-separated columns"),
        ("FormalParam 4294967295 | M | M/a", "FormalParam.facts:1", "too large a value"),
        ("Throw i | first | M/a | M", "Throw.facts:1", "where a number belongs"),
    ];
    for (program, place, cause) in cases {
        assert_mentions(read(doop_folder(program)).unwrap_err(), &[place, cause]);
    }
}

#[test]
fn facts_beyond_the_limits_are_refused() {
    let chain = |length| String::from_iter((0..length).map(|at| format!("class C{at} | C{}\n", at + 1)));
    let array = |dimensions| format!("method static native | <Main: A{} make()>", "[]".repeat(dimensions));
    let handlers = String::from_iter((0..=10_000).map(|at| format!("ExceptionHandler h{at} | M | 9 | A | 1 | 2\n")));
    for (program, cause) in [
        ("class A | B\nclass B | A".to_owned(), "form a cycle"),
        (chain(1001), "more than 1000"),
        (array(100_000), "more than 255 dimensions"),
        (handlers, "more than 10000 exception handlers"),
    ] {
        assert_mentions(read(doop_folder(&program)).unwrap_err(), &[cause, "help:"]);
    }
    assert!(solve(&(chain(1000) + &array(255))).reaches(MAIN));
}

#[test]
fn only_a_librarys_constants_and_builders_are_merged() {
    let make = "<Library: java.lang.Object make()>";
    let solved = solve(&format!(
        "method static | {make}
         StringConstant theirs
         StringConstant ours
         AssignHeapAllocation i | 0 | theirs | {make}/r | {make} | 0
         new {make}/r | java.lang.StringBuffer
         Return i | 1 | {make}/r | {make}
         StaticMethodInvocation call | 1 | {make} | M
         AssignReturnValue call | M/any
         AssignHeapAllocation i | 2 | ours | M/any | M | 0
         new M/any | java.lang.StringBuilder"
    ));
    let expected = ["<<string-buffer>>", "<<string-constant>>", "new java.lang.StringBuilder", "ours"];
    assert_eq!(solved.points_to(&local("any")), expected);
}

#[test]
fn the_virtual_machine_enqueues_references_and_lists_enum_constants() {
    let init = "<java.lang.ref.Reference: void <init>(java.lang.Object,java.lang.ref.ReferenceQueue)>";
    let constants = "<java.lang.Class: java.lang.Object[] getEnumConstantsShared()>";
    let solved = solve(&format!(
        "method | {init}
         ThisVar {init} | {init}/@this
         method public | <java.lang.ref.Reference: boolean enqueue()>
         new M/weak | java.lang.ref.Reference
         SpecialMethodInvocation init | 1 | {init} | M/weak | M
         method | {constants}
         new M/values | Suit[]
         StoreStaticField i | 2 | M/values | <Suit: Suit[] $VALUES> | M
         AssignHeapAllocation i | 3 | <class Suit> | M/class | M | 0
         VirtualMethodInvocation list | 4 | {constants} | M/class | M
         AssignReturnValue list | M/listed"
    ));
    assert!(solved.reaches("<java.lang.ref.Reference: boolean enqueue()>"));
    assert_eq!(solved.points_to(&local("listed")), ["new Suit[]"]);
}

#[test]
fn a_method_that_is_declared_again_in_another_class_keeps_its_first() {
    let solved = solve(
        "Method M | main | x | Elsewhere | void | ()V | 0\nStringConstant text\nAssignHeapAllocation i | 0 | text | M/a | M | 4294967295",
    );
    assert_eq!(solved.points_to(&local("a")), ["text"]);
}
