//! What the chemical Langevin equation of a network needs besides the rates and the Jacobian of the model.

use std::sync::Arc;

use kinetra_expr::{Binary, Node, Variation};
use kinetra_kernel::Program;
use kinetra_solve::Stoichiometry;

use crate::native::code::{Code, in_step};
use crate::native::lower::Stages;
use crate::native::stochastic::network::Network;

pub(in crate::native::stochastic) struct NoiseCode {
    /// From the constants, the states and the time to the propensities, and then what each jump adds to its slot.
    pub(super) channels: Arc<Program>,
    pub(super) constants: Arc<Program>,
    pub(super) stoichiometry: Stoichiometry,
    /// Whether the rates are linear in the states.
    pub(super) is_linear: bool,
    /// Whether a channel consumes a species that its law does not read, and so runs into 0 unawares.
    pub(super) consumes_blindly: bool,
}

impl NoiseCode {
    pub(super) fn new(network: &Network, code: &Code) -> Self {
        let (mut graph, layout) = (network.graph.clone(), &code.layout);
        let particle_sizes: Vec<f64> =
            network.particles.iter().map(|it| it.map_or(0.0, f64::recip)).collect();
        let mut roots: Vec<Node> = network.channels.iter().map(|channel| channel.propensity).collect();
        let (mut moves, mut moved, mut consumes_blindly) = (Vec::new(), Vec::new(), false);
        for channel in &network.channels {
            let read = graph.inputs(&[channel.propensity]);
            moves.push(moved.len()..moved.len() + channel.jumps.len());
            for &(state, jump) in &channel.jumps {
                let may_consume = graph.as_number(jump).is_none_or(|jump| jump < 0.0);
                consumes_blindly |= may_consume && !read.contains(&(layout.states.start + state));
                moved.push(state);
                roots.push(graph.with_number(Binary::Mul, jump, particle_sizes[state]));
            }
        }
        let slopes = graph.gradients(&code.equations.rates, Variation::STATE);
        let is_linear =
            !slopes.iter().flatten().any(|slope| graph.variation(slope.1).intersects(Variation::STATE));

        let (roots, mut stages) = (graph.gather_constant_factors(&roots), Stages::fused());
        Self {
            channels: stages.varying(&graph, &roots, |slot| in_step(layout, slot)),
            constants: stages.constants(&graph),
            stoichiometry: Stoichiometry { moves, moved, particle_sizes },
            is_linear,
            consumes_blindly,
        }
    }
}
