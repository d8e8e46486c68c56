//! C sources at pinned versions, which crates hold.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{Result, process};

/// Has Cargo download a crate for an empty project in the folder `project`, and says where it is.
pub fn fetch((name, version): (&str, &str), project: &Path) -> Result<PathBuf> {
    let package = "[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'none.rs'\n[workspace]";
    fs::create_dir_all(project)?;
    fs::write(project.join("Cargo.toml"), format!("{package}\n[dependencies]\n{name} = '={version}'\n"))?;
    let metadata =
        process::output(Command::new("cargo").current_dir(project).args(["metadata", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or("Cargo lists no sources")?;
    Ok(Path::new(manifest).with_file_name(""))
}
