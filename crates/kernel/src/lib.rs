//! Straight-line programs, interpreted or compiled, on SIMD lanes.
//!
//! A [`Builder`] records arithmetic on three input buffers and one output buffer as a [`Program`].
//! A [`Kernel`] runs it on [`Lanes`]: one problem per lane.
//!
//! **Invariant.** A program gives the same bits (NaN payloads aside) with every [`Backend`], at every
//! width, whatever the other lanes hold.

#[cfg(cranelift)]
mod cranelift;
mod kernel;
mod lanes;
mod math;
mod native;
mod program;
mod tape;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use kernel::{Backend, Kernel};
pub use lanes::{LaneTask, Lanes, Mask, as_quads, with_lanes};
pub use math::LibraryFunction;
pub use program::{Binary, Builder, Program, Unary, Value};
