//! Bootstrap methods of the program's own, which javac never calls for.

use crate::assembler::*;
use crate::support::{assert_refused, extract, held, main_class, saved, solve, tests, with_main};

tests!(own_bootstrap_methods_run, dynamic_constants_nest_within_a_limit, a_constant_that_needs_itself_is_refused);

const LEADING: &str = "Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;";

/// `main` keeps the last of `depth` dynamic constants, and has a call site that `link` links. Each constant is its
/// first static argument: the one before it, and at the start a string or else the last constant.
fn program(depth: usize, is_cyclic: bool) -> Entry {
    let (mut class, keep) = main_class();
    let (first, link) = (format!("first({LEADING}[{ANY}){ANY}"), format!("link({LEADING})Ljava/lang/invoke/CallSite;"));
    class.method(STATIC | VARARGS, &first, &[ALOAD, 3, ICONST_0, AALOAD, ARETURN]);
    class.method(STATIC, &link, &[ACONST_NULL, ARETURN]);
    let mut constant = class.string("given");
    for _ in 0..depth {
        constant = class.dynamic(&format!("constant:{ANY}"), &format!("Main.{first}"), &[constant, constant]);
    }
    if is_cyclic {
        class.bootstraps[0][4..6].copy_from_slice(&constant);
    }
    let site = class.invoke_dynamic("site()V", &format!("Main.{link}"), &[]);
    with_main(class, &[instruction(LDC_W, constant), keep, site, vec![RETURN]].concat(), &[])
}

fn own_bootstrap_methods_run() {
    let (_folder, options) = saved(&[program(1, false)]);
    assert_eq!(held(&options, "out"), ["\"given\""]);
    let facts = extract(&options).into_facts();
    let solution = solve(&facts, "context-insensitive");
    assert!(solution.reachable().iter().any(|&method| facts.names[method].contains(" link(")));
    let gaps = solution.unresolved().iter().filter(|row| row.kind == "invokedynamic");
    assert_eq!(gaps.map(|row| &*row.detail).collect::<Vec<_>>(), ["Main.link for `site`"]);
}

fn dynamic_constants_nest_within_a_limit() {
    assert_eq!(held(&saved(&[program(100, false)]).1, "out"), ["\"given\""]);
    assert_refused(&saved(&[program(101, false)]).1, &["Main.class", "limit of 100"]);
}

fn a_constant_that_needs_itself_is_refused() {
    for depth in [1, 3] {
        assert_refused(&saved(&[program(depth, true)]).1, &["Main.class", "cycle"]);
    }
}
