//! Fact folders, ours and Doop's. What loads is solved, checked, written and read back.

use pointsto::clients::{self, World};
use pointsto::facts::{Column, Kind, RELATIONS};
use pointsto::input::Program;
use pointsto::output::{FactFolder, Options, ResultFolder, Scope};
use pointsto::query::Results;
use pointsto::{Analysis, Result, Solver};

use crate::doop_files::doop_files;
use crate::driver::{ANALYSES, Case, Files, Rng, folder, fuzz};

fn use_everywhere(case: &Case) -> Result<()> {
    let mut program = Program::open(&case.folder)?;
    let analysis: Analysis = case.pick(&ANALYSES).parse()?;
    let solver = Solver::new(analysis.clone())
        .field_insensitive(*case.pick(&[false, false, true]))
        .keep_contexts(!analysis.is_flow_sensitive() && *case.pick(&[false, true]));
    let (solution, facts) = (program.solve(&solver)?, program.facts());
    let (scope, scratch) = (*case.pick(&[Scope::App, Scope::All]), tempfile::tempdir().unwrap());
    let out = scratch.path().join("out");
    match *case.pick(&["extract", "analyze", "analyze", "check"]) {
        "extract" => {
            FactFolder::new(&out, &[]).unwrap().write(facts).unwrap();
            Program::open(&out).unwrap();
        }
        "analyze" => {
            let options = Options { scope, ..Options::default() };
            ResultFolder::new(&out, &[]).unwrap().write(facts, &solution, &options, || ()).unwrap();
            Results::open(&out).unwrap().report().unwrap();
        }
        _ if analysis.has_points_to() => {
            clients::casts(facts, &solution, scope, World::Open);
            clients::escape(facts, &solution, scope, World::Open);
            // It refuses facts without control flow.
            let _ = clients::loads(facts, &solution);
        }
        _ => _ = clients::calls(facts, &solution, scope, World::Open),
    }
    Ok(())
}

/// Adds a row to any relation. There are few names, so that rows join.
fn add_row(files: &mut Files, rng: &mut Rng) {
    let relation = rng.choice(RELATIONS).unwrap();
    let cell = |column: &Column| {
        let names: &[&str] = match column.kind {
            _ if column.optional && rng.bool() => &[""],
            Kind::Number | Kind::Signed if rng.u8(..20) == 0 => &["1073741824", "2147483646"],
            Kind::Number => &["0", "0", "1", "1", "2", "3", "8"],
            Kind::Signed => &["0", "1", "8", "-8"],
            Kind::Var => &["a", "b", "p", "q", "main/r", "run/this"],
            Kind::Heap => &["x", "y", "a", "<unknown>"],
            Kind::Field => &["*", "*", "[]", "f"],
            Kind::Method => &["main", "main", "run", "T.run", "<external>"],
            _ => &["T", "U", "run"],
        };
        *rng.choice(names).unwrap()
    };
    let row = relation.columns.iter().map(cell).collect::<Vec<_>>().join(",");
    let file = files.entry(format!("{}.csv", relation.name).into());
    file.or_insert_with(|| (relation.header() + "\n").into()).extend((row + "\n").bytes());
}

#[test]
fn fact_folders() {
    fuzz(|fuzzer| {
        let mut seeds = Vec::from(["boxes", "lists", "pointers"].map(|name| folder(format!("facts/{name}"))));
        let (scratch, book) = (tempfile::tempdir().unwrap(), Program::open("facts/pointers.pts").unwrap());
        pointsto::facts::write_folder(book.facts(), scratch.path()).unwrap();
        seeds.push(folder(&scratch));
        let mut rng = Rng::with_seed(0);
        for rows in (1..40).map(|step| 10 * step) {
            let mut files = if rng.bool() { Files::new() } else { seeds[3].clone() };
            (0..rows).for_each(|_| add_row(&mut files, &mut rng));
            seeds.push(files);
        }
        let words = [",", ";", "\"\"", "'=", "sep=", "to", "method", "fld"];
        fuzzer.cases(150).words(&words).mutation(add_row).run(&seeds, use_everywhere);
    });
}

/// A row of each file that is read, in the shorthand of [`doop_files`].
const DOOP_PROGRAM: &str = r#"
    InterfaceType I
    InterfaceType J
    PhantomType Absent
    DirectSuperinterface J | I
    class a.Base | Absent
    class Job | a.Base | I | J
    method public | <I: void run()>
    method public | <J: void run()>
    method | <a.Base: void finalize()>
    method public | <Job: void finalize()>
    method private static | <Main: Job pick(Job,int)>
    method public native | <java.lang.Thread: void start0()>
    method static native | <Main: Job[][] make(Job)>
    method static native | <java.security.AccessController: Job doPrivileged(java.security.PrivilegedExceptionAction)>
    ThisVar <J: void run()> | <J: void run()>/@this
    FormalParam 0 | <Main: Job pick(Job,int)> | <Main: Job pick(Job,int)>/p
    Return i | 0 | <Main: Job pick(Job,int)>/p | <Main: Job pick(Job,int)>
    Var-Type M/job | Job
    Var-Type M/n#_3 | int
    new M/job | Job
    new M/jobs | Job[][]
    StringConstant text
    AssignHeapAllocation i | 0 | text | M/text | M | 3
    AssignLocal i | 1 | M/job | M/copy | M
    AssignCast i | 2 | M/jobs | M/cast | I[][] | M
    StoreInstanceField i | 3 | M/text | M/job | <Job: Job next> | M
    LoadInstanceField i | 4 | M/got | M/job | <Job: Job next> | M
    StoreArrayIndex i | 5 | M/job | M/jobs | M
    LoadArrayIndex i | 6 | M/element | M/jobs | M
    FieldInitialValue <Main: java.lang.String KEY> | \\"key\\"
    LoadStaticField i | 7 | M/key | <Main: java.lang.String KEY> | M
    StoreStaticField i | 8 | M/jobs | <Job: Job[] $VALUES> | M
    Field-Modifier volatile | <Job: Job next>
    VirtualMethodInvocation M/I.run/0 | 9 | <I: void run()> | M/job | M
    VirtualMethodInvocation raw | 9 | <sun.misc.Unsafe: void putObject(java.lang.Object,long,Job)> | M/job | M
    SpecialMethodInvocation start | 10 | <java.lang.Thread: void start0()> | M/job | M
    SuperMethodInvocation super | 11 | <a.Base: void finalize()> | M/job | M
    StaticMethodInvocation make | 12 | <Main: Job[][] make(Job)> | M
    StaticMethodInvocation act | 12 | <java.security.AccessController: Job doPrivileged(java.security.PrivilegedExceptionAction)> | M
    ActualParam 0 | act | M/job
    ActualParam 0 | raw | M/job
    ActualParam 2 | raw | M/job
    AssignReturnValue act | M/answer
    MethodInvocation-Line make | 4
    Throw i | 13 | M/job | M
    ExceptionHandler h1 | M | 20 | Job | 1 | 14
    ExceptionHandler h2 | M | 21 | I | 30 | 12
    ExceptionHandler-FormalParam h1 | M/caught
    ExceptionHandler-Previous h2 | h1
    AssignHeapAllocation i | 0 | <method type (java.lang.Object)java.lang.Object> | M/erased | M | 0
    AssignHeapAllocation i | 0 | <method type (java.lang.Integer)Job> | M/exact | M | 0
    AssignHeapAllocation i | 0 | <handle <Main: Job pick(Job,int)>> | M/body | M | 0
    DynamicMethodInvocation lambda | 15 | <java.lang.invoke.LambdaMetafactory: Site metafactory()> | apply | I | 1 | Job | 6 | M
    BootstrapParam 0 | lambda | M/erased
    BootstrapParam 1 | lambda | M/body
    BootstrapParam 2 | lambda | M/exact
    ActualParam 0 | lambda | M/job
    AssignReturnValue lambda | M/function
    VirtualMethodInvocation apply | 16 | <I: java.lang.Object apply(java.lang.Object)> | M/function | M"#;

/// Puts any cell in the place of any other.
fn copy_cell(files: &mut Files, rng: &mut Rng) {
    let pieces = |file: &[u8]| Vec::from_iter(file.split_inclusive(|byte| b"\t\n".contains(byte)).map(<[u8]>::to_vec));
    let Some(mut copied) = rng.choice(files.values()).and_then(|file| rng.choice(pieces(file))) else { return };
    let file = rng.choice(files.values_mut()).unwrap();
    let mut cells = pieces(file);
    if let Some(cell) = rng.choice(&mut cells) {
        copied.pop();
        cell.splice(..cell.len() - 1, copied);
    }
    *file = cells.concat();
}

#[test]
fn doop_folders() {
    fuzz(|fuzzer| {
        let seed: Files = doop_files(DOOP_PROGRAM).into_iter().map(|(name, rows)| (name.into(), rows.into())).collect();
        let words = ["[]", "<init>", "<clinit>", "java.lang.Object", "void", "native", "altMetafactory", "setOut0"];
        fuzzer.cases(100).words(&words).mutation(copy_cell).run(&[seed], use_everywhere);
    });
}
