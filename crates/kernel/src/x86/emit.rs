//! Chooses the machine instructions for each instruction of a program.

use std::cmp::Reverse;

use super::assembler::{Assembler, General, Register, Source};
use super::layout::Layout;
use super::opcode::{Addend, CONDITION_MASK, Opcode};
use super::registers::Registers;
use super::{Target, calls};
use crate::math::Function;
use crate::native::Image;
use crate::program::{Comparison, Instruction, Operation};
use crate::{Program, Value};

/// Saved around a call. With the return address, their odd number aligns the stack.
const SAVED: [General; 7] =
    [General::Rax, General::Rcx, General::Rdx, General::Rsi, General::Rdi, General::R8, General::R9];

pub(super) fn emit(program: &Program, target: Target) -> Option<Image> {
    let layout = Layout::new(program, target)?;
    let pool = layout.constant_pool(program);
    let entry = pool.len();
    let mut assembler = Assembler::new(target, pool);
    assembler.bytes.reserve(12 * program.len());
    layout.set_bases(&mut assembler);

    let mut emitter =
        Emitter { target, registers: Registers::new(program, &layout, target), layout, assembler };
    for instruction in &program.instructions {
        emitter.instruction(instruction);
    }
    emitter.assembler.zero_upper_halves();
    emitter.assembler.ret();
    let scratch_len = emitter.registers.scratch_len as usize;
    Some(Image { bytes: emitter.assembler.bytes, entry, scratch_len, own_addresses: Vec::new() })
}

struct Emitter {
    target: Target,
    layout: Layout,
    registers: Registers,
    assembler: Assembler,
}

impl Emitter {
    fn instruction(&mut self, instruction: &Instruction) {
        self.registers.begin(instruction);
        let mut computed = None;
        match *instruction {
            Instruction::Compute { result, operation, operands } => {
                computed = Some((result, self.compute(operation, operands)));
            }
            Instruction::Store { index, value } => {
                let register = self.load(value);
                self.assembler.store(self.layout.output.at(index), register);
                self.registers.stored(value, self.layout.output.at(index));
            }
            Instruction::Argument { slot, value } => {
                let register = self.load(value);
                self.assembler.store(self.layout.scratch.at(slot), register);
            }
            Instruction::Call { function, start, end } => self.call(function, start, end),
        }
        self.registers.end(instruction, computed);
    }

    /// Returns the register of the result, as do the functions for each kind of operation.
    fn compute(&mut self, operation: Operation, operands: [Value; 4]) -> Register {
        let [a, b, c, _] = operands;
        match operation {
            Operation::Sqrt => self.unary(Opcode::SQRT, a),
            Operation::Floor => self.unary(Opcode::FLOOR, a),
            Operation::Add => self.commutative(Opcode::ADD, a, b),
            Operation::Mul => self.commutative(Opcode::MUL, a, b),
            Operation::Sub => self.binary(Opcode::SUB, a, b),
            Operation::Div => self.binary(Opcode::DIV, a, b),
            Operation::Min => self.binary(Opcode::MIN, a, b),
            Operation::Max => self.binary(Opcode::MAX, a, b),
            Operation::AndBits => self.bitwise(Opcode::AND, a, b),
            Operation::XorBits => self.bitwise(Opcode::XOR, a, b),
            Operation::MulAdd => self.fused(Opcode::MUL_ADD, a, b, c),
            Operation::MulSub => self.fused(Opcode::MUL_SUB, a, b, c),
            Operation::NegMulAdd => self.fused(Opcode::NEG_MUL_ADD, a, b, c),
            Operation::Select(comparison) => self.select(comparison, operands),
        }
    }

    fn unary(&mut self, opcode: Opcode, a: Value) -> Register {
        let operand = self.load(a);
        let result = self.registers.destination(&[a], &mut self.assembler);
        // The scalar forms copy the upper lane of a second operand. This one adds no dependency.
        let second = if self.target.width == 1 { operand } else { 0 };
        self.assembler.vector(opcode, result, second, Source::Register(operand));
        result
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Register {
        let second = self.load(a);
        let result = self.registers.destination(&[a, b], &mut self.assembler);
        self.assembler.vector(opcode, result, second, self.registers.source(b));
        result
    }

    fn commutative(&mut self, opcode: Opcode, a: Value, b: Value) -> Register {
        if self.rather_in_register(a, b) { self.binary(opcode, a, b) } else { self.binary(opcode, b, a) }
    }

    fn bitwise(&mut self, opcode: Opcode, a: Value, bits: Value) -> Register {
        if self.target.width == 1 {
            // A memory operand would be two doubles long.
            self.load(bits);
        }
        self.binary(opcode, a, bits)
    }

    /// `a * b + c` up to signs. The instruction overwrites one of the three.
    fn fused(&mut self, opcode: Opcode, a: Value, b: Value, c: Value) -> Register {
        let (a, b) = if self.overwrite_cost(a) <= self.overwrite_cost(b) { (a, b) } else { (b, a) };
        let (addend, first, second, last) = if self.overwrite_cost(c) <= self.overwrite_cost(a) {
            let (second, last) = if self.rather_in_register(a, b) { (a, b) } else { (b, a) };
            (Addend::Destination, c, second, last)
        } else if self.rather_in_register(b, c) {
            (Addend::Third, a, b, c)
        } else {
            (Addend::Second, a, c, b)
        };
        let second = self.load(second);
        let result = self.registers.expiring(first).unwrap_or_else(|| {
            let copy = self.registers.vacant(&mut self.assembler);
            self.assembler.load(copy, self.registers.source(first));
            copy
        });
        self.assembler.vector(opcode.with_addend(addend), result, second, self.registers.source(last));
        result
    }

    fn select(&mut self, comparison: Comparison, operands: [Value; 4]) -> Register {
        let [a, b, if_true, if_false] = operands;
        let [a, if_true, if_false] = [a, if_true, if_false].map(|value| self.load(value));
        let result = self.registers.vacant(&mut self.assembler);
        let (compare, condition, blend) = if self.target.avx512 {
            (Opcode::compare(comparison).evex(), CONDITION_MASK, Opcode::BLEND_BY_MASK)
        } else {
            (Opcode::compare(comparison), result, Opcode::blend_by_sign(result))
        };
        self.assembler.vector(compare, condition, a, self.registers.source(b));
        self.assembler.vector(blend, result, if_false, Source::Register(if_true));
        result
    }

    fn call(&mut self, function: Function, start: u32, end: u32) {
        self.registers.evict_all(&mut self.assembler);
        self.assembler.zero_upper_halves();
        for register in SAVED {
            self.assembler.push(register);
        }
        self.assembler.lea(General::Rdi, self.layout.scratch.at(start));
        self.assembler.set(General::Rsi, (end - start).into());
        if let Function::Library(function) = function {
            self.assembler.set(General::Rdx, function as u64);
        }
        self.assembler.set(General::Rax, calls::address(function, self.target.width) as u64);
        self.assembler.call_rax();
        for register in SAVED.into_iter().rev() {
            self.assembler.pop(register);
        }
    }

    fn load(&mut self, value: Value) -> Register {
        self.registers.load(value, &mut self.assembler)
    }

    /// Only one operand can stay in memory. Is it better for that to be `b`?
    fn rather_in_register(&self, a: Value, b: Value) -> bool {
        let rank = |value| (!self.registers.is_loaded(value), self.registers.next_use(value));
        rank(a) <= rank(b)
    }

    /// Best is a register that is no longer needed, then a load of what is needed last, then a copy.
    fn overwrite_cost(&self, value: Value) -> impl Ord + use<> {
        let registers = &self.registers;
        (registers.expiring(value).is_none(), registers.is_loaded(value), Reverse(registers.next_use(value)))
    }
}
