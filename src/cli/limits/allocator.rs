//! The limit that no watchdog sees coming: the system refuses an allocation, as it does under `ulimit -v`.

use std::alloc::{GlobalAlloc, Layout};
use std::io::{self, Write};
use std::process;

use super::stop::{LIMIT_HIT, Limit, begin_stopping, stop};

/// An allocator that ends the run as `--max-memory` does, where Rust would abort it.
///
/// Stable Rust has no hook for a failed allocation, so this is the only way to a message and status 3.
pub struct StopWhenRefused<A>(pub A);

// SAFETY: each call goes to the inner allocator unchanged, and its answer is returned or the process ends. Nothing unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for StopWhenRefused<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { self.0.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { refused() } else { block }
}

/// `extern "C"` turns any panic into an abort, since an allocator must not unwind.
#[cold]
extern "C" fn refused() -> ! {
    if begin_stopping() {
        stop(Limit { amount: "the memory that the system grants", remedy: "raise `ulimit -v`" })
    }
    // There may be no memory left for the full message.
    _ = io::stderr().write_all(b"error: the run needs more than the memory that the system grants\n  = help: try a cheaper `-a`, or raise `ulimit -v`\n");
    process::exit(LIMIT_HIT)
}
