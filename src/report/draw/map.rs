//! A map of words. Each has a dot at its place, and its name in the nearest free room.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{FAINT, HALF, Legend, bold, canvas, colour, font, width, write};
use crate::Result;

const HEIGHT: i32 = 480;
const TOP: i32 = 30;
const SIZE: f64 = 12.0;
const LINE: i32 = 13;

/// The room between the frame and the outermost dots.
const INSET: i32 = 44;

/// How many words there is room to name. The others are dots alone.
pub const NAMED: usize = 120;

/// Longer words are cut short.
const LETTERS: usize = 24;

/// A word on the map.
pub struct Place<'a> {
    pub word: &'a str,
    pub at: [f64; 2],
    pub colour: Option<usize>,
}

/// A rectangle, by its centre and half its sides.
#[derive(Clone, Copy)]
struct Room {
    centre: (i32, i32),
    reach: (i32, i32),
}

impl Room {
    fn meets(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.reach.0 + other.reach.0
            && (self.centre.1 - other.centre.1).abs() < self.reach.1 + other.reach.1
    }

    fn in_frame(&self) -> bool {
        let Self { centre: (x, y), reach } = *self;
        x - reach.0 > 2 && x + reach.0 < HALF as i32 - 2 && y - reach.1 > TOP && y + reach.1 < HEIGHT - 2
    }
}

/// Draws `places`, of which the first get the best room. Each axis is stretched to fill the frame.
pub fn map(title: &str, places: &[Place], legend: &[(&str, Option<usize>)]) -> Result<String> {
    let scale = |axis: usize, from: i32, to: i32| {
        let [low, high] =
            [f64::min, f64::max].map(|pick| places.iter().map(|place| place.at[axis]).reduce(pick).unwrap_or(0.0));
        move |place: &Place| from + ((place.at[axis] - low) / (high - low).max(1e-9) * f64::from(to - from)) as i32
    };
    let x = scale(0, INSET, HALF as i32 - INSET);
    let y = scale(1, HEIGHT - INSET, TOP + INSET);
    let dots: Vec<(i32, i32)> = places.iter().map(|place| (x(place), y(place))).collect();
    let cut = |place: &Place| match place.word.chars().nth(LETTERS) {
        Some(_) => format!("{:.LETTERS$}…", place.word),
        None => place.word.into(),
    };
    let names: Vec<String> = places.iter().take(NAMED).map(cut).collect();
    let rooms = arrange(&dots, &names);
    let legend = Legend::new(legend.iter().copied(), 2, HALF as i32);
    canvas((HALF, HEIGHT as u32 + 4 + legend.height), &|sheet| {
        write(sheet, title, (2, 14), HPos::Left, &bold(14.0))?;
        sheet.draw(&Rectangle::new([(1, TOP), (HALF as i32 - 1, HEIGHT)], FAINT))?;
        for (place, &dot) in places.iter().zip(&dots) {
            sheet.draw(&Circle::new(dot, 2, colour(place.colour).mix(0.8).filled()))?;
        }
        for ((place, &dot), Room { centre, reach }) in places.iter().zip(&dots).zip(&rooms) {
            let nearest = (
                dot.0.clamp(centre.0 - reach.0, centre.0 + reach.0),
                dot.1.clamp(centre.1 - reach.1, centre.1 + reach.1),
            );
            sheet.draw(&PathElement::new(vec![dot, nearest], colour(place.colour).mix(0.22)))?;
        }
        for ((place, name), room) in places.iter().zip(&names).zip(&rooms) {
            write(sheet, name, room.centre, HPos::Center, &font(SIZE, colour(place.colour)))?;
        }
        legend.draw(&sheet.split_vertically(HEIGHT + 4).1)
    })
}

/// For each name in turn, the room nearest to its dot that covers no dot and no earlier name.
fn arrange(dots: &[(i32, i32)], names: &[String]) -> Vec<Room> {
    let steps = || (-HEIGHT..=HEIGHT).step_by(4);
    let mut moves: Vec<(i32, i32)> = steps().flat_map(|x| steps().map(move |y| (x, y))).collect();
    // Words are wider than high, so a step sideways costs less.
    moves.sort_by_key(|&(x, y)| x * x + 2 * y * y);
    let mut taken: Vec<Room> = dots.iter().map(|&centre| Room { centre, reach: (2, 2) }).collect();
    for (&(x, y), name) in dots.iter().zip(names) {
        let room = |&(right, down): &(i32, i32)| Room {
            centre: (x + right, y + down),
            reach: (width(name, SIZE) / 2 + 3, (LINE + 1) / 2),
        };
        let free = moves.iter().map(room).find(|room| room.in_frame() && !taken.iter().any(|other| room.meets(other)));
        taken.push(free.unwrap_or(room(&(0, 0))));
    }
    taken.split_off(dots.len())
}
