//! Files as people save them give the clean file's rows, or an error with the place and the cause.

use pointsto::facts::{is_fact_folder, read_folder};

use crate::support::{assert_mentions, folder, read, rows};

const CLEAN: &str = "to,base,field\nx,\"f(int,int)/p\",next\ny,é,item\n";

/// The rows of a folder with one file, with `|` between the cells.
#[track_caller]
fn cells(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let rows = rows(&read(folder(&[(name, bytes)])).unwrap().0).into_iter();
    rows.map(|(_, row)| row.into_iter().flatten().collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn every_way_to_save_a_table_gives_the_same_rows() {
    let expected = ["x|f(int,int)/p|next", "y|é|item"];
    let forms = [
        ("Load.csv", CLEAN.to_owned()),
        ("LOAD.CSV", CLEAN.replace("to,base,field", "To,BASE,fld")),
        ("Load.csv", format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"))),
        ("Load.csv", CLEAN.replace('\n', "\r")),
        ("Load.csv", format!("sep=,,\n{CLEAN}")),
        ("Load.csv", CLEAN.trim_end().to_owned()),
        ("Load.csv", CLEAN.replace('\n', "\n\n,,\n  \n")),
        ("Load.csv", CLEAN.replace('\n', ",,\n")),
        ("Load.csv", format!("Loads, as of today,,\n\"Draft\" 2\n\n{CLEAN}")),
        ("Load.csv", format!("{CLEAN}y,é,item\n")),
        ("Load.csv", " to , base , field\n x , \"f(int,int)/p\" , next \n\u{a0}y,é ,item".into()),
        ("Load.csv", ",field,to,base\n,next,x,\"f(int,int)/p\"\n,item,y,é".into()),
        ("Load.csv", "sep=;\nto;base;field\nx;f(int,int)/p;next\ny;é;item".into()),
        ("Load.csv", "x,\"f(int,int)/p\",next\ny,é,item".into()),
        ("Load.csv", "x;f(int,int)/p;next\ny;é;item".into()),
        ("Load.csv", "x\tf(int,int)/p\tnext\ny\té\titem".into()),
        ("load.facts", "x\tf(int,int)/p\tnext\ny\té\titem".into()),
        ("Load.tsv", "\"to\"\t\"base\"\t\"field\"\nx\tf(int,int)/p\tnext\ny\té\titem".into()),
    ];
    for (name, text) in forms {
        assert_eq!(cells(name, &text), expected, "{text:?}");
    }
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes_of).collect();
        assert_eq!(cells("Load.csv", utf16), expected);
    }
}

#[test]
fn separators_inside_names_do_not_mislead() {
    assert_eq!(cells("Move.csv", "f(a,b)/x;y\np;q"), ["f(a,b)/x|y", "p|q"]);
    assert_eq!(cells("Move.csv", "m(LA;)/x,y\np,q"), ["m(LA;)/x|y", "p|q"]);
    assert_eq!(cells("Move.csv", "f(a,b)/x\ty"), ["f(a,b)/x|y"]);
    assert_eq!(cells("Move.csv", "to,from\n\"two\nlines\",\"say \"\"hi\"\"\""), ["two\nlines|say \"hi\""]);
}

#[test]
fn a_file_of_one_column_keeps_its_commas() {
    let expected = ["<A: void m(int,int)>", "main"];
    for header in ["", "method\n", "Where it starts\nmethod\n", "method;;\n"] {
        assert_eq!(cells("Entry.csv", format!("{header}<A: void m(int,int)>\nmain\n")), expected, "{header:?}");
    }
    assert_eq!(cells("Entry.csv", "main;;\n\"<A: void m(int,int)>\";;\n"), expected);
    assert_eq!(cells("Entry.facts", "<A: void m(int,int)>\nmain\n"), expected);
}

#[test]
fn an_allocation_may_lack_its_method() {
    for text in ["p,x", "heap,var\nx,p", "var,heap,method\np,x,"] {
        assert_eq!(cells("Alloc.csv", text), ["p|x"]);
    }
}

#[test]
fn the_tutorials_headers_are_understood() {
    assert_eq!(cells("VCALL.csv", "inMeth,invo,sig,base\nmain,1,run,x"), ["x|run|1|main"]);
    assert_eq!(cells("SCall.csv", "inMeth,invo,meth\nmain,1,id"), ["id|1|main"]);
    assert_eq!(cells("formal_arg.csv", "meth,n,arg\nid,0,x"), ["id|0|x"]);
}

#[test]
fn a_doubtful_file_is_refused_at_its_line() {
    let cases: [(&str, &[u8], &str, &str); 20] = [
        ("Load.csv", b"to,base,field\n\n\"a\nb\",c,d\nhead,list", ":5", "needs 3 columns, but this one has 2"),
        ("Load.csv", b"a;b;c\nd;e", ":2", "needs 3 columns, but this one has 2"),
        ("Move.csv", b"to,from\nf(a,b),c", ":2", "needs double quotes"),
        ("Move.csv", b"to,source\na,b", ":1", "partly a header: `source`"),
        ("Move.csv", b"src,dst\na,b", ":1", "partly a header"),
        ("Move.csv", b"to,to\na,b", ":1", "partly a header"),
        ("Move.csv", b"to,from\na,", ":2", "the `from` cell"),
        ("Move.csv", b"to,from\n\"a,b\nc,d", ":2", "never closed"),
        ("Move.csv", b"to,from\n\"a,b\n\"c\",d", ":2", "after its closing quote"),
        ("Move.csv", b"to,from\na,b\nto,from\nc,d", ":3", "not the first row"),
        ("Move.csv", b"a,b\nto,from", ":1", "title or data"),
        ("Move.csv", b"Moves\na,b", ":1", "needs 2 columns"),
        ("Move.csv", b"a,b;c", ":1", "both commas and semicolons"),
        ("Move.csv", b",to,from\n0,a,b", ":2", "no heading"),
        ("Move.csv", b"to,from\na,caf\xe9", ":2", "not UTF-8"),
        ("Move.csv", b"a\0,\0b\0", ":1", "not UTF-8"),
        ("Alloc.csv", b"p,x,main\nq,y", ":2", "needs 3 columns"),
        ("Entry.csv", b"main\nmethod\nrun", ":1", "title or data"),
        ("Entry.csv", b"method\nmain,run", ":2", "needs 1 column"),
        ("FormalArg.csv", b"id,0,x\nid,y,1", ":2", "whole number"),
    ];
    for (name, bytes, line, cause) in cases {
        assert_mentions(read(folder(&[(name, bytes)])).unwrap_err(), &[&format!("{name}{line}"), cause, "help:"]);
    }
}

#[test]
fn a_doubtful_folder_is_refused() {
    let cases: [(&[&str], &str); 8] = [
        (&[], "no fact files"),
        (&["VarPointsTo.csv", "summary.json"], "holds results"),
        (&["Move.csv", "move.tsv"], "both `Move.csv` and `move.tsv`"),
        (&["Move.csv", "Allocs.csv"], "close to `Alloc`"),
        (&["Move.csv", "Laod.csv"], "close to `Load`"),
        (&["Move.csv", "Move (1).csv"], "close to `Move`"),
        (&["Move.csv", "Store.xlsx"], "save it as `Store.csv`"),
        (&["Move.csv", "Store.csv.txt"], "save it as `Store.csv`"),
    ];
    for (names, cause) in cases {
        let files: Vec<_> = names.iter().map(|name| (name, "")).collect();
        assert_mentions(read(folder(&files)).unwrap_err(), &[cause, "help:"]);
    }
}

#[test]
fn other_files_are_left_alone_but_an_unread_table_is_named() {
    let names = ["Move.csv", "Move.xlsx", "README.md", "._Load.csv", "~$Move.csv", "Weather.csv"];
    let (facts, warnings) = read(folder(&names.map(|name| (name, "a,b")))).unwrap();
    assert_eq!(rows(&facts).len(), 1);
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["`Weather.csv`", "not read"]);
}

#[test]
fn a_class_folder_is_no_fact_folder() {
    assert!(is_fact_folder(folder(&[("alloc.tsv", "")]).path()));
    assert!(!is_fact_folder(folder(&[("Store.class", ""), ("prices.csv", "")]).path()));
}

#[test]
fn a_second_folder_joins_the_first_by_name() {
    let (mut facts, _) = read(folder(&[("Alloc.csv", "p,x,main"), ("HeapType.csv", "x,T")])).unwrap();
    let warnings = read_folder(folder(&[("HeapType.csv", "x,U\ny,U")]).path(), &mut facts).unwrap();
    assert_eq!(facts.heap_type[1].0, facts.alloc[0].1);
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["HeapType.csv:2", "`y`"]);
}

#[test]
fn a_large_folder_gives_all_its_rows_or_its_first_error() {
    let moves: String = (0..100_000).map(|number| format!("v{},v{number}\n", number + 1)).collect();
    let mut files = [("Alloc.csv", "v0,x"), ("Move.csv", &moves), ("Store.csv", "v1,f,v2"), ("Entry.csv", "main")];
    assert_eq!(rows(&read(folder(&files)).unwrap().0).len(), 100_003);
    (files[0].1, files[2].1) = ("v0", "v1");
    assert_mentions(read(folder(&files)).unwrap_err(), &["Alloc.csv:1"]);
}
