//! Figures 4 and 5: parts of speech, and CCG types.

use super::chart::{figure, over_levels};
use crate::Result;
use crate::eval::pos::Pos;
use crate::eval::types::Types;
use crate::report::content::{Marks, Panel, Section, Table, Value, cells};
use crate::report::curve::{Group, Measure, each_curve};
use crate::report::finding::Expect::{Higher, Lower};
use crate::report::finding::Finding;
use crate::report::numbers::thousands;
use crate::report::paper;
use crate::report::runs::Runs;

const ACCURACY: Measure<Pos> = Measure { name: "accuracy", value: |pos| Value::new(pos.accuracy, pos.interval) };
const SPEARMAN: Measure<Types> = Measure { name: "spearman", value: |types| Value::new(types.spearman, None) };

const ABOUT_TAGS: &str = "Each word takes the part of speech whose prototype is nearest. \
                          A word counts in its own prototype, which lifts even level 0 above chance.";

pub fn yardsticks(groups: &[Group<Pos>]) -> Table {
    let mut rows = Vec::new();
    for (group, curve) in each_curve(groups) {
        for record in curve.records() {
            let Pos { accuracy, leave_one_out, commonest_share, .. } = record.result;
            let mut row = cells![group.name, curve.name, record.settings.seed, record.level];
            row.extend([accuracy, leave_one_out, commonest_share].map(|share| format!("{share:.3}")));
            rows.push(row);
        }
    }
    let heading = &["Data", "Run", "Seed", "Level", "Accuracy", "Leave-one-out", "Share of the commonest tag"];
    Table { title: "With and without the word in its prototype".into(), heading, rows }
}

pub fn parts_of_speech(runs: &Runs) -> Result<Section> {
    let groups = Group::<Pos>::by_level(runs);
    let mut figures = Vec::new();
    for group in &groups {
        let first = &group.first().result;
        let ((published, classes), which) = match first.tags.iter().any(|tag| tag.contains('|')) {
            true => (paper::TAG_SETS, "4a, with sets of tags"),
            false => (paper::TAGS, "4b, with each word's commonest tag"),
        };
        let theirs = paper::series(paper::MODELS[0].name, Some(0), 1, &published);
        let panels = vec![
            Panel::ours(ACCURACY.series(&group.curves)).with_baseline("chance", first.chance),
            Panel::paper(vec![theirs]).with_baseline("chance", 1.0 / classes),
        ];
        let about = format!(
            "{} words in {} classes, beside the paper's Figure {which} ({classes} classes). \
             Bars are 95% intervals over words, or over seeds.",
            thousands(first.words),
            first.tags.len(),
        );
        figures.push(figure(&group.name, &about, Marks::Lines, over_levels("accuracy", panels))?);
    }
    Ok(Section {
        id: "figure-4",
        title: "Figure 4. Parts of speech",
        about: ABOUT_TAGS,
        figures,
        findings: vec![
            Finding::new(
                4,
                "Level 2 tells parts of speech better than level 1.",
                ACCURACY.step(&groups, 2, Higher, ""),
            ),
            Finding::new(4, "Level 4 tells them worse than level 3.", ACCURACY.step(&groups, 4, Lower, "")),
        ],
        supply: "hololex eval pos RUN --tags brill-tags.tsv --save",
        ..Section::default()
    })
}

pub fn types(runs: &Runs) -> Result<Section> {
    let groups = Group::by_level(runs);
    let chart = |group: &Group<Types>| {
        let Types { words, types, .. } = group.first().result;
        let about = format!(
            "{} words with {types} types; the paper has 8,768 words with 357 types, from Switchboard. \
             Pairs share words, so only several seeds give bars (95% intervals).",
            thousands(words),
        );
        let panels =
            vec![Panel::ours(SPEARMAN.series(&group.curves)), Panel::paper(paper::models(1, |model| model.types))];
        figure(&group.name, &about, Marks::Lines, over_levels("Spearman's correlation", panels))
    };
    let step = |claim, level, expect, except| Finding::new(5, claim, SPEARMAN.step(&groups, level, expect, except));
    let leads = groups.iter().flat_map(|group| (1..=4).filter_map(|level| SPEARMAN.leads(group, "11-gram", level)));
    Ok(Section {
        id: "figure-5",
        title: "Figure 5. CCG types",
        about: "How well do the cosines between words follow the likeness of their syntactic types \
                in Combinatory Categorial Grammar?",
        figures: groups.iter().map(chart).collect::<Result<_>>()?,
        findings: vec![
            step("Level 2 follows CCG types better than level 1.", 2, Higher, ""),
            step("Level 3 follows them better than level 2, except in the 5-gram model.", 3, Higher, "5-gram"),
            step("Level 4 follows them worse than level 3, except in the 5-gram model.", 4, Lower, "5-gram"),
            Finding::new(5, "The 11-gram model follows them best at every level.", leads),
        ],
        supply: "hololex eval types RUN --supertags pmb-supertags.tsv --save",
        ..Section::default()
    })
}
