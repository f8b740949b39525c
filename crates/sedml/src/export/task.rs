//! Divides one simulation between SED-ML and a copy of the model.

use kinetra_analysis::scan::Part;
use kinetra_expr::Ast;
use kinetra_sim::formats::{Outline, Setting};
use kinetra_sim::{Entity, EntityKind, Error, Interrupt, Result, Settings};
use kinetra_units::Unit;

use super::algorithm::Algorithm;
use super::column::Column;
use super::dependence::symbols_in;
use super::draft::{Draft, symbol};
use super::grid::Grid;
use super::loops::{Loops, Range};
use super::start::{pin_concentrations, set_initial, settled_values, shapes_the_start};
use super::{check, protocol, sbml};

/// A model that runs as a plain time course, perhaps in loops.
pub(super) struct Task {
    pub name: Option<String>,
    /// The SBML that runs in place of the original.
    pub copy: Option<String>,
    /// New values for parameters of the original.
    pub changes: Vec<(String, f64)>,
    pub start: f64,
    pub shift: f64,
    pub grid: Grid,
    pub algorithm: Algorithm,
    pub loops: Loops,
    /// The scanned values, which precede the other columns in the report.
    pub coordinates: Vec<Column>,
    pub columns: Vec<Column>,
    /// What it says differently, or not at all.
    pub warnings: Vec<String>,
}

impl Task {
    pub fn new(
        name: Option<String>,
        mut draft: Draft,
        Part { plan, label, sweeps }: &Part,
        selections: &[(String, Option<Unit>)],
        settings: &Settings,
        interrupt: &dyn Interrupt,
    ) -> Result<Self> {
        let mut warnings = Vec::new();
        let grid = Grid::of(plan, &mut warnings)?;
        let algorithm = Algorithm::new(settings, plan.model(), &mut warnings);
        let mut native = settings.clone();
        native.engine = None;

        let scanned = Loops::of(sweeps);
        let mut loops = scanned.clone();
        loops
            .ranges_mut()
            .for_each(|it| it.parameter = draft.ids.fresh(&format!("scanned_{}", it.parameter)));
        let mut outline = plan.outline(&loops.ranges().map(|it| symbol(&it.parameter)).collect::<Vec<_>>());
        if let Some(target) = &outline.unfinished_infusion {
            return Err(Error::definition(format!(
                "the periodic steady state leaves an infusion into `{target}` under way at the start; start when \
                 none is, or start earlier and repeat the doses"
            )));
        }
        let needs_check = check::is_needed(&draft, &outline);
        let settled = match outline.starts_settled {
            true => Some(settled_values(&draft, plan, &scanned, &native, interrupt)?),
            false => None,
        };

        loops.ranges_mut().for_each(|range| bind(&mut draft, range, &mut outline));
        let coordinates = scanned.ranges().zip(loops.ranges());
        let coordinates: Vec<_> = coordinates.map(|(target, range)| coordinate(target, range)).collect();
        let changes: Vec<_> =
            outline.initial.iter().filter_map(|setting| set_initial(&mut draft, setting)).collect();
        if let Some(settled) = settled {
            loops = restate(&mut draft, settled, loops);
            warnings.push(
                "the archive holds the values of the steady state, and not the search for it".to_owned(),
            );
        }
        let set = changes.iter().map(|change| &change.0).chain(loops.ranges().map(|range| &range.parameter));
        pin_concentrations(&mut draft, &set.map(String::as_str).collect::<Vec<_>>());
        protocol::add_events(&mut draft, &outline.moments, plan.span())?;
        let columns = selections.iter().map(|(label, unit)| Column::new(&mut draft, label, unit.clone()));
        let columns = columns.collect::<Result<_>>()?;
        warnings.extend(warn_of_initialization(&draft, &scanned, &loops));
        loops.0.retain(|it| it.size > 1 || !it.ranges.is_empty());

        if algorithm.is_random && (label.is_some() || scanned.0.iter().skip(1).any(|it| it.ranges.is_empty()))
        {
            warnings.push(
                "SED-ML has no seed for each point, so the archive draws other random numbers than the scan; \
                 for the same ones, scan one simulation with the replicates as the first dimension"
                    .to_owned(),
            );
        }

        let copy = draft.is_edited.then(|| sbml::write(&draft.document));
        let changes = if draft.is_edited { Vec::new() } else { changes };
        let (start, shift) = (plan.span().0, plan.time_shift());
        let task = Self {
            name,
            copy,
            changes,
            start,
            shift,
            grid,
            algorithm,
            loops,
            coordinates,
            columns,
            warnings,
        };
        if let Some(copy) = task.copy.as_ref().filter(|_| needs_check) {
            check::compare(&task, copy, (plan, &scanned), &native, interrupt)?;
        }
        Ok(task)
    }
}

/// Lets `range` set a parameter of the model if that is all it does, and else adds the one that it names.
fn bind(draft: &mut Draft, range: &mut Range, outline: &mut Outline) {
    let settings = outline.moments.iter().flat_map(|moment| &moment.settings).map(|setting| &setting.value);
    let amounts = outline.moments.iter().flat_map(|moment| &moment.doses).map(|dose| &dose.amount);
    let is_read_later = settings.chain(amounts).flat_map(symbols_in).any(|id| id == range.parameter);
    let is_parameter =
        |id: &str| matches!(draft.kind_of(id), EntityKind::Parameter | EntityKind::LocalParameter);
    let first = range.values[0];
    match outline.initial.iter_mut().find(|it| it.value == symbol(&range.parameter) && is_parameter(&it.id)) {
        Some(setting) if !is_read_later => {
            (range.parameter, setting.value) = (draft.global(&setting.id), Ast::Number(first));
        }
        _ => draft.declare(&range.parameter, Some(first), true),
    }
}

fn coordinate(target: &Range, range: &Range) -> Column {
    let (label, id) = (format!("scanned {}", target.parameter), range.parameter.clone());
    Column { label, unit: None, kind: EntityKind::Parameter, id, is_concentration: false }
}

/// Makes a steady state the start. Where it differs between the points, the loops become one that also sets that.
fn restate(draft: &mut Draft, settled: Vec<(Entity, Vec<f64>)>, loops: Loops) -> Loops {
    let mut ranges = Vec::new();
    for (Entity { id, is_concentration, .. }, values) in settled {
        let mut value = Ast::Number(values[0]);
        if values.iter().any(|other| other.to_bits() != values[0].to_bits()) {
            let parameter = draft.add_parameter(&format!("settled_{id}"), Some(values[0]), true);
            value = symbol(&parameter);
            ranges.push(Range { parameter, values });
        }
        set_initial(draft, &Setting { id, is_concentration, value });
    }
    // Those that are true have fired on the way.
    draft.edit().events.iter_mut().for_each(|event| event.initial_value = true);
    if ranges.is_empty() { loops } else { loops.flattened_with(ranges) }
}

fn warn_of_initialization(draft: &Draft, scanned: &Loops, loops: &Loops) -> Option<String> {
    let position = loops.ranges().position(|range| shapes_the_start(draft, &range.parameter))?;
    let target = scanned.ranges().nth(position).or(scanned.ranges().next())?;
    Some(format!(
        "the initial state follows the scanned `{}`, and SED-ML leaves open whether a tool initializes anew in \
         a repeated task, as Kinetra does; for one that does not, export each point as a simulation",
        target.parameter
    ))
}
