//! The engine through its public interface.

mod algebraic;
mod changes;
mod conformance;
mod delays;
mod derivatives;
mod dose_variables;
mod doses;
mod events;
mod failures;
mod foreign;
mod held_totals;
mod lanes;
mod langevin;
mod layout;
mod moieties;
mod newton;
mod output;
mod periodic;
mod propensities;
mod published;
mod reduced;
mod scale;
mod selections;
mod shorthand;
mod steady_states;
mod switches;
