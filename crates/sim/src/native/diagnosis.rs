//! When an integration has failed, and what is at fault.

use kinetra_expr::Node;
use kinetra_model::{Kind, Role};
use rustc_hash::FxHashMap;

use super::batch::Lane;
use super::integrator::STEPS_PER_CHECK;
use super::run::Run;
use crate::engine::{COINCIDENCE, Engine, end_of_instant};
use crate::error::Result;
use crate::plan::MAX_OUTPUT_VALUES;

/// A restart counts the time anew, which gives a fast transient its digits back. A pole needs ever more.
const MAX_STALLS: usize = 8;
/// A run is given up if its pace would take more steps than this, at so many checks in a row. A burst of short
/// steps in a long run is over sooner.
const HOPELESS_STEPS: f64 = 1e10;
const HOPELESS_CHECKS: usize = 100;

impl Lane<'_> {
    /// Fails if the segment that began at `origin` has stalled for good.
    pub fn note_stop(&mut self, is_stalled: bool, origin: f64) -> Result<()> {
        self.check_memory()?;
        self.stalls = if is_stalled { self.stalls + 1 } else { 0 };
        if !is_stalled {
            return Ok(());
        }
        let (now, run) = (self.run.time(), &mut self.run);
        if self.minimum_step > 0.0 {
            return Err(
                run.failure_of_step("the step must be shorter than `minimum_time_step`; lower that setting")
            );
        }
        let can_go_on = run.cross_imminent(16.0 * COINCIDENCE * now.abs()) || now > origin;
        if can_go_on && self.stalls <= MAX_STALLS {
            return Ok(());
        }
        Err(run
            .failure_of_step("no step is short enough; check the model for a pole or a value that explodes"))
    }

    /// Fails if a segment takes too many steps.
    pub fn check_progress(&mut self, steps: f64, steps_since_row: f64, maximum_steps: f64) -> Result<()> {
        self.check_memory()?;
        let (now, run) = (self.run.time(), &mut self.run);
        if steps_since_row >= maximum_steps {
            return Err(run.failure_of_step(&format!(
                "{maximum_steps} steps did not reach the next output; raise `maximum_num_steps`"
            )));
        }
        let (steps_before, before) = self.last_check;
        if steps - steps_before < STEPS_PER_CHECK {
            return Ok(());
        }
        self.last_check = (steps, now);
        let length =
            if self.executor.is_recording() { self.plan.clock.end } else { now } - self.plan.clock.start;
        let is_crawling = (steps - steps_before) * length / (now - before) > HOPELESS_STEPS;
        self.crawls = if is_crawling { self.crawls + 1 } else { 0 };
        if self.crawls >= HOPELESS_CHECKS {
            return Err(run.failure_of_step(
                "the steps are too short ever to reach the end; check the model, or loosen the tolerances",
            ));
        }
        Ok(())
    }

    fn check_memory(&self) -> Result<()> {
        let (history, trace) =
            (self.run.history.as_ref().map(|it| it.size()), self.trace.as_ref().map(|it| it.size()));
        let remedy = match (history.unwrap_or(0), trace.unwrap_or(0)) {
            (MAX_OUTPUT_VALUES.., _) => "delays keep all steps; shorten the run or loosen the tolerances",
            (_, MAX_OUTPUT_VALUES..) => "give output times with `steps` or `times`, or select fewer columns",
            _ => return Ok(()),
        };
        Err(self.run.failure(format!(
            "the steps so far exceed the limit of {MAX_OUTPUT_VALUES} values in one run; {remedy}"
        )))
    }
}

impl Run<'_> {
    /// Names a value that is not finite, or else the state that changes fastest and says `otherwise`.
    fn failure_of_step(&mut self, otherwise: &str) -> crate::Error {
        self.look_back();
        let cause = self.undefined_value().or_else(|| self.undefined_just_ahead()).unwrap_or_else(|| {
            let (rates, states) = (self.probe(|probes| &probes.rates).to_vec(), self.states());
            let pace = |state: usize| {
                rates[state].abs()
                    / (self.absolute_tolerances[state] + self.relative_tolerance * states[state].abs())
            };
            let fastest = (0..rates.len()).max_by(|&a, &b| pace(a).total_cmp(&pace(b)));
            let describe = |state: usize| {
                format!(
                    "{} is {:.3e} and changes at {:.3e}, and ",
                    self.name_state(state),
                    states[state],
                    rates[state]
                )
            };
            format!("{}{otherwise}", fastest.map(describe).unwrap_or_default())
        });
        self.failure(cause)
    }

    pub fn name_state(&self, state: usize) -> String {
        self.list_symbols(self.layout.symbol_at(self.layout.states.start + state).into_iter())
    }

    /// The first named value on the way to a rate that is not finite.
    fn undefined_value(&mut self) -> Option<String> {
        let (now, start) = (self.time(), self.start);
        if self.probe(|probes| &probes.lookup_times).iter().any(|&then| then > end_of_instant(now, start)) {
            return Some(
                "a `delay` has a negative lag, which would read the future; keep the lag at 0 or above"
                    .to_owned(),
            );
        }
        let (equations, symbols) = (&self.code.equations, &self.compiled.structure.symbols);
        let nodes = equations.graph.post_order(&equations.rates, |_| true);
        let values: FxHashMap<Node, f64> =
            nodes.iter().copied().zip(equations.graph.evaluate(&nodes, |slot| self.slots[slot])).collect();
        let is_undefined = |node| !values[&node].is_finite();
        if let Some(state) = self.states().iter().position(|value| !value.is_finite()) {
            return Some(format!(
                "{} is {}; check what sets it",
                self.name_state(state),
                self.states()[state]
            ));
        }
        let state = equations.rates.iter().position(|&rate| is_undefined(rate))?;
        let named: FxHashMap<Node, usize> = equations.values.iter().copied().zip(0..).collect();
        let trail = equations.graph.post_order(&equations.rates[state..=state], is_undefined);
        let is_empty = |&it: &usize| {
            symbols[it].kind == Kind::Compartment && values.get(&equations.values[it]) == Some(&0.0)
        };
        if let Some(compartment) = trail.iter().filter_map(|node| named.get(node).copied()).find(is_empty) {
            return Some(format!(
                "the compartment `{}` has the size 0, so it has no concentrations; give it a size",
                symbols[compartment].id
            ));
        }
        let culprit = trail
            .into_iter()
            .filter(|&node| is_undefined(node))
            .find_map(|node| Some((&symbols[*named.get(&node)?], node)));
        let (what, node) = match culprit {
            Some((symbol, node)) if symbol.kind == Kind::Reaction => {
                (format!("the rate of the reaction `{}`", symbol.id), node)
            }
            Some((symbol, node)) if symbol.role == Role::Assigned => {
                (format!("the rule for `{}`", symbol.id), node)
            }
            Some((symbol, node)) => {
                return Some(format!("`{}` is {}; give it a finite value", symbol.id, values[&node]));
            }
            None => (format!("the rate of {}", self.name_state(state)), equations.rates[state]),
        };
        Some(format!(
            "{what} is {}; check it for a division by 0 or an argument outside its domain",
            values[&node]
        ))
    }

    /// The same a moment later, where the steps that failed have looked.
    fn undefined_just_ahead(&mut self) -> Option<String> {
        let (saved, rates) = (self.slots.clone(), self.probe(|probes| &probes.rates).to_vec());
        let moment = 1e-9 * self.time().abs().max(1e-9);
        self.slots[self.layout.time] += moment;
        self.slots[self.layout.states.clone()]
            .iter_mut()
            .zip(rates)
            .for_each(|(state, rate)| *state += moment * rate);
        let cause = self.states().iter().all(|state| state.abs() < 1e100).then(|| self.undefined_value());
        self.slots = saved;
        cause.flatten()
    }

    pub fn list_symbols(&self, symbols: impl Iterator<Item = usize>) -> String {
        const LISTED: usize = 6;
        let quote = |symbol: usize| format!("`{}`", self.compiled.structure.symbols[symbol].id);
        let mut ids: Vec<String> = symbols.take(LISTED + 1).map(quote).collect();
        ids.iter_mut().skip(LISTED).for_each(|id| *id = "and more".to_owned());
        ids.join(", ")
    }

    pub fn describe_last_crossing(&self) -> String {
        let crossed = self
            .latches
            .iter()
            .zip(&self.code.equations.switches)
            .filter_map(|(it, switch)| Some((it.last_crossed?, switch)));
        let functions: Vec<Node> =
            crossed.max_by(|a, b| a.0.total_cmp(&b.0)).map(|last| last.1.function).into_iter().collect();
        let ids = self.list_symbols(
            self.code
                .equations
                .graph
                .inputs(&functions)
                .into_iter()
                .filter_map(|it| self.layout.symbol_at(it)),
        );
        format!("a condition on {}", if ids.is_empty() { "the time" } else { &ids })
    }
}
