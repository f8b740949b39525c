//! `kinetra run`, on the archives that `kinetra simulate` exports.

use kinetra::sedml::{self, Options};

use crate::shell::{Shell, assert_rows, rows};

/// A model of the parameter `x`, with these lists of rules and events.
fn model(lists: &str) -> String {
    format!(
        "<sbml xmlns='http://www.sbml.org/sbml/level3/version2/core' level='3' version='2'><model id='m'>\
         <listOfParameters><parameter id='x' value='0' constant='false'/></listOfParameters>{lists}</model></sbml>"
    )
}

fn math(content: &str) -> String {
    format!("<math xmlns='http://www.w3.org/1998/Math/MathML'>{content}</math>")
}

/// `study.sedml`, which reports `x` of `model.xml` at the times 0 and 1 with the algorithm `term`.
fn study(model: &str, term: u32) -> Shell {
    let shell = Shell::with_models();
    let x = math("<ci>x</ci>");
    let study = format!(
        "<sedML xmlns='http://sed-ml.org/sed-ml/level1/version4' level='1' version='4'>\
         <listOfModels><model id='m' source='model.xml'/></listOfModels>\
         <listOfSimulations><uniformTimeCourse id='s' initialTime='0' outputStartTime='0' outputEndTime='1' \
         numberOfSteps='1'><algorithm kisaoID='KISAO:{term:07}'/></uniformTimeCourse></listOfSimulations>\
         <listOfTasks><task id='t' modelReference='m' simulationReference='s'/></listOfTasks>\
         <listOfDataGenerators><dataGenerator id='g'><listOfVariables>\
         <variable id='x' taskReference='t' target='//parameter[@id=\"x\"]'/></listOfVariables>{x}</dataGenerator>\
         </listOfDataGenerators><listOfOutputs><report id='r'><listOfDataSets><dataSet id='d' dataReference='g'/>\
         </listOfDataSets></report></listOfOutputs></sedML>"
    );
    shell.write("model.xml", model);
    shell.write("study.sedml", &study);
    shell
}

#[test]
fn an_archive_runs_with_the_method_that_it_was_exported_with() {
    let shell = Shell::with_models();
    // At this tolerance `auto` is neither of the first two.
    for method in ["bdf", "radau", "rosenbrock", "auto"] {
        let flags = format!("--end 10 --steps 5 --select S --rtol 1e-4 --method {method}");
        let table = shell.ok(&format!("simulate decay.xml {flags} -o - -o study.omex"));
        shell.ok("run study.omex --out results --plots none");
        assert_eq!(rows(&shell.read("results/simulation.sedml/report.csv")), rows(&table), "{method}");
    }
}

#[test]
fn a_model_that_radau_does_not_take_gets_the_bdf() {
    let rule = math("<apply><minus/><ci>x</ci><cn>2</cn></apply>");
    let shell =
        study(&model(&format!("<listOfRules><algebraicRule>{rule}</algebraicRule></listOfRules>")), 304);
    let outcome = shell.run("run study.sedml -o results");
    assert!(outcome.stderr.contains("KISAO:0000304 (Radau) runs as `bdf`"), "{}", outcome.stderr);
    assert_rows(&shell.read("results/study.sedml/r.csv"), &[[2.0], [2.0]]);
}

#[test]
fn the_seed_that_orders_tied_events_is_told() {
    let (at_once, priority) = (math("<true/>"), math("<cn>1</cn>"));
    let event = |value: u32| {
        let value = math(&format!("<cn>{value}</cn>"));
        format!(
            "<event useValuesFromTriggerTime='true'><trigger initialValue='false' persistent='true'>{at_once}\
             </trigger><priority>{priority}</priority><listOfEventAssignments><eventAssignment variable='x'>\
             {value}</eventAssignment></listOfEventAssignments></event>"
        )
    };
    let shell = study(
        &model(&format!("<listOfEvents>{}</listOfEvents>", (1..50).map(event).collect::<String>())),
        694,
    );
    let said = shell.run("run study.sedml -o first").stderr;
    let flag = said.split('`').nth(1).filter(|flag| flag.starts_with("--seed")).expect(&said);
    shell.ok(&format!("run study.sedml -o second {flag}"));
    assert_eq!(shell.read("second/study.sedml/r.csv"), shell.read("first/study.sedml/r.csv"));
}

#[test]
fn a_folder_that_cannot_be_made_is_wrong_usage() {
    study(&model(""), 694).fails("run study.sedml -o model.xml/results", 2, "name another folder");
}

#[test]
fn a_mistyped_setting_is_not_fixed_silently() {
    let (shell, mut options) = (study(&model(""), 694), Options::default());
    options.fixed = vec!["relative_tolerence".to_owned()];
    let error = sedml::run(shell.path("study.sedml"), &options, &|| false).unwrap_err();
    assert!(error.to_string().contains("did you mean `relative_tolerance`"), "{error}");
}
