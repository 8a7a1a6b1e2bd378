//! Results side by side: a curve for each model, with its seeds pooled, and the differences along and between curves.

use std::collections::BTreeMap;

use super::content::{Series, Value};
use super::finding::{Check, Difference, Expect};
use super::runs::{Entry, Runs};
use crate::eval::{Evaluation, Record};

/// Something that an evaluation measures.
pub struct Measure<T> {
    /// Its name in the evaluation's tests.
    pub name: &'static str,
    pub value: fn(&T) -> Value,
}

/// Results along an axis. Each point has one for each seed.
pub struct Curve<'a, T> {
    pub name: String,
    pub colour: usize,
    pub points: BTreeMap<u32, Vec<&'a Record<T>>>,
}

impl<'a, T: Evaluation> Curve<'a, T> {
    /// The curve called `name` among `curves`, which is added if need be.
    pub fn among<'b>(curves: &'b mut Vec<Self>, name: &str, colour: usize) -> &'b mut Self {
        let at = curves.iter().position(|curve| curve.name == name).unwrap_or_else(|| {
            curves.push(Self { name: name.into(), colour, points: BTreeMap::new() });
            curves.len() - 1
        });
        &mut curves[at]
    }

    /// Adds a result, unless the point has one of its seed.
    pub fn add(&mut self, at: u32, record: &'a Record<T>) {
        let seeds = self.points.entry(at).or_default();
        if seeds.iter().all(|known| known.settings.seed != record.settings.seed) {
            seeds.push(record);
        }
    }

    pub fn at(&self, at: u32) -> &[&'a Record<T>] {
        self.points.get(&at).map_or(&[], Vec::as_slice)
    }

    pub fn records(&self) -> impl Iterator<Item = &'a Record<T>> {
        self.points.values().flatten().copied()
    }

    /// One of its results, for what all have in common.
    pub fn first(&self) -> &'a Record<T> {
        self.records().next().expect("a curve is made for a result")
    }

    /// The paper's findings are about HHM alone.
    pub fn is_hhm(&self) -> bool {
        matches!(self.first().settings.model, crate::model::Model::Hhm(_))
    }

    /// The seeds' pooled value at each point that has one.
    pub fn values(&self, value: impl Fn(&T) -> Option<Value>) -> BTreeMap<u32, Value> {
        let pool = |seeds: &[&Record<T>]| {
            Value::pool(&seeds.iter().filter_map(|record| value(&record.result)).collect::<Vec<_>>())
        };
        self.points.iter().filter_map(|(&at, seeds)| Some((at, pool(seeds)?))).collect()
    }
}

impl<T: Evaluation> Measure<T> {
    pub fn series(&self, curves: &[Curve<T>]) -> Vec<Series> {
        let series = |curve: &Curve<T>| {
            let values = curve.values(|result| Some((self.value)(result)));
            Series { name: curve.name.clone(), colour: Some(curve.colour), values }
        };
        curves.iter().map(series).collect()
    }

    /// One point less another, in the seeds that have both.
    pub fn difference(&self, these: &[&Record<T>], those: &[&Record<T>]) -> Option<Difference> {
        let in_seed = |this: &&Record<T>| {
            let that = those.iter().find(|that| that.settings.seed == this.settings.seed)?;
            let tests = this.result.tests_against(&that.result).into_iter().filter(|test| test.measure == self.name);
            let [this, that] = [this, that].map(|record| (self.value)(&record.result).mean);
            Some(Difference { this, that, tests: tests.map(Into::into).collect() })
        };
        Difference::pool(these.iter().filter_map(in_seed).collect())
    }

    /// Checks `level` against the one below, in each model but `except`.
    pub fn step(&self, groups: &[Group<T>], level: u32, expect: Expect, except: &str) -> Vec<Check> {
        check_each(groups, expect, |curve| {
            self.difference(curve.at(level), curve.at(level - 1)).filter(|_| curve.name != except)
        })
    }

    /// Checks that the model called `name` beats the best of the paper's other models at `level`.
    pub fn leads(&self, group: &Group<T>, name: &str, level: u32) -> Option<Check> {
        let leader = group.curves.iter().find(|curve| curve.name == name)?;
        let is_rival =
            |curve: &&Curve<T>| curve.name != name && super::paper::MODELS.iter().any(|model| model.name == curve.name);
        let against =
            |rival: &Curve<T>| Some((rival.name.clone(), self.difference(leader.at(level), rival.at(level))?));
        let rivals = group.curves.iter().filter(is_rival).filter_map(against);
        let (rival, difference) = rivals.min_by(|a, b| a.1.size().total_cmp(&b.1.size()))?;
        Some(difference.check(format!("level {level}, against {rival}, {}", group.name), Expect::Higher))
    }
}

/// The curves that were scored on the same data with the same settings.
pub struct Group<'a, T> {
    /// The gold file, and the series too if the file was used in several ways.
    pub name: String,
    pub curves: Vec<Curve<'a, T>>,
}

impl<'a, T: Evaluation> Group<'a, T> {
    /// A group for each series, of curves over levels.
    pub fn by_level(runs: &Runs, entries: &'a [Entry<T>]) -> Vec<Self> {
        let mut groups = BTreeMap::<&str, Self>::new();
        for Entry { model, record, .. } in entries.iter().filter(|entry| !runs.in_sweep(entry.model)) {
            let group = groups.entry(&record.series).or_insert_with(|| Self::new(entries, record));
            let model = &runs.models[*model];
            Curve::among(&mut group.curves, &model.name, model.colour).add(record.level.0, record);
        }
        let mut groups: Vec<Self> = groups.into_values().collect();
        groups.sort_by_key(|group| group.name.to_lowercase());
        groups.iter_mut().for_each(|group| group.curves.sort_by_key(|curve| curve.colour));
        groups
    }

    /// An empty group for the series of `record`, which is one of `entries`.
    pub fn new(entries: &[Entry<T>], record: &Record<T>) -> Self {
        let Record { gold, series, .. } = record;
        let shared = entries.iter().any(|other| other.record.gold.name == gold.name && other.record.series != *series);
        Self { name: if shared { format!("{} ({series})", gold.name) } else { gold.name.clone() }, curves: Vec::new() }
    }

    pub fn first(&self) -> &'a Record<T> {
        self.curves[0].first()
    }
}

/// Checks a difference in each HHM that has it.
pub fn check_each<T: Evaluation>(
    groups: &[Group<T>],
    expect: Expect,
    difference: impl Fn(&Curve<T>) -> Option<Difference>,
) -> Vec<Check> {
    let mut checks = Vec::new();
    for group in groups {
        for curve in group.curves.iter().filter(|curve| curve.is_hhm()) {
            checks
                .extend(difference(curve).map(|found| found.check(format!("{}, {}", curve.name, group.name), expect)));
        }
    }
    checks
}
