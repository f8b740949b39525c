//! The functions that make one number of many.

#[derive(Clone, Copy)]
pub(crate) struct Statistic {
    function: Function,
    skips_nan: bool,
}

#[derive(Clone, Copy)]
enum Function {
    Minimum,
    Maximum,
    Sum,
    Product,
    Mean,
    Median,
    Variance,
    Deviation,
    Error,
    Length,
}

/// With the KiSAO numbers of the plain function and of the one that skips NaN.
const TERMS: [(Function, u32, u32); 10] = [
    (Function::Minimum, 840, 829),
    (Function::Maximum, 830, 828),
    (Function::Sum, 845, 844),
    (Function::Product, 847, 846),
    (Function::Mean, 841, 825),
    (Function::Median, 857, 856),
    (Function::Variance, 859, 858),
    (Function::Deviation, 842, 826),
    (Function::Error, 843, 827),
    (Function::Length, 855, 854),
];

impl Statistic {
    pub fn of_kisao(number: u32) -> Option<Self> {
        let &(function, plain, _) = TERMS.iter().find(|term| number == term.1 || number == term.2)?;
        Some(Self { function, skips_nan: number != plain })
    }

    /// An aggregate function of SED-ML's math.
    pub fn of_name(name: &str) -> Option<Self> {
        let function = match name {
            "min" => Function::Minimum,
            "max" => Function::Maximum,
            "sum" => Function::Sum,
            "product" => Function::Product,
            _ => return None,
        };
        Some(Self { function, skips_nan: false })
    }

    pub fn of(self, values: impl Iterator<Item = f64>) -> f64 {
        let mut values: Vec<f64> = values.filter(|value| !(self.skips_nan && value.is_nan())).collect();
        let count = values.len() as f64;
        let sum: f64 = values.iter().sum();
        let squares = values.iter().map(|value| (value - sum / count).powi(2));
        let variance = squares.sum::<f64>() / (count - 1.0);
        match self.function {
            Function::Length => count,
            _ if values.iter().any(|value| value.is_nan()) => f64::NAN,
            Function::Sum => sum,
            Function::Product => values.iter().product(),
            _ if values.is_empty() => f64::NAN,
            Function::Minimum => values.into_iter().fold(f64::INFINITY, f64::min),
            Function::Maximum => values.into_iter().fold(f64::NEG_INFINITY, f64::max),
            Function::Mean => sum / count,
            Function::Variance => variance,
            Function::Deviation => variance.sqrt(),
            Function::Error => (variance / count).sqrt(),
            Function::Median => {
                values.sort_by(f64::total_cmp);
                values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
            }
        }
    }
}
