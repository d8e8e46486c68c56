//! SQL over a result folder.

use crate::workspace::{IDENTITY, Workspace};

#[test]
fn a_join_prints_csv() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let select = "select var, line + 1 as next, count(*) as n from varpointsto join Locations on name = var group by 1";
    assert_eq!(workspace.ok(&format!("query out sql \"{select}\"")).stdout, "var,next,n\nmain/x,4,2\nmain/y,5,2\n");
}

#[test]
fn tables_hold_the_names_and_the_output_guards_them() {
    let workspace = Workspace::analysed("Alloc: p,=1+1", "");
    assert_eq!(workspace.ask("sql \"SELECT heap, NULL, -1 FROM VarPointsTo WHERE heap = '=1+1'\""), "'=1+1,,-1");
}

#[test]
fn only_the_named_tables_are_read() {
    let workspace = Workspace::analysed(IDENTITY, "");
    workspace.write("out/VarPointsTo.csv", "var,heap\nbroken\n");
    assert_eq!(workspace.ask("sql \"SELECT count(*) FROM Reachable\""), "4");
    workspace.refuses("query out sql \"SELECT * FROM VarPointsTo\"", &["VarPointsTo.csv"]);
}

#[test]
fn mistakes_list_the_tables_and_nothing_is_written() {
    let workspace = Workspace::analysed(IDENTITY, "--relations Reachable");
    workspace.refuses("query out sql \"SELECT * FROM Methods\"", &["Reachable(method)"]);
    workspace.refuses("query out sql \"SELECT * FROM CallGraph\"", &["no CallGraph.csv"]);
    for statement in
        ["DELETE FROM Reachable", "ATTACH 'new.db' AS new", "VACUUM INTO 'new.db'", "", "SELECT 1; SELECT 2"]
    {
        workspace.refuses(&format!("query out sql \"{statement}\""), &[]);
    }
    assert_eq!(workspace.list("."), ["facts", "out"]);
}
