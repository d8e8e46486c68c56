//! Input that is deep, cyclic, huge or long. The long ones would overflow the stack of any pass that recursed.

use std::fmt::Write;

use crate::inputs::{named, with_file};
use crate::workspace::{Workspace, assert_mentions};

pub const TESTS: &[(&str, fn())] = named![
    types_and_constants_nest_up_to_the_limit,
    types_may_be_recursive_huge_or_exponential,
    aliases_may_form_chains_but_no_cycles,
    metadata_may_be_cyclic_or_deep,
    a_statement_may_be_very_long,
    a_long_copy_chain,
    a_function_of_many_blocks,
    a_long_call_chain,
    many_slots_across_many_blocks_keep_their_objects,
    a_killed_run_ends_its_compiler,
];

const LINKS: usize = 40_000;
const GLOBALS: &str = "@x = global i32 0\n@y = global i32 0\n@cell = global ptr null\n";

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|at| line(at, at + 1) + "\n").collect()
}

fn program(outside: &str, body: &str) -> Workspace {
    with_file("main.ll", &format!("{GLOBALS}{outside}\ndefine void @main() {{\n{body}\nret void\n}}\n"))
}

/// What `main/p` points to.
fn targets(workspace: &Workspace, analysis: &str) -> String {
    workspace.ok(&format!("analyze main.ll -a {analysis} -o out --relations VarPointsTo"));
    workspace.ask("points-to main/p").replace("main/p,", "")
}

fn types_and_constants_nest_up_to_the_limit() {
    let nest =
        |open: &str, inner: &str, close: &str, depth| [&open.repeat(depth), inner, &close.repeat(depth)].concat();
    let definitions = |depth: usize| {
        let named = lines(depth - 1, |at, next| format!("%t{at} = type {{ %t{next} }}"));
        [
            format!("@deep = global {} zeroinitializer", nest("[1 x ", "ptr", "]", depth)),
            format!("@deep = global {} zeroinitializer", nest("{ i8, ", "ptr", " }", depth)),
            format!("@deep = global ptr {}", nest("getelementptr (i8, ptr ", "@x", ", i64 0)", depth)),
            format!("@deep = global ptr {}", nest("bitcast (ptr ", "@x", " to ptr)", depth)),
            format!("{named}%t{} = type {{ ptr }}\n@deep = global %t0 zeroinitializer", depth - 1),
        ]
    };
    for definition in definitions(256) {
        let workspace = program(&definition, "store ptr @x, ptr @deep\n%p = load ptr, ptr @deep");
        assert_eq!(targets(&workspace, "andersen"), "x");
    }
    for definition in [257, LINKS].into_iter().flat_map(definitions) {
        program(&definition, "").refuses("analyze main.ll", &["main.ll:", "nested more than 256 deep", "flatten"]);
    }
}

fn types_may_be_recursive_huge_or_exponential() {
    let doubling = lines(200, |at, next| format!("%t{at} = type {{ %t{next}, %t{next} }}"));
    for types in [
        "%t0 = type { ptr, %t1 }\n%t1 = type { %t0 }".to_owned(),
        format!("%t0 = type {{ ptr, [{0} x [{0} x ptr]], <{0} x ptr> }}", u64::MAX),
        format!("{doubling}%t200 = type {{ ptr }}"),
        format!("{}%t200 = type {{}}", doubling.replace("%t0 = type {", "%t0 = type { ptr,")),
    ] {
        let body = format!(
            "%from = alloca %t0\n%to = alloca %t0\nstore ptr @x, ptr %from\n\
             %far = getelementptr %t0, ptr %from, i64 {}\n%back = getelementptr i8, ptr %far, i64 {}\n\
             store ptr @x, ptr %back\n%whole = load %t0, ptr %from\nstore %t0 %whole, ptr %to\n%p = load ptr, ptr %to",
            i64::MAX,
            i64::MIN
        );
        assert_eq!(targets(&program(&types, &body), "flow-sensitive"), "x");
    }
}

fn aliases_may_form_chains_but_no_cycles() {
    let chain = lines(LINKS, |at, next| format!("@a{at} = alias i32, ptr @a{next}"));
    let ending_in = |last| program(&format!("{chain}@a{LINKS} = alias i32, ptr {last}"), "%p = freeze ptr @a0");
    assert_eq!(targets(&ending_in("@x"), "andersen"), "x");
    ending_in("@a0").refuses("analyze main.ll", &["main.ll:4", "`@a0` leads to no function or variable"]);
}

fn metadata_may_be_cyclic_or_deep() {
    let mut text = format!(
        r#"{GLOBALS}define void @main() !dbg !0 {{
          %s = alloca {{ ptr, ptr }}
          #dbg_declare(ptr %s, !3, !DIExpression(), !1)
          %t = alloca {{ ptr, ptr }}
          #dbg_declare(ptr %t, !8, !DIExpression(), !1)
          #dbg_value(ptr @x, !2, !DIExpression(), !1)
          ret void, !dbg !4000000000
        }}
        !0 = distinct !DISubprogram(name: "main", scope: !0, file: !0)
        !1 = !DILocation(line: 1, scope: !1, inlinedAt: !1)
        !2 = !DILocalVariable(name: "p", scope: !2, type: !4)
        !3 = !DILocalVariable(name: "s", scope: !0, type: !5)
        !4 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !4)
        !5 = !DICompositeType(tag: DW_TAG_structure_type, size: 128, elements: !6)
        !6 = !{{!7}}
        !7 = !DIDerivedType(tag: DW_TAG_member, name: "self", baseType: !5, size: 128)
        !8 = !DILocalVariable(name: "t", scope: !0, type: !4)
        "#
    );
    writeln!(text, "!4000000000 = {}{}", "!{".repeat(LINKS), "}".repeat(LINKS)).unwrap();
    assert_eq!(targets(&with_file("main.ll", &text), "andersen"), "x");
}

fn a_statement_may_be_very_long() {
    let text = format!("@text = constant [{LINKS} x i8] c\"{}\"", "\\FFé".repeat(LINKS));
    let cases = lines(LINKS, |at, _| format!("i32 {at}, label %end")) + &"; a comment\n".repeat(LINKS);
    let body = format!("switch i32 0, label %end [\n{cases}]\nend:\n%p = freeze ptr @x");
    assert_eq!(targets(&program(&text, &body), "andersen"), "x");
}

/// For a program in which `main/p` gets the address of `x`, and one load can be forwarded.
fn assert_every_command_ends(workspace: &Workspace) {
    for analysis in ["steensgaard", "andersen", "flow-sensitive"] {
        assert_eq!(targets(workspace, analysis), "x", "{analysis}");
    }
    assert_eq!(workspace.ok("query out alias main/p main/q").stdout, "must\n");
    assert_mentions(&workspace.run("check loads main.ll").stdout, &["1 load can be forwarded; 0 loads blocked"]);
}

const STORE: &str = "%q = freeze ptr @x\nstore i32 1, ptr %q";
const LOAD: &str = "%loaded = load i32, ptr %p";

fn a_long_copy_chain() {
    let links = lines(LINKS, |at, next| format!("%{next} = select i1 true, ptr %{at}, ptr %{at}"));
    let body = format!("{STORE}\n%0 = freeze ptr @x\n{links}%p = freeze ptr %{LINKS}\n{LOAD}");
    assert_every_command_ends(&program("", &body));
}

fn a_function_of_many_blocks() {
    let blocks = lines(LINKS, |at, next| format!("b{at}:\nbr i1 true, label %b{next}, label %b{}", at / 2));
    let start = format!("%0 = alloca ptr\n{STORE}\nbr label %set\nset:\nstore ptr @x, ptr %0\nbr label %b0");
    assert_every_command_ends(&program("", &format!("{start}\n{blocks}b{LINKS}:\n%p = load ptr, ptr %0\n{LOAD}")));
}

fn a_long_call_chain() {
    let function = |at: usize, body: String| format!("define ptr @f{at}(ptr %0) {{\n{body}\n}}");
    let chain = lines(LINKS / 2, |at, next| function(at, format!("%1 = call ptr @f{next}(ptr %0)\nret ptr %1")));
    let last = function(LINKS / 2, "store ptr %0, ptr @cell\nret ptr %0".into());
    assert_every_command_ends(&program(&(chain + &last), &format!("{STORE}\n%p = call ptr @f0(ptr @x)\n{LOAD}")));
}

/// More pairs of a slot and a block than SSA form may look at.
fn many_slots_across_many_blocks_keep_their_objects() {
    const COUNT: usize = 1000;
    let slots = lines(COUNT, |at, _| format!("%{at} = alloca ptr\nstore ptr @x, ptr %{at}"));
    let stores = lines(COUNT, |at, _| format!("store ptr @y, ptr %{at}"));
    let blocks = lines(COUNT, |at, next| format!("b{at}:\nbr label %b{next}"));
    let loads = lines(COUNT, |at, _| format!("%p{at} = load ptr, ptr %{at}"));
    let body =
        format!("{slots}br i1 true, label %set, label %b0\nset:\n{stores}br label %b0\n{blocks}b{COUNT}:\n{loads}");
    let workspace = program("", &body);
    workspace.ok("analyze main.ll -o out");
    let rows = workspace.read("out/VarPointsTo.csv");
    (0..COUNT).for_each(|at| assert_mentions(&rows, &[&format!("main/p{at},x\nmain/p{at},y\n")]));
}

fn a_killed_run_ends_its_compiler() {
    #[cfg(target_os = "linux")]
    {
        use std::fs::File;
        use std::io::{BufRead, BufReader};

        // `sh` plays `llvm-dis`, and runs the input. That holds a pipe open for as long as it lives.
        let workspace = with_file("main.bc", "exec 3>alive\necho started >&3\nsleep 5 3>&-\necho survived >&3\n");
        crate::annotated::succeed(std::process::Command::new("mkfifo").arg(workspace.path("alive")));
        let mut run = workspace.command("analyze main.bc").env("LLVM_DIS", "sh").spawn().unwrap();
        let mut said = BufReader::new(File::open(workspace.path("alive")).unwrap()).lines().map(Result::unwrap);
        assert_eq!(said.next().as_deref(), Some("started"));
        run.kill().unwrap();
        run.wait().unwrap();
        assert_eq!(said.next(), None);
    }
}
