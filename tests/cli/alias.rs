//! `alias` says `no` only where that is proved.

use crate::workspace::{IDENTITY, Workspace};

/// Two boxes with an item each, which `got1` and `got2` read back.
const BOXES: &str = "
    Entry: main
    Alloc: box1,b1,main; box2,b2,main; item1,i1,main; item2,i2,main; other,o,main
    Store: box1,item,item1; box2,item,item2
    Load: got1,box1,item; got2,box2,item";

/// Checks, for the boxes with `more` rows, which variables may alias `other`, whose object nothing else holds.
#[track_caller]
fn check(more: &str, may: &[&str], no: &[&str]) {
    let workspace = Workspace::analysed(&format!("{BOXES}\n{}", more.replace(" | ", "\n")), "");
    for (vars, expected) in [(may, "may\n"), (no, "no\n")] {
        for var in vars {
            assert_eq!(workspace.ok(&format!("query out alias {var} other")).stdout, expected, "{var}");
        }
    }
}

#[test]
fn the_answer_follows_the_analysis() {
    for (analysis, expected) in [("andersen", "may\n"), ("1-call-site", "no\n")] {
        assert_eq!(Workspace::analysed(IDENTITY, &format!("-a {analysis}")).ok("query out alias x y").stdout, expected);
    }
    for (analysis, expected) in [("andersen", "no\n"), ("steensgaard", "may\n")] {
        let workspace = Workspace::new();
        workspace.write("book.pts", "p=&x; q=&y; r=p; r=q");
        workspace.ok(&format!("analyze book.pts -a {analysis} -o out"));
        assert_eq!(workspace.ok("query out alias p q").stdout, expected);
    }
}

#[test]
fn a_closed_program_has_no_unknown_values() {
    check("", &[], &["got1", "got2", "box1"]);
}

#[test]
fn results_of_unknown_code() {
    let flows = "ActualReturn: s,r | Move: copy,r | Load: inner,r,f | StaticStore: g,r | StaticLoad: global,g,main";
    let callees = [
        "SCall: absent,s,main",
        "VCall: item2,absent,s,main",
        "SCall: big,s,main | Untranslated: big | MethodLocation: big,Big.java,1",
        "SCall: native,s,main | Gap: g,native,native,why | MethodLocation: native,Big.java,1",
        "SCall: declared,s,main | FormalArg: declared,0,p",
        "Gap: s,main,reflection,why",
    ];
    for callee in callees {
        check(&format!("{flows} | {callee}"), &["r", "copy", "inner", "global"], &["got1"]);
    }
}

#[test]
fn an_unknown_value_travels_through_fields_and_calls() {
    let unknown = "SCall: absent,s,main | ActualReturn: s,r";
    check(&format!("{unknown} | Store: box1,item,r"), &["got1"], &["got2"]);
    check(&format!("{unknown} | ArrayStore: box1,r | ArrayLoad: e1,box1; e2,box2"), &["e1"], &["e2", "got1"]);
    let id = "SCall: id,t,main | ActualArg: t,0,r | FormalArg: id,0,p | FormalReturn: id,p | ActualReturn: t,back";
    check(&format!("{unknown} | {id}"), &["p", "back"], &["got1"]);
    check(&format!("{unknown} | Store: r,f,box1"), &["got1"], &["got2"]);
    check(
        &format!("{unknown} | Alloc: pointer,cell,main | Store: pointer,*,r | Move: seen,cell"),
        &["seen"],
        &["got1"],
    );
}

#[test]
fn unknown_code_may_change_what_it_is_given() {
    let escape = "SCall: absent,s,main | ActualArg: s,0,box1";
    check(&format!("{escape} | Load: deep,item1,f; apart,item2,f"), &["got1", "deep"], &["box1", "got2", "apart"]);
    let setter = "HeapType: b1,Box | Lookup: Box,set,Box.set | ThisVar: Box.set,this | FormalArg: Box.set,0,value";
    let call = "VCall: box1,set,t,main | ActualArg: t,0,item1";
    check(&format!("{setter} | {call}"), &[], &["value"]);
    check(&format!("{setter} | {call} | {escape}"), &["value"], &["got2"]);
}

#[test]
fn a_gap_that_names_no_variable_may_touch_any_in_its_method() {
    let helper = "SCall: helper,s,main | Alloc: helper/fresh,f,helper | VarLocation: helper/dropped,Helper.java,1";
    check(helper, &[], &["helper/fresh", "helper/dropped"]);
    check(&format!("{helper} | Gap: g,helper,invokedynamic,why"), &["helper/fresh", "helper/dropped"], &["got1"]);
}

#[test]
fn values_from_outside_the_program() {
    check("FormalArg: main,0,parameter", &["parameter"], &["got1"]);
    check("StaticLoad: preset,neverStored,main", &["preset"], &["got1"]);
    check("Catch: try,Error,caught, | MethodThrow: main,try", &["caught"], &["got1"]);
}
