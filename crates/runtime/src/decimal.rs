//! Numbers with a fraction, as text. The standard library's way to write floats costs a web page about 10 kB.

use alloc::string::{String, ToString};

/// The shortest decimal that reads back as `value`, without an exponent.
pub(crate) fn float(value: f32) -> String {
    let size = f64::from(value.abs());
    let text = if value.is_nan() {
        return "NaN".into();
    } else if value.is_infinite() {
        "inf".into()
    } else {
        // From the first digit's place or one above, as 2^10 is about 10^3. Nine digits always read back.
        let mut exponent = ((value.abs().to_bits() >> 23) as i32 - 126) * 3 / 10 + 1;
        loop {
            let scaled = shifted(size, -exponent);
            let nearest = (scaled + 0.5) as u64;
            // Floats lie twice as far apart above a power of two as below it, so the next one up may do too.
            let reads_back = |&digits: &u64| shifted(digits as f64, exponent) as f32 == value.abs();
            match (nearest..nearest + 2).find(reads_back) {
                Some(digits) => break decimal(digits, exponent),
                None => exponent -= 1,
            }
        }
    };
    if value.is_sign_negative() { String::from("-") + &text } else { text }
}

/// `digits` times ten to the `exponent`, with no zero at the end of its fraction.
pub(crate) fn decimal(mut digits: u64, mut exponent: i32) -> String {
    while exponent < 0 && digits.is_multiple_of(10) {
        (digits, exponent) = (digits / 10, exponent + 1);
    }
    let (mut text, places) = (digits.to_string().into_bytes(), exponent.unsigned_abs() as usize);
    if exponent < 0 {
        while text.len() <= places {
            text.insert(0, b'0');
        }
        text.insert(text.len() - places, b'.');
    } else if digits != 0 {
        text.resize(text.len() + places, b'0');
    }
    String::from_utf8(text).unwrap_or_default()
}

/// `number` times ten to the `exponent`.
fn shifted(number: f64, exponent: i32) -> f64 {
    let power = (0..exponent.abs()).fold(1.0, |power, _| power * 10.0);
    if exponent < 0 { number / power } else { number * power }
}

#[test]
fn numbers_are_written_as_the_standard_library_writes_them() {
    let powers_of_two = (0..512).map(|exponent| f32::from_bits(exponent << 23));
    let spread = (0..=u32::MAX).step_by(1_000_003).map(f32::from_bits);
    for value in powers_of_two.chain(spread).chain((0..500u16).map(|count| f32::from(count) / 100.0)) {
        assert_eq!(float(value), value.to_string());
    }
    for microseconds in [0, 1, 250_000, 1_000_000, 60_000_010, 86_400_000_001] {
        assert_eq!(decimal(microseconds, -6), (microseconds as f64 / 1e6).to_string());
    }
}
