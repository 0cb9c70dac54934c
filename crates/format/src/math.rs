//! The language's arithmetic where IEEE 754 or Rust leave a choice.
//!
//! Everything here uses only correctly rounded operations, so every CPU and vector width gives the same bits, and is
//! free of branches where it matters, so that loops over it vectorise.

#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if b < a || a.is_nan() { b } else { a }
}

#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if b > a || a.is_nan() { b } else { a }
}

/// Clamps to 0..1. NaN gives 0.
#[inline(always)]
pub fn unit(x: f32) -> f32 {
    let x = if x > 0.0 { x } else { 0.0 };
    if x < 1.0 { x } else { 1.0 }
}

#[inline(always)]
pub fn divide(a: f32, b: f32) -> f32 {
    let quotient = a / b;
    if b == 0.0 { 0.0 } else { quotient }
}

/// Takes the sign of the divisor.
#[inline]
pub fn remainder(a: f32, b: f32) -> f32 {
    if b == 0.0 {
        return 0.0;
    }
    let rest = libm::fmodf(a, b);
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

/// Takes the sign of the divisor.
#[inline]
pub fn int_remainder(a: i32, b: i32) -> i32 {
    let rest = a.checked_rem(b).unwrap_or(0);
    if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }
}

#[inline(always)]
pub fn sqrt(x: f32) -> f32 {
    #[cfg(feature = "std")]
    return std::primitive::f32::sqrt(x);
    #[cfg(all(not(feature = "std"), target_arch = "wasm32", target_feature = "simd128"))]
    {
        use core::arch::wasm32::{f32x4_extract_lane, f32x4_splat, f32x4_sqrt};
        f32x4_extract_lane::<0>(f32x4_sqrt(f32x4_splat(x)))
    }
    #[cfg(not(any(feature = "std", all(target_arch = "wasm32", target_feature = "simd128"))))]
    libm::sqrtf(x)
}

/// e^x, within two units in the last place.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    // ln 2 in two parts, the first with so few bits that its product with `n` is exact.
    const LN_2: (f32, f32) = (355.0 / 512.0, -2.121_944_4e-4);
    // Beyond these the scaling below gives zero and infinity by itself. Choosing them would keep loops from vectorising.
    let x = x.clamp(-110.0, 90.0);
    let shifted = x * core::f32::consts::LOG2_E + ROUND;
    let n = shifted - ROUND;
    let r = (x - n * LN_2.0) - n * LN_2.1;
    let square = r * r;
    let tail = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0 + r * (1.0 / 5040.0));
    let series = 1.0 + (r + square * ((0.5 + r * (1.0 / 6.0)) + square * tail));
    // 2^n in two halves, each of which a float can hold.
    let exponent = shifted.to_bits().wrapping_sub(ROUND.to_bits()) as i32;
    let two_to = |n: i32| f32::from_bits((n.wrapping_add(127) as u32) << 23);
    series * two_to(exponent >> 1) * two_to(exponent - (exponent >> 1))
}

#[inline(always)]
pub fn logistic(x: f32, steepness: f32, midpoint: f32) -> f32 {
    1.0 / (1.0 + exp(-steepness * (x - midpoint)))
}

#[inline(always)]
pub fn bell(x: f32, center: f32, width: f32) -> f32 {
    let t = divide(x - center, width);
    exp(-(t * t))
}

#[inline(always)]
pub fn smooth(x: f32) -> f32 {
    x * x * (3.0 - 2.0 * x)
}

/// x^k for x in 0..=1.
#[inline(always)]
pub fn power(x: f32, k: f32) -> f32 {
    wide_power(x, f64::from(k))
}

/// x^k for any x. A negative x has powers only for whole numbers; the others are NaN.
#[inline(never)]
pub fn pow(x: f32, k: f32) -> f32 {
    let size = x.abs();
    let result = match size {
        _ if k == 0.0 || size == 1.0 => 1.0,
        _ if x.is_nan() || k.is_nan() => f32::NAN,
        f32::INFINITY => power(0.0, -k),
        _ => power(size, k),
    };
    match libm::fmodf(k, 2.0).abs() {
        _ if x >= 0.0 || k.is_infinite() => result,
        0.0 => result,
        1.0 => -result,
        _ => f32::NAN,
    }
}

/// The n-th root of x in 0..=1.
#[inline(always)]
pub fn root(x: f32, n: u32) -> f32 {
    wide_power(x, 1.0 / f64::from(n))
}

/// Works in 64 bits, so that a result which a 32-bit float can hold comes out exactly.
#[inline(always)]
fn wide_power(x: f32, k: f64) -> f32 {
    const ROUND: f64 = 6_755_399_441_055_744.0;
    // x = m * 2^e with m between the square roots of 1/2 and 2; ln m = 2 atanh((m - 1) / (m + 1)).
    let bits = f64::from(x).to_bits();
    let biased = bits.wrapping_add(0x3ff0_0000_0000_0000 - core::f64::consts::FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(bits.wrapping_sub(biased.wrapping_sub(1023) << 52));
    let e = f64::from_bits(ROUND.to_bits() | biased) - (ROUND + 1023.0);
    let t = (m - 1.0) / (m + 1.0);
    let u = t * t;
    let tail = 1.0 / 9.0 + u * (1.0 / 11.0 + u * (1.0 / 13.0 + u * (1.0 / 15.0)));
    let ln = 2.0 * t * (1.0 + u * (1.0 / 3.0 + u * (1.0 / 5.0 + u * (1.0 / 7.0 + u * tail))));
    let y = (k * (e + ln * core::f64::consts::LOG2_E)).clamp(-200.0, 200.0);

    let shifted = y + ROUND;
    let r = (y - (shifted - ROUND)) * core::f64::consts::LN_2;
    let tail = 1.0 / 5040.0 + r * (1.0 / 40320.0 + r * (1.0 / 362_880.0 + r * (1.0 / 3_628_800.0)));
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r * tail));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    let result = (series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)) as f32;

    let of_zero = if k > 0.0 { 0.0 } else { f32::INFINITY };
    let result = if x > 0.0 { result } else { of_zero };
    if k == 0.0 { 1.0 } else { result }
}

/// Seconds as the nearest number of microseconds. NaN and negatives give zero.
#[inline]
pub fn microseconds(seconds: f32) -> u64 {
    // The product is exact, and so is adding a half below 2^52, above which the product is a whole number.
    (f64::from(seconds) * 1e6 + 0.5) as u64
}

#[inline]
pub fn seconds(microseconds: u64) -> f32 {
    (microseconds as f64 / 1e6) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apart(a: f32, b: f32) -> u32 {
        a.to_bits().abs_diff(b.to_bits())
    }

    #[test]
    fn exp_is_within_two_ulps() {
        for step in -110_000..=90_000 {
            let x = step as f32 / 1000.0;
            assert!(apart(exp(x), libm::exp(f64::from(x)) as f32) <= 2, "exp({x})");
        }
        assert_eq!([exp(0.0), exp(-1e9), exp(1e9)], [1.0, 0.0, f32::INFINITY]);
        assert!(exp(f32::NAN).is_nan());
    }

    #[test]
    fn powers_are_within_one_ulp_and_exact_where_they_can_be() {
        for step in 1..=2000 {
            for k in [-2.5, 0.1, 1.5, 3.0, 7.25, 40.0] {
                let x = step as f32 / 2000.0;
                assert!(apart(power(x, k), libm::pow(f64::from(x), f64::from(k)) as f32) <= 1, "{x}^{k}");
            }
        }
        assert_eq!([power(0.5, 3.0), power(0.75, 3.0), root(0.125, 3), power(1.0, 9.0)], [0.125, 0.421875, 0.5, 1.0]);
        assert_eq!([power(0.0, 3.0), power(0.0, 0.0), power(0.0, -1.0)], [0.0, 1.0, f32::INFINITY]);
    }

    #[test]
    fn pow_takes_any_base() {
        let bases = [0.0, 1e-40, 0.3, 1.0, 2.0, 10.0, 1234.5, 3e38, -1.0, -2.0, -0.3, f32::INFINITY, f32::NAN];
        for x in bases {
            for k in [0.0, 0.01, 0.5, 1.0, 2.0, 3.0, 17.0, -1.0, -2.5, 1e9, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]
            {
                let (own, exact) = (pow(x, k), libm::pow(x.into(), k.into()) as f32);
                assert!(own.is_nan() && exact.is_nan() || apart(own, exact) <= 1, "{x}^{k} is {own}");
            }
        }
        assert_eq!([pow(2.0, 10.0), pow(10.0, 3.0), pow(-3.0, 3.0), pow(9.0, 0.5)], [1024.0, 1000.0, -27.0, 3.0]);
    }

    #[test]
    fn remainders_take_the_sign_of_the_divisor() {
        assert_eq!([int_remainder(-1, 3), int_remainder(1, -3), int_remainder(5, 0)], [2, -2, 0]);
        assert_eq!(int_remainder(i32::MIN, -1), 0);
        assert_eq!([remainder(-1.0, 3.0), remainder(1.0, -3.0), remainder(5.0, 0.0)], [2.0, -2.0, 0.0]);
    }

    #[test]
    fn seconds_round_to_the_nearest_microsecond() {
        assert_eq!([0.1, 0.7, -1.0, f32::NAN].map(microseconds), [100_000, 700_000, 0, 0]);
        assert_eq!(microseconds(f32::INFINITY), u64::MAX);
    }
}
