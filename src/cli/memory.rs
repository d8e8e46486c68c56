//! The resident memory of the process, as Linux reports it. Elsewhere it is unknown.

use std::fs;

fn status_bytes(key: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

/// The most that has been resident so far.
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
