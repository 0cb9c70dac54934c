//! Sine, cosine and arctangent, within one unit in the last place.
//!
//! They work in 64 bits with correctly rounded operations only, so every platform gives the same bits.

use core::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

pub fn sin(x: f32) -> f32 {
    let size = shifted_sine(x.abs(), 0);
    if x.is_sign_negative() { -size } else { size }
}

pub fn cos(x: f32) -> f32 {
    shifted_sine(x.abs(), 1)
}

/// The sine of `x` plus some quarter turns. `x` is not negative.
#[inline(never)]
fn shifted_sine(x: f32, quarters: u32) -> f32 {
    if !x.is_finite() {
        return f32::NAN;
    }
    let (whole, rest) = if x < 0.5 { (0, f64::from(x)) } else { quarter_turns(x) };
    let is_cosine = (whole + quarters) % 2 == 1;
    // Taylor's series, from its last term to its first.
    let series = (1..8).rev().fold(1.0, |tail, term| {
        let power = f64::from(2 * term - u32::from(is_cosine));
        1.0 - tail * rest * rest / (power * (power + 1.0))
    });
    let size = if is_cosine { series } else { rest * series };
    (if (whole + quarters) % 4 < 2 { size } else { -size }) as f32
}

/// Splits an angle of at least 0.5 into the nearest number of quarter turns, modulo four, and the radians left over.
fn quarter_turns(x: f32) -> (u32, f64) {
    /// The first 256 bits of 1 / 2π, high half first.
    const PER_RADIAN: [u128; 2] =
        [0x28be_60db_9391_054a_7f09_d5f4_7d4d_3770, 0x36d8_a566_4f10_e410_7f94_58ea_f7ae_f158];
    // x is a whole number times a power of two. The bits that this power makes into whole turns can be left out.
    let (mantissa, shift) = (x.to_bits() & 0x7f_ffff | 0x80_0000, 278 - (x.to_bits() >> 23));
    let [high, low] = PER_RADIAN;
    let window = if shift < 128 { high << (128 - shift) | low >> shift } else { high >> (shift - 128) };
    let turns = (window.wrapping_mul(mantissa.into()) >> 64) as u64;
    ((turns.wrapping_add(1 << 61) >> 62) as u32, (turns << 2) as i64 as f64 * (FRAC_PI_2 / (1u128 << 64) as f64))
}

/// The angle from the x axis to the point, from -π to π. The origin has the angle zero.
#[inline(never)]
pub fn atan2(y: f32, x: f32) -> f32 {
    if x == 0.0 && y == 0.0 {
        return 0.0;
    }
    let (rise, run) = (f64::from(y.abs()), f64::from(x.abs()));
    let is_steep = rise > run;
    let slope = if is_steep { run / rise } else { rise / run };
    // The quotient of two infinities is NaN.
    let slope = if rise == run { 1.0 } else { slope };
    // The series converges quickly only near zero, so larger angles are measured from the diagonal.
    let (base, slope) = if slope > 0.4 { (FRAC_PI_4, (slope - 1.0) / (slope + 1.0)) } else { (0.0, slope) };
    let angle =
        base + slope * (0..14).rev().fold(0.0, |tail, term| 1.0 / f64::from(2 * term + 1) - slope * slope * tail);
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    ((if x < 0.0 { PI - angle } else { angle }) as f32).copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_close(own: f32, exact: f64) -> bool {
        own.is_nan() && exact.is_nan() || own.to_bits().abs_diff((exact as f32).to_bits()) <= 1
    }

    #[test]
    fn sines_are_within_one_ulp_however_large_the_angle() {
        let right_angles = (0..2000).map(|count| (f64::from(count) * FRAC_PI_2) as f32);
        for x in (0..=u32::MAX).step_by(65_521).map(f32::from_bits).chain(right_angles).chain([f32::INFINITY]) {
            assert!(is_close(sin(x), libm::sin(x.into())), "sin({x})");
            assert!(is_close(cos(x), libm::cos(x.into())), "cos({x})");
        }
    }

    #[test]
    fn arctangents_are_within_one_ulp_in_every_quadrant() {
        let sides = || (-40..=40).map(|step| step as f32 * 0.37).chain([1e-30, -1e30, f32::INFINITY, f32::NAN]);
        for (y, x) in sides().flat_map(|y| sides().map(move |x| (y, x))) {
            assert!(is_close(atan2(y, x), libm::atan2(y.into(), x.into())), "atan2({y}, {x})");
        }
        assert_eq!(atan2(-0.0, -0.0).to_bits(), 0);
    }
}
