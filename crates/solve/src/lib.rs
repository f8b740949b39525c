//! Steppers, sparse LU and root finding for `M y' = f(t, y)`, where `M` is diagonal: 1 for the first,
//! differential states and 0 for the algebraic rest.
//!
//! A [`Stepper`] carries one problem in each SIMD lane, each with its own step size.
//!
//! **Invariant.** What happens in a lane depends neither on the width nor on the other lanes.

mod algebraic;
mod block;
mod derived;
mod langevin;
mod lu;
mod methods;
mod polynomial;
mod problem;
mod progress;
mod reduced_jacobian;
mod roots;
mod sensitivities;
mod statistics;
mod stepper;
#[cfg(test)]
mod tests;

pub use algebraic::{AlgebraicSystem, solve_algebraic};
pub use derived::Derived;
pub use langevin::{Langevin, Network, Stoichiometry};
pub use lu::{DenseLu, LuPlan, Pattern};
pub use polynomial::{Polynomial, Quintic};
pub use problem::{Controls, System};
pub use reduced_jacobian::{Decay, Link, ReducedJacobian};
pub use roots::{Cell, RootFunctions, RootSearch};
pub use sensitivities::{Forcing, Rest, Seeds, Sensitivities};
pub use statistics::Statistics;
pub use stepper::{Method, Stepper};
