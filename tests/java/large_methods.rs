//! Methods of up to 64 KB in their worst shapes. Each must end, and keep every object.

use crate::assembler::*;
use crate::support::{assert_refused, held, main_class, saved, tests, with_main};

tests!(
    many_locals_live_across_many_branches,
    one_local_is_assigned_in_many_branches,
    loops_nest_deeply,
    handlers_nest_deeply,
    handlers_cover_blocks_within_a_limit,
    jumps_carry_the_stack_within_a_limit,
    many_subroutines_write_one_local,
    a_switch_has_many_cases,
    a_builder_gets_many_pieces,
    a_text_is_doubled_again_and_again,
);

/// `Main`, the instruction that makes an object, and the one that keeps it in `out`.
fn parts() -> (Class, Vec<u8>, Vec<u8>) {
    let (mut class, keep) = main_class();
    let new = class.op(NEW, OBJECT);
    (class, new, keep)
}

fn each(count: usize, code: impl FnMut(usize) -> Vec<u8>) -> Vec<u8> {
    (0..count).flat_map(code).collect()
}

fn kept(class: Class, code: &[Vec<u8>], handlers: &[[Index; 4]]) -> usize {
    let code = [code.concat(), vec![RETURN]].concat();
    held(&saved(&[with_main(class, &code, handlers)]).1, "out").len()
}

fn many_locals_live_across_many_branches() {
    const LOCALS: usize = 2000;
    let (class, new, keep) = parts();
    let assign = |slot| [new.clone(), local(ASTORE, 1 + slot)].concat();
    let code = [
        each(LOCALS, assign),
        each(LOCALS, |slot| [maybe_skip(7), assign(slot), maybe_skip(0)].concat()),
        each(LOCALS, |slot| [local(ALOAD, 1 + slot), keep.clone()].concat()),
    ];
    assert_eq!(kept(class, &code, &[]), 2 * LOCALS);
}

fn one_local_is_assigned_in_many_branches() {
    let (mut class, new, keep) = parts();
    let step =
        [maybe_skip(5), class.load_text("other"), vec![ASTORE, 1, ALOAD, 1], class.op(CHECKCAST, OBJECT), vec![POP]];
    let code = [new, vec![ASTORE, 1], step.concat().repeat(4300), vec![ALOAD, 1], keep];
    assert_eq!(kept(class, &code, &[]), 2);
}

fn loops_nest_deeply() {
    const DEPTH: usize = 3000;
    let (class, new, keep) = parts();
    let code = [
        [new.clone(), vec![ASTORE, 1], new, vec![ASTORE, 1]].concat(),
        [vec![ALOAD, 1], keep].concat().repeat(DEPTH),
        each(DEPTH, |inner| maybe_skip(-9 * (inner as isize + 1))),
    ];
    assert_eq!(kept(class, &code, &[]), 1);
}

/// `count` calls in blocks of their own, and as many handlers that each cover the first `covered` of them.
fn guarded(count: usize, covered: impl Fn(usize) -> usize) -> Entry {
    let (mut class, keep) = main_class();
    let thrown = [class.op(NEW, "Main"), vec![ATHROW]].concat();
    class.method(STATIC, "fail()V", &thrown);
    let call = [class.op(INVOKESTATIC, "Main.fail()V"), jump(GOTO, 3)].concat();
    let (caught, catch) = (class.class("Main"), [keep, vec![RETURN]].concat());
    let target = |handler| count * call.len() + 1 + handler * catch.len();
    let handler = |handler| [short(0), short(covered(handler) * call.len()), short(target(handler)), caught];
    let handlers: Vec<_> = (0..count).map(handler).collect();
    with_main(class, &[call.repeat(count), vec![RETURN], catch.repeat(count)].concat(), &handlers)
}

fn handlers_nest_deeply() {
    assert_eq!(held(&saved(&[guarded(2000, |handler| handler + 1)]).1, "out").len(), 1);
}

fn handlers_cover_blocks_within_a_limit() {
    assert_refused(&saved(&[guarded(6000, |_| 6000)]).1, &["Main.class", " main(", "limit of 16,777,216"]);
}

fn jumps_carry_the_stack_within_a_limit() {
    let code = [vec![ALOAD_0; 30_000], jump(GOTO, 3).repeat(10_000), vec![RETURN]].concat();
    assert_refused(&saved(&[with_main(main_class().0, &code, &[])]).1, &["Main.class", " main(", "limit of 8,388,608"]);
}

fn many_subroutines_write_one_local() {
    let (mut class, new, keep) = parts();
    // Each subroutine lies just after its call, which a jump leads round.
    let subroutine = [vec![ASTORE, 2], class.load_text("other"), vec![ASTORE, 1, RET, 2]].concat();
    let call = [jump(JSR, 6), jump(GOTO, 3 + subroutine.len() as isize), subroutine].concat();
    assert_eq!(kept(class, &[new, vec![ASTORE, 1], call.repeat(4300), vec![ALOAD, 1], keep], &[]), 2);
}

fn a_switch_has_many_cases() {
    const CASES: usize = 5900;
    let (class, new, keep) = parts();
    let case = [new, keep, vec![RETURN]].concat();
    let offset = |number: usize| (15 + 4 * CASES + number * case.len()) as i32;
    let words = [offset(CASES), i32::MAX - CASES as i32 + 1, i32::MAX].into_iter().chain((0..CASES).map(offset));
    let code = [vec![ICONST_0, TABLESWITCH, 0, 0], words.flat_map(i32::to_be_bytes).collect(), case.repeat(CASES)];
    assert_eq!(kept(class, &code, &[]), CASES);
}

fn a_builder_gets_many_pieces() {
    const BUILDER: &str = "java/lang/StringBuilder";
    let (mut class, keep) = main_class();
    let append = class.op(INVOKEVIRTUAL, &format!("{BUILDER}.append(Ljava/lang/String;)L{BUILDER};"));
    let finish = [class.op(INVOKEVIRTUAL, &format!("{BUILDER}.toString()Ljava/lang/String;")), append.clone()].concat();
    let start = [class.op(NEW, BUILDER), class.load_text("piece"), append].concat();
    // Each builder is a piece of the one before.
    assert_eq!(kept(class, &[start.repeat(4000), finish.repeat(3999), keep], &[]), 1);
}

fn a_text_is_doubled_again_and_again() {
    let (mut class, keep) = main_class();
    let (recipe, factory) = (class.string("\u{1}\u{1}"), "java/lang/invoke/StringConcatFactory.make()V");
    let join = class.invoke_dynamic("join(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;", factory, &[recipe]);
    let code = [class.load_text("ab"), [vec![DUP], join].concat().repeat(10_000), keep];
    assert_eq!(kept(class, &code, &[]), 1);
}
