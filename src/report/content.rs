//! What the page is made of, as plain data.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::Finding;
use super::numbers::compact;
use crate::eval::stats::Estimate;

/// All that the page shows.
pub struct Page {
    pub title: String,
    /// The saved results that were not used.
    pub left_out: Vec<String>,
    /// The sections on the runs themselves.
    pub own: Vec<Section>,
    /// The paper's figures, if they apply to any run.
    pub replication: Vec<Section>,
    pub settings: Section,
}

/// One figure of the paper, or another part of the page.
#[derive(Default)]
pub struct Section {
    /// The anchor, and the start of its files' names.
    pub id: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// Tables that are always shown.
    pub tables: Vec<Table>,
    pub figures: Vec<Figure>,
    /// Tables that are folded away under the figures.
    pub details: Vec<Table>,
    pub findings: Vec<Finding>,
    /// The commands that would supply the data, which stand in for the figures if there are none.
    pub supply: &'static str,
}

pub struct Figure {
    /// What ends its file's name, if not its number in the section.
    pub key: Option<String>,
    pub svg: String,
    /// Whether it takes the page's whole width, or half.
    pub wide: bool,
    pub caption: String,
    pub values: Option<Values>,
}

pub struct Table {
    pub title: String,
    pub heading: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

/// A row of a [`Table`], from values of any printable types.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$(format!("{}", $cell)),*] };
}
pub(super) use cells;

/// A point of a chart.
#[derive(Clone, Copy)]
pub struct Value {
    pub mean: f64,
    /// The 95% interval.
    pub interval: Option<[f64; 2]>,
    /// How many seeds it is the mean of.
    pub seeds: usize,
}

impl Value {
    /// The value of one seed.
    pub fn new(mean: f64, interval: impl Into<Option<[f64; 2]>>) -> Self {
        Self { mean, interval: interval.into(), seeds: 1 }
    }

    /// One seed's value as it is, or the mean of several with its interval over them.
    pub fn pool(seeds: &[Value]) -> Option<Self> {
        if seeds.len() < 2 {
            return seeds.first().copied();
        }
        let means: Vec<f64> = seeds.iter().map(|value| value.mean).collect();
        Some(Self { seeds: seeds.len(), ..Estimate::of(&means).into() })
    }
}

impl From<Estimate> for Value {
    fn from(estimate: Estimate) -> Self {
        Self::new(estimate.mean, estimate.interval())
    }
}

/// A line, or a set of bars.
pub struct Series {
    pub name: String,
    /// A place in the palette. Without one it is grey.
    pub colour: Option<usize>,
    /// By position along the axis, such as the level.
    pub values: BTreeMap<u64, Value>,
}

pub struct Panel {
    pub title: &'static str,
    pub series: Vec<Series>,
    /// A value to judge the others by, such as chance, with its name.
    pub baseline: Option<(&'static str, f64)>,
}

impl Panel {
    pub fn ours(series: Vec<Series>) -> Self {
        Self { title: "This data", series, baseline: None }
    }

    pub fn paper(series: Vec<Series>) -> Self {
        Self { title: "Kelly et al. (2020)", series, baseline: None }
    }

    pub fn with_baseline(self, name: &'static str, value: f64) -> Self {
        Self { baseline: Some((name, value)), ..self }
    }

    /// The positions that have a value.
    pub fn positions(&self) -> BTreeSet<u64> {
        self.series.iter().flat_map(|series| series.values.keys().copied()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    /// Lines, with a legend.
    Lines,
    /// Lines, each with its name at its end.
    NamedLines,
    Bars,
}

/// The horizontal axis.
#[derive(Clone, Copy)]
pub struct Axis {
    pub title: &'static str,
    /// The name of a position.
    pub tick: fn(u64) -> String,
    /// Whether positions stand as far apart as their logarithms, or at equal steps.
    pub logarithmic: bool,
}

impl Axis {
    pub const LEVELS: Self = Self { title: "", tick: |level| format!("Level {level}"), logarithmic: false };
    pub const WORDS_READ: Self = Self { title: "words read", tick: compact, logarithmic: true };
}

/// The numbers of a chart, which its table shows too.
pub struct Values {
    pub axis: Axis,
    /// What is measured.
    pub measure: &'static str,
    /// They share both axes.
    pub panels: Vec<Panel>,
}

impl Values {
    /// The first series of each name.
    pub fn legend(&self) -> Vec<&Series> {
        let mut seen = BTreeSet::new();
        self.panels.iter().flat_map(|panel| &panel.series).filter(|series| seen.insert(&series.name)).collect()
    }
}
