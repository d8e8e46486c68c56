//! `pointsto why`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::progress::Status;
use super::rerun::Rerun;
use super::sources::Sources;
use super::{Stop, print};
use crate::clients::why::{Chain, ENDS, Explainer, Hop, Pointer, Trail, model, short};
use crate::clients::{Place, Step};
use crate::error::{Error, Result};
use crate::facts::{Facts, Heap, Method};
use crate::query::Results;
use crate::query::subjects::{Named, Subject};
use crate::wording::counted;

#[derive(Args)]
#[command(after_help = "A name may be short wherever that is unambiguous: C.m, C.m/list, File.java:12.")]
pub(super) struct WhyArgs {
    /// A folder that `analyze -o` wrote. Its inputs must be unchanged
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(subcommand)]
    question: Question,
    /// How to print
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
    /// A folder of sources, for excerpts (repeatable) [default: the usual ones near the inputs]
    #[arg(long = "source-root", visible_alias = "sources", value_name = "DIR", global = true)]
    source_roots: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Question {
    /// The statements that take an object to a variable or static field, or where it stops
    PointsTo { var: String, heap: String },
    /// A shortest chain of calls from an entry to a method, or where the calls stop
    Reachable { method: String },
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// Numbered statements, with excerpts of the source
    #[default]
    #[value(alias = "table")]
    Text,
    /// A row for each statement, with full names and the facts behind it
    Csv,
}

/// A question in the terms of the facts.
enum Claim {
    /// For any of the versions of a variable.
    PointsTo(Vec<Pointer>, Heap),
    Reachable(Method),
}

pub(super) fn run(args: &WhyArgs, out: &mut impl Write) -> Result<(), Stop> {
    let mut results = ManuallyDrop::new(Results::open(&args.folder)?);
    let rerun = Rerun::of(&results, &args.folder)?;
    let typed = match &args.question {
        Question::PointsTo { .. } if !rerun.analysis.has_points_to() => {
            let error =
                Error::new(format!("`{}` builds only a call graph, so no variable points to anything", rerun.analysis));
            return Err(error.help("ask `why DIR reachable METHOD`, or analyze again with another `-a`").into());
        }
        Question::PointsTo { var, heap } => vec![(Subject::Pointer, var), (Subject::Object, heap)],
        Question::Reachable { method } => vec![(Subject::Method, method)],
    };
    // A slip in a name should not cost a solve.
    let named = typed.iter().map(|&(subject, typed)| results.named(subject, typed)).collect::<Result<Vec<_>>>()?;
    let sources = Sources::new(&args.source_roots, &rerun.inputs())?;

    let status = Status::new();
    let (program, solution) = rerun.solve(&status)?;
    status.stage("Explaining");
    let complete = |(named, &(subject, typed)): (Named, &(Subject, &String))| match named {
        Named::Unlisted => results.named_in(program.facts(), subject, typed).map(Named::Full),
        known => Ok(known),
    };
    let named = named.into_iter().zip(&typed).map(complete).collect::<Result<Vec<_>>>()?;
    let claim = Claim::of(&named, program.facts())?;
    let shown = |at: usize| if let Named::Full(names) = &named[at] { short(&names[0]) } else { typed[at].1.clone() };
    let headline = |holds| match (&named[..], holds) {
        ([_], true) => format!("`{}` is reachable", shown(0)),
        ([_], false) => format!("`{}` is not reachable", shown(0)),
        (_, true) => format!("`{}` may point to `{}`", shown(0), shown(1)),
        (_, false) => format!("`{}` does not point to `{}`", shown(0), shown(1)),
    };

    let chain = claim.chain(&ManuallyDrop::new(Explainer::new(program.facts(), solution)?));
    let (headline, trail) = match chain {
        Some(chain) => (headline(true), Trail { chain, reasons: Vec::new() }),
        None => {
            // Only the code that may run has been translated, and a method's callers may be in the rest.
            let solved = ManuallyDrop::new(program.facts().clone());
            program.translate_application()?;
            (headline(false), claim.trail(&Explainer::new(&solved, solution)?.with_unreachable_code(program.facts())))
        }
    };
    drop(status);
    if solution.timelines.is_some() && trail.reasons.is_empty() && matches!(claim, Claim::PointsTo(..)) {
        print::message(
            "note",
            &"the chain is searched without the order of statements, so a later store may undo a step of it",
        );
    }
    Ok(match args.format {
        Format::Text => Text { sources, shown: None }.write(&format!("{headline} ({}).", rerun.analysis), &trail, out),
        Format::Csv => csv(&trail, out),
    }?)
}

impl Claim {
    fn of(named: &[Named], facts: &Facts) -> Result<Claim> {
        let names = &facts.names;
        let unreachable =
            named.iter().find_map(|it| if let Named::Unreachable(method) = it { Some(method) } else { None });
        let claim = match (named, unreachable) {
            (_, Some(method)) => names.methods.find(method).map(Claim::Reachable),
            ([Named::Full(method)], _) => names.methods.find(&method[0]).map(Claim::Reachable),
            ([Named::Full(versions), Named::Full(heap)], _) => {
                let pointer = |name: &String| {
                    names.vars.find(name).map(Pointer::Var).or_else(|| names.fields.find(name).map(Pointer::Static))
                };
                let pointers = versions.iter().map(pointer).collect::<Option<_>>();
                pointers.zip(names.heaps.find(&heap[0])).map(|(pointers, heap)| Claim::PointsTo(pointers, heap))
            }
            _ => None,
        };
        claim.ok_or_else(|| Error::new("the results have a name that the program no longer has").help("analyze again"))
    }

    fn chain(&self, explainer: &Explainer<'_>) -> Option<Chain> {
        match self {
            Claim::Reachable(method) => explainer.reachable(*method),
            Claim::PointsTo(versions, heap) => versions
                .iter()
                .filter_map(|&version| explainer.points_to(version, *heap))
                .min_by_key(|it| it.hops.len()),
        }
    }

    fn trail(&self, explainer: &Explainer<'_>) -> Trail {
        match self {
            Claim::Reachable(method) => explainer.not_reachable(*method),
            Claim::PointsTo(versions, heap) => explainer.not_points_to(versions[0], *heap),
        }
        .unwrap_or_default()
    }
}

struct Text {
    sources: Sources,
    /// The place whose line was the last to be quoted.
    shown: Option<Place>,
}

impl Text {
    fn write(&mut self, headline: &str, Trail { chain, reasons }: &Trail, out: &mut impl Write) -> io::Result<()> {
        print::line(out, headline)?;
        if !chain.hops.is_empty() {
            writeln!(out, "{}", if reasons.is_empty() { "" } else { "\nThe trail leads this far:" })?;
        }
        let mut inside = None;
        for (number, hop) in (1..).zip(&chain.hops) {
            if is_left_out(number - 1, chain.hops.len(), out)? {
                inside = None;
                continue;
            }
            if let Some(method) = &hop.method
                && inside.replace((method, &hop.context)) != Some((method, &hop.context))
            {
                let title = model(method).map_or_else(|| short(method), |model| format!("the model of {model}"));
                let context: Vec<_> = hop.context.iter().map(|element| short(element)).collect();
                let context =
                    if context.is_empty() { String::new() } else { format!(", context [{}]", context.join(", ")) };
                print::line(out, &format!("  in {title}{context}"))?;
            }
            self.line(&format!("{number:>4}."), &hop.step(), out)?;
            self.excerpt(hop.place.as_ref().filter(|_| !hop.is_whole_method), out)?;
        }
        if !reasons.is_empty() {
            writeln!(out, "\nIt ends because:")?;
        }
        for (position, reason) in reasons.iter().enumerate() {
            if !is_left_out(position, reasons.len(), out)? {
                self.line("    -", reason, out)?;
                self.excerpt(reason.place.as_ref(), out)?;
            }
        }
        Ok(())
    }

    fn line(&self, label: &str, Step { statement, place }: &Step, out: &mut impl Write) -> io::Result<()> {
        print::line(out, &format!("{label} {}{statement}", self.sources.prefix(place.as_ref())))
    }

    fn excerpt(&mut self, place: Option<&Place>, out: &mut impl Write) -> io::Result<()> {
        let place = place.filter(|&place| self.shown.replace(place.clone()).as_ref() != Some(place));
        self.sources.quote(place, 10, out)
    }
}

/// Whether the item at that position is in the middle of a list that is too long to read. The first one says so.
fn is_left_out(position: usize, count: usize, out: &mut impl Write) -> io::Result<bool> {
    let middle = if count > 3 * ENDS { ENDS..count - ENDS } else { 0..0 };
    if middle.contains(&position) && position == middle.start {
        writeln!(out, "      ... {} are left out; `--format csv` has them", counted(middle.len() as u64, "step"))?;
    }
    Ok(middle.contains(&position))
}

fn csv(Trail { chain, reasons }: &Trail, out: &mut impl Write) -> io::Result<()> {
    print::csv_row(
        out,
        &["step", "statement", "effect", "file", "line", "method", "context", "from", "to", "model", "facts"],
    )?;
    let stop = |reason: &Step| Hop { effect: reason.statement.clone(), place: reason.place.clone(), ..Hop::default() };
    let steps = (1..).zip(&chain.hops).map(|(number, hop): (usize, _)| (number.to_string(), hop.clone()));
    for (step, hop) in steps.chain(reasons.iter().map(|reason| ("stop".to_owned(), stop(reason)))) {
        let (file, line) = hop.place.map(|place| (place.file, place.line.to_string())).unwrap_or_default();
        let (method, model) = (hop.method.unwrap_or_default(), hop.model.unwrap_or_default().to_owned());
        let (context, facts) = (format!("[{}]", hop.context.join(", ")), hop.facts.join("; "));
        print::csv_row(
            out,
            &[step, hop.statement, hop.effect, file, line, method, context, hop.from, hop.to, model, facts],
        )?;
    }
    Ok(())
}
