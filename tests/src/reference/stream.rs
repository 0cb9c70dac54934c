//! An agent's random stream: splitmix64, and the draws that are made from it.

pub(super) struct Stream(pub u64);

impl Stream {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// From 0 up to, but without, 1.
    pub fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / 16_777_216.0
    }

    /// From `low` to `high`, both included.
    pub fn whole(&mut self, low: i32, high: i32) -> i32 {
        let choices = (i128::from(high) - i128::from(low) + 1).max(1);
        (i128::from(low) + ((i128::from(self.next() >> 32) * choices) >> 32)) as i32
    }

    /// One of `entries`, which must not be empty, with odds by its weight.
    pub fn weighted(&mut self, entries: &[(usize, f32)]) -> usize {
        let point = self.unit() * entries.iter().fold(0.0, |total, (_, weight)| total + weight);
        let mut sum = 0.0;
        for (entry, weight) in entries {
            sum += weight;
            if point < sum || sum.is_infinite() {
                return *entry;
            }
        }
        entries[entries.len() - 1].0
    }
}
