//! The secret in a printed URL.

use std::{fmt, io};

use subtle::ConstantTimeEq;

/// 128 random bits, in hexadecimal. It serves the studio too, and is not a stable interface.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub(crate) const LENGTH: usize = 32;

    /// Draws one from the operating system.
    pub fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// Compares in a time that does not tell how much of a guess is right.
    pub fn is(&self, guess: &[u8]) -> bool {
        self.0.as_bytes().ct_eq(guess).into()
    }
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
