//! Any bytes give an outcome or an error. Put a few small archives, stored without compression, in `corpus/sedml`.

#![no_main]

use std::sync::atomic::{AtomicUsize, Ordering};

/// A valid file may ask for any amount of work.
const MOST_POLLS: usize = 1000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let polls = AtomicUsize::new(0);
    let interrupt = || polls.fetch_add(1, Ordering::Relaxed) > MOST_POLLS;
    let _ = kinetra_sedml::run_bytes(bytes.to_vec(), &Default::default(), &interrupt);
});
