//! `kinetra demo`: a first result without a model of one's own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, Parser};
use kinetra_sim::write_atomically;

use super::simulate::Simulate;
use super::{console, folder, wrong_usage};
use crate::{Interrupt, Result, resources};

const DEFAULT_FOLDER: &str = "kinetra-demo";
const MODEL: &str = "pbpk.xml";
const PLASMA: &str = "[plasma_drug]";

const EXPERIMENT: &str = include_str!("../../../../python/kinetra/resources/pbpk.sedml");

const EXAMPLES: [(&str, &str, &str); 4] = [
    (MODEL, resources::PBPK, "the model"),
    ("oscillator.xml", resources::OSCILLATOR, "a second model to try"),
    ("gene.xml", resources::GENE, "a model of few molecules, for --method ssa"),
    ("pbpk.sedml", EXPERIMENT, "an experiment, for `kinetra run pbpk.sedml`"),
];

macro_rules! problem_files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../python/kinetra/resources/pbpk_fit/", $name)))),*]
    };
}

const PROBLEM_FOLDER: &str = "pbpk_fit";
const PROBLEM: [(&str, &str); 6] = problem_files!(
    "problem.yaml",
    "conditions.tsv",
    "experiments.tsv",
    "observables.tsv",
    "parameters.tsv",
    "synthetic_measurements.tsv"
);

const OUTPUTS: [(&str, &str); 4] = [
    ("tablets.csv", "the table"),
    ("tablets.png", "the plot"),
    ("tablets.svg", "the plot, for print"),
    ("tablets.json", "the protocol, for --simulation"),
];

const PROTOCOL: [(&str, &str); 3] = [
    ("--end", "96h"),
    ("--dose", "oral_dose=100mg@0..60h/12h"),
    ("--select", "[plasma_drug],oral_dose,urine_drug,metabolized_drug"),
];

#[derive(Args)]
pub(super) struct Demo {
    /// A new or empty folder for the files [default: kinetra-demo, with a number if that is taken]
    folder: Option<PathBuf>,
}

/// The demo goes through the arguments of `simulate`, so that the command which it shows is the one it ran.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct SimulateLine {
    #[command(flatten)]
    simulate: Simulate,
}

impl Demo {
    pub fn run(&self, interrupt: &dyn Interrupt) -> Result<()> {
        let folder =
            folder::create(&self.folder.clone().unwrap_or_else(|| folder::first_free(DEFAULT_FOLDER)))?;
        let problem = folder::create(&folder.join(PROBLEM_FOLDER))?;
        let examples = EXAMPLES.map(|(name, text, _)| (folder.join(name), text));
        for (path, text) in examples.into_iter().chain(PROBLEM.map(|(name, text)| (problem.join(name), text)))
        {
            write_atomically(&path, |file| file.write_all(text.as_bytes()))?;
        }
        let table = SimulateLine::try_parse_from(arguments(&folder))
            .map_err(wrong_usage)?
            .simulate
            .run_once(interrupt)?;

        console::print(|out| {
            writeln!(out, "Simulated six tablets of 100 mg, one every 12 hours, in a whole-body model.")?;
            if let Some((time, peak)) = table.peak(PLASMA) {
                writeln!(out, "The drug in plasma peaks at {peak:.2} mg/l after {time:.1} hours.")?;
            }
            writeln!(out, "\nIn {}:", folder.display())?;
            for (name, role) in OUTPUTS.into_iter().chain(EXAMPLES.map(|(name, _, role)| (name, role))) {
                writeln!(out, "  {name:16}{role}")?;
            }
            writeln!(
                out,
                "  {PROBLEM_FOLDER:16}synthetic data, for `kinetra fit {PROBLEM_FOLDER}/problem.yaml`"
            )?;
            writeln!(out, "\nRun it yourself in that folder, and change it:\n  kinetra info {MODEL}")?;
            write!(out, "  kinetra simulate {MODEL} -o mine.png")?;
            PROTOCOL.iter().try_for_each(|(flag, value)| write!(out, " \\\n    {flag} '{value}'"))?;
            writeln!(out)
        })
    }
}

fn arguments(folder: &Path) -> Vec<OsString> {
    // The leading `.` keeps a folder whose name starts with `-` from being read as a flag.
    let path = |name| Path::new(".").join(folder).join(name).into_os_string();
    let protocol = PROTOCOL.into_iter().flat_map(|(flag, value)| [flag.into(), value.into()]);
    let outputs = OUTPUTS.into_iter().flat_map(|(name, _)| ["--output".into(), path(name)]);
    [path(MODEL)].into_iter().chain(protocol).chain(outputs).collect()
}
