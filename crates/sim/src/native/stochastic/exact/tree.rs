//! A tree of sums over the propensities. A sum is always computed anew from its parts, so the total never drifts.

/// The parts of one sum, which fill a cache line.
const WIDTH: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Block([f64; WIDTH]);

impl Block {
    /// The sums of the first parts, from none to all. A part of 0 leaves the sum exactly as it was.
    #[inline(always)]
    fn running_sums(&self) -> [f64; WIDTH + 1] {
        let [a, b, c, d, e, f, g, h] = self.0;
        let (ab, ef) = (a + b, e + f);
        let left = ab + (c + d);
        [0.0, a, ab, ab + c, left, left + e, left + ef, left + (ef + g), left + (ef + (g + h))]
    }
}

pub(super) struct SumTree {
    /// From the leaves up to the root, which is one block.
    levels: Vec<Vec<Block>>,
    /// The first `stale_count` are the blocks of leaves that were set since the last draw.
    stale: Vec<u32>,
    stale_count: usize,
}

impl SumTree {
    /// Between two draws, leaves may be set `most_updates` times.
    pub fn new(leaves: usize, most_updates: usize) -> Self {
        let sizes = std::iter::successors(Some(leaves.div_ceil(WIDTH).max(1)), |&it| {
            (it > 1).then(|| it.div_ceil(WIDTH))
        });
        let levels = sizes.map(|size| vec![Block::default(); size]).collect();
        Self { levels, stale: vec![0; most_updates], stale_count: 0 }
    }

    /// Gives each of some leaves a value. A negative one makes the total NaN.
    #[inline(always)]
    pub fn set(&mut self, updates: impl IntoIterator<Item = (u32, f64)>) {
        // Kept in registers, these do not make one update wait for the stores of the last.
        let (leaves, stale, mut count) = (&mut self.levels[0][..], &mut self.stale[..], self.stale_count);
        let mut last = stale[..count].last().copied().unwrap_or(u32::MAX);
        for (leaf, value) in updates {
            let block = leaf / WIDTH as u32;
            leaves[block as usize].0[leaf as usize % WIDTH] = if value >= 0.0 { value } else { f64::NAN };
            stale[count] = block;
            count += usize::from(std::mem::replace(&mut last, block) != block);
        }
        self.stale_count = count;
    }

    /// Brings the sums above the leaves that were set up to date, a level at a time.
    #[inline(always)]
    pub fn refresh(&mut self) {
        let (stale, mut count) = (&mut self.stale[..], std::mem::take(&mut self.stale_count));
        let mut levels = self.levels.iter_mut().map(Vec::as_mut_slice);
        let Some(mut below) = levels.next() else { return };
        for level in levels {
            let (mut kept, mut last) = (0, u32::MAX);
            let is_all = count >= below.len();
            for index in 0..count.min(below.len()) {
                let block = if is_all { index } else { stale[index] as usize };
                level[block / WIDTH].0[block % WIDTH] = below[block].running_sums()[WIDTH];
                let parent = (block / WIDTH) as u32;
                stale[kept] = parent;
                kept += usize::from(std::mem::replace(&mut last, parent) != parent);
            }
            (below, count) = (level, kept);
        }
    }

    /// The total, and the leaf at a `share` of it if the total is positive and finite.
    #[inline(always)]
    pub fn draw(&self, share: f64) -> (f64, usize) {
        let total = self.levels[self.levels.len() - 1][0].running_sums()[WIDTH];
        if !(total > 0.0 && total.is_finite()) {
            return (total, 0);
        }
        let (mut target, mut index) = (share * total, 0);
        for level in self.levels.iter().rev() {
            let sums = level[index].running_sums();
            // Rounding must not carry the target past the last part that is not 0.
            let highest = f64::from_bits(sums[WIDTH].to_bits() - 1);
            target = if target < highest { target } else { highest };
            let part: usize = sums[1..WIDTH].iter().map(|&sum| usize::from(sum <= target)).sum();
            (target, index) = (target - sums[part], index * WIDTH + part);
        }
        (total, index)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::SumTree;

    proptest! {
        #[test]
        fn a_draw_is_that_of_a_plain_search_whatever_the_leaves_were_before(
            size in 1_usize..700,
            updates in prop::collection::vec((0_usize..700, 0_u32..4, any::<bool>()), 1..200),
            share in prop_oneof![Just(0.0), Just(1.0_f64.next_down()), 0.0..1.0],
        ) {
            let (mut tree, mut leaves) = (SumTree::new(size, 2 * updates.len() + 1), vec![0.0; size]);
            for (leaf, value, refreshes) in updates {
                tree.set([((leaf % size) as u32, 1e300)]);
                if refreshes {
                    tree.refresh();
                }
                leaves[leaf % size] = f64::from(value);
                tree.set([((leaf % size) as u32, f64::from(value))]);
            }
            tree.refresh();
            let (total, mut sum) = (leaves.iter().sum::<f64>(), 0.0);
            let expected = leaves.iter().position(|leaf| {
                sum += leaf;
                sum > share * total
            });
            prop_assert_eq!(tree.draw(share), (total, expected.unwrap_or(0)));
        }
    }
}
