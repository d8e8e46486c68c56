//! However a run ends, `-o` holds the old output or the new, whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};

use rustix::fs::{Mode, OFlags};

use crate::workspace::{IDENTITY, Workspace, assert_mentions};

/// The commands that write files. `{}` is the name of a program.
const WRITERS: [&str; 3] = ["analyze {}", "extract {}", "report {}.results"];

type Files = BTreeMap<String, Vec<u8>>;

/// A command that is about to replace its output for the program `old`, which is `place/out`, by that for `new`.
struct Replacement {
    workspace: Workspace,
    writer: &'static str,
    old: Files,
    new: Files,
}

impl Replacement {
    fn new(writer: &'static str) -> Replacement {
        let workspace = Workspace::new();
        workspace.write_facts("old", IDENTITY);
        workspace.write_facts("new", &String::from_iter((0..200).map(|at| format!("Alloc: p,h{at}\nMove: v{at},p\n"))));
        for program in ["old", "new"] {
            workspace.ok(&format!("analyze {program} -o {program}.results"));
        }
        let mut replacement = Replacement { workspace, writer, old: Files::new(), new: Files::new() };
        (replacement.new, replacement.old) = (replacement.write("new"), replacement.write("old"));
        replacement
    }

    fn arguments(&self, program: &str) -> String {
        self.writer.replace("{}", program) + " -o place/out"
    }

    fn write(&self, program: &str) -> Files {
        self.workspace.ok(&self.arguments(program));
        self.output()
    }

    fn output(&self) -> Files {
        let file = fs::read(self.workspace.path("place/out"));
        file.map_or_else(|_| self.workspace.contents("place/out"), |bytes| Files::from([(String::new(), bytes)]))
    }

    fn start(&self) -> Child {
        self.workspace.command(&self.arguments("new")).stdout(Stdio::null()).spawn().unwrap()
    }

    fn run_after(&self, script: &str) -> Output {
        let command = self.workspace.command(&self.arguments("new"));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -c 0; {script}; exec \"$@\""), "sh"]).arg(command.get_program());
        shell.args(command.get_args()).current_dir(self.workspace.path(".")).output().unwrap()
    }

    /// While this lasts, a run can write its files but not put them in place.
    fn take_turn(&self) -> File {
        let place = File::open(self.workspace.path("place")).unwrap();
        place.lock().unwrap();
        place
    }

    fn is_writing(&self, run: &Child) -> bool {
        let place = self.workspace.path("place").canonicalize().unwrap();
        fs::read_dir(format!("/proc/{}/fd", run.id())).into_iter().flatten().flatten().any(|open| {
            fs::read_link(open.path())
                .is_ok_and(|path| path.starts_with(&place) && !path.starts_with(place.join("out")))
                && fs::metadata(open.path()).is_ok_and(|file| file.is_file() && file.len() > 0)
        })
    }

    #[track_caller]
    fn assert_nothing_happened(&self) {
        assert!(self.output() == self.old, "{}", self.writer);
        let nameless = rustix::fs::open(self.workspace.path("place"), OFlags::TMPFILE | OFlags::WRONLY, Mode::RUSR);
        if nameless.is_err() {
            // On such a file system it is the next run that clears up.
            self.write("old");
        }
        assert_eq!(self.workspace.list("place"), ["out"], "{}", self.writer);
    }
}

#[test]
fn a_signal_while_writing_leaves_the_old_output_and_nothing_else() {
    for replacement in WRITERS.map(Replacement::new) {
        for signal in [9, 15, 2] {
            let (turn, mut run) = (replacement.take_turn(), replacement.start());
            while !replacement.is_writing(&run) {
                assert_eq!(run.try_wait().unwrap(), None);
            }
            assert!(
                Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap().success()
            );
            drop(turn);
            let status = run.wait().unwrap();
            // A shell makes its background jobs ignore Ctrl-C, and the tests may be one.
            if signal == 2 && status.success() {
                assert!(replacement.output() == replacement.new);
            } else {
                assert_eq!(status.signal(), Some(signal));
                replacement.assert_nothing_happened();
            }
        }
    }
}

#[test]
fn a_kill_during_the_replacement_leaves_one_output_and_the_next_run_clears_up() {
    for replacement in WRITERS.map(Replacement::new) {
        let Replacement { workspace, old, new, .. } = &replacement;
        for delay in 0..8 {
            let (before, mut run) = (workspace.list("place"), replacement.start());
            while workspace.list("place") == before && run.try_wait().unwrap().is_none() {}
            std::thread::sleep(std::time::Duration::from_micros(delay * delay * 30));
            run.kill().unwrap();
            run.wait().unwrap();
            assert!([old, new].contains(&&replacement.output()), "{}", replacement.writer);
            assert!(replacement.write("old") == *old);
            let is_empty = |name: &String| name != "out" && workspace.list(&format!("place/{name}")).is_empty();
            assert_eq!(Vec::from_iter(workspace.list("place").into_iter().filter(|name| !is_empty(name))), ["out"]);
        }
    }
}

#[test]
fn a_folder_that_a_killed_run_had_moved_aside_comes_back() {
    let workspace = Workspace::analysed(IDENTITY, "");
    let before = workspace.contents("out");
    for file in ["written-by-pointsto", "new/VarPointsTo.csv"] {
        workspace.write(&format!(".pointsto-partial-Ab12Cd/{file}"), "");
    }
    fs::create_dir(workspace.path(".pointsto-partial-Ab12Cd/aside")).unwrap();
    fs::rename(workspace.path("out"), workspace.path(".pointsto-partial-Ab12Cd/aside/out")).unwrap();
    workspace.ok("analyze facts -a cha -o other");
    assert_eq!(workspace.list("."), ["facts", "other", "out"]);
    assert_eq!(workspace.contents("out"), before);
}

#[test]
fn a_limit_before_the_last_step_leaves_the_old_output() {
    let replacement = Replacement::new(WRITERS[0]);
    let turn = replacement.take_turn();
    assert_eq!(replacement.workspace.run(&(replacement.arguments("new") + " --timeout 0.5")).status, Some(3));
    drop(turn);
    replacement.assert_nothing_happened();
}

#[test]
fn a_disk_that_takes_no_more_leaves_the_old_output() {
    for replacement in WRITERS.map(Replacement::new) {
        for blocks in [0, 1] {
            // Unless its signal is ignored, this limit kills in the middle of a write.
            assert!(!replacement.run_after(&format!("ulimit -f {blocks}")).status.success());
            replacement.assert_nothing_happened();
            let failed = replacement.run_after(&format!("trap '' XFSZ; ulimit -f {blocks}"));
            assert_eq!(failed.status.code(), Some(2));
            assert_mentions(&String::from_utf8_lossy(&failed.stderr), &["cannot write to `place/out`", "another disk"]);
            replacement.assert_nothing_happened();
        }
    }
}

#[test]
fn runs_that_share_an_output_leave_one_of_theirs() {
    for replacement in WRITERS.map(Replacement::new) {
        std::thread::scope(|threads| {
            for arguments in ["old", "new"].repeat(3).into_iter().map(|program| replacement.arguments(program)) {
                let workspace = &replacement.workspace;
                threads.spawn(move || workspace.ok(&arguments));
            }
        });
        assert!([&replacement.old, &replacement.new].contains(&&replacement.output()));
        assert_eq!(replacement.workspace.list("place"), ["out"]);
    }
}

#[test]
fn facts_that_are_replaced_while_they_are_read_are_not_mixed() {
    let workspace = Workspace::with_facts("Alloc: p,x\nStore: p,f,p");
    workspace.write_facts("other", "Alloc: q,y\nStore: q,f,q");
    rustix::fs::mkfifoat(rustix::fs::CWD, workspace.path("facts/Move.csv"), Mode::RWXU).unwrap();
    std::thread::scope(|threads| {
        threads.spawn(|| workspace.refuses("analyze facts", &["replaced while it was read"]));
        // This opens once the run has come to that file.
        let mut moves = File::create(workspace.path("facts/Move.csv")).unwrap();
        fs::rename(workspace.path("facts"), workspace.path("earlier")).unwrap();
        fs::rename(workspace.path("other"), workspace.path("facts")).unwrap();
        moves.write_all(b"r,p\n").unwrap();
    });
}

/// Commands that print, with their statuses.
const PRINTERS: [(&str, i32); 12] = [
    ("analyze facts", 0),
    ("analyze facts -o again", 0),
    ("extract facts -o copy", 0),
    ("compare facts -a cha,andersen", 0),
    ("query out points-to x", 0),
    ("query out callees main --format dot", 0),
    ("query out alias x y", 0),
    ("why out reachable id", 0),
    ("report out", 0),
    ("check calls facts", 1),
    ("check escape facts --format sarif", 1),
    (if cfg!(feature = "sql") { "query out sql \"SELECT * FROM VarPointsTo\"" } else { "query out callers id" }, 0),
];

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_changes_no_status_and_adds_no_message() {
    let workspace = Workspace::analysed(&format!("{IDENTITY}\nEntry: misspelt\nVCall: main/a,fly,call4,main"), "");
    for (arguments, status) in PRINTERS.into_iter().chain([("--help", 0), ("analyze absent", 2), ("--absent", 2)]) {
        let unread = workspace.command(arguments).stdout(closed_pipe()).output().unwrap();
        assert_eq!(unread.status.code(), Some(status), "{arguments}");
        let stderr = String::from_utf8(unread.stderr).unwrap();
        assert!(workspace.run(arguments).stderr.starts_with(&stderr), "{arguments}: {stderr}");
        let unheard = workspace.command(arguments).stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap();
        assert_eq!(unheard.code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_full_disk_under_stdout_is_an_error() {
    let workspace = Workspace::analysed(IDENTITY, "");
    for (arguments, _) in PRINTERS {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let failed = workspace.command(arguments).stdout(full).output().unwrap();
        assert_eq!(failed.status.code(), Some(2), "{arguments}");
        assert_mentions(&String::from_utf8_lossy(&failed.stderr), &["stdout", "free some space"]);
    }
}
