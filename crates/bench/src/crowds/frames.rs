//! Inputs that are drawn beforehand and cycled.

use fastrand::Rng;

pub const FRAMES: usize = 16;

/// A value for each agent in each frame.
pub struct Frames<T>(Vec<Vec<T>>);

impl<T: Copy> Frames<T> {
    /// From one frame to the next, each agent has one chance in ten of new inputs.
    pub fn draw(agents: usize, mut draw: impl FnMut(&mut Rng) -> T) -> Self {
        let mut random = Rng::with_seed(1);
        let mut frames: Vec<Vec<T>> = vec![(0..agents).map(|_| draw(&mut random)).collect()];
        for last in 0..FRAMES - 1 {
            let next = frames[last].iter().map(|&old| if random.u8(..10) == 0 { draw(&mut random) } else { old });
            frames.push(next.collect());
        }
        Self(frames)
    }
}

impl<T> Frames<T> {
    pub fn at(&self, tick: usize) -> &[T] {
        &self.0[tick % FRAMES]
    }

    pub fn agents(&self) -> usize {
        self.0[0].len()
    }

    /// Copies an agent's values from other frames to an index of these, which grow if they must.
    pub fn copy_agent(&mut self, index: usize, from: &Self, agent: usize)
    where
        T: Copy,
    {
        for (frame, from) in self.0.iter_mut().zip(&from.0) {
            frame.resize(frame.len().max(index + 1), from[agent]);
            frame[index] = from[agent];
        }
    }

    /// One field, for the sides whose game keeps its data in columns.
    pub fn column<U>(&self, field: impl Fn(&T) -> U) -> Frames<U> {
        Frames(self.0.iter().map(|frame| frame.iter().map(&field).collect()).collect())
    }
}
