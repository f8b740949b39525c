//! Where in memory a value is found by a piece that did not compute it.

use crate::program::{INPUTS, Origin};
use crate::{Program, Value};

/// These are also positions among the arguments of an [`Entry`](crate::native::Entry).
pub(super) const OUTPUT: usize = INPUTS;
pub(super) const SCRATCH: usize = INPUTS + 1;

/// An element of an input, of the output or of the scratch memory.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) buffer: usize,
    pub(super) index: u32,
}

impl Place {
    pub(super) fn offset(self) -> i32 {
        self.index as i32 * size_of::<f64>() as i32
    }
}

pub(super) struct Homes {
    /// By value.
    places: Vec<Option<Place>>,
    /// By value, the position of the last instruction that reads it.
    last_uses: Vec<usize>,
    /// The scratch memory holds the slots of the calls, then spilled values.
    call_slots: u32,
    scratch_len: u32,
    vacant: Vec<u32>,
}

impl Homes {
    /// `None` if a buffer is too long for an offset.
    pub(super) fn new(program: &Program) -> Option<Self> {
        i32::try_from(program.longest_buffer() * size_of::<f64>()).ok()?;
        let places = program.origins.iter().map(|&origin| match origin {
            Origin::Computed | Origin::Constant(_) => None,
            Origin::Input { buffer, index } => Some(Place { buffer: buffer.into(), index }),
            Origin::Slot(index) => Some(Place { buffer: SCRATCH, index }),
        });
        let mut last_uses = vec![0; program.origins.len()];
        for (position, instruction) in program.instructions.iter().enumerate() {
            for operand in instruction.operands() {
                last_uses[operand.index()] = position;
            }
        }
        let call_slots = program.call_slots as u32;
        Some(Self {
            places: places.collect(),
            last_uses,
            call_slots,
            scratch_len: call_slots,
            vacant: Vec::new(),
        })
    }

    pub(super) fn of(&self, value: Value) -> Option<Place> {
        self.places[value.index()]
    }

    pub(super) fn last_use(&self, value: Value) -> usize {
        self.last_uses[value.index()]
    }

    pub(super) fn scratch_len(&self) -> usize {
        self.scratch_len as usize
    }

    /// An output is stored once, so it can serve as the home of its value.
    pub(super) fn note_output(&mut self, value: Value, index: u32) {
        self.places[value.index()].get_or_insert(Place { buffer: OUTPUT, index });
    }

    /// Gives the value a home in the scratch memory.
    pub(super) fn spill(&mut self, value: Value) -> Place {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.scratch_len += 1;
            self.scratch_len - 1
        });
        *self.places[value.index()].insert(Place { buffer: SCRATCH, index })
    }

    /// Frees the scratch memory of a value that will not be read again.
    pub(super) fn release(&mut self, value: Value) {
        let place = self.places[value.index()].take();
        let spilled = place.filter(|place| place.buffer == SCRATCH && place.index >= self.call_slots);
        self.vacant.extend(spilled.map(|place| place.index));
    }
}
