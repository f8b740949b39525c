//! Chooses a lane type for the processor at run time.

use std::sync::LazyLock;

use super::Lanes;

/// Work that can be done at any width.
pub trait LaneTask {
    /// The result of the work.
    type Output;

    /// Does the work on lanes of type `L`. Hot loops belong in [`Lanes::vectorize`].
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Runs `task` on the widest supported lanes that are not wider than `at_most`, and on `f64` otherwise.
pub fn with_lanes<T: LaneTask>(at_most: usize, task: T) -> T::Output {
    match at_most.min(widest_lanes()) {
        #[cfg(target_arch = "x86_64")]
        8.. => task.run::<super::avx512::Avx512>(),
        #[cfg(target_arch = "x86_64")]
        4.. => task.run::<super::avx2::Avx2>(),
        _ => task.run::<f64>(),
    }
}

/// The largest supported width: 8 with AVX-512, 4 with AVX2 and FMA, otherwise 1.
///
/// The environment variable `KINETRA_SIMD`, read once, caps it: `avx512`, `avx2`, or `none`, which also
/// turns compilation off.
#[inline]
pub(crate) fn widest_lanes() -> usize {
    static WIDEST: LazyLock<usize> = LazyLock::new(|| processor_width().min(permitted_width()));
    *WIDEST
}

/// Whether `KINETRA_SIMD` is `none`.
#[cfg(cranelift)]
pub(crate) fn is_simd_off() -> bool {
    permitted_width() == 1
}

fn permitted_width() -> usize {
    match std::env::var("KINETRA_SIMD").as_deref() {
        Ok("none") => 1,
        Ok("avx2") => 4,
        _ => usize::MAX,
    }
}

#[cfg(target_arch = "x86_64")]
fn processor_width() -> usize {
    use std::arch::is_x86_feature_detected as has;

    let avx2 = has!("avx2") && has!("fma");
    let avx512 = has!("avx512f") && has!("avx512dq") && has!("avx512vl");
    match (avx2, avx512) {
        (true, true) => 8,
        (true, false) => 4,
        (false, _) => 1,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn processor_width() -> usize {
    1
}
