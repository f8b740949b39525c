//! The encodings against a disassembler, and the targets that this processor would not choose.

use std::sync::Arc;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions, NumberBase};

use super::assembler::{Address, Assembler, General, Source};
use super::opcode::{Addend, CONDITION_MASK, Opcode};
use super::{Target, compile};
use crate::program::Comparison;
use crate::tests::random::Random;
use crate::tests::{assert_same, run, run_code};
use crate::{Backend, Builder};

const SCALAR: Target = Target { width: 1, avx512: false };
const SCALAR_32: Target = Target { width: 1, avx512: true };
const YMM: Target = Target { width: 4, avx512: false };
const YMM_32: Target = Target { width: 4, avx512: true };
const ZMM: Target = Target { width: 8, avx512: true };
const TARGETS: [Target; 5] = [SCALAR, SCALAR_32, YMM, YMM_32, ZMM];

/// Returns the number of bytes.
#[track_caller]
fn check(target: Target, write: impl FnOnce(&mut Assembler), expected: &str) -> usize {
    let mut assembler = Assembler::new(target, Vec::new());
    write(&mut assembler);
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_number_base(NumberBase::Decimal);
    formatter.options_mut().set_memory_size_options(MemorySizeOptions::Never);
    let lines = Decoder::new(64, &assembler.bytes, DecoderOptions::NONE).into_iter().map(|instruction| {
        let mut line = String::new();
        formatter.format(&instruction, &mut line);
        line
    });
    assert_eq!(lines.collect::<Vec<_>>().join("; "), expected, "{target:?}");
    assembler.bytes.len()
}

fn at(base: General, offset: i32) -> Address {
    Address { base, offset, broadcast: false }
}

#[test]
fn arithmetic_is_encoded_for_all_operands() {
    let opcodes = [
        (Opcode::ADD, "vadd"),
        (Opcode::SUB, "vsub"),
        (Opcode::MUL, "vmul"),
        (Opcode::DIV, "vdiv"),
        (Opcode::MIN, "vmin"),
        (Opcode::MAX, "vmax"),
        (Opcode::MUL_ADD.with_addend(Addend::Destination), "vfmadd231"),
        (Opcode::MUL_SUB.with_addend(Addend::Second), "vfmsub132"),
        (Opcode::NEG_MUL_ADD.with_addend(Addend::Third), "vfnmadd213"),
    ];
    let bases = [General::Rax, General::Rcx, General::Rdx, General::Rsi, General::Rdi, General::R9];
    let mut random = Random::new(0);
    for target in TARGETS {
        let (suffix, r) = [("sd", "xmm"), ("pd", "ymm"), ("pd", "zmm")][target.width / 4];
        for (opcode, name) in opcodes.into_iter().cycle().take(5_000) {
            let [a, b, c] = [(); 3].map(|()| random.below(if target.avx512 { 32 } else { 16 }) as u8);
            let start = format!("{name}{suffix} {r}{a},{r}{b}");
            check(target, |code| code.vector(opcode, a, b, Source::Register(c)), &format!("{start},{r}{c}"));

            let base = bases[random.below(bases.len())];
            let offset = (random.below(300) as i32 - 150) * target.bytes() as i32;
            let text = if offset == 0 {
                format!("{start},[{base:?}]")
            } else {
                format!("{start},[{base:?}{offset:+}]")
            };
            check(
                target,
                |code| code.vector(opcode, a, b, Source::Memory(at(base, offset))),
                &text.to_lowercase(),
            );
        }
    }
}

#[test]
fn the_other_vector_instructions_are_encoded() {
    let cases = [
        (SCALAR, Opcode::SQRT, [1, 9, 9], "vsqrtsd xmm1,xmm9,xmm9"),
        (ZMM, Opcode::SQRT, [1, 0, 25], "vsqrtpd zmm1,zmm25"),
        (SCALAR, Opcode::FLOOR, [1, 2, 2], "vroundsd xmm1,xmm2,xmm2,9"),
        (SCALAR_32, Opcode::FLOOR, [17, 2, 2], "vrndscalesd xmm17,xmm2,xmm2,9"),
        (YMM, Opcode::FLOOR, [1, 0, 2], "vroundpd ymm1,ymm2,9"),
        (ZMM, Opcode::FLOOR, [1, 0, 2], "vrndscalepd zmm1,zmm2,9"),
        (SCALAR, Opcode::AND, [1, 2, 3], "vandpd xmm1,xmm2,xmm3"),
        (YMM_32, Opcode::XOR, [1, 18, 3], "vxorpd ymm1,ymm18,ymm3"),
        (SCALAR_32, Opcode::MOVE, [30, 0, 3], "vmovapd xmm30,xmm3"),
        (SCALAR, Opcode::compare(Comparison::Lt), [1, 2, 3], "vcmplt_oqsd xmm1,xmm2,xmm3"),
        (YMM, Opcode::compare(Comparison::Ne), [1, 2, 3], "vcmpneqpd ymm1,ymm2,ymm3"),
        (SCALAR_32, Opcode::compare(Comparison::Eq).evex(), [CONDITION_MASK, 2, 3], "vcmpeqsd k1,xmm2,xmm3"),
        (ZMM, Opcode::compare(Comparison::Le).evex(), [CONDITION_MASK, 2, 3], "vcmple_oqpd k1,zmm2,zmm3"),
        (YMM, Opcode::blend_by_sign(12), [1, 2, 3], "vblendvpd ymm1,ymm2,ymm3,ymm12"),
        (SCALAR_32, Opcode::BLEND_BY_MASK, [1, 2, 3], "vblendmpd xmm1{k1},xmm2,xmm3"),
    ];
    for (target, opcode, [a, b, c], text) in cases {
        check(target, |code| code.vector(opcode, a, b, Source::Register(c)), text);
    }
    let constant = Source::Memory(Address { broadcast: true, ..at(General::R9, -24) });
    check(ZMM, |code| code.load(20, constant), "vbroadcastsd zmm20,[r9-24]");
    check(ZMM, |code| code.vector(Opcode::MUL, 1, 2, constant), "vmulpd zmm1,zmm2,[r9-24]{1to8}");
}

#[test]
fn the_shortest_displacement_is_chosen() {
    let store = |offset| move |code: &mut Assembler| code.store(at(General::Rcx, offset), 1);
    assert_eq!(check(SCALAR_32, store(0), "vmovsd [rcx],xmm1"), 4);
    assert_eq!(check(SCALAR_32, store(120), "vmovsd [rcx+120],xmm1"), 5);
    assert_eq!(check(SCALAR_32, store(1016), "vmovsd [rcx+1016],xmm1"), 7);
    assert_eq!(check(SCALAR_32, store(1024), "vmovsd [rcx+1024],xmm1"), 8);
    assert_eq!(check(SCALAR, store(1016), "vmovsd [rcx+1016],xmm1"), 8);
    assert_eq!(check(ZMM, store(-8192), "vmovupd [rcx-8192],zmm1"), 7);
}

#[test]
fn general_instructions_are_encoded() {
    let write = |code: &mut Assembler| {
        code.lea_relative(General::R9, 640);
        code.lea(General::Rax, at(General::R8, 1024));
        code.push(General::R9);
        code.set(General::Rsi, 6);
        code.set(General::Rax, 1 << 32);
        code.call_rax();
        code.pop(General::Rdi);
        code.zero_upper_halves();
        code.ret();
    };
    let expected = "lea r9,[640]; lea rax,[r8+1024]; push r9; mov esi,6; mov rax,4294967296; call rax; \
                    pop rdi; vzeroupper; ret";
    check(YMM, write, expected);
}

#[test]
fn a_buffer_beyond_the_displacements_is_declined() {
    let mut builder = Builder::default();
    let one = builder.constant(1.0);
    builder.store(0, one);
    let mut program = builder.finish();
    assert!(compile(&program, ZMM).is_some());
    program.input_lens[1] = 1 << 25;
    assert!(compile(&program, ZMM).is_none());
}

#[test]
fn every_target_agrees_with_the_tape() {
    let mut most_spills = 0;
    for seed in 1000..1300 {
        let mut random = Random::new(seed);
        let shape = random.shape();
        let (program, cases) = (Arc::new(random.program(shape)), random.cases(shape));
        let expected = run(&program, Backend::Tape, 1, &cases);
        for target in TARGETS {
            let code = compile(&program, target).unwrap();
            most_spills = most_spills.max(code.scratch_len - program.call_slots);
            if target.is_supported() {
                let outputs = run_code(&code, target.width, &cases, program.output_len());
                assert_same(&outputs, &expected, &format!("seed {seed}, {target:?}"));
            }
        }
    }
    assert!(most_spills > 100, "only {most_spills} values were ever spilled at once");
}
