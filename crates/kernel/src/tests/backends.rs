//! All back ends and widths give the same bits.

use super::random::{Random, Shape};
use super::run_everywhere;

#[test]
fn random_programs_agree() {
    let (mut finite, mut all) = (0, 0);
    for seed in 0..300 {
        let mut random = Random::new(seed);
        let shape = random.shape();
        let outputs = run_everywhere(random.program(shape), &random.cases(shape)).concat();
        finite += outputs.iter().filter(|x| x.is_finite()).count();
        all += outputs.len();
    }
    assert!(2 * finite > all, "NaN would hide differences: only {finite} of {all} outputs are finite");
}

#[test]
fn a_million_operations_need_little_stack() {
    let check = || {
        let mut random = Random::new(0);
        let shape = Shape { operations: 1_400_000, input_len: 5_000, window: 200, calls: true };
        let program = random.program(shape);
        assert!(program.len() > 1_000_000, "{program:?}");
        run_everywhere(program, &random.cases(shape)[..2]);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

#[cfg(all(target_os = "linux", any(cranelift, target_arch = "x86_64")))]
#[test]
fn code_is_not_writable_and_is_freed_when_dropped() {
    use crate::native::{Code, Image};

    const LEN: usize = 1 << 20;
    let if_executable = |line: &str| {
        let mut fields = line.split(' ');
        let ((start, end), permissions) = (fields.next()?.split_once('-')?, fields.next()?);
        let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).unwrap());
        permissions.contains('x').then_some((start..end, permissions.contains('w')))
    };
    let image = Image { bytes: vec![0; LEN], ..Image::default() };
    for _ in 0..300 {
        Code::map(&image).unwrap();
    }
    let code = Code::map(&image).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let mappings: Vec<_> = maps.lines().filter_map(if_executable).collect();
    let (_, is_writable) = mappings.iter().find(|(range, _)| range.contains(&(code.entry as usize))).unwrap();
    assert!(!is_writable);
    // The rest is this executable and the code of other tests.
    assert!(mappings.iter().map(|(range, _)| range.len()).sum::<usize>() < 200 * LEN);
}
