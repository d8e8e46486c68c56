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
fn a_table_of_sets_has_the_rows_of_its_file_however_that_is_edited() {
    let program = format!("{IDENTITY}\nStore: main/x,\"a,b\",main/y\nAlloc: main/x,=1,main");
    let workspace = Workspace::analysed(&program, "");
    let check = |table: &str| {
        let rows = workspace.ok(&format!("query out sql \"SELECT * FROM {table}\"")).stdout;
        assert_eq!(rows, workspace.read(&format!("out/{table}.csv")));
    };
    ["VarPointsTo", "FieldPointsTo", "StaticFieldPointsTo"].into_iter().for_each(check);
    workspace.write("out/VarPointsTo.csv", "var,heap\nq,b\nq,a\nq,a\np,a\np,b\nq,c\n");
    check("VarPointsTo");
    workspace.ok("analyze facts -a 1-call-site --contexts -o more");
    workspace.write("out/VarPointsTo.csv", workspace.read("more/VarPointsTo.csv"));
    check("VarPointsTo");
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
