//! Writes matches and paths as GIFs.

mod canvas;
mod draw;

use std::collections::HashMap;

use etho_world::{Grid, Path};

use crate::{Arena, Backdrop, Effect, Stage};
use canvas::{Canvas, Colour};
use draw::Painter;

const FRAMES_A_SECOND: u32 = 10;
/// A longer match is shown faster.
const MOST_FRAMES: u64 = 600;
/// The palette's entry for a pixel that is as it was in the frame before.
const UNCHANGED: u8 = 255;

/// An animated GIF of a match, made as the match is played.
pub struct Animation {
    painter: Painter,
    writer: GifWriter,
    ticks_a_frame: u64,
    hundredths: u16,
    /// The effects since the last frame.
    effects: Vec<Effect>,
}

impl Animation {
    /// An animation of a match on this stage that lasts at most `seconds`. It has ten frames a second and runs at the
    /// speed of the game, or faster if it would otherwise last more than a minute.
    pub fn new(stage: &Stage, seconds: f64) -> Self {
        let (painter, rate) = (Painter::new(stage.backdrop()), stage.tick_rate());
        let in_real_time = rate.div_ceil(FRAMES_A_SECOND);
        Self {
            writer: GifWriter::new(&painter.ground),
            painter,
            ticks_a_frame: ((seconds * f64::from(rate)) as u64).div_ceil(MOST_FRAMES).max(in_real_time.into()),
            hundredths: (100 * in_real_time / rate) as u16,
            effects: Vec::new(),
        }
    }

    /// Call after each tick.
    pub fn watch(&mut self, arena: &Arena) {
        self.effects.extend(&arena.world.effects);
        if arena.world.ticks % self.ticks_a_frame == 1 % self.ticks_a_frame || arena.is_over() {
            let picture = self.painter.frame(arena, &self.effects);
            self.writer.add(picture, if arena.is_over() { 200 } else { self.hundredths });
            self.effects.clear();
        }
    }

    /// The file's bytes.
    pub fn finish(self) -> Vec<u8> {
        self.writer.finish()
    }
}

/// A still GIF of a path on its map.
pub fn draw_path(grid: &Grid, path: &Path) -> Vec<u8> {
    let painter = Painter::new(Backdrop::of(grid));
    let mut writer = GifWriter::new(&painter.ground);
    writer.add(painter.path(path), 0);
    writer.finish()
}

/// Stores of each frame only what has changed, in a palette of its own.
struct GifWriter {
    encoder: gif::Encoder<Vec<u8>>,
    last: Vec<Colour>,
}

const SOUND: &str = "a picture of at most a thousand pixels a side can be written to memory";

impl GifWriter {
    fn new(size: &Canvas) -> Self {
        let mut encoder = gif::Encoder::new(Vec::new(), size.width as u16, size.height as u16, &[]).expect(SOUND);
        encoder.set_repeat(gif::Repeat::Infinite).expect(SOUND);
        Self { encoder, last: Vec::new() }
    }

    fn add(&mut self, picture: Canvas, hundredths: u16) {
        // Most of a frame is as it was, and runs of pixels are compared far faster than single ones.
        const RUN: usize = 32;
        let mut changed = Vec::new();
        for (first, run) in (0..).step_by(RUN).zip(picture.pixels.chunks(RUN)) {
            if self.last.get(first..first + run.len()).map(|last| last.as_flattened()) != Some(run.as_flattened()) {
                changed.extend((first..).zip(run).filter(|&(index, pixel)| self.last.get(index) != Some(pixel)));
            }
        }
        let mut counts = HashMap::<Colour, usize>::new();
        changed.iter().for_each(|&(_, &pixel)| *counts.entry(pixel).or_default() += 1);
        let mut colours: Vec<Colour> = counts.keys().copied().collect();
        colours.sort_by_key(|colour| (std::cmp::Reverse(counts[colour]), *colour));
        let palette = &colours[..colours.len().min(UNCHANGED.into())];
        let nearest = |colour: &Colour| {
            let difference = |&entry: &usize| {
                (0..3).map(|part| u32::from(palette[entry][part].abs_diff(colour[part])).pow(2)).sum::<u32>()
            };
            (0..palette.len()).min_by_key(difference).unwrap_or(0) as u8
        };
        let entries: HashMap<Colour, u8> = colours.iter().map(|colour| (*colour, nearest(colour))).collect();
        let span = |axis: &dyn Fn(usize) -> usize| {
            let places = changed.iter().map(|&(index, _)| axis(index));
            let low = places.clone().min().unwrap_or(0);
            (low, places.max().unwrap_or(0) + 1 - low)
        };
        let (column, row) = (|index: usize| index % picture.width, |index: usize| index / picture.width);
        let ((left, width), (top, height)) = (span(&column), span(&row));
        let mut buffer = vec![UNCHANGED; width * height];
        for &(index, pixel) in &changed {
            buffer[(row(index) - top) * width + column(index) - left] = entries[pixel];
        }

        let mut palette = palette.concat();
        palette.resize(3 * 256, 0);
        let mut frame = gif::Frame::from_palette_pixels(width as u16, height as u16, buffer, palette, Some(UNCHANGED));
        (frame.left, frame.top) = (left as u16, top as u16);
        (frame.delay, frame.dispose) = (hundredths, gif::DisposalMethod::Keep);
        self.encoder.write_frame(&frame).expect(SOUND);
        self.last = picture.pixels;
    }

    fn finish(self) -> Vec<u8> {
        self.encoder.into_inner().expect(SOUND)
    }
}
