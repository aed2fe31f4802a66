//! The range of a float operation's result. Bit patterns of one sign are ordered like the numbers,
//! so a range's positive and negative pieces together are an interval of floats.

use super::{FloatOp, Range, Width, from_f64, mask, to_f64};

impl Range {
    /// The bits of the least and greatest numbers, if all are finite. Negative zero is the lesser.
    fn finite_ends(&self) -> Option<[u128; 2]> {
        let [positive, negative] = self.pieces();
        let least = negative.map(|piece| piece.1).or(positive.map(|piece| piece.0))?;
        let most = positive.map(|piece| piece.1).or(negative.map(|piece| piece.0))?;
        Some([least, most])
            .filter(|ends| ends.iter().all(|&end| to_f64(self.width, end).is_finite()))
    }

    /// Each operation here is monotonic in each operand, so its extremes are at the corners.
    pub(super) fn of_float(op: FloatOp, width: Width, operands: &[Self]) -> Option<Self> {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (left, right) = match op {
            FloatOp::Rem | FloatOp::MulAdd => return None,
            FloatOp::FromUnsigned => ([first.umin, first.umax], [0; 2]),
            FloatOp::FromSigned => {
                ([first.smin, first.smax].map(|end| end as u128 & mask(first.width)), [0; 2])
            }
            _ => (first.finite_ends()?, last.finite_ends()?),
        };
        let [low, high] = right.map(|end| to_f64(last.width, end));
        if op == FloatOp::Div && low <= 0.0 && high >= 0.0 {
            return None;
        }
        let corners = left.map(|a| right.map(|b| op.apply(first.width, width, [a, b, 0])));
        let [least, most] = [corners[0][0], corners[1][1]];
        match op {
            FloatOp::ToUnsigned => return Some(Self::unsigned(width, least, most)),
            FloatOp::ToSigned => {
                return Some(Self::signed(
                    width,
                    super::signed(least, width),
                    super::signed(most, width),
                ));
            }
            _ => {}
        }
        let mut numbers: Vec<f64> =
            corners.as_flattened().iter().map(|&bits| to_f64(width, bits)).collect();
        numbers.sort_by(f64::total_cmp);
        if numbers.iter().any(|number| number.is_nan()) {
            return None;
        }
        let [least, most] =
            [numbers[0], numbers[3]].map(|end| Self::constant(width, from_f64(width, end)));
        let zeros = [0.0, -0.0].map(|zero| Self::constant(width, from_f64(width, zero)));
        let ends = least.join(&most);
        let ends = if (least.smin < 0) == (most.smin < 0) {
            ends
        } else {
            ends.join(&zeros[0]).join(&zeros[1])
        };
        Some(Self { zeros: 0, ones: 0, ..ends })
    }
}
