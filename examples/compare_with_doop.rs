//! Compares our results on a folder of Doop's facts with Doop's own, and sorts the differences by kind.
//!
//!     cargo run --release --example compare_with_doop -- FACTS RESULTS ANALYSIS [--list]
//!
//! The exit status is 1 if the application's rows differ in more than pseudo objects.
//! Objects that Doop merges are merged on both sides first.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use pointsto::facts::{Type, read_folder};
use pointsto::{Facts, Solver};

/// A variable with an object, a site with a callee, or a method with nothing.
type Row<'a> = (&'a str, &'a str);
type Rows<'a> = HashSet<Row<'a>>;

const PSEUDO: &str = "a pseudo object";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, results, analysis, options @ ..] = &arguments[..] else {
        return Err("usage: compare_with_doop FACTS RESULTS ANALYSIS [--list]".into());
    };
    let mut facts = Facts::default();
    read_folder(Path::new(folder), &mut facts)?;
    let solution = Solver::new(analysis.parse()?).solve(&facts)?;
    let names = &facts.names;

    let read = |name: &str| std::fs::read_to_string(Path::new(results).join(name));
    let (reachable, edges) = (read("Reachable.csv")?, read("CallGraphEdge.csv")?);
    let points_to = read("VarPointsTo.csv").or_else(|_| read("VarPointsTo-application.csv"))?;

    let application: HashSet<&str> = facts.application_type.iter().map(|&(class,)| &names[class]).collect();
    let in_application = |id: &str| {
        id.strip_prefix('<').and_then(|id| id.split_once(':')).is_some_and(|(class, _)| application.contains(class))
    };
    let their_methods: Rows = reachable.lines().map(|method| (method, "")).collect();
    let our_methods: Rows = solution.reachable().iter().map(|&method| (&names[method], "")).collect();
    let their_edges: Rows = without_contexts(&edges).collect();
    let our_edges: Rows =
        solution.call_graph().iter().map(|&(_, site, callee)| (&names[site], &names[callee])).collect();
    let merged = Merged::new(&facts, &in_application);
    let their_objects: Rows = without_contexts(&points_to).map(|(heap, var)| (var, merged.name(heap))).collect();
    let our_vars = names.vars.ids().filter(|&var| in_application(&names[var]));
    let our_rows = our_vars.flat_map(|var| solution.points_to(var).iter().map(move |&heap| (var, heap)));
    let our_objects: Rows = our_rows.map(|(var, heap)| (&names[var], merged.name(&names[heap]))).collect();

    let reached_by_both = |id: &str| {
        let method = (id.split('/').next().unwrap_or(id), "");
        our_methods.contains(&method) && their_methods.contains(&method)
    };
    let by_method =
        |id| if reached_by_both(id) { "in a method that both reach" } else { "in a method that one reaches" };

    let report = Report { list: options.iter().any(|option| option == "--list") };
    let application_rows = |rows: &Rows<'_>| rows.iter().filter(|row| in_application(row.0)).count();
    println!(
        "application methods: ours {}, Doop's {}",
        application_rows(&our_methods),
        application_rows(&their_methods)
    );
    report.compare("Reachable, all", &our_methods, &their_methods, |_| Some("a method"));
    report.compare("CallGraph, all", &our_edges, &their_edges, |(site, _)| Some(by_method(site)));
    let calls = report.compare("CallGraph, application", &our_edges, &their_edges, |(site, _)| {
        in_application(site).then(|| by_method(site))
    });
    let objects = report.compare("VarPointsTo, application", &our_objects, &their_objects, |(var, heap)| {
        in_application(var).then(|| match heap {
            _ if is_pseudo(heap) => PSEUDO,
            _ if heap.contains(">/new ") && !reached_by_both(heap) => "an object of a method that one reaches",
            _ if in_application(heap) => "an object of the application",
            _ => "a merged or library object",
        })
    });
    Ok(if calls && objects { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// An object that no statement of the program makes.
fn is_pseudo(heap: &str) -> bool {
    let prefixes =
        ["<<null", "<<main-thread", "<<system-thread", "<<reflective", "<class ", "<method type ", "<handle "];
    heap.contains("Mock") || prefixes.iter().any(|prefix| heap.starts_with(prefix))
}

/// One name for each group of objects that Doop treats as one.
struct Merged<'a>(HashMap<&'a str, &'a str>);

impl<'a> Merged<'a> {
    fn new(facts: &'a Facts, in_application: &dyn Fn(&str) -> bool) -> Self {
        let names = &facts.names;
        let mut throwables: HashSet<Type> = names.types.find("java.lang.Throwable").into_iter().collect();
        while facts
            .subtype
            .iter()
            .filter(|(sub, parent)| throwables.contains(parent) && throwables.insert(*sub))
            .count()
            > 0
        {}
        let groups = facts.heap_type.iter().filter_map(|&(heap, type_)| {
            let name = &names[heap];
            let group = match &names[type_] {
                _ if name.ends_with("::MockObject") => return None,
                "java.lang.String" if !name.contains(">/new ") => "<<string-constant>>",
                "java.lang.StringBuilder" => "<<string-builder>>",
                "java.lang.StringBuffer" => "<<string-buffer>>",
                class if throwables.contains(&type_) => class,
                _ if in_application(name) || !name.contains(">/new ") => return None,
                // A library method's allocations of one type: the name without its number.
                _ => name.rsplit_once('/')?.0,
            };
            Some((name, group))
        });
        Merged(groups.collect())
    }

    fn name(&self, heap: &'a str) -> &'a str {
        self.0.get(heap).copied().unwrap_or(heap)
    }
}

/// The second and fourth columns of a result file; the first and third are contexts.
fn without_contexts(text: &str) -> impl Iterator<Item = Row<'_>> {
    text.lines().filter_map(|line| {
        let mut cells = line.split('\t');
        Some((cells.nth(1)?, cells.nth(1)?))
    })
}

struct Report {
    list: bool,
}

impl Report {
    /// Prints the counts of the rows that have a kind, and says whether both sides agree on those that matter.
    fn compare<'a>(
        &self,
        title: &str,
        ours: &Rows<'a>,
        theirs: &Rows<'a>,
        kind: impl Fn(Row<'a>) -> Option<&'static str>,
    ) -> bool {
        println!("{title}: {} rows in both", ours.intersection(theirs).filter(|&&row| kind(row).is_some()).count());
        let mut differences: BTreeMap<_, Vec<Row>> = BTreeMap::new();
        for (side, rows) in [("only Doop's", theirs.difference(ours)), ("only ours", ours.difference(theirs))] {
            for (kind, row) in rows.filter_map(|&row| Some((kind(row)?, row))) {
                differences.entry((side, kind)).or_default().push(row);
            }
        }
        for ((side, kind), rows) in &mut differences {
            println!("  {side}, {kind}: {}", rows.len());
            if self.list {
                rows.sort_unstable();
                rows.iter().for_each(|(key, value)| println!("\t{title}\t{side}\t{kind}\t{key}\t{value}"));
            }
        }
        differences.keys().all(|&(_, kind)| kind == PSEUDO)
    }
}
