//! The terms of KiSAO for methods and settings, by which files are both read and written.

use kinetra_sim::Method;

/// The algorithms that run as one method.
pub(crate) struct Family {
    pub method: Method,
    /// The name of the first of `same`, which is the term that an export writes.
    pub name: &'static str,
    /// The terms that the method is.
    pub same: &'static [u32],
    /// Those that it stands in for.
    alike: &'static [u32],
}

/// The term of a simulation that names no algorithm.
pub(crate) const ANY_ALGORITHM: u32 = 0;

const AUTO: Family = Family {
    method: Method::Auto,
    name: "ODE solver",
    same: &[694, 699, 630, ANY_ALGORITHM],
    alike: &[
        // Euler, Runge-Kutta, extrapolation and Adams methods.
        30, 31, 261, 32, 64, 86, 87, 276, 290, 296, 297, 299, 301, 302, 303, 305, 318, 321, 367, 377, 378,
        379, 380, 381, 382, 383, 384, 434, 435, 436, 537, 587, 607, 609, 612, 664, 672, 279, 280, 281, 289,
        364, 365, // Root finders.
        282, 407, 408, 409, 410, 411, 412, 413, 568, 569, 631, 632,
    ],
};

const FAMILIES: [Family; 6] = [
    AUTO,
    Family {
        method: Method::Bdf,
        name: "backward differentiation formula",
        same: &[288],
        // The families of CVODE, LSODE and IDA.
        alike: &[
            19, 20, 433, 496, 535, 536, 71, 88, 89, 90, 91, 93, 94, 232, 233, 234, 560, 283, 355, 356, 432,
            544, 617,
        ],
    },
    Family { method: Method::Rosenbrock, name: "Rosenbrock method", same: &[33], alike: &[668] },
    Family { method: Method::Radau, name: "Radau method", same: &[304], alike: &[] },
    Family {
        method: Method::Ssa,
        name: "Gillespie direct algorithm",
        same: &[29, 241],
        alike: &[
            // Other exact methods.
            15, 27, 38, 51, 319, 329, 331, 333, 335, 586, 606, 610,
            // Leaping, slow-scale and hybrid methods, which approximate those.
            39, 40, 45, 46, 48, 74, 81, 82, 84, 330, 351, 524, 575, 621, 28, 323, 324, 231, 468, 561, 562,
            563, 598, 599, 600,
        ],
    },
    Family { method: Method::Langevin, name: "SDE solver", same: &[697], alike: &[286, 287, 564, 566] },
];

/// The terms that files use most, for messages.
const NAMES: [(u32, &str); 18] = [
    (19, "CVODE"),
    (27, "next reaction method"),
    (29, "Gillespie's direct method"),
    (30, "forward Euler"),
    (32, "Runge-Kutta of order 4"),
    (39, "tau-leaping"),
    (86, "Fehlberg"),
    (87, "Dormand-Prince"),
    (88, "LSODA"),
    (89, "LSODAR"),
    (219, "maximum Adams order"),
    (282, "KINSOL"),
    (304, "Radau"),
    (437, "flux balance analysis"),
    (483, "step size"),
    (496, "CVODES"),
    (560, "LSODA/LSODAR"),
    (569, "NLEQ2"),
];

pub(crate) const SEED: u32 = 488;

/// The term of each parameter, its name, and the name of the setting that it stands for.
pub(crate) const PARAMETERS: [(u32, &str, &str); 9] = [
    (209, "relative tolerance", "relative_tolerance"),
    (211, "absolute tolerance", "absolute_tolerance"),
    (216, "integrate reduced model", "reduced"),
    (559, "initial step size", "initial_time_step"),
    (485, "minimum step size", "minimum_time_step"),
    (467, "maximum step size", "maximum_time_step"),
    (415, "maximum number of steps", "maximum_num_steps"),
    (220, "maximum BDF order", "maximum_bdf_order"),
    (SEED, "seed", "seed"),
];

impl Family {
    pub fn of_term(term: u32) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.same.contains(&term) || family.alike.contains(&term))
    }

    pub fn of_method(method: Method) -> &'static Self {
        FAMILIES.iter().find(|family| family.method == method).unwrap_or(&AUTO)
    }
}

/// The name of the setting that the parameter `term` stands for.
pub(crate) fn setting_of(term: u32) -> Option<&'static str> {
    PARAMETERS.iter().find(|known| known.0 == term).map(|known| known.2)
}

pub(crate) fn id_of(term: u32) -> String {
    format!("KISAO:{term:07}")
}

/// For a message.
pub(crate) fn describe(term: u32) -> String {
    match NAMES.iter().find(|name| name.0 == term) {
        Some((_, name)) => format!("{} ({name})", id_of(term)),
        None => id_of(term),
    }
}
