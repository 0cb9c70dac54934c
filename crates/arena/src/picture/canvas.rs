//! A small painter: discs, lines, sectors and text, with edges smoothed in few enough shades for a GIF.

use etho_world::Vec2;

pub(super) type Colour = [u8; 3];

/// The width and height of a letter.
pub(super) const LETTER: f32 = 8.0;

/// Points are in pixels.
#[derive(Clone)]
pub(super) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Colour>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, colour: Colour) -> Self {
        Self { width, height, pixels: vec![colour; width * height] }
    }

    /// Paints the box from `low` to `high`. `cover` gives the share of the pixel round a point that is painted.
    pub fn paint(&mut self, low: Vec2, high: Vec2, colour: Colour, opacity: f32, cover: impl Fn(Vec2) -> f32) {
        for y in low.y.round() as usize..(high.y.round() as usize).min(self.height) {
            for x in low.x.round() as usize..(high.x.round() as usize).min(self.width) {
                let shades = (cover(Vec2::new(x as f32 + 0.5, y as f32 + 0.5)).clamp(0.0, 1.0) * 3.0 + 0.5) as u8;
                if shades > 0 {
                    let (pixel, share) = (&mut self.pixels[y * self.width + x], opacity * f32::from(shades) / 3.0);
                    for (old, new) in pixel.iter_mut().zip(colour) {
                        *old = (f32::from(*old) * (1.0 - share) + f32::from(new) * share + 0.5) as u8;
                    }
                }
            }
        }
    }

    pub fn fill(&mut self, low: Vec2, high: Vec2, colour: Colour, opacity: f32) {
        self.paint(low, high, colour, opacity, |_| 1.0);
    }

    /// Paints around a centre. `cover` is given the offset from it.
    pub fn around(&mut self, center: Vec2, reach: f32, colour: Colour, opacity: f32, cover: impl Fn(Vec2) -> f32) {
        let reach = Vec2::new(reach + 1.0, reach + 1.0);
        self.paint(center - reach, center + reach, colour, opacity, |point| cover(point - center));
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, colour: Colour, opacity: f32) {
        self.around(center, radius, colour, opacity, |offset| radius + 0.5 - offset.length());
    }

    pub fn ring(&mut self, center: Vec2, radius: f32, colour: Colour, opacity: f32) {
        self.around(center, radius + 1.0, colour, opacity, |offset| 1.3 - (offset.length() - radius).abs());
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, colour: Colour, opacity: f32) {
        let (along, length) = ((to - from).normalized(), from.distance(to));
        let low = Vec2::new(from.x.min(to.x) - width - 1.0, from.y.min(to.y) - width - 1.0);
        let high = Vec2::new(from.x.max(to.x) + width + 1.0, from.y.max(to.y) + width + 1.0);
        self.paint(low, high, colour, opacity, |point| {
            width / 2.0 + 0.5 - point.distance(from + along * (point - from).dot(along).max(0.0).min(length))
        });
    }

    /// Writes from a top left corner, and gives the width. Letters beyond Latin-1 show as question marks.
    pub fn text(&mut self, corner: Vec2, text: &str, colour: Colour) -> f32 {
        let mut left = corner.x.round();
        for letter in text.chars().take(self.width / LETTER as usize) {
            let glyph = match letter as usize {
                code @ 0x20..0x7F => font8x8::legacy::BASIC_LEGACY[code],
                code @ 0xA0..0x100 => font8x8::legacy::LATIN_LEGACY[code - 0xA0],
                _ => font8x8::legacy::BASIC_LEGACY['?' as usize],
            };
            let low = Vec2::new(left, corner.y.round());
            let is_set = |at: Vec2| glyph[(at.y - low.y) as usize % 8] >> ((at.x - low.x) as usize % 8) & 1;
            self.paint(low, low + Vec2::new(LETTER, LETTER), colour, 1.0, |at| f32::from(is_set(at)));
            left += LETTER;
        }
        left - corner.x
    }
}
