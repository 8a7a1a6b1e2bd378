//! Figure 3 and Table 2: the pairs that change most between levels.

use super::chart::figure;
use crate::Result;
use crate::eval::pairs::{Direction, Match, Pairs};
use crate::eval::stats::wilson;
use crate::report::content::{Axis, Figure, Marks, Panel, Section, Series, Table, Value, Values, cells};
use crate::report::curve::{Curve, Group, check_level, each_curve};
use crate::report::finding::{Difference, Expect, Finding, Significance};
use crate::report::numbers::thousands;
use crate::report::paper;
use crate::report::runs::Runs;

const KINDS: [Match; 3] = [Match::Exact, Match::Partial, Match::Mismatch];

/// How many pairs of each direction are listed, as in Table 2.
const LISTED: usize = 4;

/// The step up to level `n` has the positions `2n + RISING` and `2n + FALLING`.
const RISING: u64 = 0;
const FALLING: u64 = 1;

const STEPS: Axis = Axis {
    title: "levels, and whether the pairs rise or fall",
    tick: |at| format!("{}→{} {}", (at / 2).saturating_sub(1), at / 2, if at % 2 == RISING { "rise" } else { "fall" }),
    logarithmic: false,
};

fn direction(pairs: &Pairs, way: u64) -> &Direction {
    if way == RISING { &pairs.rising } else { &pairs.falling }
}

pub fn section(runs: &Runs) -> Result<Section> {
    let groups = Group::by_level(runs);
    let mut figures = Vec::new();
    for (group, curve) in each_curve(&groups) {
        figures.extend(chart(&format!("{}, {}", curve.name, group.name), curve)?);
    }
    let finding = |claim, level, way, expect| {
        let against_chance = |pairs: &Pairs| {
            let Direction { matches, pairs } = direction(pairs, way);
            let exact = matches.first()?;
            let test = Significance::of_pairs(exact.p, pairs.len(), exact.chance);
            Some(Difference { this: exact.share, that: exact.chance, tests: vec![test] })
        };
        Finding::new(3, claim, check_level(&groups, level, expect, against_chance))
    };
    use Expect::{Higher, Lower};
    Ok(Section {
        id: "figure-3",
        title: "Figure 3. The word pairs that change most",
        about: "Of the pairs of frequent words whose cosine rises or falls most from one level to the next, \
                how many have the same parts of speech, some in common, or none?",
        figures,
        findings: vec![
            finding(
                "From level 1 to 2, rising pairs match in part of speech more often than chance.",
                2,
                RISING,
                Higher,
            ),
            finding("From level 1 to 2, falling pairs match less often than chance.", 2, FALLING, Lower),
            finding("From level 2 to 3, falling pairs match more often than chance.", 3, FALLING, Higher),
            finding("From level 3 to 4, rising pairs match less often than chance.", 4, RISING, Lower),
            finding("From level 3 to 4, falling pairs match more often than chance.", 4, FALLING, Higher),
        ],
        supply: "hololex eval pairs RUN --tags kelly-words.txt --save",
        ..Section::default()
    })
}

/// There is none for pairs without tags.
fn chart(title: &str, curve: &Curve<Pairs>) -> Result<Option<Figure>> {
    let first = &curve.first().result;
    let Some(exact) = first.rising.matches.first() else { return Ok(None) };
    let share = |share: f64, pairs: usize| Value::new(share, wilson(share, pairs));
    let series =
        |kind: Match, values| Series { name: kind.name().into(), colour: Some([0, 6, 1][kind as usize]), values };
    let ours = |kind: Match| {
        let one_way = |way: u64| {
            let values = curve.values(|pairs| {
                let Direction { matches, pairs } = direction(pairs, way);
                Some(share(matches.get(kind as usize)?.share, pairs.len()))
            });
            values.into_iter().map(move |(level, value)| (2 * level + way, value))
        };
        series(kind, one_way(RISING).chain(one_way(FALLING)).collect())
    };
    let theirs = |kind: Match| {
        let shares =
            paper::MATCHES[kind as usize].map(|count| share(f64::from(count) / paper::PAIRS as f64, paper::PAIRS));
        series(kind, (4..).zip(shares).collect())
    };
    let panels = vec![
        Panel::ours(KINDS.map(ours).into()).with_baseline("chance", exact.chance),
        Panel::paper(KINDS.map(theirs).into()).with_baseline("chance", paper::EXACT_BY_CHANCE),
    ];
    let about = format!(
        "{} pairs each way, among {} words seen at least {} times; the paper has {} each way. The dashed line is \
         the share of exact matches among all pairs. Bars are 95% intervals over pairs, or over seeds.",
        thousands(first.rising.pairs.len()),
        thousands(first.words),
        thousands(first.min_count),
        paper::PAIRS,
    );
    figure(title, &about, Marks::Bars, Values { axis: STEPS, measure: "share of pairs", panels }).map(Some)
}

/// The counterpart of the paper's Table 2.
pub fn largest(data: &str, curve: &Curve<Pairs>) -> Table {
    let mut rows = Vec::new();
    for (level, seeds) in &curve.points {
        for way in [RISING, FALLING] {
            rows.extend(direction(&seeds[0].result, way).pairs.iter().take(LISTED).map(|pair| {
                let tags = pair.tags.as_ref().map(|tags| tags.join(", ")).unwrap_or_default();
                let cosines = format!("{:.2} → {:.2}", pair.below, pair.cosine);
                let step = (STEPS.tick)(2 * level + way);
                let agreement = pair.agreement.map_or("", Match::name);
                cells![step, seeds[0].settings.seed, pair.words.join(", "), cosines, tags, agreement]
            }));
        }
    }
    let heading = &["Levels", "Seed", "Words", "Cosine", "Tags", "Match"];
    Table { title: format!("The largest changes: {}, {data}", curve.name), heading, rows }
}
