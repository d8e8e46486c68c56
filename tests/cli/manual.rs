//! Completions and the man page.

use crate::workspace::{Workspace, assert_mentions};

#[test]
fn each_shell_completes_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Workspace::new().ok(&format!("completions {shell}")).stdout;
        assert_mentions(&script, &["analyze", "pointed-by", "max-memory", "field-insensitive"]);
    }
}

#[test]
fn the_man_page_covers_nested_commands_and_gives_the_limits_once() {
    let page = Workspace::new().ok("man").stdout;
    assert_mentions(
        &page,
        &[".TH pointsto 1", ".SH \"POINTSTO ANALYZE\"", ".SH \"POINTSTO CHECK TAINT\"", r"\-\-no\-builtin"],
    );
    assert_eq!(page.matches("Stop with status 3 after this time").count(), 1);
}
