//! An empty folder in which commands run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub struct Shell(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    /// A folder with the example models and `decay.xml`, in which `S = 100 mg * exp(-0.01 * minutes)`.
    pub fn with_models() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        shell.write("decay.xml", include_str!("decay.xml"));
        shell.write("pbpk.xml", kinetra::resources::PBPK);
        shell.write("oscillator.xml", kinetra::resources::OSCILLATOR);
        shell.write("gene.xml", kinetra::resources::GENE);
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kinetra"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }

    /// The standard output of a command that succeeds without a warning.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""), "kinetra {arguments}");
        outcome.stdout
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, message: &str) {
        let Outcome { status: actual, stdout, stderr } = self.run(arguments);
        assert_eq!((actual, stdout.as_str()), (Some(status), ""), "kinetra {arguments}: {stderr}");
        assert!(stderr.contains(message), "kinetra {arguments}: {stderr}");
    }
}

/// The rows of a CSV below its header.
pub fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[track_caller]
pub fn assert_rows<const N: usize>(csv: &str, expected: &[[f64; N]]) {
    let (actual, expected) = (rows(csv).concat(), expected.concat());
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-7 * b.abs();
    assert!(
        actual.len() == expected.len() && actual.iter().zip(&expected).all(is_close),
        "{csv}{expected:?}"
    );
}
