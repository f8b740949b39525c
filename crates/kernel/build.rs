//! Sets `cfg(cranelift)` where the manifest makes Cranelift a dependency.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(cranelift)");
    let has_cranelift = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
        Ok("aarch64" | "riscv64" | "s390x") => true,
        Ok("x86_64") => env::var_os("CARGO_FEATURE_CRANELIFT").is_some(),
        _ => false,
    };
    if has_cranelift {
        println!("cargo::rustc-cfg=cranelift");
    }
}
