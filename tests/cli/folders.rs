//! `-o` replaces only what we wrote, and never leaves half a folder.

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

#[test]
fn an_earlier_result_is_replaced_whole() {
    let workspace = Workspace::analysed(IDENTITY, "");
    workspace.ok("analyze facts -o out --relations Reachable");
    assert!(!workspace.path("out/VarPointsTo.csv").exists());
    assert_eq!(workspace.list("."), ["facts", "out"]);
}

#[test]
fn a_failed_run_keeps_the_earlier_result() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let before = workspace.contents("out");
    workspace.write("facts/Move.csv", "to,from\nlonely\n");
    workspace.refuses("analyze facts -o out", &["Move.csv:2"]);
    assert_eq!(workspace.contents("out"), before);
}

#[test]
fn files_of_the_user_are_never_replaced() {
    for (file, reason) in
        [("out/notes.txt", "did not write"), ("out/mine/a", "did not write"), ("out/Reachable.csv", "edited")]
    {
        let workspace = Workspace::analysed(IDENTITY, "");
        workspace.write(file, "mine");
        workspace.refuses("analyze facts -o out", &[reason]);
        assert_eq!(workspace.read(file), "mine");
    }
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.write("other/summary.json", "{\"format\": 1}");
    workspace.refuses("analyze facts -o other", &["summary.json"]);
    workspace.refuses("analyze facts -o other/summary.json", &["is a file"]);
}

#[test]
fn the_folder_is_checked_before_the_input_is_read() {
    let workspace = Workspace::with_facts("Move: to,from; lonely");
    workspace.write("out/notes.txt", "mine");
    workspace.refuses("analyze facts -o out", &["notes.txt"]);
}

#[test]
fn the_input_is_never_the_output() {
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.ok("extract facts -o copy");
    for arguments in ["analyze facts -o facts", "analyze facts -o .", "extract copy -o absent/../copy"] {
        workspace.refuses(arguments, &["holds the input"]);
    }
}

#[test]
fn facts_and_results_do_not_replace_each_other() {
    let workspace = Workspace::analysed(IDENTITY, "");
    workspace.ok("extract facts -o copy");
    workspace.ok("extract facts -o copy");
    workspace.refuses("analyze facts -o copy", &["is a fact folder"]);
    workspace.refuses("extract facts -o out", &["is a result folder"]);
}

#[test]
fn new_parents_and_empty_folders_are_fine() {
    let workspace = Workspace::with_facts(IDENTITY);
    std::fs::create_dir(workspace.path("empty")).unwrap();
    workspace.ok("analyze facts -o empty");
    workspace.ok("analyze facts -o a/b/c/");
    assert_eq!(workspace.contents("empty"), workspace.contents("a/b/c"));
}

#[test]
fn a_folder_of_the_user_with_the_name_of_a_staging_folder_stays() {
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.write(".pointsto-partial-Ab12Cd/new/notes.txt", "mine");
    workspace.ok("analyze facts -o out");
    assert_eq!(workspace.read(".pointsto-partial-Ab12Cd/new/notes.txt"), "mine");
}

#[cfg(unix)]
#[test]
fn a_link_stays_and_what_it_leads_to_is_judged() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let link = |name: &str, target: &str| std::os::unix::fs::symlink(target, workspace.path(name)).unwrap();
    workspace.write("page.html", "");
    workspace.write("notes.txt", "mine");
    let links =
        [("results", "out"), ("page", "page.html"), ("notes", "notes.txt"), ("input", "facts"), ("void", "none")];
    links.iter().for_each(|(name, target)| link(name, target));
    workspace.ok("analyze facts -o results --relations Reachable");
    workspace.ok("report out -o page");
    assert!(!workspace.path("out/CallGraph.csv").exists() && !workspace.read("page.html").is_empty());
    workspace.refuses("report out -o notes", &["not replaced"]);
    workspace.refuses("analyze facts -o input", &["holds the input"]);
    workspace.refuses("analyze facts -o void", &["link to no file"]);
    workspace.refuses("report out -o void", &["link to no file"]);
    assert!(links.iter().all(|(name, _)| workspace.path(name).is_symlink()));

    std::fs::rename(workspace.path("out/Reachable.csv"), workspace.path("moved.csv")).unwrap();
    link("out/Reachable.csv", "../moved.csv");
    workspace.refuses("analyze facts -o out", &["Reachable.csv", "did not write"]);
}

#[cfg(unix)]
#[test]
fn permissions_are_kept_and_heeded() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::analysed(IDENTITY, "");
    workspace.ok("report out");
    for (name, arguments) in [("out", "analyze facts -o out"), ("report.html", "report out")] {
        let set_mode = |mode| std::fs::set_permissions(workspace.path(name), PermissionsExt::from_mode(mode)).unwrap();
        set_mode(0o500);
        workspace.refuses(arguments, &["permission"]);
        set_mode(0o700);
        workspace.ok(arguments);
        assert_eq!(workspace.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn open_results_outlast_their_folder() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let results = pointsto::query::Results::open(&workspace.path("out")).unwrap();
    let ask = || (results.points_to("x").unwrap(), results.callees("main").unwrap(), results.report().unwrap());
    let before = ask();
    workspace.ok("analyze facts -a 1-call-site -o out");
    assert!(ask() == before);
}

#[test]
fn a_query_during_a_replacement_reads_one_folder() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let mut questions = vec![("points-to x", ["main/x,apple; main/x,pear", "main/x,apple"])];
    let both = "sql \"SELECT count(*), (SELECT count(*) FROM Reachable) FROM VarPointsTo WHERE var = 'main/x'\"";
    questions.extend(cfg!(feature = "sql").then_some((both, ["2,4", "1,3"])));
    std::thread::scope(|threads| {
        let writer = threads.spawn(|| {
            for analysis in ["1-call-site", "andersen"].repeat(10) {
                workspace.ok(&format!("analyze facts -a {analysis} -o out"));
            }
        });
        while !writer.is_finished() {
            for (question, answers) in &questions {
                let answer = workspace.ask(question);
                assert!(answers.contains(&answer.as_str()), "{answer}");
            }
        }
    });
}

#[test]
fn the_manual_gives_the_columns_of_each_file() {
    let workspace = Workspace::analysed(IDENTITY, "-a flow-sensitive");
    for name in pointsto::output::Relation::all().iter().map(|relation| relation.file_name()) {
        let header = workspace.read(&format!("out/{name}")).lines().next().unwrap().replace(',', ", ");
        assert_mentions(include_str!("../../docs/results.md"), &[&format!("| `{name}` | `{header}`")]);
    }
}
