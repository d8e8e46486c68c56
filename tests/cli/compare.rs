//! Several analyses side by side.

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

#[test]
fn one_row_for_each_analysis() {
    let workspace = Workspace::with_facts(IDENTITY);
    let printed = workspace.ok("compare facts -a cha,andersen,1-call-site --format csv").stdout;
    let without_cost: Vec<_> = printed.lines().skip(1).filter_map(|row| row.rsplitn(3, ',').last()).collect();
    assert_eq!(without_cost, ["cha,4,4,,,1,", "context-insensitive,4,4,10,1,1,0", "1-call-site,3,3,7,1,0,0"]);
    assert_mentions(&workspace.ok("compare facts -a rta,1-object").stdout, &["call edges", "\nrta ", "\n1-object "]);
}

#[test]
fn the_differences_of_two() {
    let workspace = Workspace::with_facts(IDENTITY);
    let expected = "relation,name,target,only_in
VarPointsTo,B.run/this,pear,context-insensitive
VarPointsTo,main/x,pear,context-insensitive
VarPointsTo,main/y,apple,context-insensitive
CallGraph,call3,B.run,context-insensitive
";
    assert_eq!(workspace.ok("compare facts -a 1-call-site,andersen --differences --format csv").stdout, expected);
    let printed = workspace.ok("compare facts -a cha,1-call-site --differences").stdout;
    assert_mentions(&printed, &["differ on 1 call.", "call3\n    only cha: B.run"]);
    workspace.refuses("compare facts -a cha --differences", &["two analyses"]);
}
