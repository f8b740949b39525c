//! What `kinetra compare` checks before it needs Python. The tests of the Python package cover the rest.

use crate::shell::Shell;

#[test]
fn the_cargo_binary_names_the_python_package() {
    Shell::with_models().fails("compare --engines copasi decay.xml --end 1", 2, "needs the Python package");
}

#[test]
fn wrong_usage_is_named() {
    let shell = Shell::with_models();
    for (flags, message) in [
        ("--engines copasy", "a similar value exists: 'copasi'"),
        ("--engines native", "name a second engine"),
        ("--engines amici,native,amici", "names `amici` twice"),
        ("--tol-rel -1", "not negative"),
        ("--tol-abs nan", "not negative"),
        ("--plot out.pdf", "end the name in .png or .svg"),
        ("--plot nowhere/out.png", "does not exist"),
        ("--select time", "nothing to compare"),
        ("--set nobody=1", "`nobody`"),
        ("--atol nobody=1", "`nobody`"),
    ] {
        shell.fails(&format!("compare decay.xml --end 1 {flags}"), 2, message);
    }
}
