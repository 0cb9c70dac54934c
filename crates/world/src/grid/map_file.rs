//! Reads the Moving AI `.map` format.

use std::fmt;

use super::Grid;

impl Grid {
    /// Reads a Moving AI map: `type`, `height` and `width` lines, a line `map`, then one character for each cell.
    ///
    /// `.` and `G` are area 0 and `S` (swamp) is area 1; `@`, `O`, `T` and `W` are walls.
    pub fn from_map(text: &str) -> Result<Self, GridError> {
        let mut lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim_end));
        let (width, height, mut last) = read_header(&mut lines)?;
        let mut cells = Vec::new();
        for row in 0..height {
            let Some((line, text)) = lines.next() else {
                return Err(GridError::at(
                    last,
                    1,
                    format!("the map ends after {row} rows, but its height is {height}"),
                ));
            };
            let count = text.chars().count();
            if count != width {
                let message = format!("this row has {count} cells, but the map's width is {width}");
                return Err(GridError::at(line, count.min(width) + 1, message));
            }
            for (column, mark) in (1..).zip(text.chars()) {
                cells.push(match mark {
                    '.' | 'G' => Some(0),
                    'S' => Some(1),
                    '@' | 'O' | 'T' | 'W' => None,
                    _ => {
                        let message = format!("{mark:?} is no kind of cell: `.GS` are free and `@OTW` are walls");
                        return Err(GridError::at(line, column, message));
                    }
                });
            }
            last = line;
        }
        if let Some((line, _)) = lines.find(|(_, text)| !text.is_empty()) {
            return Err(GridError::at(line, 1, format!("the map has more rows than its height of {height}")));
        }
        Self::from_fn(width, height, |cell| cells[cell.y as usize * width + cell.x as usize])
    }
}

/// Gives the width, the height and the number of the `map` line.
fn read_header<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<(usize, usize, usize), GridError> {
    let (mut width, mut height, mut last) = (None, None, 1);
    for (line, text) in lines {
        let error = |message: String| GridError::at(line, 1, message);
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["type", _] => {}
            [side @ ("width" | "height"), number] => {
                let number = number.parse().map_err(|_| error(format!("the {side} must be a whole number")))?;
                *(if side == "width" { &mut width } else { &mut height }) = Some(number);
            }
            ["map"] => {
                let missing = || error("`width` and `height` must come before `map`".into());
                let (width, height) = width.zip(height).ok_or_else(missing)?;
                Grid::check_size(width, height).map_err(error)?;
                return Ok((width, height, line));
            }
            _ => return Err(error("expected `type octile`, `height N`, `width N` or `map`".into())),
        }
        last = line;
    }
    Err(GridError::at(last, 1, "the file ends before its `map` line".into()))
}

/// Why a grid could not be made or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GridError {
    place: Option<(usize, usize)>,
    message: String,
}

impl GridError {
    pub(super) fn new(message: String) -> Self {
        Self { place: None, message }
    }

    fn at(line: usize, column: usize, message: String) -> Self {
        Self { place: Some((line, column)), message }
    }

    /// The line and column in a map's text, counted from 1.
    pub fn place(&self) -> Option<(usize, usize)> {
        self.place
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for GridError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.place {
            write!(out, "line {line}, column {column}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for GridError {}
