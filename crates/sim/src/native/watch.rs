//! Watches the switches that have no schedule.
//!
//! After each step, compiled interval arithmetic bounds their functions over the whole of it, in all lanes
//! at once. Only a lane whose bounds reach out of a cell is searched for a root.

use std::sync::Arc;

use kinetra_expr::{Enclosure, Graph, Node, Variation};
use kinetra_kernel::{Backend, Kernel, Lanes, Mask, Program};
use kinetra_model::{Equations, Layout};
use kinetra_solve::{Cell, RootFunctions, RootSearch, Stepper};

use super::code::Code;
use super::pieces::Span;
use super::readout::{Readout, place};
use super::run::Run;
use super::sampler::Sampler;
use crate::engine::COINCIDENCE;

pub(super) struct WatchCode {
    /// The switch of each function. The margins of the slides follow.
    switches: Vec<usize>,
    functions: Arc<Readout>,
    /// Like the program of the functions, with a lower and an upper bound for each input and output.
    bounds: Arc<Program>,
}

impl WatchCode {
    pub fn new(equations: &mut Equations, layout: &Layout) -> Option<Self> {
        let switches =
            (0..equations.switches.len()).filter(|&it| equations.switches[it].schedule.is_none()).collect();
        Self::of_switches(equations, layout, switches)
    }

    pub fn of_switches(equations: &mut Equations, layout: &Layout, switches: Vec<usize>) -> Option<Self> {
        let functions = switches.iter().map(|&switch| equations.switches[switch].function);
        let functions: Vec<Node> = functions.chain(equations.slide_margins.iter().copied()).collect();
        functions.first()?;

        // The bounds of a slot are inputs past the last slot.
        let bound = |graph: &mut Graph, slot: usize, side| {
            graph.input(layout.slot_count() + 2 * slot + side, Variation::STATE)
        };
        let of_slot = |graph: &mut Graph, slot| Enclosure {
            lower: bound(graph, slot, 0),
            upper: bound(graph, slot, 1),
        };
        let bounds: Vec<Node> =
            equations.graph.enclose(&functions, of_slot).iter().flat_map(|it| [it.lower, it.upper]).collect();
        let (functions, bounds) =
            Readout::with_more(&equations.graph, &functions, layout, |stages, components| {
                stages.varying(&equations.graph, &bounds, |input| {
                    let (slot, side) = ((input - layout.slot_count()) / 2, (input - layout.slot_count()) % 2);
                    let (buffer, index) = place(layout, components, slot);
                    (buffer, 2 * index + side)
                })
            });
        Some(Self { switches, functions: Arc::new(functions), bounds })
    }
}

pub(super) struct Watch<L: Lanes> {
    switches: Vec<usize>,
    sampler: Sampler<L>,
    kernel: Kernel<L>,
    /// These four hold a lower and an upper end for each thing.
    component_bounds: Vec<L>,
    clock_bounds: Vec<L>,
    bounds: Vec<L>,
    cells: Vec<L>,
    /// The hull of the bounds since the lane was loaded, likewise.
    hulls: Vec<L>,
    search: RootSearch,
}

impl<L: Lanes> Watch<L> {
    pub fn new(code: &Code, backend: Backend) -> Option<Self> {
        Some(Self::with_code(code.watch.as_ref()?, code, backend))
    }

    pub fn with_code(
        WatchCode { switches, functions, bounds }: &WatchCode,
        code: &Code,
        backend: Backend,
    ) -> Self {
        let zeros = |length| vec![L::splat(0.0); length];
        Self {
            switches: switches.clone(),
            sampler: Sampler::new(functions.clone(), code, backend),
            kernel: Kernel::new(bounds, backend),
            component_bounds: zeros(2 * functions.components.len()),
            clock_bounds: zeros(2 + 2 * code.layout.lookups.len()),
            bounds: zeros(bounds.output_len()),
            cells: zeros(bounds.output_len()),
            hulls: zeros(bounds.output_len()),
            search: RootSearch::default(),
        }
    }

    pub fn load(&mut self, lane: usize, run: &mut Run) {
        self.sampler.load(lane, run);
        for (index, value) in run.read(&self.sampler.readout).to_vec().into_iter().enumerate() {
            let of_margin = Cell { lower: value.min(0.0), ..Cell::EVERYTHING };
            let cell = self.switches.get(index).map_or(of_margin, |&switch| run.cell(switch, value));
            for (side, end) in [cell.lower, cell.upper].into_iter().enumerate() {
                self.cells[2 * index + side].set_lane(lane, end);
                self.hulls[2 * index + side].set_lane(lane, value);
            }
        }
    }

    /// Returns those of the `stepped` lanes in which a function may have left its cell.
    #[inline(always)]
    pub fn suspects(
        &mut self,
        stepper: &Stepper<L>,
        span: &Span<L>,
        stepped: L::Mask,
        past: &mut Option<&mut Run>,
    ) -> L::Mask {
        self.sampler.interpolate(stepper);
        self.enclose(span, [0.0, 1.0], past);
        let mut is_inside = L::Mask::splat(true);
        for (bounds, cell) in self.bounds.as_chunks::<2>().0.iter().zip(self.cells.as_chunks::<2>().0) {
            is_inside &= bounds[0].ge(cell[0]) & bounds[1].le(cell[1]);
        }
        self.widen_hulls(stepped & is_inside);
        stepped & !is_inside
    }

    #[inline(always)]
    fn widen_hulls(&mut self, lanes: L::Mask) {
        for (&[lower, upper], hull) in
            self.bounds.as_chunks::<2>().0.iter().zip(self.hulls.as_chunks_mut::<2>().0)
        {
            *hull = [
                L::select(lanes, lower.min(hull[0]), hull[0]),
                L::select(lanes, upper.max(hull[1]), hull[1]),
            ];
        }
    }

    #[inline(always)]
    fn enclose(&mut self, span: &Span<L>, stretch: [f64; 2], past: &mut Option<&mut Run>) {
        let (from, to) = (L::splat(stretch[0]), L::splat(stretch[1]));
        for (bounds, polynomial) in
            self.component_bounds.as_chunks_mut::<2>().0.iter_mut().zip(&self.sampler.polynomials)
        {
            *bounds = polynomial.bounds(from, to).into();
        }
        (self.clock_bounds[0], self.clock_bounds[1]) = (span.time_at(from), span.time_at(to));
        if let Some(run) = past {
            self.enclose_lookups(span, stretch, run);
        }
        self.kernel
            .run([&self.sampler.constants, &self.component_bounds, &self.clock_bounds], &mut self.bounds);
    }

    #[inline(never)]
    fn enclose_lookups(&mut self, span: &Span<L>, stretch: [f64; 2], run: &mut Run) {
        let polynomials: Vec<_> =
            self.sampler.polynomials.iter().map(|polynomial| polynomial.lane(0)).collect();
        let ends = run
            .lookup_bounds(span.lane(0), &polynomials, stretch)
            .into_iter()
            .flat_map(|it| [it.lower, it.upper]);
        self.clock_bounds[2..].iter_mut().zip(ends).for_each(|(bound, end)| bound.set_lane(0, end));
    }

    fn cells_of(&self, lane: usize) -> Vec<Cell> {
        self.cells
            .chunks(2)
            .map(|cell| Cell { lower: cell[0].lane(lane), upper: cell[1].lane(lane) })
            .collect()
    }

    /// The fraction of the step at which a function first leaves its cell in `lane`.
    #[inline(never)]
    pub fn first_exit(&mut self, lane: usize, span: &Span<L>, past: &mut Option<&mut Run>) -> Option<f64> {
        let (cells, mut search, Span { start, size, .. }) =
            (self.cells_of(lane), std::mem::take(&mut self.search), span.lane(lane));
        let exit = search.first_exit(&mut InLane { watch: self, lane, span, past }, &cells, start / size);
        self.search = search;
        L::vectorize(
            #[inline(always)]
            || {
                self.enclose(span, [0.0, exit.unwrap_or(1.0)], past);
                self.widen_hulls(L::Mask::from_bits(1 << lane));
            },
        );
        exit
    }

    /// For each function, the side to which it has left its cell at `fraction` or does within rounding, or 0.
    pub fn crossings(
        &mut self,
        lane: usize,
        span: &Span<L>,
        fraction: f64,
        past: &mut Option<&mut Run>,
    ) -> Vec<f64> {
        let (cells, Span { origin, start, size }) = (self.cells_of(lane), span.lane(lane));
        let rounding = (COINCIDENCE * ((origin.abs() + start) / size + fraction)).min(1.0);
        let (mut values, mut sides) = (vec![0.0; cells.len()], vec![0.0; cells.len()]);
        for fraction in [fraction + rounding, fraction] {
            self.sampler.sample_lane(lane, span, fraction, past, &mut values);
            for ((side, cell), &value) in
                sides.iter_mut().zip(&cells).zip(&values).filter(|((_, cell), value)| cell.excludes(**value))
            {
                *side = if value > cell.upper { 1.0 } else { -1.0 };
            }
        }
        sides
    }

    /// Tells `run`, which has stopped, of its `crossings`.
    pub fn report(&self, lane: usize, crossings: &[f64], run: &mut Run) {
        for (index, &side) in crossings.iter().enumerate() {
            match self.switches.get(index) {
                Some(&switch) => {
                    let range = self.hulls[2 * index + 1].lane(lane) - self.hulls[2 * index].lane(lane);
                    run.latches[switch].excursion = run.latches[switch].excursion.max(range);
                    if side != 0.0 {
                        run.cross(switch, side);
                        run.count_dither(switch);
                    }
                }
                None if side != 0.0 => {
                    let margin = index - self.switches.len();
                    run.cross(
                        run.code.slides[margin / 2].switch,
                        if margin.is_multiple_of(2) { -1.0 } else { 1.0 },
                    );
                }
                None => {}
            }
        }
    }
}

struct InLane<'a, 'r, 'p, L: Lanes> {
    watch: &'a mut Watch<L>,
    lane: usize,
    span: &'a Span<L>,
    past: &'a mut Option<&'r mut Run<'p>>,
}

impl<L: Lanes> RootFunctions for InLane<'_, '_, '_, L> {
    fn values(&mut self, fraction: f64, values: &mut [f64]) {
        self.watch.sampler.sample_lane(self.lane, self.span, fraction, self.past, values);
    }

    fn bounds(&mut self, from: f64, to: f64, bounds: &mut [Cell]) {
        L::vectorize(
            #[inline(always)]
            || self.watch.enclose(self.span, [from, to], self.past),
        );
        for (bounds, ends) in bounds.iter_mut().zip(self.watch.bounds.chunks(2)) {
            *bounds = Cell { lower: ends[0].lane(self.lane), upper: ends[1].lane(self.lane) };
        }
    }
}
