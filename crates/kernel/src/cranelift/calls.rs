//! The function that generated code calls.
#![allow(unsafe_code)]

use crate::Lanes;
use crate::math::Function;

/// [`Function::apply`] with the calling convention of C.
///
/// # Safety
/// `slots` points to `len` slots of scratch memory that nothing else refers to.
pub(super) unsafe extern "C" fn apply(function: &Function, slots: *mut f64, len: usize) {
    // SAFETY: by this function's contract.
    let slots = unsafe { std::slice::from_raw_parts_mut(slots, len) };
    f64::vectorize(
        #[inline(always)]
        || function.apply(slots),
    );
}
