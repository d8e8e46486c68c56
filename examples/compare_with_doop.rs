//! Compares our results on a folder of Doop's facts with Doop's own, and sorts the differences by kind.
//!
//!     cargo run --release --example compare_with_doop -- FACTS RESULTS ANALYSIS [--list]
//!
//! The exit status is 1 if the application's rows differ in more than pseudo objects and merged objects.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use pointsto::facts::read_folder;
use pointsto::{Facts, Solver};

/// A variable with an object, a site with a callee, or a method with nothing.
type Row<'a> = (&'a str, &'a str);
type Rows<'a> = HashSet<Row<'a>>;

const PSEUDO: &str = "a pseudo or merged object";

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
    let their_objects: Rows = without_contexts(&points_to).map(|(heap, var)| (var, heap)).collect();
    let our_vars = names.vars.ids().filter(|&var| in_application(&names[var]));
    let our_objects: Rows =
        our_vars.flat_map(|var| solution.points_to(var).iter().map(move |&heap| (&names[var], &names[heap]))).collect();

    let shared_heaps: HashSet<&str> = facts.shared_heap.iter().map(|&(heap,)| &names[heap]).collect();
    let is_pseudo = |heap: &str| {
        let is_builder =
            heap.contains("/new java.lang.StringBuilder/") || heap.contains("/new java.lang.StringBuffer/");
        is_builder || shared_heaps.contains(heap) || !heap.contains(">/new ")
    };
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
        in_application(var).then(|| if is_pseudo(heap) { PSEUDO } else { by_method(var) })
    });
    Ok(if calls && objects { ExitCode::SUCCESS } else { ExitCode::FAILURE })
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
