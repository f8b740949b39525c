//! Translates a stretch of a program into the body of one function.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use rustc_hash::FxHashMap;

use super::calls;
use super::homes::{Homes, OUTPUT, Place, SCRATCH};
use super::linker::Body;
use crate::math::Function;
use crate::program::{Comparison, Instruction, Operation, Origin};
use crate::{Program, Value};

/// A value that is in memory anyway is loaded again after so many instructions without a use. Cranelift would
/// rather copy it to the stack.
const LONGEST_IDLE: usize = 24;

pub(super) fn translate(program: &Program, range: Range<usize>, homes: &mut Homes, body: Body<'_>) {
    let mut piece = Piece { program, homes, body, known: FxHashMap::default(), rest: range, last_call: 0 };
    while !piece.rest.is_empty() {
        piece.translate_next();
        piece.rest.start += 1;
    }
}

struct Piece<'a, 'f> {
    program: &'a Program,
    homes: &'a mut Homes,
    body: Body<'f>,
    /// What this piece has computed or loaded, with the position of its latest use.
    known: FxHashMap<Value, (ir::Value, usize)>,
    /// The positions of the instructions, from the present one on.
    rest: Range<usize>,
    last_call: usize,
}

impl Piece<'_, '_> {
    fn translate_next(&mut self) {
        let position = self.rest.start;
        let instruction = &self.program.instructions[position];
        match *instruction {
            Instruction::Compute { result, operation, operands } => {
                let computed = self.compute(operation, operands);
                self.known.insert(result, (computed, position));
                if self.homes.last_use(result) >= self.rest.end && !self.is_stored_next(result) {
                    let home = self.homes.spill(result);
                    self.store(home, result);
                }
            }
            Instruction::Store { index, value } => {
                self.store(Place { buffer: OUTPUT, index }, value);
                self.homes.note_output(value, index);
            }
            Instruction::Argument { slot, value } => {
                self.store(Place { buffer: SCRATCH, index: slot }, value)
            }
            Instruction::Call { ref function, start, end } => self.call(function, start..end),
        }
        for &operand in instruction.operands() {
            if self.homes.last_use(operand) == position {
                self.homes.release(operand);
            }
        }
    }

    fn is_stored_next(&self, result: Value) -> bool {
        let next = self.program.instructions[self.rest.clone()].get(1);
        matches!(next, Some(&Instruction::Store { value, .. }) if value == result)
    }

    fn compute(&mut self, operation: Operation, operands: [Value; 4]) -> ir::Value {
        let mut values = [self.read(operands[0]); 4];
        for position in 1..operation.arity() {
            values[position] = self.read(operands[position]);
        }
        let [a, b, c, d] = values;
        let cursor = &mut self.body.cursor;
        match operation {
            Operation::Sqrt => cursor.ins().sqrt(a),
            Operation::Floor => cursor.ins().floor(a),
            Operation::Add => cursor.ins().fadd(a, b),
            Operation::Sub => cursor.ins().fsub(a, b),
            Operation::Mul => cursor.ins().fmul(a, b),
            Operation::Div => cursor.ins().fdiv(a, b),
            Operation::AndBits => cursor.ins().band(a, b),
            Operation::XorBits => cursor.ins().bxor(a, b),
            Operation::MulAdd => cursor.ins().fma(a, b, c),
            Operation::MulSub => {
                let minus_c = cursor.ins().fneg(c);
                cursor.ins().fma(a, b, minus_c)
            }
            Operation::NegMulAdd => {
                let minus_a = cursor.ins().fneg(a);
                cursor.ins().fma(minus_a, b, c)
            }
            // `fmin` and `fmax` have other rules for NaN and for zeros of opposite signs.
            Operation::Min => self.select(Comparison::Lt, [a, b, a, b]),
            Operation::Max => self.select(Comparison::Lt, [b, a, a, b]),
            Operation::Select(comparison) => self.select(comparison, [a, b, c, d]),
        }
    }

    fn select(&mut self, comparison: Comparison, [a, b, if_true, if_false]: [ir::Value; 4]) -> ir::Value {
        let condition = match comparison {
            Comparison::Lt => FloatCC::LessThan,
            Comparison::Le => FloatCC::LessThanOrEqual,
            Comparison::Eq => FloatCC::Equal,
            Comparison::Ne => FloatCC::NotEqual,
        };
        let holds = self.body.cursor.ins().fcmp(condition, a, b);
        self.body.cursor.ins().select(holds, if_true, if_false)
    }

    /// The code keeps the address of `function`. That lies among the instructions of the program, which owns the
    /// code and never changes.
    fn call(&mut self, function: &Function, slots: Range<u32>) {
        let first = Place { buffer: SCRATCH, index: slots.start };
        let [apply, function, offset, len] = [
            (calls::apply as *const ()).expose_provenance() as i64,
            std::ptr::from_ref(function).expose_provenance() as i64,
            first.offset().into(),
            slots.len() as i64,
        ]
        .map(|number| self.body.cursor.ins().iconst(I64, number));
        let slots = self.body.cursor.ins().iadd(self.body.buffers[SCRATCH], offset);
        self.body.call_c(apply, &[function, slots, len]);
        self.last_call = self.rest.start;
    }

    fn read(&mut self, value: Value) -> ir::Value {
        let position = self.rest.start;
        let is_fresh = |used: usize| used >= self.last_call && position - used <= LONGEST_IDLE;
        let Body { cursor, buffers, .. } = &mut self.body;
        let read = match (self.known.get(&value), self.program.origins[value.index()], self.homes.of(value)) {
            (Some(&(known, used)), ..) if is_fresh(used) => known,
            (_, Origin::Constant(index), _) => cursor.ins().f64const(self.program.constants[index as usize]),
            (.., Some(home)) => {
                cursor.ins().load(F64, MemFlagsData::trusted(), buffers[home.buffer], home.offset())
            }
            (Some(&(known, _)), ..) => known,
            (None, ..) => unreachable!("a value that outlives its piece has a home"),
        };
        self.known.insert(value, (read, position));
        read
    }

    fn store(&mut self, place: Place, value: Value) {
        let (value, buffer) = (self.read(value), self.body.buffers[place.buffer]);
        self.body.cursor.ins().store(MemFlagsData::trusted(), value, buffer, place.offset());
    }
}
