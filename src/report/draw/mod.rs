//! What charts and maps share: the canvas, the palette, text and legends. Text stays text.

mod chart;
mod map;

pub use chart::chart;
pub use map::{NAMED, Place, map};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Error, Result};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The width of a figure that takes half the page.
const HALF: u32 = 540;

const FONT: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const INK: RGBColor = RGBColor(33, 37, 41);
const GREY: RGBColor = RGBColor(120, 126, 134);
const FAINT: RGBColor = RGBColor(228, 231, 235);

/// Hues after Okabe and Ito, which colour-blind readers can tell apart, dark enough to write in.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 143, 104),
    RGBColor(184, 90, 150),
    RGBColor(176, 128, 0),
    RGBColor(88, 60, 160),
    RGBColor(60, 160, 215),
    RGBColor(110, 66, 40),
];

fn colour(place: Option<usize>) -> RGBColor {
    place.map_or(GREY, |place| PALETTE[place % PALETTE.len()])
}

/// The SVG of what `draw` puts on a white sheet.
fn canvas(size: (u32, u32), draw: &dyn Fn(&Area) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let sheet = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let drawn = sheet.fill(&WHITE).and_then(|()| draw(&sheet)).and_then(|()| sheet.present());
    drop(sheet);
    drawn.map_err(|cause| Error::invalid(format!("a figure could not be drawn: {cause}")))?;
    Ok(svg)
}

/// Letters that are `size` pixels to the em.
fn font(size: f64, colour: RGBColor) -> TextStyle<'static> {
    // The back end divides every size by this.
    TextStyle { color: colour.to_backend_color(), ..(FONT, size * 1.24).into_font().into() }
}

fn bold(size: f64) -> TextStyle<'static> {
    let plain = font(size, INK);
    TextStyle { font: plain.font.style(FontStyle::Bold), ..plain }
}

/// Writes one line, centred on the height of `at`.
fn write(area: &Area, text: &str, at: (i32, i32), side: HPos, style: &TextStyle) -> Drawn {
    // XML has no way to write these, even escaped.
    let text =
        text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    area.draw_text(&text, &style.pos(Pos::new(side, VPos::Center)), at)
}

/// Roughly how wide `text` is. The reader's browser picks the font, so there is no exact answer.
fn width(text: &str, size: f64) -> i32 {
    let ems = |letter: char| match letter {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | '\'' | ',' | '.' | '-' => 0.32,
        'm' | 'w' | 'A'..='Z' => 0.8,
        '\u{2e80}'.. => 1.05,
        _ => 0.58,
    };
    (text.chars().map(ems).sum::<f64>() * size).ceil() as i32
}

/// Names beside their colours, in as many rows as they need.
struct Legend<'a> {
    entries: Vec<(&'a str, RGBColor, (i32, i32))>,
    height: u32,
}

impl<'a> Legend<'a> {
    const SIZE: f64 = 13.0;
    const ROW: i32 = 20;

    fn new(names: impl IntoIterator<Item = (&'a str, Option<usize>)>, left: i32, right: i32) -> Self {
        let mut entries = Vec::new();
        let mut x = left;
        let mut y = Self::ROW / 2;
        for (name, place) in names {
            let room = width(name, Self::SIZE) + 32;
            if x > left && x + room > right {
                (x, y) = (left, y + Self::ROW);
            }
            entries.push((name, colour(place), (x, y)));
            x += room;
        }
        Self { height: if entries.is_empty() { 0 } else { (y + Self::ROW) as u32 }, entries }
    }

    fn draw(&self, area: &Area) -> Drawn {
        self.entries.iter().try_for_each(|&(name, colour, (x, y))| {
            area.draw(&Rectangle::new([(x, y - 5), (x + 11, y + 6)], colour.filled()))?;
            write(area, name, (x + 16, y), HPos::Left, &font(Self::SIZE, INK))
        })
    }
}
