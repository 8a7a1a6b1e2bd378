//! Figures 6 to 8: putting words in order, by level and by size of n-gram.

use std::collections::BTreeMap;

use super::chart::{figure, over_levels};
use crate::Result;
use crate::eval::exemplar::{Exemplars, Setup};
use crate::eval::order::WordOrder;
use crate::report::content::{Axis, Marks, Panel, Section, Table, Value, Values, cells};
use crate::report::curve::{Curve, Group, Measure, each_curve};
use crate::report::finding::Expect::{Higher, Lower};
use crate::report::finding::Finding;
use crate::report::numbers::thousands;
use crate::report::paper;
use crate::report::results::Entry;
use crate::report::runs::Runs;

const ACCURACY: Measure<WordOrder> =
    Measure { name: "accuracy", value: |order| Value::new(order.accuracy, order.interval) };
const DEVIATION: Measure<WordOrder> = Measure { name: "deviation", value: |order| order.over_items.deviation.into() };

pub const ABOUT: &str = "An exemplar model gets a sentence's words in no order, recalls a similar sentence, \
                         and picks the order that is most like it. Level 0 has random vectors, and can only match words.";

const SIZES: Axis = Axis { title: "", tick: |size| format!("{size}-gram"), logarithmic: false };

/// The exemplars that a result met, and how, as a sentence.
pub fn describe(setup: &Setup, exemplars: &Exemplars) -> String {
    let size = thousands(exemplars.pools.iter().map(|pool| pool.per_sample).sum::<usize>());
    let samples = if exemplars.samples == 1 { "One sample".into() } else { format!("{} samples", exemplars.samples) };
    let retrieval = setup.model.exponent.map_or("the best exemplar".into(), |power| format!("the echo at {power}"));
    format!("{samples} of {size} exemplars from {}, with {retrieval}.", exemplars.source.name)
}

fn caption(group: &Group<WordOrder>, samples_in_paper: usize) -> String {
    let first = &group.first().result;
    format!(
        "{} test sentences. {} The paper has 200 tests and {samples_in_paper} samples of 125,000. \
         Bars are 95% intervals over test sentences, or over seeds.",
        thousands(first.tests),
        describe(&first.options, &first.exemplars),
    )
}

pub fn by_level(runs: &Runs) -> Result<Section> {
    let groups = Group::by_level(runs);
    let chart = |group: &Group<WordOrder>| {
        let panels =
            vec![Panel::ours(ACCURACY.series(&group.curves)), Panel::paper(paper::models(0, |model| model.order))];
        figure(&group.name, &caption(group, 50), Marks::Lines, over_levels("share in the original order", panels))
    };
    let step = |claim, level, expect, except| Finding::new(6, claim, ACCURACY.step(&groups, level, expect, except));
    let leads = groups.iter().filter_map(|group| ACCURACY.leads(group, "21-gram", 3));
    Ok(Section {
        id: "figure-6",
        title: "Figure 6. Putting words in order",
        about: ABOUT,
        figures: groups.iter().map(chart).collect::<Result<_>>()?,
        findings: vec![
            step("Level 1 orders words better than level 0.", 1, Higher, ""),
            step("Level 2 orders words better than level 1.", 2, Higher, ""),
            step("Level 3 orders them worse than level 2, except in the 21-gram model.", 3, Lower, "21-gram"),
            Finding::new(6, "At level 3 the 21-gram model orders them best.", leads),
        ],
        supply: "hololex eval order RUN --tests kelly-ordering-sentences.txt --corpus X.corpus --save",
        ..Section::default()
    })
}

pub fn measures(groups: &[Group<WordOrder>]) -> Table {
    let mut rows = Vec::new();
    for (group, curve) in each_curve(groups) {
        rows.extend(curve.records().map(|record| {
            let WordOrder { accuracy, over_samples: scores, beam_searched, .. } = record.result;
            let error = scores.accuracy.standard_error.map(|error| format!(" ± {error:.3}")).unwrap_or_default();
            let means = [scores.rank, Some(scores.deviation), Some(scores.edit_distance)];
            let means = means.map(|estimate| estimate.map_or("–".into(), |estimate| format!("{:.2}", estimate.mean)));
            let place = cells![group.name, curve.name, record.settings.seed, record.level];
            [place, cells![format!("{accuracy:.3}{error}")], means.into(), cells![beam_searched]].concat()
        }));
    }
    let heading = &["Data", "Run", "Seed", "Level", "Accuracy", "Rank", "Deviation", "Edit distance", "Beam searches"];
    Table { title: "All measures, with the standard error of accuracy over samples".into(), heading, rows }
}

pub fn accuracy_by_size(runs: &Runs) -> Result<Section> {
    Ok(Section {
        id: "figure-7",
        title: "Figure 7. Word order by size of n-gram",
        about: "Each model learns n-grams of one size only. In the paper it stands on the level below \
                of the 21-gram model.",
        ..by_size(runs, 7, &ACCURACY, "share in the original order", paper::SIZE_ACCURACY)?
    })
}

pub fn deviation_by_size(runs: &Runs) -> Result<Section> {
    Ok(Section {
        id: "figure-8",
        title: "Figure 8. Confidence by size of n-gram",
        about: "The same models, by a finer measure: how far the original order's cosine lies above the mean \
                of all orders.",
        ..by_size(runs, 8, &DEVIATION, "standard deviations from the mean", paper::SIZE_DEVIATION)?
    })
}

fn level_name(level: u64) -> String {
    (Axis::LEVELS.tick)(level)
}

fn by_size(
    runs: &Runs,
    number: u8,
    measure: &Measure<WordOrder>,
    unit: &'static str,
    published: [[f64; 6]; 4],
) -> Result<Section> {
    let groups = sweeps(runs);
    let chart = |group: &Group<WordOrder>| {
        let theirs = |(level, values): (usize, [f64; 6])| {
            paper::series(&level_name(level as u64), level.checked_sub(1), 2, &values)
        };
        let theirs = Panel::paper(published.into_iter().enumerate().map(theirs).collect());
        let panels = vec![Panel::ours(measure.series(&group.curves)), theirs];
        figure(&group.name, &caption(group, 10), Marks::Lines, Values { axis: SIZES, measure: unit, panels })
    };
    let better = |claim, level: u64, sizes: &[[u64; 2]]| {
        let check = |group: &Group<WordOrder>, [this, that]: [u64; 2]| {
            let curve = group.curves.iter().find(|curve| curve.name == level_name(level))?;
            let subject = format!("{this}-grams against {that}-grams, {}", group.name);
            Some(measure.difference(curve.at(this), curve.at(that))?.check(subject, Higher))
        };
        Finding::new(number, claim, groups.iter().flat_map(|group| sizes.iter().filter_map(|&pair| check(group, pair))))
    };
    Ok(Section {
        figures: groups.iter().map(chart).collect::<Result<_>>()?,
        findings: vec![
            better("Level 1 makes better use of small n-grams than of large ones.", 1, &[[2, 7]]),
            better("Level 2 makes the best use of middling n-grams.", 2, &[[5, 2], [5, 7]]),
            better("Level 3 makes better use of large n-grams than of small ones.", 3, &[[7, 2]]),
        ],
        supply: "for n in 2 3 4 5 6 7; do for l in 0 1 2; do\n  \
                 hololex train X.corpus -o size-$n-on-$l --window 10 --min-n $n --max-n $n --from RUN/level-$l.h5\n  \
                 hololex eval order size-$n-on-$l --tests kelly-ordering-sentences.txt --corpus X.corpus --save\n\
                 done; done\n\
                 hololex report RUN size-*",
        ..Section::default()
    })
}

/// The results of one-size models that differ only in size, as a curve over sizes for each level.
fn sweeps(runs: &Runs) -> Vec<Group<'_, WordOrder>> {
    let mut groups = BTreeMap::new();
    for entry in runs.entries::<WordOrder>().iter().filter(|entry| entry.record.level.0 > 0) {
        let record = &entry.record;
        let model = &runs.models[entry.model];
        let Some(size) = model.one_size else { continue };
        let mut family = model.identity.clone();
        family.retain(|name, _| name != "min_n" && name != "max_n");
        let group = groups.entry((&record.series, family)).or_insert_with(|| Group::new(runs, entry));
        Curve::of_level(&mut group.curves, record.level.0.into()).add(size, record);
    }
    let mut groups: Vec<Group<WordOrder>> = groups.into_values().collect();
    let several = groups.len() > 1;
    for group in &mut groups {
        let first = group.first();
        let sizes: Vec<u64> = group.curves.iter().flat_map(|curve| curve.points.keys().copied()).collect();
        // Random vectors know no n-grams, so the level 0 of any HHM serves every size.
        for Entry { record, .. } in runs.entries::<WordOrder>() {
            if record.series == first.series && record.level.0 == 0 && record.settings.dim == first.settings.dim {
                let random = Curve::of_level(&mut group.curves, 0);
                for &size in &sizes {
                    random.add(size, record);
                }
            }
        }
        group.curves.sort_by_key(|curve| curve.colour);
        if several {
            group.name += &format!(", window {}, dim {}", first.settings.model.window(), first.settings.dim.get());
        }
    }
    groups
}
