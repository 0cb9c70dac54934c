//! Each agent's random stream (SplitMix64), and draws by weight.

use alloc::vec::Vec;

use etho_format::{Bit, Word};

use super::Exec;
use crate::store::LANES;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

fn mix(state: u64) -> u64 {
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

/// Where the stream of an agent that was given no seed starts.
pub(crate) fn stream_origin(seed: u64, serial: u64) -> u64 {
    mix(seed ^ mix(serial.wrapping_add(GOLDEN)))
}

#[derive(Clone, Copy, Debug)]
struct Offer {
    lane: usize,
    weight: f32,
    rank: i32,
    choice: u32,
    element: u32,
}

/// One lane's draw.
#[derive(Clone, Copy, Debug, Default)]
struct WeightedDraw {
    rank: i32,
    /// The best weight of that rank, and later the least that takes part.
    weight: f32,
    sum: f32,
    mark: f32,
    is_decided: bool,
}

#[derive(Debug, Default)]
pub(super) struct Draws {
    offers: Vec<Offer>,
    drawings: Vec<WeightedDraw>,
}

impl Draws {
    pub fn clear(&mut self) {
        self.offers.clear();
    }
}

impl Exec<'_, '_> {
    fn next_random(&mut self, lane: usize) -> u64 {
        let advance = self.block.stream.get(lane).wrapping_add(GOLDEN);
        self.block.stream.set(lane, advance);
        mix(stream_origin(self.context.world.seed, self.block.serial[lane]).wrapping_add(advance))
    }

    /// In 0..1.
    fn next_unit(&mut self, lane: usize) -> f32 {
        (self.next_random(lane) >> 40) as f32 / (1 << 24) as f32
    }

    pub(super) fn random(&mut self, to: Word, lanes: Bit) {
        for lane in self.lanes(lanes).lanes() {
            let value = self.next_unit(lane);
            self.write(to, lane, value.to_bits());
        }
    }

    pub(super) fn random_int(&mut self, to: Word, lanes: Bit, low: Word, high: Word) {
        for lane in self.lanes(lanes).lanes() {
            let [low, high] = [low, high].map(|end| i64::from(self.read(end, lane) as i32));
            let offset = ((self.next_random(lane) >> 32) * (high - low + 1).max(1) as u64) >> 32;
            self.write(to, lane, (low + offset as i64) as u32);
        }
    }

    pub(super) fn offer(&mut self, lanes: Bit, weight: Word, rank: Word, choice: u32, element: Word) {
        // Enough for 4,096 candidates of each agent; only a damaged program goes on offering.
        const MOST: usize = LANES << 12;
        for lane in self.lanes(lanes).lanes() {
            let weight = f32::from_bits(self.read(weight, lane));
            let offer =
                Offer { lane, weight, rank: self.read(rank, lane) as i32, choice, element: self.read(element, lane) };
            if weight > 0.0 && self.scratch.draws.offers.len() < MOST {
                self.scratch.draws.offers.push(offer);
            }
        }
    }

    /// `results` take the choice, the element and the weight.
    pub(super) fn draw(&mut self, lanes: Bit, share: Word, results: [Word; 3]) {
        let lanes = self.lanes(lanes);
        let Draws { mut offers, mut drawings } = core::mem::take(&mut self.scratch.draws);
        drawings.resize(LANES, WeightedDraw::default());
        lanes.lanes().for_each(|lane| drawings[lane] = WeightedDraw { rank: i32::MIN, ..WeightedDraw::default() });
        offers.retain(|offer| lanes.has(offer.lane));
        for offer in &offers {
            let best = &mut drawings[offer.lane];
            if (offer.rank, offer.weight) > (best.rank, best.weight) {
                (best.rank, best.weight) = (offer.rank, offer.weight);
            }
        }
        lanes.lanes().for_each(|lane| drawings[lane].weight *= f32::from_bits(self.read(share, lane)));
        offers.retain(|offer| {
            let drawing = &mut drawings[offer.lane];
            let is_out = offer.rank < drawing.rank || offer.weight < drawing.weight;
            drawing.sum += if is_out { 0.0 } else { offer.weight };
            !is_out
        });
        for lane in lanes.lanes() {
            let total = core::mem::take(&mut drawings[lane].sum);
            drawings[lane].mark = if total > 0.0 { self.next_unit(lane) * total } else { 0.0 };
            results.into_iter().zip([u32::MAX, 0, 0]).for_each(|(to, value)| self.write(to, lane, value));
        }
        // Each offer is taken until one covers the mark, so the last stands if rounding lets none do so.
        for offer in offers.drain(..) {
            let drawing = &mut drawings[offer.lane];
            if !drawing.is_decided {
                drawing.sum += offer.weight;
                // An infinite weight makes a mark that nothing covers, and must not lose to a finite one.
                drawing.is_decided = drawing.mark < drawing.sum || drawing.sum == f32::INFINITY;
                let values = [offer.choice, offer.element, offer.weight.to_bits()];
                results.into_iter().zip(values).for_each(|(to, value)| self.write(to, offer.lane, value));
            }
        }
        self.scratch.draws = Draws { offers, drawings };
    }
}
