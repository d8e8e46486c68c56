//! How much memory the process has, has had, and could have.

use std::fs;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) struct Gauge {
    system: System,
    process: Pid,
}

impl Gauge {
    pub fn new() -> Option<Gauge> {
        Some(Gauge { system: System::new().ok()?, process: sysinfo::get_current_pid().ok()? })
    }

    pub fn resident(&mut self) -> u64 {
        let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[self.process]), false, only_memory);
        self.system.process(self.process).map_or(0, Process::memory)
    }

    /// What the machine has left, or the container if that is less. Cached files count as free.
    pub fn free(&mut self) -> u64 {
        self.system.refresh_memory();
        let container = self.system.process(self.process).and_then(Process::cgroup_limits);
        let in_container = container.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
        self.system.available_memory().min(in_container)
    }
}

fn status_bytes(key: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

/// The most that has been resident so far. Only Linux tells.
pub(super) fn peak() -> Option<u64> {
    status_bytes("VmHWM:")
}

/// Gives unused memory back to the system and starts the peak afresh. Returns what is still resident.
pub(super) fn reset_peak() -> Option<u64> {
    #[cfg(feature = "mimalloc")]
    {
        rayon::broadcast(|_| mimalloc::collect(true));
        mimalloc::collect(true);
    }
    fs::write("/proc/self/clear_refs", "5").ok()?;
    status_bytes("VmRSS:")
}
