//! Panels of lines or bars, with error bars, on shared axes.

use std::collections::BTreeSet;
use std::ops::Range;

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Drawn, FAINT, GREY, HALF, INK, Legend, bold, canvas, colour, font, width, write};
use crate::Result;
use crate::report::content::{Marks, Panel, Values};

/// The room for the vertical axis and its title.
const AXIS: i32 = 66;

/// The least distance between two names at the ends of lines.
const NAME_HEIGHT: i32 = 14;

/// Draws the panels side by side, under a `title`.
pub fn chart(title: &str, values: &Values, marks: Marks) -> Result<String> {
    let full = HALF * values.panels.len() as u32;
    let names = values.legend().into_iter().filter(|_| marks != Marks::NamedLines);
    let legend = Legend::new(names.map(|series| (series.name.as_str(), series.colour)), AXIS, full as i32);
    let height = if marks == Marks::NamedLines { 440 } else { 340 };
    let positions: BTreeSet<u64> = values.panels.iter().flat_map(Panel::positions).collect();
    let frame = Frame { values, marks, positions: positions.into_iter().collect(), range: range(values, marks) };
    canvas((full, height + legend.height), &|sheet| {
        let (panels, foot) = sheet.split_vertically(height);
        for (area, panel) in panels.split_evenly((1, values.panels.len())).iter().zip(&values.panels) {
            let title = if values.panels.len() == 1 { title } else { panel.title };
            write(area, title, (AXIS, 16), HPos::Left, &bold(14.0))?;
            frame.draw(area, panel)?;
        }
        legend.draw(&foot)
    })
}

/// The heights that hold every value, interval and baseline. Bars start from zero.
fn range(values: &Values, marks: Marks) -> Range<f64> {
    let mut heights: Vec<f64> = (marks == Marks::Bars).then_some(0.0).into_iter().collect();
    for panel in &values.panels {
        heights.extend(panel.baseline.map(|(_, height)| height));
        for value in panel.series.iter().flat_map(|series| series.values.values()) {
            heights.extend(value.interval.unwrap_or([value.mean; 2]));
        }
    }
    let [low, high] = [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap_or(0.0));
    let margin = ((high - low) * 0.07).max(0.005);
    (if low < 0.0 { low - margin } else { (low - margin).max(0.0) })..high + margin
}

/// What the panels of a chart share.
struct Frame<'a> {
    values: &'a Values,
    marks: Marks,
    positions: Vec<u64>,
    range: Range<f64>,
}

impl Frame<'_> {
    /// Where a position stands, from 0 for the first to one less than their number for the last.
    fn place(&self, at: u64) -> f64 {
        let log = |at: u64| (at.max(1) as f64).ln();
        match self.positions[..] {
            [first, .., last] if self.values.axis.logarithmic => {
                (log(at) - log(first)) / (log(last) - log(first)).max(1e-12) * (self.positions.len() - 1) as f64
            }
            _ => self.positions.partition_point(|&other| other < at) as f64,
        }
    }

    fn draw(&self, area: &Area, panel: &Panel) -> Drawn {
        let Self { values, marks, positions, range } = self;
        let count = positions.len() as f64;
        let named = *marks == Marks::NamedLines;
        let names = panel.series.iter().map(|series| series.name.as_str()).filter(|_| named);
        let right = names.chain(panel.baseline.map(|(name, _)| name)).map(|name| width(name, 12.0)).max().unwrap_or(0);
        let edge = if named { 0.2 } else { 0.5 };
        let mut plot = ChartBuilder::on(area)
            .margin_top(34)
            .margin_bottom(if values.axis.title.is_empty() { 32 } else { 50 })
            .margin_right(right + 24)
            .y_label_area_size(AXIS)
            .build_cartesian_2d(-edge..count - 1.0 + edge, range.clone())?;
        plot.configure_mesh()
            .disable_x_mesh()
            .y_labels(8)
            // Adding zero makes 0 of -0.
            .y_label_formatter(&|height| ((height * 1e6).round() / 1e6 + 0.0).to_string())
            .max_light_lines(0)
            .bold_line_style(FAINT)
            .axis_style(TRANSPARENT)
            .label_style(font(12.0, GREY))
            .y_desc(values.measure)
            .axis_desc_style(font(13.0, INK))
            .draw()?;
        let origin = area.get_base_pixel();
        let pixel = |x: f64, y: f64| {
            let (x, y) = plot.backend_coord(&(x, y));
            (x - origin.0, y - origin.1)
        };
        let across = |y: f64| vec![pixel(-edge, y), pixel(count - 1.0 + edge, y)];
        let floor = across(range.start);
        area.draw(&PathElement::new(floor.clone(), GREY))?;
        self.draw_ticks(area, &|at| pixel(self.place(at), range.start))?;
        let middle = ((floor[0].0 + floor[1].0) / 2, floor[0].1 + 36);
        write(area, values.axis.title, middle, HPos::Center, &font(13.0, INK))?;

        // Neighbouring series stand a little apart, so that their error bars do not hide each other.
        let many = panel.series.len() as f64;
        let apart = match marks {
            Marks::Bars => 0.76 / many,
            Marks::Lines => (0.3 / many).min(0.06),
            Marks::NamedLines => 0.012,
        };
        let mut ends = Vec::new();
        for (number, series) in panel.series.iter().enumerate() {
            let colour = colour(series.colour);
            let shift = (number as f64 - (many - 1.0) / 2.0) * apart;
            let x = |at: u64| self.place(at) + shift;
            let line: Vec<_> = series.values.iter().map(|(&at, value)| pixel(x(at), value.mean)).collect();
            if *marks != Marks::Bars {
                let thickness = if series.colour.is_some() { 2 } else { 1 };
                area.draw(&PathElement::new(line.clone(), colour.stroke_width(thickness)))?;
            }
            for ((&at, value), &point) in series.values.iter().zip(&line) {
                let whisker = if *marks == Marks::Bars {
                    let corners = [pixel(x(at) - apart * 0.46, value.mean), pixel(x(at) + apart * 0.46, 0.0)];
                    area.draw(&Rectangle::new(corners, colour.filled()))?;
                    INK
                } else {
                    area.draw(&Circle::new(point, if series.colour.is_some() { 4 } else { 2 }, colour.filled()))?;
                    colour
                };
                if let Some([(x, low), (_, high)]) = value.interval.map(|ends| ends.map(|end| pixel(x(at), end))) {
                    let path = vec![(x - 3, low), (x + 3, low), (x, low), (x, high), (x - 3, high), (x + 3, high)];
                    area.draw(&PathElement::new(path, whisker))?;
                }
            }
            ends.extend(line.last().filter(|_| named).map(|&end| (end, series.name.as_str(), colour)));
        }
        if let Some((name, height)) = panel.baseline {
            let line = across(height);
            write(area, name, (line[1].0 + 6, line[1].1), HPos::Left, &font(12.0, GREY))?;
            area.draw(&DashedPathElement::new(line, 5, 4, INK))?;
        }
        draw_names(area, ends, floor[1])
    }

    /// Names each position that has room, from the last one back.
    fn draw_ticks(&self, area: &Area, pixel: &dyn Fn(u64) -> (i32, i32)) -> Drawn {
        let mut free_until = i32::MAX;
        for &at in self.positions.iter().rev() {
            let tick = (self.values.axis.tick)(at);
            let (x, y) = pixel(at);
            let reach = width(&tick, 12.0) / 2 + 2;
            if x + reach <= free_until {
                write(area, &tick, (x, y + 15), HPos::Center, &font(12.0, INK))?;
                free_until = x - reach;
            }
        }
        Ok(())
    }
}

/// Writes each line's name near its end, to the right of `corner` and above it, with none on top of another.
fn draw_names(area: &Area, mut ends: Vec<((i32, i32), &str, RGBColor)>, corner: (i32, i32)) -> Drawn {
    ends.sort_by_key(|&((_, y), ..)| y);
    let mut above = 0;
    let count = ends.len() as i32;
    for (number, (end, name, colour)) in (1..).zip(ends) {
        let y = end.1.min(corner.1 - (count - number) * NAME_HEIGHT).max(above + NAME_HEIGHT);
        area.draw(&PathElement::new(vec![(end.0 + 7, end.1), (corner.0 + 4, y)], colour.mix(0.35)))?;
        write(area, name, (corner.0 + 8, y), HPos::Left, &font(12.0, colour))?;
        above = y;
    }
    Ok(())
}
