//! `--timeout` and `--max-memory`. A thread of its own watches them, so they hold inside a long round of the rules too.

mod allocator;
mod stop;

use std::thread;
use std::time::{Duration, Instant};

pub use allocator::StopWhenRefused;
use bytesize::ByteSize;
use clap::Args;
use indicatif::HumanBytes;
pub(super) use stop::{Activity, report, suggest_for_jvm_code, suggest_no_analysis};
use stop::{Limit, stop};

use super::memory::Gauge;
use crate::error::{Error, Result};

pub(super) const HEADING: &str = "Limits";

/// A run that ends sooner need not pay for a look at the machine.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const SHORTEST_PAUSE: Duration = Duration::from_micros(250);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
/// No run takes memory faster, in bytes a nanosecond.
const FASTEST_GROWTH: u64 = 16;
/// The system takes memory back at about this rate, in bytes a nanosecond, before the process counts as ended.
const RELEASE: u64 = 16;
/// How much of the memory that it could have a run may take by default, in percent.
const DEFAULT_SHARE: u64 = 85;

#[derive(Args)]
pub(super) struct LimitArgs {
    /// Stop with status 3 after this time [default: none]
    #[arg(long, value_name = "SECONDS", global = true, value_parser = seconds, help_heading = HEADING)]
    timeout: Option<Duration>,
    /// Stop with status 3 above this much memory, such as 8GiB [default: most of what is free]
    #[arg(long, value_name = "SIZE", global = true, value_parser = size, help_heading = HEADING)]
    max_memory: Option<ByteSize>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}

fn size(text: &str) -> Result<ByteSize, &'static str> {
    text.parse().ok().filter(|&size| size > ByteSize::b(0)).ok_or("give a size above 0, such as 500M or 8GiB")
}

/// Ends the process once it passes a limit. Folders appear whole or not at all, so it may end at any moment.
pub(super) fn watch(limits: LimitArgs) -> Result<()> {
    let mut watchdog = Watchdog { limits, started: Instant::now(), gauge: None };
    let mut pause = if watchdog.limits.max_memory.is_some() { watchdog.check() } else { FIRST_PAUSE };
    let watch = move || {
        loop {
            thread::sleep(pause);
            pause = watchdog.check();
        }
    };
    let cannot = |cause| Error::new(format!("cannot start a thread: {cause}")).help("raise the limit on processes");
    thread::Builder::new().spawn(watch).map(drop).map_err(cannot)
}

struct Watchdog {
    limits: LimitArgs,
    started: Instant,
    gauge: Option<Option<Gauge>>,
}

impl Watchdog {
    /// Stops a run that is past a limit, and otherwise says how long it is safe to look away.
    fn check(&mut self) -> Duration {
        let mut gauge = self.gauge.get_or_insert_with(Gauge::new).as_mut();
        let resident = gauge.as_mut().map_or(0, |gauge| gauge.resident());
        let ended_after = self.started.elapsed() + Duration::from_nanos(resident / RELEASE);
        if let Some(timeout) = self.limits.timeout.filter(|&timeout| ended_after > timeout) {
            stop(Limit { amount: &format!("{} s", timeout.as_secs_f64()), remedy: "raise `--timeout`" });
        }
        let Some(gauge) = gauge else { return LONGEST_PAUSE };
        // What is free is asked each time, because other processes grow too.
        let (most, remedy) = match self.limits.max_memory {
            Some(size) => (size.as_u64(), "raise `--max-memory`"),
            None => (
                resident.saturating_add(gauge.free()) / 100 * DEFAULT_SHARE,
                "free some memory, or allow more of it with `--max-memory`",
            ),
        };
        let Some(room) = most.checked_sub(resident) else {
            stop(Limit { amount: &format!("{} of memory", HumanBytes(most)), remedy })
        };
        Duration::from_nanos(room / FASTEST_GROWTH).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}
