//! `pointsto completions` and `pointsto man`, which clap derives from the commands' definitions.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::arguments::Cli;
use super::limits;

pub(super) fn completions(shell: Shell, out: &mut impl Write) -> io::Result<()> {
    // The generator panics if it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    out.write_all(&script)
}

/// One page for all commands, so that there is one file to install.
pub(super) fn man_page(out: &mut impl Write) -> io::Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let page = Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    root.get_subcommands().try_for_each(|command| section(command, out))?;
    page.render_extra_section(out)
}

/// A command under a heading of its own, and then its subcommands.
fn section(command: &Command, out: &mut impl Write) -> io::Result<()> {
    let page = Man::new(command.clone().mut_args(|arg| {
        let is_left_out =
            arg.is_hide_set() || arg.get_id() == "help" || arg.get_help_heading() == Some(limits::HEADING);
        arg.hide(is_left_out).help_heading(None)
    }));
    let mut parts = Vec::new();
    page.render_synopsis_section(&mut parts)?;
    page.render_description_section(&mut parts)?;
    page.render_options_section(&mut parts)?;
    writeln!(out, ".SH \"{}\"", command.get_bin_name().unwrap_or_default().to_uppercase())?;
    for line in parts.split_inclusive(|&byte| byte == b'\n') {
        out.write_all(if line.starts_with(b".SH ") { b".PP\n" } else { line })?;
    }
    command.get_subcommands().try_for_each(|command| section(command, out))
}
