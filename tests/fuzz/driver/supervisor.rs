//! Runs a target in a worker process, and collects its findings. So an abort or a hang ends only one case.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};

const PLAN_VARIABLE: &str = "FUZZ_WORKER_PLAN";
/// A worker that allocates more than this aborts.
const MOST_KIBIBYTES: u64 = 2 << 20;
/// A case that takes longer than this hangs. Most take milliseconds.
const PATIENCE: Duration = Duration::from_secs(30);
/// Hangs and aborts of different causes look alike, so one input is too few.
const INPUTS_KEPT_FOR_A_CAUSE: usize = 3;

/// What a worker is to do.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    pub first_case: u64,
    /// Without it, the target's fixed number of cases run.
    pub time: Option<Duration>,
    root: PathBuf,
}

impl Plan {
    pub fn of_worker() -> Plan {
        serde_json::from_str(&env::var(PLAN_VARIABLE).unwrap()).unwrap()
    }

    pub fn folder_of(&self, case: u64) -> PathBuf {
        self.root.join(format!("{}-{case}", self.seed))
    }
}

pub fn is_worker() -> bool {
    env::var_os(PLAN_VARIABLE).is_some()
}

/// A line on a worker's stderr.
#[derive(Serialize, Deserialize)]
pub enum Event {
    Started,
    Panicked { place: String, message: String },
    Ended { accepted: bool },
}

impl Event {
    pub fn send(&self) {
        io::stderr().write_all((serde_json::to_string(self).unwrap() + "\n").as_bytes()).unwrap();
    }
}

#[derive(Default)]
struct Tally {
    accepted: u64,
    /// For each cause, a line for each case that showed it.
    findings: BTreeMap<String, Vec<String>>,
}

/// What went wrong in a case, and the details that differ between cases.
type Fault = (String, String);

impl Tally {
    /// Moves on to the next case, and deletes this one's input unless it is a new finding.
    fn end_case(&mut self, plan: &mut Plan, fault: Option<Fault>) {
        let input = plan.folder_of(plan.first_case);
        plan.first_case += 1;
        if let Some((cause, details)) = fault {
            let cases = self.findings.entry(cause).or_default();
            cases.push(format!("{} {details:.300}", input.display()));
            if cases.len() <= INPUTS_KEPT_FOR_A_CAUSE {
                return;
            }
        }
        fs::remove_dir_all(input).unwrap();
    }
}

pub fn supervise(test: &str) {
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
    let time = number("FUZZ_SECONDS").map(Duration::from_secs);
    let seed = number("FUZZ_SEED").unwrap_or_else(|| time.map_or(0, |_| fastrand::u32(..).into()));
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(test.replace("::", "-"));
    let (mut plan, mut tally, started) = (Plan { seed, first_case: 0, time, root }, Tally::default(), Instant::now());
    while let Some(fault) = run_worker(test, &mut plan, &mut tally) {
        tally.end_case(&mut plan, Some(fault));
        plan.time = time.map(|time| time.saturating_sub(started.elapsed()));
    }

    let (cases, accepted) = (plan.first_case, tally.accepted);
    let share = 100 * accepted / cases.max(1);
    let mut report = format!("{test}: seed {seed}, {cases} cases, {share}% accepted\n");
    for (cause, cases) in &tally.findings {
        report += &format!("  {cause} ({} times)\n", cases.len());
        cases.iter().take(INPUTS_KEPT_FOR_A_CAUSE).for_each(|case| report += &format!("    {case}\n"));
    }
    assert!(tally.findings.is_empty(), "{report}");
    assert!(10 * accepted >= cases, "too few cases get past the first checks\n{report}");
    if time.is_some() {
        // Not `eprint!`, which the harness hides when a test passes.
        io::stderr().write_all(report.as_bytes()).unwrap();
    }
}

/// Follows one worker to its end. Gives the fault of the case in which it died, if it did.
fn run_worker(test: &str, plan: &mut Plan, tally: &mut Tally) -> Option<Fault> {
    let temporary = tempfile::tempdir().unwrap();
    let mut worker = Command::new("sh")
        .args(["-c", &format!("ulimit -c 0; ulimit -d {MOST_KIBIBYTES}; exec \"$@\""), "sh"])
        .arg(env::current_exe().unwrap())
        .args([test, "--exact", "--nocapture", "--include-ignored"])
        .env(PLAN_VARIABLE, serde_json::to_string(plan).unwrap())
        .env("TMPDIR", temporary.path())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (sender, lines) = mpsc::sync_channel(16);
    let stderr = BufReader::new(worker.stderr.take().unwrap());
    thread::spawn(move || stderr.split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line)));

    let (mut is_in_case, mut fault, mut last_words) = (false, None, String::new());
    loop {
        let line = match lines.recv_timeout(PATIENCE) {
            Ok(line) => String::from_utf8_lossy(&line).into_owned(),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                if is_in_case {
                    fault = Some(("a hang".to_owned(), String::new()));
                    worker.kill().unwrap();
                    break;
                }
                continue;
            }
        };
        match serde_json::from_str(&line) {
            Ok(Event::Started) => (is_in_case, last_words) = (true, String::new()),
            Ok(Event::Panicked { place, message }) => fault = fault.or(Some((format!("a panic at {place}"), message))),
            Ok(Event::Ended { accepted }) => {
                is_in_case = false;
                tally.accepted += u64::from(accepted);
                tally.end_case(plan, fault.take());
            }
            Err(_) if is_in_case => last_words += &(line + " "),
            // Such as the notice that the target is skipped.
            Err(_) => io::stderr().write_all((line + "\n").as_bytes()).unwrap(),
        }
    }
    let status = worker.wait().unwrap();
    assert!(is_in_case || status.success(), "the worker failed outside a case: {fault:?}");
    let cause = if last_words.contains("overflowed its stack") { "a stack overflow" } else { "an abort" };
    is_in_case.then(|| fault.unwrap_or((cause.to_owned(), format!("{status}: {last_words}"))))
}
