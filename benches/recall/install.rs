//! Getting programs into the work folder with Maven.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;
use zip::ZipArchive;

use crate::programs::{Kind, Program};
use crate::{Result, process};

/// Where a program's code is.
pub struct Installed {
    /// Jars or folders of classes.
    pub application: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    /// The Spring Boot jar that holds both.
    pub boot_jar: Option<PathBuf>,
}

impl Installed {
    pub fn class_path(&self) -> Result<std::ffi::OsString> {
        Ok(std::env::join_paths(self.application.iter().chain(&self.libraries))?)
    }
}

pub fn install(program: &Program, folder: &Path) -> Result<Installed> {
    if let Kind::Tool { artifact, application, .. } = program.kind {
        let is_application =
            |jar: &PathBuf| jar.file_name().is_some_and(|name| name.to_string_lossy().starts_with(application));
        let (application, libraries) = fetch(artifact, folder)?.into_iter().partition(is_application);
        return Ok(Installed { application, libraries, boot_jar: None });
    }
    let project = folder.join("project");
    let libraries = jars_of(&project, &["package"], || copy_workload(program, &project))?;
    let target = project.join("target");
    Ok(Installed { application: vec![target.join("classes")], libraries, boot_jar: Some(target.join("shop-1.jar")) })
}

/// The jars of `group:artifact:version` and of what it needs to run.
pub fn fetch(artifact: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let project = folder.join(artifact.replace(':', "-"));
    let tags = ["groupId", "artifactId", "version"].iter().zip(artifact.split(':'));
    let dependency: String = tags.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>recall</groupId><artifactId>fetch</artifactId>\
         <version>1</version><dependencies><dependency>{dependency}</dependency></dependencies></project>"
    );
    jars_of(&project, &[], || Ok(fs::create_dir_all(&project).and_then(|()| fs::write(project.join("pom.xml"), pom))?))
}

/// Makes a Maven project and runs `goals`, unless that was done before, and lists its dependencies.
fn jars_of(project: &Path, goals: &[&str], make: impl FnOnce() -> Result<()>) -> Result<Vec<PathBuf>> {
    let jars = project.join("jars");
    if !jars.exists() {
        make()?;
        let mut maven = Command::new("mvn");
        maven.current_dir(project).arg("--batch-mode").args(goals);
        maven.args(["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=arriving"]);
        process::run(&mut maven, &project.join("maven.log"))?;
        fs::rename(project.join("arriving"), &jars)?;
    }
    Ok(files_under(&jars)?.iter().map(|jar| jars.join(jar)).collect())
}

/// Replaces `copy` with the program's workload.
pub fn copy_workload(program: &Program, copy: &Path) -> Result<()> {
    let workload = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/recall/workloads").join(program.workload);
    if copy.exists() {
        fs::remove_dir_all(copy)?;
    }
    for file in files_under(&workload)? {
        fs::create_dir_all(copy.join(&file).parent().unwrap_or(copy))?;
        fs::copy(workload.join(&file), copy.join(&file))?;
    }
    Ok(())
}

/// Relative to `folder`, and sorted.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// The names of the classes in jars and folders.
pub fn classes_in(roots: &[PathBuf]) -> Result<BTreeSet<String>> {
    let mut classes = BTreeSet::new();
    for root in roots {
        if root.is_dir() {
            classes.extend(files_under(root)?.iter().filter_map(|file| class_name(file.to_str()?)));
        } else {
            classes.extend(ZipArchive::new(File::open(root)?)?.file_names().filter_map(|name| class_name(&name.ok()?)));
        }
    }
    Ok(classes)
}

/// The names of the JDK's classes.
pub fn jdk_classes(work: &Path) -> Result<BTreeSet<String>> {
    let log = work.join("jdk.log");
    process::run(process::jdk_tool("java").args(["-XshowSettings:properties", "-version"]), &log)?;
    let settings = fs::read_to_string(&log)?;
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).ok_or("java has no home")?;
    let mut jimage = Command::new(Path::new(home).join("bin/jimage"));
    process::run(jimage.arg("list").arg(Path::new(home).join("lib/modules")), &log)?;
    Ok(fs::read_to_string(&log)?.lines().filter_map(|line| class_name(line.trim())).collect())
}

fn class_name(file: &str) -> Option<String> {
    Some(file.strip_suffix(".class")?.replace(['/', '\\'], "."))
}
