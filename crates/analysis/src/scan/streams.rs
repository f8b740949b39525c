//! Which random numbers each point of a scan gets.

use super::case::Axis;

/// Numbers the points anew, with the replicates as the slowest dimension. That number keys the random numbers
/// of a point, so more replicates leave the earlier ones as they are, and a single run is replicate 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Streams {
    replicates: Axis,
    /// The number of combinations of the other dimensions.
    others: usize,
}

impl Streams {
    /// For a scan of `size` points.
    pub fn new(replicates: Axis, size: usize) -> Self {
        Self { replicates, others: size / replicates.size }
    }

    pub fn key_of(self, point: usize) -> usize {
        let Axis { size, stride } = self.replicates;
        self.replicates.position_of(point) * self.others + point / (size * stride) * stride + point % stride
    }

    pub fn point_of(self, key: usize) -> usize {
        let Axis { size, stride } = self.replicates;
        let (replicate, other) = (key / self.others, key % self.others);
        (other / stride * size + replicate) * stride + other % stride
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_does_not_depend_on_the_number_or_the_place_of_the_replicates() {
        for (size, stride) in [(1, 1), (4, 1), (4, 3), (7, 3), (5, 6)] {
            let streams = Streams::new(Axis { size, stride }, 6 * size);
            for (replicate, other) in (0..size).flat_map(|it| (0..6).map(move |other| (it, other))) {
                let point = other / stride * size * stride + replicate * stride + other % stride;
                assert_eq!(streams.key_of(point), 6 * replicate + other);
                assert_eq!(streams.point_of(6 * replicate + other), point);
            }
        }
    }
}
