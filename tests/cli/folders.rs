//! `-o` replaces only what we wrote, and never leaves half a folder.

use crate::workspace::{IDENTITY, Workspace};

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
    for arguments in ["analyze facts -o facts", "analyze facts -o .", "extract copy -o facts/../copy"] {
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
fn runs_that_share_a_folder_leave_one_whole_result() {
    let workspace = Workspace::with_facts(IDENTITY);
    let analyses = ["andersen", "1-call-site", "cha"];
    std::thread::scope(|threads| {
        for analysis in analyses.repeat(4) {
            let workspace = &workspace;
            threads.spawn(move || workspace.ok(&format!("analyze facts -a {analysis} -o out")));
        }
    });
    assert_eq!(workspace.list("."), ["facts", "out"]);
    assert!(analyses.iter().any(|analysis| {
        workspace.ok(&format!("analyze facts -a {analysis} -o alone"));
        workspace.contents("alone") == workspace.contents("out")
    }));
}

#[cfg(unix)]
#[test]
fn what_a_killed_run_left_is_removed() {
    let workspace = Workspace::with_facts(IDENTITY);
    workspace.write(".pointsto-partial-Ab12Cd/VarPointsTo.csv", "var,he");
    workspace.ok("analyze facts -o out");
    assert_eq!(workspace.list("."), ["facts", "out"]);
}
