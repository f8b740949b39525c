//! The tangent of every slot of a run, and of what is computed from the slots.

use kinetra_kernel::{Backend, Kernel};
use kinetra_model::Target;
use kinetra_solve::DenseLu;

use super::instant::Instant;
use super::{Directions, Partials};
use crate::dual::{Dual, Tangent, add_multiple};
use crate::engine::{Differentiating, Engine, EventMath};
use crate::error::{Error, ErrorKind, Result};
use crate::native::lower::INITIAL;
use crate::native::readout::Readouts;
use crate::native::run::Run;
use crate::plan::{FIRST_VARIABLE, Formula};
use crate::selection::Selection;

pub(in crate::native) struct Tangents {
    pub(super) directions: Directions,
    /// Those of the algebraic states are brought up to date when they are read.
    pub(super) slots: Vec<Tangent>,
    /// The same after the initialization, if the plan reads initial values.
    initial: Vec<Tangent>,
    pub(super) instant: Instant,
    /// The first thing that has made the derivatives meaningless.
    fault: Option<Error>,
}

impl Tangents {
    pub fn new(directions: &Directions) -> Box<Self> {
        let (directions, instant) = (directions.clone(), Instant::default());
        Box::new(Self { directions, slots: Vec::new(), initial: Vec::new(), instant, fault: None })
    }

    fn of(&self, input: usize) -> &Tangent {
        &[&self.slots, &self.initial][input / INITIAL][input % INITIAL]
    }
}

const DIFFERENTIATED: &str = "called in a run that is differentiated";

impl Run<'_> {
    pub(super) fn tangents(&mut self) -> &mut Tangents {
        self.tangents.as_mut().expect(DIFFERENTIATED)
    }

    pub(in crate::native) fn initialize_tangents(&mut self, givens: &[f64], overrides: &[(Target, Dual)]) {
        let (structure, partials) = (&self.compiled.structure, &self.compiled.derivative_code().initial);
        let mut slots = vec![Tangent::ZERO; givens.len().max(self.slots.len())];
        for (target, given) in overrides {
            slots[structure.symbols.slot_of(target.symbol)] = given.tangent.clone();
        }
        let values = self.evaluator.run(&partials.program, [givens, &[], &[]]);
        let computed = partials.apply(values, |input| &slots[input]);
        structure.initial.computed.iter().zip(computed).for_each(|(&(slot, _), it)| slots[slot] = it);
        self.tangents().slots = slots;
        if !self.initial.is_empty() {
            self.solve_algebraic_tangents();
            self.tangents().initial = self.tangents().slots.clone();
        }
    }

    pub(in crate::native) fn stored(&self, slot: usize) -> Dual {
        let tangent = self.tangents.as_ref().map_or(Tangent::ZERO, |tangents| tangents.slots[slot].clone());
        Dual { value: self.slots[slot], tangent }
    }

    pub(in crate::native) fn store(&mut self, slot: usize, Dual { value, tangent }: Dual) {
        self.slots[slot] = value;
        if let Some(tangents) = &mut self.tangents {
            tangents.slots[slot] = tangent;
        }
    }

    /// The values of `partials` at this instant.
    pub(super) fn slopes(&mut self, partials: &Partials) -> Vec<f64> {
        self.constants(&partials.program).to_vec()
    }

    /// The tangents of the roots of `partials`.
    pub(super) fn tangents_of(&mut self, partials: &Partials) -> Vec<Tangent> {
        self.solve_algebraic_tangents();
        let (values, tangents) = (self.slopes(partials), &*self.tangents());
        partials.apply(&values, |input| tangents.of(input))
    }

    /// The size of each compartment.
    pub(in crate::native) fn sizes(&mut self) -> Vec<Dual> {
        let tangents =
            self.tangents.is_some().then(|| self.tangents_of(&self.compiled.derivative_code().sizes));
        Dual::zip(self.probe(|probes| &probes.sizes), tangents.unwrap_or_default())
    }

    /// Returns what completes a small change of the slots by those of the algebraic states that keep their rules.
    pub(super) fn algebraic_response(&mut self) -> Option<impl Fn(&mut [f64]) + use<>> {
        let algebraic = self.layout.algebraic();
        if algebraic.is_empty() {
            return None;
        }
        let partials = &self.compiled.derivative_code().residuals;
        let (own, others): (Vec<_>, Vec<_>) =
            partials.with(&self.slopes(partials)).partition(|(_, slot, _)| algebraic.contains(slot));
        let own = own.into_iter().map(|(rule, slot, value)| (rule, slot - algebraic.start, value));
        let Some(factors) = DenseLu::new(algebraic.len(), own) else {
            self.note_fault("the algebraic rules are singular");
            return None;
        };
        Some(move |changes: &mut [f64]| {
            let mut excess = vec![0.0; algebraic.len()];
            for &(rule, slot, value) in others.iter().filter(|entry| changes[entry.1] != 0.0) {
                excess[rule] -= value * changes[slot];
            }
            changes[algebraic.clone()].copy_from_slice(&factors.solve(&excess));
        })
    }

    pub(super) fn solve_algebraic_tangents(&mut self) {
        let Some(respond) = self.algebraic_response() else { return };
        let (layout, Tangents { directions, slots, .. }) = (self.layout, self.tangents());
        for direction in 0..directions.count() {
            let mut changes: Vec<f64> = slots.iter().map(|tangent| tangent.get(direction)).collect();
            respond(&mut changes);
            for slot in layout.algebraic() {
                slots[slot].entries(directions.count())[direction] = changes[slot];
            }
        }
    }

    /// Writes the derivatives of the recorded columns, at a fixed time.
    pub(in crate::native) fn record_derivatives(&mut self, derivatives: &mut [f64]) {
        let shift = self.shift().clone();
        self.move_instant(&Tangent::ZERO);
        self.solve_algebraic_tangents();
        self.differentiate_columns(derivatives);
        self.move_instant(&shift);
    }

    /// The same from the tangents as they are.
    pub(super) fn differentiate_columns(&mut self, derivatives: &mut [f64]) {
        let plan = self.plan.expect("only a plan records");
        let partials = Readouts::partials_of(&plan.recording, &plan.model);
        let (values, tangents) = (self.slopes(partials), &*self.tangents());
        let count = tangents.directions.count();
        derivatives.fill(0.0);
        for (column, input, value) in partials.with(&values) {
            add_multiple(&mut derivatives[column * count..][..count], value, tangents.of(input));
        }
    }

    pub(super) fn note_fault(&mut self, cause: &str) {
        let failure = self.failure(format!("{cause}, so the run has no exact derivatives; use differences"));
        self.tangents().fault.get_or_insert(Error::new(ErrorKind::NotDifferentiable, failure.to_string()));
    }

    pub(in crate::native) fn check_tangents(&mut self) -> Result<()> {
        self.tangents.as_mut().and_then(|tangents| tangents.fault.take()).map_or(Ok(()), Err)
    }
}

/// The outputs of the program of `partials`, which is not worth compiling.
fn interpret(partials: &Partials, inputs: [&[f64]; 3]) -> Vec<f64> {
    let mut values = vec![0.0; partials.program.output_len()];
    Kernel::new(&partials.program, Backend::Tape).run(inputs, &mut values);
    values
}

impl Differentiating for Run<'_> {
    fn variable_tangent(&self, variable: usize) -> Tangent {
        let mut tangent = Tangent::ZERO;
        let variables = self.tangents.as_ref().map_or(&[][..], |it| &it.directions.variables);
        for direction in (0..variables.len()).filter(|&direction| variables[direction] == variable) {
            tangent.entries(variables.len())[direction] = 1.0;
        }
        tangent
    }

    fn tangent(&mut self, selection: Selection) -> Tangent {
        let Some(plan) = self.plan.filter(|_| self.tangents.is_some()) else { return Tangent::ZERO };
        let (graph, nodes) = self.compiled.code.expressions(&plan.model, &[selection]);
        let partials = Partials::new(&graph, &nodes);
        self.solve_algebraic_tangents();
        let (values, tangents) = (interpret(&partials, [&self.slots, &self.initial, &[]]), &*self.tangents());
        partials.apply(&values, |input| tangents.of(input)).remove(0)
    }

    fn formula_tangent(&mut self, formula: &Formula, variables: &[f64]) -> Tangent {
        if self.tangents.is_none() {
            return Tangent::ZERO;
        }
        let (inputs, tangents): (Vec<f64>, Vec<Tangent>) =
            formula.inputs.iter().map(|&input| (self.value(input), self.tangent(input))).unzip();
        // So a probe finds the variables in its second buffer.
        const { assert!(FIRST_VARIABLE == INITIAL) };
        let (values, mut sum) = (interpret(formula.partials(), [&inputs, variables, &[]]), Tangent::ZERO);
        for (_, input, value) in formula.partials().with(&values) {
            match input.checked_sub(FIRST_VARIABLE) {
                Some(variable) => sum.add(value, &self.variable_tangent(variable)),
                None => sum.add(value, &tangents[input]),
            }
        }
        sum
    }

    fn event_tangents(&mut self, event: usize, math: EventMath) -> Vec<Tangent> {
        if self.tangents.is_none() {
            return Vec::new();
        }
        self.tangents_of(&self.compiled.derivative_code().events[event][math as usize])
    }

    fn follow_trigger(&mut self, event: usize) -> Tangent {
        if self.tangents.is_some() { self.move_to_trigger(event) } else { Tangent::ZERO }
    }

    fn move_instant(&mut self, shift: &Tangent) {
        if self.tangents.is_some() {
            self.shift_to(shift);
        }
    }

    fn settle_tangents(&mut self, duration: f64) -> Result<()> {
        if self.tangents.is_some() {
            self.take_tangents_to_rest(duration);
        }
        self.check_tangents()
    }
}
