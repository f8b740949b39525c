//! The interpreter: the portable back end, and the reference for the others.

use std::ops::Range;

use crate::Lanes;
use crate::math::Function;
use crate::program::{Comparison, INPUTS, Instruction, Operation, Origin, Program};

/// A program over a file of registers: first the call slots, then the constants, then inputs and
/// intermediate values, which give their register up at their last use.
///
/// Dispatch is what costs time, so the moves are kept apart in lists that need none.
#[derive(Default)]
pub(crate) struct Tape {
    loads: [Vec<Move>; INPUTS],
    /// The last one has no call.
    stages: Vec<Stage>,
    stores: Vec<Move>,
    registers: usize,
}

#[derive(Default)]
struct Stage {
    steps: Vec<Step>,
    arguments: Vec<Move>,
    call: Option<(Function, Range<usize>)>,
}

struct Step {
    to: u32,
    operation: Operation,
    operands: [u32; 4],
}

struct Move {
    to: u32,
    from: u32,
}

impl Tape {
    pub(crate) fn new(program: &Program) -> Self {
        let mut tape = Self { registers: program.call_slots + program.constants.len(), ..Self::default() };
        let mut assigned: Vec<_> =
            program.origins.iter().map(|&origin| tape.place(origin, program)).collect();
        let mut uses_left = vec![0u32; program.origins.len()];
        for operand in program.instructions.iter().flat_map(Instruction::operands) {
            uses_left[operand.index()] += 1;
        }

        let mut free = Vec::new();
        let mut stage = Stage::default();
        for instruction in &program.instructions {
            match *instruction {
                Instruction::Compute { result, operation, operands } => {
                    for value in instruction.operands() {
                        uses_left[value.index()] -= 1;
                        let reusable = !matches!(program.origins[value.index()], Origin::Constant(_));
                        if reusable && uses_left[value.index()] == 0 {
                            free.push(assigned[value.index()]);
                        }
                    }
                    let to = free.pop().unwrap_or_else(|| tape.new_register());
                    assigned[result.index()] = to;
                    stage.steps.push(Step {
                        to,
                        operation,
                        operands: operands.map(|value| assigned[value.index()]),
                    });
                }
                // These moves happen later. Their use is never counted off, so the register stays taken.
                Instruction::Store { index, value } => {
                    tape.stores.push(Move { to: index, from: assigned[value.index()] })
                }
                Instruction::Argument { slot, value } => {
                    stage.arguments.push(Move { to: slot, from: assigned[value.index()] });
                }
                Instruction::Call { function, start, end } => {
                    stage.call = Some((function, start as usize..end as usize));
                    tape.stages.push(std::mem::take(&mut stage));
                }
            }
        }
        tape.stages.push(stage);
        tape
    }

    /// The register of a value that no step computes.
    fn place(&mut self, origin: Origin, program: &Program) -> u32 {
        match origin {
            Origin::Computed => 0,
            Origin::Slot(slot) => slot,
            Origin::Constant(index) => program.call_slots as u32 + index,
            Origin::Input { buffer, index } => {
                let to = self.new_register();
                self.loads[usize::from(buffer)].push(Move { to, from: index });
                to
            }
        }
    }

    fn new_register(&mut self) -> u32 {
        self.registers += 1;
        self.registers as u32 - 1
    }

    /// The registers for [`run`](Self::run), with the constants in place.
    pub(crate) fn registers<L: Lanes>(&self, program: &Program) -> Vec<L> {
        let mut registers = vec![L::splat(0.0); self.registers];
        for (register, &constant) in registers[program.call_slots..].iter_mut().zip(&program.constants) {
            *register = L::splat(constant);
        }
        registers
    }

    #[inline(always)]
    pub(crate) fn run<L: Lanes>(&self, inputs: [&[L]; INPUTS], output: &mut [L], registers: &mut [L]) {
        for (loads, input) in self.loads.iter().zip(inputs) {
            copy(loads, input, registers);
        }
        for stage in &self.stages {
            for step in &stage.steps {
                registers[step.to as usize] = compute(step.operation, &step.operands, registers);
            }
            for argument in &stage.arguments {
                registers[argument.to as usize] = registers[argument.from as usize];
            }
            if let Some((function, slots)) = &stage.call {
                function.apply(&mut registers[slots.clone()]);
            }
        }
        copy(&self.stores, registers, output);
    }
}

#[inline(always)]
fn copy<L: Lanes>(moves: &[Move], source: &[L], destination: &mut [L]) {
    for &Move { to, from } in moves {
        destination[to as usize] = source[from as usize];
    }
}

#[inline(always)]
fn compute<L: Lanes>(operation: Operation, operands: &[u32; 4], registers: &[L]) -> L {
    let operand = |position: usize| registers[operands[position] as usize];
    let (a, b) = (operand(0), operand(1));
    match operation {
        Operation::Sqrt => a.sqrt(),
        Operation::Floor => a.floor(),
        Operation::Add => a + b,
        Operation::Sub => a - b,
        Operation::Mul => a * b,
        Operation::Div => a / b,
        Operation::Min => a.min(b),
        Operation::Max => a.max(b),
        Operation::AndBits => a.and_bits(b),
        Operation::XorBits => a.xor_bits(b),
        Operation::MulAdd => a.mul_add(b, operand(2)),
        Operation::MulSub => a.mul_add(b, -operand(2)),
        Operation::NegMulAdd => (-a).mul_add(b, operand(2)),
        Operation::Select(comparison) => {
            let holds = match comparison {
                Comparison::Lt => a.lt(b),
                Comparison::Le => a.le(b),
                Comparison::Eq => a.eq(b),
                Comparison::Ne => !a.eq(b),
            };
            L::select(holds, operand(2), operand(3))
        }
    }
}
