//! Findings for reading, in the form that compilers use and editors can jump from.

use std::io::{self, Write};

use crate::cli::print;
use crate::cli::sources::Sources;
use crate::clients::{Findings, Place};

pub(super) fn write(findings: &Findings, sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    let at = |place: &Option<Place>| sources.prefix(place.as_ref());
    for finding in &findings.list {
        let level = findings.level(finding);
        print::line(out, &format!("{}{level}: {} [{}]", at(&finding.place), finding.message, finding.rule))?;
        sources.quote(finding.place.as_ref(), 6, out)?;
        let mut shown = None;
        for (number, step) in (1..).zip(&finding.path) {
            print::line(out, &format!("{number:>4}. {}{}", at(&step.place), step.statement))?;
            if shown.replace(&step.place) != Some(&step.place) {
                sources.quote(step.place.as_ref(), 10, out)?;
            }
        }
        writeln!(out)?;
    }
    print::line(out, &findings.summary)
}
