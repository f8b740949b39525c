use super::{Covariate, NonmemFormat, VaryingCovariates};
use crate::{Change, Dose, Output, PeriodicSteadyState, Quantity, Simulation};

const STUDY: &str = "\
ID,TIME,AMT,RATE,II,ADDL,CMT,EVID,WT,DV
1,0,100,.,12,9,1,1,70.5,.
1,1.5,.,.,.,.,2,0,.,0.25
1,24,.,.,.,.,2,0,70.5,0.125
2,2,50,25,0,0,2,1,82,.
2,8,0,0,0,0,2,0,82,1.5
";

fn q(text: &str) -> Quantity {
    text.parse().unwrap()
}

fn gut() -> NonmemFormat {
    NonmemFormat { targets: vec![(None, "gut".into())], ..NonmemFormat::default() }
}

fn study_format() -> NonmemFormat {
    NonmemFormat {
        targets: vec![(Some("1".into()), "gut".into()), (Some("2".into()), "plasma".into())],
        time_unit: q("1 hr").unit,
        amount_unit: q("1 mg").unit,
        covariates: vec![Covariate::new("WT", "BW", q("1 kg").unit)],
        ..NonmemFormat::default()
    }
}

fn study() -> Vec<(String, Simulation)> {
    let subject = |end, weight, dose| {
        Simulation::new(end)
            .with_time_unit("hr".parse().unwrap())
            .with_preinit_change("BW", q(weight))
            .with_dose(dose)
    };
    let first = subject(24.0, "70.5 kg", Dose::new("gut", q("100 mg")).repeated(12.0, 3));
    let second = subject(8.0, "82 kg", Dose::new("plasma", q("50 mg")).at(2.0).over(2.0));
    vec![("1".into(), first.with_times([1.5, 24.0])), ("2".into(), second.with_start(2.0).with_times([8.0]))]
}

#[track_caller]
fn only(format: &NonmemFormat, text: &str) -> Simulation {
    let [(_, simulation)] = format.parse(text).unwrap().try_into().unwrap();
    simulation
}

#[track_caller]
fn refused(format: &NonmemFormat, text: &str, expected: &str) {
    let message = format.parse(text).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn reads_a_study_however_it_is_saved() {
    let with_decimal_commas = STUDY.replace(',', ";").replace(".5", ",5").replace("0.", "0,");
    let with_flags = STUDY.replace('\n', "\n.,").replace(".,2,2,", "C,2,1,9,0,0,0,1,1,1,.\n.,2,2,");
    for text in [
        STUDY.to_owned(),
        STUDY.to_lowercase().replace('\n', "\r\n"),
        STUDY.replace('\n', "\r"),
        STUDY.replace(',', "\t"),
        STUDY.replace(',', "   "),
        STUDY.replace(",.", ","),
        STUDY.replace(",.", ", NA"),
        STUDY.replace("\n1,", "\n1.0,").replace(",2,1,82", ",2.0,1.0,82"),
        STUDY.replace("TIME,AMT", "\"Time (h)\",Amt [mg]"),
        STUDY.replacen('\n', "\n,h,mg,mg/h,h,,,,kg,mg/l\n", 1),
        with_decimal_commas,
        format!("C,{}", with_flags.trim_end_matches(".,")),
        format!("\u{feff}#{STUDY}"),
        format!("Study 7: TIME and AMT by subject,,,\n\n{STUDY},,,,\n# done, \"at last\nExported in May\n"),
        STUDY.replace("\n2,2,", &format!("\n\n{}\n2,2,", STUDY.lines().next().unwrap())),
    ] {
        assert_eq!(study_format().parse(&text), Ok(study()), "{text}");
    }
}

#[test]
fn reads_a_file_in_utf_16() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes: Vec<u8> = format!("\u{feff}{STUDY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&file, bytes).unwrap();
    assert_eq!(study_format().read(&file), Ok(study()));
}

#[test]
fn a_doubtful_number_takes_the_decimal_sign_from_the_table_or_the_user() {
    let amount = |format, text| only(format, text).doses[0].amount.value;
    let (format, with_comma) = (gut(), NonmemFormat { decimal: Some(','), ..gut() });
    assert_eq!(amount(&format, "TIME,AMT\n0,1.250\n2,."), 1.25);
    assert_eq!(amount(&format, "TIME;AMT\n0;1,250\n2,5;."), 1.25);
    assert_eq!(amount(&with_comma, "TIME;AMT\n0;1,250\n2;."), 1.25);
    refused(&format, "TIME;AMT\n0;1,250\n2;.", "line 2: AMT is `1,250`, which is either a fraction or");
    refused(&format, "TIME;AMT\n0;1.250\n2;.", "either a fraction or");
    refused(&format, "TIME\tAMT\n0\t1.250\n2,5\t.", "either a fraction or");
    refused(&with_comma, "TIME;AMT\n0;1.250\n2;.", "another sign");
}

#[test]
fn a_broken_table_is_refused_with_its_line() {
    for (text, expected) in [
        ("", "no line names the columns TIME and AMT"),
        ("PK\u{3}\u{4}\0", "save a workbook as CSV"),
        ("TIME,AMT\n", "no record follows"),
        ("TIME,AMT,time\n0,1,0", "the columns TIME and time mean the same"),
        ("title\n\nTIME,AMT\n\n# note\n0,1,5", "line 6: there are 3 cells for 2 columns"),
        ("TIME AMT DV\n0 1 .\n1 2", "line 3: there are 2 cells"),
        ("TIME,AMT,NOTE\n0,1,\"a\n1,1,b\n2,.,c", "line 2: a quote is not closed"),
        ("TIME,AMT\n.,1", "TIME is missing"),
        ("ID,TIME,AMT\nA,0 h,1 mg\nA,1,.", "line 2: TIME is `0 h`"),
        ("TIME,AMT\n0,1\n#DIV/0!,1", "line 3: TIME is `#DIV/0!`"),
        ("TIME,AMT\n8:30,1", "a clock time"),
        ("TIME,AMT\n0,inf", "not a number"),
        ("DATE,TIME,AMT\n1,8,1", "as a date"),
        ("TIME (h),AMT,II (day)\n0,1,1", "the column II (day) is in day"),
        ("ID,TIME,AMT\n1,0,1\n2,0,1\n1,5,.", "line 4: the ID 1 returns"),
        ("ID,TIME,AMT\n1,0,1\nC1,3,1\n1,5,.", "put it into `ignore`"),
        ("TIME,AMT\n5,1\n2,.", "line 3: TIME falls from 5 to 2"),
        ("TIME,AMT\n0,1", "give `end`"),
        ("TIME,AMT,CMT\n0,1,1\n1,1,2", "into CMT 1 and into CMT 2"),
        ("TIME,AMT,IGNORE\n0,1,1", "put `IGNORE=1` into `ignore`"),
    ] {
        refused(&gut(), text, expected);
    }
    refused(&study_format(), &STUDY.replace("TIME", "TIME (min)"), "is in min, but is to be read in hr");
    refused(&study_format(), &STUDY.replace("9,1,1", "9,3,1"), "line 2: the dose goes into CMT 3");
    refused(&study_format(), &STUDY.replace("WT", "WGT"), "there is no column `WT`");
    refused(&study_format(), &STUDY.replace("82", "."), "ID 2 has no value of WT");
    refused(&study_format(), &STUDY.replace("82", "-99"), "a code for a missing value");
}

#[test]
fn what_nonmem_would_do_differently_is_refused() {
    for (record, expected) in [
        ("10,-1,.,.,.,.,1,1", "RATE -1"),
        ("10,-2,.,.,.,.,1,1", "RATE -2"),
        ("10,5,3,.,.,.,1,1", "does not take DUR 3"),
        ("10,.,.,.,2,.,1,1", "fill in II"),
        ("10,.,.,1,0.5,.,1,1", "whole number"),
        ("10,.,.,12,.,1,1,1", "SS 1 resets"),
        ("10,.,.,12,.,2,1,1", "SS 2"),
        ("10,.,.,.,.,.,1,4", "EVID 4 resets"),
        (".,.,.,.,.,.,1,3", "EVID 3 resets"),
        (".,.,.,.,.,.,-3,2", "CMT -3"),
        ("10,.,.,.,.,.,1,0", "EVID 0 is no dose"),
        (".,.,.,.,.,.,1,1", "the dose has no amount"),
        ("-10,.,.,.,.,.,1,1", "AMT is -10"),
        ("10,.,.,.,.,.,1,101", "EVID is 101"),
    ] {
        let text = format!("TIME,AMT,RATE,DUR,II,ADDL,SS,CMT,EVID\n0,1,.,.,.,.,.,1,4\n5,{record}");
        refused(&gut(), &text, "line 3: ");
        refused(&gut(), &text, expected);
    }
}

#[test]
fn a_steady_state_dose_becomes_the_presimulation() {
    let simulation = only(&gut(), "TIME,AMT,RATE,DUR,II,ADDL,SS\n48,10,-2,2,12,1,1\n72,.,.,.,.,.,.");
    let dose = Dose::new("gut", 10.0).at(48.0).over(2.0);
    assert_eq!(simulation.doses, [dose.clone().repeated(12.0, 2)]);
    assert_eq!(simulation.presimulation, Some(PeriodicSteadyState::new([dose.repeated(12.0, 1)]).into()));
}

#[test]
fn a_subject_without_observations_runs_to_the_end_of_the_table() {
    let text = "TIME,AMT,II,ADDL\n0,10,12,3";
    let simulation = only(&gut(), text);
    assert_eq!((simulation.end.value, simulation.output), (48.0, Output::IntegratorSteps));
    assert_eq!(only(&NonmemFormat { end: Some(30.0), ..gut() }, text).doses[0].count, 3);
}

#[test]
fn columns_are_renamed_and_lines_ignored() {
    let format = NonmemFormat {
        columns: vec![("TIME".into(), Some("tafd".into())), ("DATE".into(), None)],
        ignore: vec!["C".into(), "flag=1".into()],
        ..gut()
    };
    let text = "DATE,TIME,TAFD,AMT,FLAG\n1,8:00,0,10,0\nC1,9:00,1,10,0\n1,9:00,1,10,1.0\n2,8:00,24,.,0";
    assert_eq!(
        only(&format, text),
        Simulation::new(24.0).with_dose(Dose::new("gut", 10.0)).with_times([24.0])
    );
}

#[test]
fn a_covariate_that_varies_follows_the_chosen_rule() {
    let text = "TIME,AMT,CRCL\n0,10,90\n4,.,90\n8,.,60\n12,.,.";
    let covariates = vec![Covariate::new("crcl", "GFR", None)];
    let with =
        |varying_covariates| NonmemFormat { covariates: covariates.clone(), varying_covariates, ..gut() };
    let changes = |rule| only(&with(Some(rule)), text).changes;
    refused(&with(None), text, "line 4: crcl changes from 90 to 60");
    assert_eq!(changes(VaryingCovariates::First), []);
    assert_eq!(changes(VaryingCovariates::CarriedForward), [Change::at(8.0).set("GFR", 60.0)]);
    assert_eq!(changes(VaryingCovariates::CarriedBackward), [Change::at(4.0).set("GFR", 60.0)]);
}
