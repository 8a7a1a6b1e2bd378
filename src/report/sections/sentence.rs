//! Figure 9: colorless green ideas.

use super::chart::{figure, over_levels};
use super::order::describe;
use crate::Result;
use crate::eval::Over;
use crate::eval::sentence::{CHOMSKY, Item, Sentence};
use crate::eval::stats::Estimate;
use crate::report::content::{Figure, Marks, Panel, Section, Series};
use crate::report::curve::{Curve, Group, check_level, each_curve};
use crate::report::finding::{Difference, Expect, Finding, Significance};
use crate::report::paper;
use crate::report::runs::Runs;

/// The most sentences in one chart.
const SHOWN: usize = 8;

/// One of Chomsky's two sentences, in either spelling.
fn chomsky(result: &Sentence, which: usize) -> Option<&Item> {
    result.items.iter().find(|item| item.sentence.replace("colourless", "colorless") == CHOMSKY[which])
}

/// Chomsky's sentence against its reverse.
fn against_reverse(result: &Sentence) -> Option<Difference> {
    let this = chomsky(result, 0)?;
    let that = chomsky(result, 1)?;
    let between = |sentences: &[String; 2]| sentences.contains(&this.sentence) && sentences.contains(&that.sentence);
    let tests = result.contrasts.iter().filter(|contrast| between(&contrast.sentences));
    let tests = tests.map(|contrast| contrast.test.clone().into()).collect();
    Some(Difference { this: this.deviation.mean, that: that.deviation.mean, tests })
}

/// Chomsky's sentence against the mean of all orders.
fn against_mean(result: &Sentence) -> Option<Difference> {
    let Item { deviation, p, .. } = chomsky(result, 0)?;
    let tests = p.map(|p| Significance::of_permutations(p, deviation.n, Over::Samples)).into_iter().collect();
    Some(Difference { this: deviation.mean, that: 0.0, tests })
}

pub fn section(runs: &Runs) -> Result<Section> {
    let groups = Group::by_level(runs);
    let finding = |claim, level, expect, difference: fn(&Sentence) -> Option<Difference>| {
        Finding::new(9, claim, check_level(&groups, level, expect, difference))
    };
    let charts = each_curve(&groups).map(|(group, curve)| chart(&group.name, curve, true));
    use Expect::{Higher, Lower};
    Ok(Section {
        id: "figure-9",
        title: "Figure 9. Colorless green ideas",
        about: "Does the exemplar model prefer Chomsky's grammatical but meaningless sentence to its reverse? \
                Zero is the mean of all orders of the words.",
        figures: charts.collect::<Result<_>>()?,
        findings: vec![
            finding("Level 0 rates Chomsky's sentence below its reverse.", 0, Lower, against_reverse),
            finding("Level 2 rates it above its reverse.", 2, Higher, against_reverse),
            finding("Level 3 rates it above its reverse.", 3, Higher, against_reverse),
            finding("Level 2 rates it above the mean of all orders.", 2, Higher, against_mean),
        ],
        supply: "hololex eval sentence RUN --corpus X.corpus --save",
        ..Section::default()
    })
}

/// A chart of the sentences' deviations, which may be `beside_paper`'s.
pub fn chart(data: &str, curve: &Curve<Sentence>, beside_paper: bool) -> Result<Figure> {
    let first = &curve.first().result;
    let ours = |(colour, item): (usize, &Item)| {
        let values = curve.values(|result| {
            result.items.iter().find(|other| other.sentence == item.sentence).map(|item| item.deviation.into())
        });
        Series { name: item.sentence.clone(), colour: Some(colour), values }
    };
    let mut panels = vec![Panel::ours(first.items.iter().take(SHOWN).enumerate().map(ours).collect())];
    let mut about = describe(&first.options, &first.exemplars);
    let theirs = |which: usize| {
        let name = &chomsky(first, which)?.sentence;
        let colour = panels[0].series.iter().find(|series| series.name == *name)?.colour;
        let values = paper::CHOMSKY[which]
            .map(|(mean, error)| Estimate { mean, standard_error: Some(error), n: paper::SAMPLES }.into());
        Some(Series { name: name.clone(), colour, values: (0..).zip(values).collect() })
    };
    let published: Vec<Series> = (0..CHOMSKY.len()).filter_map(theirs).collect();
    if beside_paper && !published.is_empty() {
        panels.push(Panel::paper(published));
        about +=
            " The paper has the 21-gram model and 50 samples of 125,000; its bars are made from its standard errors.";
    }
    about += " Bars are 95% intervals over samples, or over seeds; one sample of one seed has none.";
    if first.items.len() > SHOWN {
        about += &format!(" These are the first {SHOWN} of {} sentences.", first.items.len());
    }
    let values = over_levels("standard deviations from the mean", panels);
    figure(&format!("{}, {data}", curve.name), &about, Marks::Bars, values)
}
