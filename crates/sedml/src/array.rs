//! The values of a variable or a data generator: by repeat, subtask and row, with holes where runs are shorter.

use kinetra_sim::{Error, Result};

use crate::statistic::Statistic;

/// The most cells of an array, and the most numbers that the runs of one task record.
pub(crate) const MAX_CELLS: usize = 1 << 27;

#[derive(Clone, Debug, Default)]
pub(crate) struct Array {
    /// The slowest first.
    pub shape: Vec<usize>,
    pub cells: Vec<Option<f64>>,
}

pub(crate) fn too_many_values() -> Error {
    Error::definition(format!("the results exceed {MAX_CELLS} values; ask for fewer steps or repeats"))
}

fn size_of(shape: &[usize]) -> Result<usize> {
    let size = shape.iter().fold(1, |size: usize, &length| size.saturating_mul(length));
    if size > MAX_CELLS { Err(too_many_values()) } else { Ok(size) }
}

/// The shape that holds each of `arrays`, aligned at their last axes.
fn enclosing<'a>(arrays: impl Iterator<Item = &'a Array> + Clone) -> Vec<usize> {
    let rank = arrays.clone().map(|array| array.shape.len()).max().unwrap_or(0);
    let longest = |back| arrays.clone().map(|array| array.length_from_back(back)).max().unwrap_or(0);
    (0..rank).rev().map(longest).collect()
}

impl Array {
    pub fn scalar(value: f64) -> Self {
        Self { shape: Vec::new(), cells: vec![Some(value)] }
    }

    pub fn row(cells: Vec<Option<f64>>) -> Self {
        Self { shape: vec![cells.len()], cells }
    }

    fn length_from_back(&self, back: usize) -> usize {
        self.shape.iter().rev().nth(back).copied().unwrap_or(1)
    }

    /// The shape without the axes of length 1.
    pub fn squeezed(&self) -> Vec<usize> {
        self.shape.iter().copied().filter(|&length| length != 1).collect()
    }

    /// The cell at the place that `index` has in `shape`. With `repeats`, an axis of length 1 fills any length.
    fn cell_in(&self, shape: &[usize], mut index: usize, repeats: bool) -> Option<f64> {
        let (mut own_index, mut stride) = (0, 1);
        for (back, length) in shape.iter().rev().enumerate() {
            let own_length = self.length_from_back(back);
            let position = if repeats && own_length == 1 { 0 } else { index % length };
            if position >= own_length {
                return None;
            }
            (own_index, stride, index) = (own_index + position * stride, stride * own_length, index / length);
        }
        self.cells[own_index]
    }

    fn cells_in(&self, shape: &[usize], repeats: bool) -> Vec<Option<f64>> {
        match self.shape == shape {
            true => self.cells.clone(),
            false => (0..shape.iter().product()).map(|index| self.cell_in(shape, index, repeats)).collect(),
        }
    }

    /// Puts `parts` along new first axes of these `lengths`.
    pub fn stack(parts: &[Array], lengths: &[usize]) -> Result<Self> {
        let inner = enclosing(parts.iter());
        let shape = [lengths, &inner].concat();
        let mut cells = Vec::with_capacity(size_of(&shape)?);
        parts.iter().for_each(|part| cells.extend(part.cells_in(&inner, false)));
        Ok(Self { shape, cells })
    }

    /// Appends the values of `parts` to each other.
    pub fn concatenate(parts: &[Array]) -> Self {
        Self::row(parts.iter().flat_map(|part| &part.cells).copied().filter(Option::is_some).collect())
    }

    /// Brings `arrays` to one shape, as NumPy does, but with holes where lengths differ.
    pub fn broadcast(arrays: &[&Array]) -> Result<Vec<Array>> {
        let mut several = arrays.iter().filter(|array| array.cells.len() != 1);
        let common = several.next().filter(|first| several.all(|other| other.squeezed() == first.squeezed()));
        let shape = common.map_or_else(|| enclosing(arrays.iter().copied()), |array| array.shape.clone());
        let size = size_of(&shape)?;
        let spread = |array: &&Array| match array.cells[..] {
            [only] => vec![only; size],
            _ if common.is_some() => array.cells.clone(),
            _ => array.cells_in(&shape, true),
        };
        Ok(arrays.iter().map(spread).map(|cells| Self { shape: shape.clone(), cells }).collect())
    }

    /// Takes `statistic` over the axes that `is_reduced`, which are left with the length 1.
    pub fn reduce(&self, statistic: Statistic, is_reduced: impl Fn(usize) -> bool) -> Self {
        let kept = |(axis, &length): (usize, &usize)| if is_reduced(axis) { 1 } else { length };
        let shape: Vec<usize> = self.shape.iter().enumerate().map(kept).collect();
        let mut groups = vec![Vec::new(); shape.iter().product()];
        for (mut index, cell) in self.cells.iter().enumerate() {
            let (mut group, mut stride) = (0, 1);
            for (length, kept) in self.shape.iter().zip(&shape).rev() {
                (group, stride, index) =
                    (group + index % length % kept * stride, stride * kept, index / length);
            }
            groups[group].extend(*cell);
        }
        let reduce = |group: Vec<f64>| (!group.is_empty()).then(|| statistic.of(group.into_iter()));
        Self { shape, cells: groups.into_iter().map(reduce).collect() }
    }
}
