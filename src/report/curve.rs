//! Results side by side: a curve for each model, with its seeds pooled, and the differences along and between curves.

use std::collections::BTreeMap;

use super::content::{Axis, Series, Value};
use super::finding::{Check, Difference, Expect};
use super::models::fields;
use super::results::Entry;
use super::runs::Runs;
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
    /// A place in the palette. Without one it is grey.
    pub colour: Option<usize>,
    pub points: BTreeMap<u64, Vec<&'a Record<T>>>,
}

impl<'a, T: Evaluation> Curve<'a, T> {
    /// The curve called `name` among `curves`, which is added if need be.
    pub fn among<'b>(curves: &'b mut Vec<Self>, name: &str, colour: Option<usize>) -> &'b mut Self {
        let at = curves.iter().position(|curve| curve.name == name).unwrap_or(curves.len());
        if at == curves.len() {
            curves.push(Self { name: name.into(), colour, points: BTreeMap::new() });
        }
        &mut curves[at]
    }

    /// The curve of one level among `curves`. Level 0 is the grey baseline.
    pub fn of_level(curves: &mut Vec<Self>, level: u64) -> &mut Self {
        Self::among(curves, &(Axis::LEVELS.tick)(level), (level as usize).checked_sub(1))
    }

    /// Adds a result, unless the point has one of its seed.
    pub fn add(&mut self, at: u64, record: &'a Record<T>) {
        let seeds = self.points.entry(at).or_default();
        if seeds.iter().all(|known| known.settings.seed != record.settings.seed) {
            seeds.push(record);
        }
    }

    pub fn at(&self, at: u64) -> &[&'a Record<T>] {
        self.points.get(&at).map_or(&[], Vec::as_slice)
    }

    pub fn records(&self) -> impl Iterator<Item = &'a Record<T>> {
        self.points.values().flatten().copied()
    }

    /// One of its results, for what all have in common.
    pub fn first(&self) -> &'a Record<T> {
        self.records().next().expect("a curve is made for a result")
    }

    /// The seeds' pooled value at each point that has one.
    pub fn values(&self, value: impl Fn(&T) -> Option<Value>) -> BTreeMap<u64, Value> {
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
            Series { name: curve.name.clone(), colour: curve.colour, values }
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
    pub fn step(&self, groups: &[Group<T>], level: u64, expect: Expect, except: &str) -> Vec<Check> {
        check_each(groups, expect, |curve| {
            self.difference(curve.at(level), curve.at(level - 1)).filter(|_| curve.name != except)
        })
    }

    /// Checks that the model called `name` beats the best of the paper's other models at `level`.
    pub fn leads(&self, group: &Group<T>, name: &str, level: u64) -> Option<Check> {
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
    /// The gold file, and how it was used if that was in several ways.
    pub name: String,
    pub curves: Vec<Curve<'a, T>>,
}

impl<'a, T: Evaluation> Group<'a, T> {
    /// A group for each series, of curves over levels.
    pub fn by_level(runs: &'a Runs) -> Vec<Self> {
        let mut groups = BTreeMap::<&str, Self>::new();
        for entry in runs.entries::<T>().iter().filter(|entry| !runs.in_sweep(entry.model)) {
            let group = groups.entry(&entry.record.series).or_insert_with(|| Self::new(runs, entry));
            let model = &runs.models[entry.model];
            let curve = Curve::among(&mut group.curves, &model.name, Some(model.colour));
            curve.add(entry.record.level.0.into(), &entry.record);
        }
        Self::sorted(groups.into_values())
    }

    /// A group for each series and learning curve, in which each level has a curve over the number of words read.
    pub fn by_words_read(runs: &'a Runs) -> Vec<Self> {
        let mut groups = BTreeMap::<(&str, &str), Self>::new();
        for entry in runs.entries::<T>() {
            let model = &runs.models[entry.model];
            let Some((curve, tokens)) = model.curve.as_deref().zip(model.tokens) else { continue };
            let group = groups.entry((&entry.record.series, curve)).or_insert_with(|| {
                let mut group = Self::new(runs, entry);
                if runs.models.iter().any(|other| other.curve != model.curve) {
                    group.name += &format!(", {curve}");
                }
                group
            });
            Curve::of_level(&mut group.curves, entry.record.level.0.into()).add(tokens, &entry.record);
        }
        Self::sorted(groups.into_values().filter(|group| group.curves.iter().any(|curve| curve.points.len() > 1)))
    }

    fn sorted(groups: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut groups: Vec<Self> = groups.collect();
        groups.sort_by_key(|group| group.name.to_lowercase());
        for group in &mut groups {
            group.curves.sort_by_key(|curve| curve.colour);
        }
        groups
    }

    /// An empty group for the series of `entry`, named by what tells it from the evaluation's other series.
    pub fn new(runs: &Runs, entry: &Entry<T>) -> Self {
        let usage = |entry: &Entry<T>| {
            let mut usage = fields(&entry.record.result.options());
            usage.retain(|name, _| !name.ends_with("_digest"));
            usage.extend(entry.record.common.as_ref().map(|_| ("on common".into(), "words".into())));
            usage
        };
        let Record { gold, series, .. } = &entry.record;
        let is_rival = |other: &&Entry<T>| other.record.gold.name == gold.name && other.record.series != *series;
        let rivals = || runs.entries::<T>().iter().filter(is_rival);
        let own = usage(entry);
        let mut name = gold.name.clone();
        for (setting, value) in &own {
            if rivals().any(|rival| usage(rival).get(setting) != Some(value)) {
                name += &format!(", {} {value}", setting.replace('_', " "));
            }
        }
        let twins: Vec<&Entry<T>> = rivals().filter(|rival| usage(rival) == own).collect();
        if twins.iter().any(|twin| twin.model == entry.model) {
            name += &format!(" (series {series})");
        } else if !twins.is_empty() {
            name += &format!(" ({})", runs.models[entry.model].label());
        }
        Self { name, curves: Vec::new() }
    }

    pub fn first(&self) -> &'a Record<T> {
        self.curves[0].first()
    }
}

/// Each curve, with its group.
pub fn each_curve<'a, 'b, T>(groups: &'b [Group<'a, T>]) -> impl Iterator<Item = (&'b Group<'a, T>, &'b Curve<'a, T>)> {
    groups.iter().flat_map(|group| group.curves.iter().map(move |curve| (group, curve)))
}

/// Checks a difference in each model that has it.
fn check_each<T>(
    groups: &[Group<T>],
    expect: Expect,
    difference: impl Fn(&Curve<T>) -> Option<Difference>,
) -> Vec<Check> {
    let mut checks = Vec::new();
    for (group, curve) in each_curve(groups) {
        checks.extend(difference(curve).map(|found| found.check(format!("{}, {}", curve.name, group.name), expect)));
    }
    checks
}

/// Checks a difference within the results of `level`, pooled over seeds, in each model that has it.
pub fn check_level<T: Evaluation>(
    groups: &[Group<T>],
    level: u64,
    expect: Expect,
    difference: impl Fn(&T) -> Option<Difference>,
) -> Vec<Check> {
    check_each(groups, expect, |curve| {
        Difference::pool(curve.at(level).iter().filter_map(|record| difference(&record.result)).collect())
    })
}
