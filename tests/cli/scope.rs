//! `--scope app` writes the application's rows, and answers that it makes partial say so.

use crate::workspace::{Workspace, assert_mentions};

/// The application puts an item into a library's list, which also holds a library object that is no part of it.
const LIST: &str = "
    Entry: App.main
    ApplicationType: App
    MethodOwner: App.main,App; List.add,List; Log.open,Log
    FieldOwner: array,List; sink,Log; Log.current,Log; App.kept,App
    Alloc: App.main/list,list,App.main; App.main/item,item,App.main
    Alloc: List.add/array,array,List.add; List.add/node,node,List.add; Log.open/log,log,Log.open; Log.open/file,file,Log.open
    HeapType: list,List; item,App; array,Node[]; node,Node; log,Log; file,File
    Lookup: List,add,List.add
    VCall: App.main/list,add,adds,App.main
    ActualArg: adds,0,App.main/item
    ThisVar: List.add,List.add/this
    FormalArg: List.add,0,List.add/value
    SCall: Log.open,logs,List.add
    StaticStore: Log.current,Log.open/log; App.kept,App.main/list
    StaticLoad: List.add/log,Log.current,List.add
    Store: List.add/this,array,List.add/array; List.add/node,value,List.add/value; List.add/node,value,List.add/log
    Store: Log.open/log,sink,Log.open/file
    FieldOwner: value,Node
    ArrayStore: List.add/array,List.add/node";

#[test]
fn the_application_and_its_containers_are_written() {
    let workspace = Workspace::with_facts(LIST);
    let printed = workspace.ok("analyze facts -o out").stdout;
    assert_mentions(&printed, &["1 of 1 method reached", "3 reachable methods", "--scope all"]);
    assert_eq!(workspace.rows("out/VarPointsTo.csv"), "App.main/item,item; App.main/list,list");
    assert_eq!(
        workspace.rows("out/FieldPointsTo.csv"),
        "array,[],node; list,array,array; node,value,item; node,value,log"
    );
    assert_eq!(workspace.rows("out/StaticFieldPointsTo.csv"), "App.kept,list");
    assert_eq!(workspace.rows("out/CallGraph.csv"), "App.main,adds,List.add");
    assert_eq!(workspace.rows("out/Reachable.csv"), "App.main");
}

#[test]
fn partial_answers_say_so() {
    let workspace = Workspace::analysed(LIST, "");
    workspace.refuses("query out points-to List.add/value", &["out of scope", "--scope all"]);
    workspace.refuses("query out alias item List.add/value", &["out of scope"]);
    for question in ["pointed-by item", "callers List.add", "callees List.add"] {
        assert_mentions(&workspace.ok(&format!("query out {question}")).stderr, &["partial", "--scope all"]);
    }
    assert_eq!(workspace.ok("query out callees App.main").stderr, "");
}

#[test]
fn scope_all_leaves_nothing_out() {
    let workspace = Workspace::analysed(LIST, "--scope all");
    assert_mentions(&workspace.rows("out/FieldPointsTo.csv"), &["log,sink,file"]);
    assert_eq!(workspace.ask("points-to List.add/value"), "List.add/value,item");
    assert_eq!(workspace.ok("query out pointed-by item").stderr, "");
}
