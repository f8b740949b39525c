import pickle
import warnings

import numpy as np
import pytest

from compartment_models import (
    CMAX,
    KA,
    KE,
    ONE_COMPARTMENT,
    SELF_DOSING,
    TMAX,
    VOLUME,
    after_bolus,
    after_tablet,
)
from kinetra import (
    PK,
    Change,
    Dimension,
    Dose,
    Formula,
    KinetraWarning,
    PeriodicSteadyState,
    Q,
    Scan,
    Simulation,
    Simulator,
)
from sbml import model, parameter, rate

CLEARANCE = 60 * KE * VOLUME
ORAL = PK("pk", "C", dose="gut", route="oral")
BOLUS = PK("pk", "C", dose="body", route="iv_bolus")
TABLET = Simulation(end=600, changes=[Change(0, {"gut": 100})])


def check(simulation, observables, expected, source=ONE_COMPARTMENT, rel=1e-6, **settings):
    keep = [f"pk.{name}" for name in expected]
    result = Simulator(**settings).run(source, simulation, observables, keep=keep)
    found = {name: result[f"pk.{name}"].item() for name in expected}
    assert found == pytest.approx(expected, rel=rel, nan_ok=True)


def test_a_tablet():
    auc = 100 / VOLUME / KE
    tail = after_tablet(600) / KE
    expected = {"cmax": CMAX, "tmax": TMAX, "cmin": 0, "clast": after_tablet(600), "tlast": 600}
    expected |= {"auc_last": auc - tail, "auc_inf_obs": auc, "auc_extrap_fraction": tail / auc}
    expected |= {"lambda_z": KE, "thalf": np.log(2) / KE, "mrt": 1 / KE + 1 / KA}
    expected |= {"cl_f": CLEARANCE, "vz_f": VOLUME, "cmax_dn": CMAX / 100, "auc_inf_dn": auc / 100}
    check(TABLET, ORAL, expected | {"dose": 100, "n_doses": 1, "tau": np.nan, "auc_tau": np.nan})


def test_units_are_natural(simulator):
    units = simulator.run(ONE_COMPARTMENT, TABLET, ORAL).units
    names = ["cmax", "thalf", "auc_last", "lambda_z", "cl_f", "vz_f", "swing"]
    expected = ["mg/l", "min", "mg*min/l", "1/min", "l/hr", "l", "dimensionless"]
    assert [units[f"pk.{name}"] for name in names] == expected


@pytest.mark.parametrize(
    "arguments",
    [
        {"preinit_changes": {"body": 100}},
        {"changes": [Change(0, {"body": Q(0.1, "g")})]},
        {"preinit_changes": {"body": 7}, "changes": [Change(0, {"body": 100})]},
        {"changes": [Change(50, {"body": "body + 100"})], "time_shift": 30},
        {"changes": [Dose("body", 100, time=50)]},
        {"changes": [Dose("body", 60), Dose("body", 40)]},
        {"changes": [Dose("body", Q(1.25, "mg/kg"), body_weight="BW")]},
        {"changes": [Dose("body", 100), Dose("gut", 0, time=10)]},
    ],
)
def test_a_bolus_however_it_is_given(arguments):
    expected = {"dose": 100, "n_doses": 1, "c0": 2.5, "tmax": 0, "mrt": 1 / KE}
    check(Simulation(end=400, **arguments), BOLUS, expected | {"cl": CLEARANCE, "vz": VOLUME, "vss": VOLUME})


def test_a_dose_by_an_event_and_a_fixed_one():
    check(Simulation(end=600), ORAL, {"dose": 100, "tdose": 60, "tmax": TMAX, "cl_f": CLEARANCE}, SELF_DOSING)
    check(TABLET, PK("pk", "C", dose=Q(0.1, "g")), {"cl_f": CLEARANCE})


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        ("body", [Dose("body", 100, time=10, duration=50)]),
        ("drip", [Change(10, {"drip": 2}), Change(60, {"drip": 0})]),
    ],
)
def test_an_infusion(target, changes):
    expected = {"dose": 100, "tmax": 50, "cmax": 2 / VOLUME / KE * (1 - np.exp(-50 * KE))}
    expected |= {"cl": CLEARANCE, "mrt": 1 / KE, "vss": VOLUME}
    check(Simulation(end=400, changes=changes), PK("pk", "C", dose=target, route="iv_infusion"), expected)


@pytest.mark.parametrize("end", [400, 700])
@pytest.mark.parametrize("selection", ["C", "late"], ids=["during the run", "after it"])
def test_repeated_boluses(end, selection):
    kept = np.exp(-100 * KE)
    accumulation = (1 - kept**4) / (1 - kept)
    peak = 2.5 * accumulation
    area = peak * (1 - kept) / KE
    expected = {"n_doses": 4, "tdose": 300, "tau": 100, "cmax": peak, "cmax_ss": peak, "cmin_ss": peak * kept}
    expected |= {"ctrough": peak * kept, "auc_tau": area, "cavg": area / 100, "cl_ss": 60 * 100 / area}
    expected |= {"swing": 1 / kept - 1, "fluctuation": 100 * KE, "accumulation_ratio": 1 / (1 - kept)}
    expected |= {"accumulation_ratio_obs": accumulation, "cl": CLEARANCE, "vss": VOLUME}
    observables = [Formula("late", "C * (max(C) > 0)"), PK("pk", selection, dose="body", route="iv_bolus")]
    check(Simulation(end=end, changes=[Dose("body", 100, every=100, count=4)]), observables, expected)


def test_a_dose_at_the_end_only_closes_the_interval():
    doses = Simulation(end=200, changes=[Change([0, 100, 200], {"body": "body + 100"})])
    check(doses, BOLUS, {"n_doses": 2, "ctrough": after_bolus(100) + after_bolus(200), "cl": CLEARANCE})


def test_an_overwritten_rest_is_not_counted_as_given():
    tablets = Simulation(end=800, changes=[Change([0, 10], {"gut": 100})])
    check(tablets, ORAL, {"dose": 100 * (1 - np.exp(-10 * KA)), "cl_f": CLEARANCE})


def test_a_periodic_steady_state():
    steady = Simulation(end=100, changes=[Dose("body", 100, every=100)], presimulation=PeriodicSteadyState())
    expected = {"dose": 100, "tau": 100, "auc_tau": 100 / VOLUME / KE, "cl": CLEARANCE, "vz": VOLUME}
    check(steady, BOLUS, expected | {"cmax": 2.5 / (1 - np.exp(-100 * KE)), "mrt": np.nan}, rel=1e-5)


def test_an_incomplete_interval_is_nan():
    with pytest.warns(KinetraWarning, match="ends within the last dosing interval"):
        check(
            Simulation(end=150, changes=[Dose("body", 100, every=100, count=2)]), BOLUS, {"auc_tau": np.nan}
        )


@pytest.mark.parametrize("method", ["bdf", "rosenbrock", "radau"])
@pytest.mark.parametrize(("tolerance", "error"), [(1e-10, 1e-4), (1e-6, 5e-3)])
@pytest.mark.parametrize("end", [1500, 2500, 4000, 10_000, 100_000])
def test_a_decline_into_the_noise_keeps_its_slope(end, tolerance, error, method):
    settings = {"absolute_tolerance": tolerance, "relative_tolerance": tolerance, "method": method}
    check(TABLET.replace(end=end), ORAL, {"lambda_z": KE, "cl_f": CLEARANCE}, rel=error, **settings)


@pytest.mark.parametrize("dose", [1e-6, 1e-9])
def test_noise_does_not_pass_for_a_slope(dose):
    runs = [Simulation(end=end, preinit_changes={"gut": dose}) for end in np.geomspace(500, 5000, 60)]
    scan = Scan(runs[0], [Dimension("end", simulations=runs)])
    with warnings.catch_warnings(action="ignore", category=KinetraWarning):
        result = Simulator(method="bdf").run(ONE_COMPARTMENT, scan, ORAL, keep=["pk.lambda_z"])
    assert not (abs(result["pk.lambda_z"].values / KE - 1) > 0.1).any()


def test_a_faint_slow_phase_is_the_terminal_one():
    source = model(parameter("a", 1), parameter("b", 1e-5), rate("a", "-a"), rate("b", "-0.05 * b"))
    check(Simulation(end=40), [Formula("c", "a + b"), PK("pk", "c")], {"lambda_z": 0.05}, source, rel=1e-4)


@pytest.mark.parametrize(
    "simulation",
    [
        TABLET.replace(end=30),
        TABLET.replace(end=43),
        TABLET.replace(preinit_changes={"ke": 0}),
        TABLET.replace(preinit_changes={"ke": 0}, end=5000),
        Simulation(end=600, changes=[Dose("gut", 100), Dose("gut", 1, duration=700)]),
    ],
    ids=["rising", "just past the peak", "plateau", "long plateau", "still infusing"],
)
def test_without_a_decline_there_is_no_slope(simulator, simulation):
    with pytest.warns(KinetraWarning, match="`pk`.*no steady decline"):
        check(simulation, ORAL, dict.fromkeys(["thalf", "auc_inf_obs", "cl_f", "mrt"], np.nan))
    assert simulator.run(ONE_COMPARTMENT, simulation, ORAL, keep=["pk.cmax"])["pk.cmax"].item() > 0


def test_a_scan_of_doses_with_a_placebo(simulator):
    scan = Scan(TABLET, [Dimension("arm", values={"gut": Q([0, 0.05, 0.2], "g")})])
    observables = [PK("pk", "C", dose="gut", parameters=["cmax", "cl_f"]), Formula("twice", "2 * pk.cmax")]
    with pytest.warns(KinetraWarning, match="no dose is given"):
        result = simulator.run(ONE_COMPARTMENT, scan, observables)
    assert result.variables == ["pk.cmax", "pk.cl_f", "twice"]
    assert result["twice"].values == pytest.approx([0, CMAX, 4 * CMAX])
    assert result["pk.cl_f"].values == pytest.approx([np.nan, CLEARANCE, CLEARANCE], nan_ok=True)


def test_a_molar_concentration_does_not_give_litres_for_a_dose_by_mass(simulator):
    observables = [Formula("molar", "C / Mr"), PK("pk", "molar", dose="gut")]
    observables.append(Formula("cl", "pk.cl_f / at(Mr, 0)", unit="l/hr"))
    with pytest.warns(KinetraWarning, match="the dose is in mg and `molar` in mmol/l"):
        result = simulator.run(ONE_COMPARTMENT, TABLET, observables, keep=["pk", "cl"])
    assert (result.q["pk.cl_f"] / Q(200, "g/mol")).m_as("l/hr") == pytest.approx(CLEARANCE)
    assert result["cl"].item() == pytest.approx(CLEARANCE)


def test_midazolam(simulator, public_data):
    tablet = Simulation(time_unit="hr", end=24, changes=[Change(0, {"PODOSE_mid": Q(7.5, "mg")})])
    observables = [
        Formula("mid", "[Cve_mid] * Mr_mid", unit="ng/ml"),
        PK("pk", "mid", dose="PODOSE_mid", route="oral"),
        Formula("ratio", "pk.auc_inf_obs / pk.cmax", unit="hr"),
    ]
    result = simulator.run(public_data / "models" / "midazolam_body_flat.xml", tablet, observables)
    assert (round(result["pk.cmax"].item(), 2), round(result["ratio"].item(), 2)) == (31.84, 5.38)
    assert (result.units["pk.cmax"], result.units["pk.cl_f"]) == ("ng/ml", "l/hr")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [PK("pk", "C", route="nasal")], "no route `nasal`"),
        (lambda: [PK("pk", "C", parameters=["Cmax"])], "did you mean `cmax`"),
        (lambda: [PK("pk", "C", parameters=["cl_f"])], "needs `dose`"),
        (lambda: [PK("pk", "C", dose=-1)], "not negative"),
        (lambda: [PK("pk", "C", dose="gutt")], "dose: the model has no `gutt`"),
        (lambda: [PK("pk", "C", dose="C")], "an assignment rule defines it"),
        (lambda: [ORAL, Formula("y", "pk.cl")], "needs the route `iv_bolus`"),
        (lambda: [ORAL, Formula("y", "pk")], "name one, such as `pk.cmax`"),
        (lambda: [PK("pk", "C", parameters=["cmax"]), Formula("y", "pk.tmax")], "add it to the `parameters`"),
    ],
)
def test_a_faulty_analysis_is_refused(simulator, make, message):
    with pytest.raises(ValueError, match=message):
        simulator.run(ONE_COMPARTMENT, TABLET, make())


def test_it_pickles_and_shows_itself():
    pk = PK("pk", "C", dose=Q(5, "mg"), route="oral", parameters=["cmax"])
    assert pickle.loads(pickle.dumps(pk)) == pk != ORAL
    assert repr(pk) == "PK('pk', 'C', dose=Q(5, 'mg'), route='oral', parameters=['cmax'])"
