//! The wide types against `f64`.

use super::random::{Random, edges};
use super::{Case, assert_same, in_lanes, widths};
use crate::lanes::Pair;
use crate::lanes::widest_lanes;
use crate::{LaneTask, Lanes, Mask, with_lanes};

struct Methods<'a>(&'a [Case]);

impl LaneTask for Methods<'_> {
    type Output = Vec<Vec<f64>>;

    fn run<L: Lanes>(self) -> Self::Output {
        in_lanes::<L>(self.0, 12, |[a, b, _], output| {
            let (a, b) = (a[0], b[0]);
            let mut updated = a;
            updated += b;
            updated *= a;
            updated -= b;
            let masks = [a.gt(b), a.ge(b), !a.lt(b), a.le(b) & a.ge(b), a.lt(b) | a.gt(b)];
            output[..7].copy_from_slice(&[
                updated,
                -a,
                a.abs(),
                a.exp(),
                a.ln(),
                a.rough_powf(b),
                a.mul_add(b, a),
            ]);
            output[7..].copy_from_slice(&masks.map(|mask| L::select(mask, L::splat(1.0), L::splat(0.0))));
        })
    }
}

#[test]
fn methods_agree_at_every_width() {
    let mut random = Random::new(0);
    let mut numbers = edges();
    numbers.extend((0..20).map(|_| random.between(-3.0, 3.0)));
    let cases: Vec<Case> =
        numbers.iter().flat_map(|&a| numbers.iter().map(move |&b| [vec![a], vec![b], Vec::new()])).collect();
    let expected = with_lanes(1, Methods(&cases));
    assert_same(&Methods(&cases).run::<Pair<f64>>(), &expected, "a pair");
    for width in widths() {
        assert_same(&with_lanes(width, Methods(&cases)), &expected, &format!("width {width}"));
    }
}

#[test]
fn masks_convert_to_and_from_bits() {
    struct Check;

    impl LaneTask for Check {
        type Output = ();

        fn run<L: Lanes>(self) {
            let all = (1 << L::WIDTH) - 1;
            assert_eq!((L::Mask::splat(true).bits(), L::Mask::splat(false).bits()), (all, 0));
            for bits in 0..512 {
                let mask = L::Mask::from_bits(bits);
                assert_eq!(
                    (mask.bits(), (!mask).bits(), mask.any()),
                    (bits & all, !bits & all, bits & all != 0)
                );
                let selected = L::select(mask, L::splat(1.0), L::splat(0.0));
                for lane in 0..L::WIDTH {
                    assert_eq!(selected.lane(lane), f64::from(bits >> lane & 1));
                    assert_eq!(mask.lane(lane), bits >> lane & 1 == 1);
                }
            }
        }
    }

    widths().for_each(|width| with_lanes(width, Check));
    Check.run::<Pair<f64>>();
}

#[test]
fn the_widest_permitted_lanes_are_chosen() {
    struct Width;

    impl LaneTask for Width {
        type Output = usize;

        fn run<L: Lanes>(self) -> usize {
            L::WIDTH
        }
    }

    for (at_most, width) in [(0, 1), (3, 1), (4, 4), (7, 4), (8, 8), (usize::MAX, 8)] {
        assert_eq!(with_lanes(at_most, Width), width.min(widest_lanes()));
    }
}
