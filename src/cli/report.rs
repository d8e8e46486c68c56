//! `pointsto report`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use indicatif::HumanBytes;

use super::{Stop, print};
use crate::output::ReportFile;
use crate::query::Results;

#[derive(Args)]
pub(super) struct ReportArgs {
    /// A folder that `analyze -o` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write, which must be new or an earlier report
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
}

pub(super) fn run(args: &ReportArgs, out: &mut impl Write) -> Result<(), Stop> {
    let file = ReportFile::new(&args.output)?;
    let page = Results::open(&args.folder)?.report()?;
    file.write(&page)?;
    let wrote = format!("{} ({})", args.output.display(), HumanBytes(page.len() as u64));
    Ok(print::labelled(out, &[("Wrote", wrote)])?)
}
