//! PEtab problems that are read and written, against closed forms and public data.

mod faults;
mod version1;
mod version2;
mod writing;

use std::fs;

use kinetra_fit::{Evaluation, Objective, Order, Problem};
use kinetra_sim::{Result, Settings};
use tempfile::TempDir;

use crate::shorthand::{assert_close, sbml};

const INDEX_OF_V1: &str = "format_version: 1
parameter_file: parameters.tsv
problems:
- sbml_files: [model.xml]
  condition_files: [conditions.tsv]
  observable_files: [observables.tsv]
  measurement_files: [measurements.tsv]
";

const INDEX_OF_V2: &str = "format_version: 2.0.0
model_files:
  first: {language: sbml, location: model.xml}
parameter_files: [parameters.tsv]
condition_files: [conditions.tsv]
experiment_files: [experiments.tsv]
observable_files: [observables.tsv]
measurement_files: [measurements.tsv]
mapping_files: [mappings.tsv]
";

/// The files of a problem. At first, `x` grows from 1 at the rate `k`, which is 2, and is seen at the time 1.
struct Files(TempDir);

impl Files {
    fn common(index: &str) -> Self {
        let files = Self(tempfile::tempdir().unwrap()).file("problem.yaml", index);
        files.model("k = 7; x = 1; x' = k").observing("x")
    }

    fn of_v1() -> Self {
        Self::common(INDEX_OF_V1)
            .table(
                "parameters",
                "parameterId|parameterScale|lowerBound|upperBound|nominalValue|estimate / k|lin|0|9|2|1",
            )
            .table("conditions", "conditionId / c")
            .table("measurements", "observableId|simulationConditionId|time|measurement / y|c|1|1")
    }

    fn of_v2() -> Self {
        Self::common(INDEX_OF_V2)
            .parameters("k|0|9|2|true")
            .conditions("")
            .experiments("e|0|")
            .table("mappings", "petabEntityId|modelEntityId")
            .measured_at("1")
    }

    fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn model(self, text: &str) -> Self {
        self.file("model.xml", sbml(text))
    }

    /// `|` separates the cells, and ` / ` the rows.
    fn table(self, name: &str, text: &str) -> Self {
        self.file(&format!("{name}.tsv"), text.replace('|', "\t").replace(" / ", "\n"))
    }

    fn observing(self, formula: &str) -> Self {
        self.table("observables", &format!("observableId|observableFormula|noiseFormula / y|{formula}|1"))
    }

    fn parameters(self, rows: &str) -> Self {
        let header =
            "parameterId|lowerBound|upperBound|nominalValue|estimate|priorDistribution|priorParameters";
        self.table("parameters", &format!("{header} / {rows}"))
    }

    fn conditions(self, rows: &str) -> Self {
        self.table("conditions", &format!("conditionId|targetId|targetValue / {rows}"))
    }

    fn experiments(self, rows: &str) -> Self {
        self.table("experiments", &format!("experimentId|time|conditionId / {rows}"))
    }

    fn measured_at(self, times: &str) -> Self {
        let rows: String = times.split(' ').map(|time| format!(" / y|e|{time}|1")).collect();
        self.table("measurements", &format!("observableId|experimentId|time|measurement{rows}"))
    }

    fn read(&self) -> Result<Problem> {
        Problem::from_petab(self.0.path().join("problem.yaml"))
    }

    /// Checks the simulations of the problem, and that it survives being written.
    #[track_caller]
    fn gives(&self, expected: &[f64]) -> Problem {
        let problem = self.read().unwrap();
        assert_close(&evaluate(&problem).simulations, expected);
        round_trip(&problem);
        problem
    }

    #[track_caller]
    fn fails_with(&self, parts: &[&str]) {
        assert_fails(self.read(), parts);
    }
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, parts: &[&str]) {
    let Err(error) = outcome else { panic!("no error with {parts:?}") };
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

#[track_caller]
pub fn evaluate(problem: &Problem) -> Evaluation {
    let objective = Objective::new(problem, &Settings::default()).unwrap();
    objective.evaluate(&objective.nominal_values(), Order::Value, &|| false).unwrap()
}

/// The problem after it was written and read again, which must have kept its likelihood.
#[track_caller]
pub fn round_trip(problem: &Problem) -> Problem {
    let folder = tempfile::tempdir().unwrap();
    let restored = Problem::from_petab(problem.to_petab(folder.path()).unwrap()).unwrap();
    let [before, after] = [problem, &restored].map(evaluate);
    assert_close(&after.simulations, &before.simulations);
    assert_close(&[after.llh, after.chi2], &[before.llh, before.chi2]);
    restored
}
