//! Running a command under a time limit, with its output in a file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::Result;

const TIME_LIMIT: Duration = Duration::from_secs(3600);
pub const POLL: Duration = Duration::from_millis(5);

/// What a whole process took.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// Known on Linux.
    pub peak_mebibytes: Option<u64>,
}

/// A process that is killed when this is dropped.
pub struct Process {
    child: Child,
    start: Instant,
    log: PathBuf,
}

impl Process {
    pub fn start(command: &mut Command, log: &Path) -> Result<Process> {
        let file = File::create(log)?;
        let child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn();
        let child = child.map_err(|cause| format!("cannot run {}: {cause}", command.get_program().display()))?;
        Ok(Process { child, start: Instant::now(), log: log.to_owned() })
    }

    /// The exit status, if the process has ended. Passing the time limit is an error.
    pub fn poll(&mut self) -> Result<Option<ExitStatus>> {
        match self.child.try_wait()? {
            None if self.start.elapsed() > TIME_LIMIT => {
                Err(format!("unfinished after {} s", TIME_LIMIT.as_secs()).into())
            }
            status => Ok(status),
        }
    }

    /// Waits for an exit status of `expected`, where `None` stands for any but 0.
    pub fn finish(mut self, expected: Option<i32>) -> Result<Cost> {
        let mut peak_mebibytes = None;
        let status = loop {
            match self.poll()? {
                Some(status) => break status,
                None => peak_mebibytes = self.peak_mebibytes().or(peak_mebibytes),
            }
            thread::sleep(POLL);
        };
        if !status.code().is_some_and(|code| expected.map_or(code != 0, |expected| code == expected)) {
            return Err(format!("{status}; see {}", self.log.display()).into());
        }
        Ok(Cost { seconds: self.start.elapsed().as_secs_f64(), peak_mebibytes })
    }

    fn peak_mebibytes(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()? / 1024)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Runs a command that must succeed.
pub fn run(command: &mut Command, log: &Path) -> Result<Cost> {
    Process::start(command, log)?.finish(Some(0))
}

/// A program of the JDK that `pointsto` analyses by default.
pub fn jdk_tool(name: &str) -> Command {
    let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    Command::new(home.map_or_else(|| name.into(), |home| Path::new(&home).join("bin").join(name)))
}
