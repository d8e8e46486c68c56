//! The kinds of input, their options, and bad ones.

use std::process::Command;

use crate::annotated::succeed;
use crate::workspace::{Workspace, assert_mentions};

macro_rules! named {
    ($($test:ident),* $(,)?) => { &[$((stringify!($test), $test as fn())),*] };
}
pub(crate) use named;

pub const WITH_CLANG: &[(&str, fn())] = named![
    sources_take_includes_and_macros,
    a_compilation_database_gives_each_file_its_options,
    bitcode_and_folders_are_read,
    without_main_the_exported_functions_are_entries,
    several_programs_stay_apart,
    the_clients_work_on_c,
    taint_follows_the_c_library,
    a_cast_function_is_followed_from_member_to_member,
];

pub const OF_IR: &[(&str, fn())] = named![
    ir_without_debug_information_keeps_its_names,
    an_unknown_instruction_is_unknown_code,
    bad_ir_is_refused_with_its_line,
    a_missing_tool_is_named,
    every_line_of_the_library_table_expands,
];

const CHOOSES: &str = "#include \"choice.h\"\nint x, y;\nint main(void) { int *p = &CHOICE; return *p; }\n";

pub fn with_file(name: &str, contents: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write(name, contents);
    workspace
}

fn sources_take_includes_and_macros() {
    let workspace = with_file("main.c", CHOOSES);
    workspace.write("include/choice.h", "#ifndef CHOICE\n#define CHOICE x\n#endif\n");
    workspace.refuses("analyze main.c", &["clang rejects", "choice.h", "-I"]);
    workspace.ok("analyze main.c -I include -o out");
    assert_eq!(workspace.ask("points-to main/p"), "main/p,x");
    assert_mentions(&workspace.read("out/Locations.csv"), &["main/p,main.c,3", "x,main.c,2"]);
    workspace.ok("analyze main.c -Iinclude -DCHOICE=y --clang-arg -std=c99 -o out");
    assert_eq!(workspace.ask("points-to p"), "main/p,y");
}

fn a_compilation_database_gives_each_file_its_options() {
    let workspace = with_file("src/main.c", CHOOSES);
    workspace.write("my headers/choice.h", "");
    let entries = r#"[
        {"directory": ".", "file": "../src/main.c", "command": "gcc -I '../my headers' -DCHOICE=y -MD -MF d -fplugin=p -o m.o -c ../src/main.c"},
        {"directory": ".", "file": "more.cpp", "arguments": ["g++", "-c", "more.cpp"]}]"#;
    workspace.write("build/compile_commands.json", entries);
    assert_mentions(&workspace.ok("analyze build -o out").stderr, &["more.cpp"]);
    assert_eq!(workspace.ask("points-to p"), "main/p,y");
    assert_eq!(workspace.list("build"), ["compile_commands.json"]);
    workspace.write("other.json", "{\n\"name\": 1}");
    workspace.refuses("analyze other.json", &["not a compilation database", "other.json:1"]);
}

fn bitcode_and_folders_are_read() {
    let workspace = with_file("src/main.c", "int *give(void);\nint main(void) { int *p = give(); return *p; }\n");
    workspace.write("src/give.c", "int x;\nint *give(void) { return &x; }\n");
    succeed(Command::new("clang").current_dir(workspace.path("")).args(["-c", "-g", "-emit-llvm", "src/give.c"]));
    for inputs in ["src", "src/main.c give.bc", "src src/main.c"] {
        assert_eq!(workspace.ok(&format!("analyze {inputs} -o out")).stderr, "");
        assert_eq!(workspace.ask("points-to p"), "main/p,x");
    }
    workspace.write("damaged.bc", "BC");
    workspace.refuses("analyze damaged.bc", &["llvm-dis rejects", "damaged.bc"]);
}

fn without_main_the_exported_functions_are_entries() {
    let library = "static int own;\nstatic void unused(void) {}\nint *get(void) { return &own; }\n\
                   void add(int *to, int *from) { int local, *p = &local; *to += *from + *p; }\n";
    let workspace = with_file("library.c", library);
    workspace.ok("analyze library.c -o out");
    assert_eq!(workspace.rows("out/Reachable.csv"), "<external>; add; get");
    assert_mentions(&workspace.ask("points-to add/to"), &["<unknown>", ",own"]);
    assert_eq!(workspace.ok("query out alias add/to add/from").stdout, "may\n");
    assert_eq!(workspace.ask("points-to add/p"), "add/p,add/local");
    workspace.ok("analyze library.c --entry get -o out");
    assert_eq!(workspace.rows("out/Reachable.csv"), "get");
    workspace.refuses("analyze library.c --entry gte", &["`gte`", "the nearest is `get`"]);
    workspace.refuses("analyze library.c --lib .", &["--lib"]);
    workspace.write("numbers.c", "void use(int);\nint main(void) { use(1); }\n");
    assert_eq!(workspace.ok("analyze numbers.c").stderr, "");
}

fn several_programs_stay_apart() {
    let workspace = with_file("shared.c", "void hook(void);\nvoid run(void) { hook(); }\n");
    for name in ["one.c", "two.c"] {
        workspace.write(name, "void run(void);\nvoid hook(void) {}\nint main(void) { run(); }\n");
    }
    assert_mentions(&workspace.ok("analyze one.c two.c shared.c --main two.c -o out").stderr, &["`hook`"]);
    assert_eq!(workspace.rows("out/Reachable.csv"), "one.c:hook; run; two.c:hook; two.c:main");
}

fn taint_follows_the_c_library() {
    let program = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        static char *same(char *text) { return text; }
        int main(int argc, char **argv) {
            char line[64], command[128], fixed[128];
            system(same(getenv("TOOL")));
            system(same("date"));
            fgets(line, sizeof line, stdin);
            snprintf(command, sizeof command, "ls %s", line);
            system(command);
            snprintf(fixed, sizeof fixed, "ls %d", atoi(line));
            system(fixed);
            fopen(strdup(argv[1]), "r");
            printf("%s", line);
        }"#;
    let found = with_file("main.c", program).run("check taint main.c --format csv").stdout;
    let kind_and_line = |row: &str| format!("{} {}", row.split(',').next().unwrap(), row.rsplit(',').next().unwrap());
    assert_eq!(found.lines().skip(1).map(kind_and_line).collect::<Vec<_>>(), ["command 7", "command 11", "path 14"]);
}

fn the_clients_work_on_c() {
    let program = "#include <stdlib.h>
        struct job { int id; void (*run)(void); } *current;
        static void work(void) {}
        int main(void) {
            struct job local, *kept = malloc(sizeof *kept);
            local.run = kept->run = work;
            current = kept;
            void (*run)(void) = current->run;
            run();
        }";
    let workspace = with_file("main.c", program);
    let printed = workspace.ok("analyze main.c -o out").stdout;
    assert!(printed.contains("main/run → {work}") && !printed.contains(['$', '%']), "{printed}");
    assert_eq!(workspace.ask("callees main.c:9"), "main,main/(*)/0,work");
    assert_mentions(&workspace.ok("why out points-to main/run work").stdout, &["main.c:6", "main.c:8"]);
    assert_mentions(&workspace.run("check calls main.c").stdout, &["main.c:9", "work"]);
    assert_mentions(&workspace.run("check escape main.c").stdout, &["main/malloc/0"]);
}

fn a_cast_function_is_followed_from_member_to_member() {
    // So much else is stored at the same offset that offsets alone tell nothing.
    let crowd: String =
        (0..300).map(|at| format!("void put{at}(struct other *o, void *data) {{ o->data = data; }}\n")).collect();
    let program = format!(
        "struct other {{ long id; void *data; }};
        struct signal {{ long id; void (*handler)(void); }};
        struct closure {{ long id; void (*handler)(void); }};
        {crowd}
        static void note(int *a) {{}}
        static void stray(int *a) {{}}
        void connect(struct signal *s, void (*handler)(void)) {{ s->handler = handler; }}
        void relay(struct closure *to, struct signal *from) {{ to->handler = from->handler; }}
        void invoke(struct closure *c) {{ ((int (*)(int *, int *))c->handler)(0, 0); }}
        int main(void) {{
            union {{ struct closure c; struct other o; }} reused;
            struct signal s;
            put0(&reused.o, stray);
            connect(&s, (void (*)(void))note);
            relay(&reused.c, &s);
            invoke(&reused.c);
        }}"
    );
    let workspace = with_file("main.c", &program);
    workspace.ok("analyze main.c -o out");
    assert_eq!(workspace.ask("callees invoke"), "invoke,invoke/(*)/0,note");
}

const PLAIN: &str = "target datalayout = \"e-p:32:32\"
%pair = type { i32, ptr }
@x = global i32 0
@\"a b\" = global %pair { i32 0, ptr @x }

define i32 @main() { ; written by hand
  %slot = alloca ptr
  %member = getelementptr inbounds nuw i8, ptr @\"a b\", i32 4
  %p = load ptr, ptr %member
  store ptr %p, ptr %slot
  br label %done
done:
  %q = phi ptr [ %slot, %0 ]
  ret i32 0
}
";

fn ir_without_debug_information_keeps_its_names() {
    let workspace = with_file("plain.ll", &format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")));
    workspace.ok("analyze plain.ll -o out");
    assert_eq!(workspace.ask("points-to main/member"), "main/member,a b+4");
    assert_eq!(workspace.ask("points-to main/p"), "main/p,x");
    workspace.write("plain.ll", PLAIN.replace('\n', "\r"));
    workspace.ok("extract plain.ll -o facts");
    workspace.ok("analyze facts -o out");
    assert_eq!(workspace.ask("points-to main/slot"), "main/slot,x");
}

fn an_unknown_instruction_is_unknown_code() {
    let workspace = with_file("new.ll", &PLAIN.replace("load ptr, ptr %member", "teleport ptr %member"));
    workspace.ok("analyze new.ll -o out");
    assert_mentions(&workspace.read("out/Unresolved.csv"), &["instruction", "teleport"]);
    assert_mentions(&workspace.ask("points-to main/p"), &["main/p,x"]);
}

fn bad_ir_is_refused_with_its_line() {
    let workspace = Workspace::new();
    for (text, phrases) in [
        ("int main(void) {}", ["bad.ll:1", "not LLVM IR"]),
        ("\n", ["bad.ll:1", "no LLVM IR"]),
        (&PLAIN[..PLAIN.len() - 2], ["bad.ll:6", "closing"]),
        (&PLAIN.replace("ptr %member", "ptr %other"), ["bad.ll:9", "`%other` is not defined"]),
        (&PLAIN.replace("ptr @x", "ptr @y"), ["bad.ll:4", "`@y` is not declared"]),
        (&PLAIN.replace("load ptr,", "load ptr"), ["bad.ll:9", "expected `,`"]),
        (&PLAIN.replace("; written by hand", "call i32 @main()"), ["bad.ll:6", "a new line"]),
        (&PLAIN.replace("alloca ", "alloca\u{a0}").replace('\n', "\r\n"), ["bad.ll:7", "U+00A0"]),
        (&PLAIN.replace("load ptr,", "load ptr").replace('\n', "\r"), ["bad.ll:9", "expected `,`"]),
        (&PLAIN.replace("label %done", "label %gone"), ["bad.ll:11", "`%gone` is not defined"]),
    ] {
        workspace.write("bad.ll", text);
        workspace.refuses("analyze bad.ll", &phrases);
    }
}

fn a_missing_tool_is_named() {
    let workspace = with_file("main.c", "");
    workspace.write("main.bc", "");
    for (input, tool) in [("main.c", "cannot run `clang`"), ("main.bc", "cannot run `llvm-dis`")] {
        let mut command = workspace.command(&format!("analyze {input}"));
        let output = command.env("PATH", "").env_remove("CLANG").env_remove("LLVM_DIS").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &[tool, "install"]);
    }
}

fn every_line_of_the_library_table_expands() {
    let lines = include_str!("../../src/llvm/libc.txt").lines().filter(|line| !line.starts_with('#'));
    let names: Vec<_> = lines.filter_map(|line| line.split_once(':')).flat_map(|(names, _)| names.split(' ')).collect();
    let declared: String = names.iter().map(|name| format!("declare ptr @{name}(...)\n")).collect();
    let calls: String =
        names.iter().map(|name| format!("call ptr (...) @{name}(ptr null, ptr null, ptr null)\n")).collect();
    let workspace = with_file("all.ll", &format!("{declared}define void @main() {{\n{calls}ret void\n}}\n"));
    workspace.ok("analyze all.ll -o out");
    assert!(!workspace.read("out/Unresolved.csv").contains("external"));
    assert_eq!(names.iter().collect::<std::collections::BTreeSet<_>>().len(), names.len(), "a name has two lines");
}
