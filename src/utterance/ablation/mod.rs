//! What each family is worth: the cross-validated accuracy of a classifier with the family added, and left out.
//!
//! The utterances of a document are not independent, so the intervals and tests count documents, not utterances.

mod classifier;
mod folds;
mod labels;

use rayon::prelude::*;
use serde::Serialize;

use self::classifier::classify;
use self::folds::Folds;
pub use self::labels::Labels;
use super::space::vectors::{SparseRow, Vectors};
use super::{Families, Family, Space};
use crate::Result;
use crate::eval::stats::{Estimate, paired_permutation_test};

/// What to compare, and how.
#[derive(Clone, Debug)]
pub struct Design {
    /// The model that each family is added to.
    pub base: Families,
    /// The names of the families and groups to add and to leave out. If there are none, each family is tested.
    pub test: Vec<String>,
    /// The number of folds.
    pub folds: usize,
    /// Whether every utterance counts as a document of its own.
    pub independent: bool,
    /// The seed of the folds.
    pub seed: u64,
}

impl Default for Design {
    fn default() -> Self {
        Self { base: Families::of(&[Family::Words]), test: Vec::new(), folds: 5, independent: false, seed: 0 }
    }
}

/// A share of the utterances, or a difference of two.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Share {
    /// The share.
    pub value: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
}

/// One model's result.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// `base`, `all`, `+FAMILY` for the base with a family, or `-FAMILY` for all without it.
    pub model: String,
    /// The share of utterances that it labels right.
    pub accuracy: f64,
    /// The 95% interval of that.
    pub interval: [f64; 2],
    /// Its accuracy less that of the model that it is a change to.
    pub change: Option<Share>,
    /// The two-sided permutation test of that change.
    pub p: Option<f64>,
}

/// The results of an ablation.
#[derive(Clone, Debug, Serialize)]
pub struct Ablation {
    /// The labelled utterances.
    pub utterances: usize,
    /// How many of those have the text of an earlier one.
    pub copies: usize,
    /// The utterances that were left out because their label is `NA` or the like.
    pub missing: usize,
    /// The different documents of the labelled utterances.
    pub documents: usize,
    /// The labels.
    pub labels: Vec<String>,
    /// The share of the most frequent label.
    pub majority: f64,
    /// Each model.
    pub models: Vec<Outcome>,
}

/// A choice of families to classify with.
struct Model {
    name: String,
    families: Families,
    /// The families of the model that this one is a change to.
    compared_with: Option<Families>,
}

/// The base, the base with each family, all families, and all without each.
fn models(space: &Space, design: &Design) -> Result<Vec<Model>> {
    let all = space.settings.weights.families();
    let base = design.base.among(all);
    let mut names: Vec<&str> = design.test.iter().map(String::as_str).collect();
    if names.is_empty() {
        names = all.iter().map(Family::name).collect();
    }
    let mut additions = vec![Model { name: "base".into(), families: base, compared_with: None }];
    let mut removals = vec![Model { name: "all".into(), families: all, compared_with: Some(base) }];
    for name in names {
        let tested = space.present(Families::named(name)?)?;
        if base.and(tested) != base {
            additions.push(Model { name: format!("+{name}"), families: base.and(tested), compared_with: Some(base) });
        }
        removals.push(Model { name: format!("-{name}"), families: all.without(tested), compared_with: Some(all) });
    }
    additions.append(&mut removals);
    Ok(additions)
}

/// How many utterances of each group are labelled right from their `vectors`.
fn cross_validate(vectors: &Vectors, folds: &Folds, fold_count: usize, classes: usize) -> Vec<f64> {
    let examples = &folds.examples;
    let [_, dim] = vectors.shape();
    let rows: Vec<SparseRow> = examples.par_iter().map(|example| vectors.sparse(example.row)).collect();
    let test = |fold: usize| {
        let (learnt, tested) = folds.split(fold);
        let training: Vec<_> = learnt.iter().map(|&at| (&rows[at], examples[at].label)).collect();
        let tests: Vec<_> = tested.iter().map(|&at| &rows[at]).collect();
        tested.into_iter().zip(classify(&training, &tests, dim, classes))
    };
    let answers: Vec<(usize, u32)> = (0..fold_count).into_par_iter().flat_map_iter(test).collect();
    let mut right = vec![0.0; folds.group_sizes.len()];
    for (at, answer) in answers {
        if answer == examples[at].label {
            right[examples[at].group] += 1.0;
        }
    }
    right
}

/// The groups' `counts` as a share of all their utterances, which is at least `least`. The interval is that of a
/// ratio of two means, by the delta method.
fn share(counts: &[f64], group_sizes: &[usize], least: f64) -> Share {
    let utterances = group_sizes.iter().sum::<usize>() as f64;
    let value = counts.iter().sum::<f64>() / utterances;
    let mean_size = utterances / group_sizes.len() as f64;
    let influence = |(count, &size): (&f64, &usize)| value + (count - value * size as f64) / mean_size;
    let influences: Vec<f64> = counts.iter().zip(group_sizes).map(influence).collect();
    let interval = Estimate::of(&influences).interval().unwrap_or([least, 1.0]);
    Share { value, interval: interval.map(|end| end.clamp(least, 1.0)) }
}

/// Runs the ablation. The `labels` must have been made for this `space`.
pub fn ablate(space: &Space, labels: &Labels, design: &Design) -> Result<Ablation> {
    if labels.of.len() != space.rows() {
        return Err(space.fault(format!("there are {} labels for {} utterances", labels.of.len(), space.rows())));
    }
    let models = models(space, design)?;
    let folds = Folds::new(space, labels, design)?;
    let lists = space.store.lists()?;

    let score = |model: &Model| {
        let mut vectors = Vectors::new(&space.codebook, &lists, model.families, true);
        if let Some(key) = &labels.fact {
            vectors.hide_fact(key);
        }
        cross_validate(&vectors, &folds, design.folds, labels.names.len())
    };
    let mut results: Vec<Vec<f64>> = Vec::new();
    // Two models at a time keep the threads busy past the last fold, and no more than two are in memory.
    for two in models.chunks(2) {
        results.par_extend(two.par_iter().map(score));
    }

    let outcome = |(model, right): (&Model, &Vec<f64>)| {
        let Share { value: accuracy, interval } = share(right, &folds.group_sizes, 0.0);
        let mut outcome = Outcome { model: model.name.clone(), accuracy, interval, change: None, p: None };
        if let Some(other) = models.iter().position(|other| Some(other.families) == model.compared_with) {
            let gains: Vec<f64> = right.iter().zip(&results[other]).map(|(after, before)| after - before).collect();
            outcome.change = Some(share(&gains, &folds.group_sizes, -1.0));
            outcome.p = Some(paired_permutation_test(right, &results[other]));
        }
        outcome
    };
    let mut label_counts = vec![0; labels.names.len()];
    for example in &folds.examples {
        label_counts[example.label as usize] += 1;
    }
    Ok(Ablation {
        utterances: folds.examples.len(),
        copies: folds.copies(),
        missing: labels.missing,
        documents: folds.group_sizes.len(),
        labels: labels.names.clone(),
        majority: label_counts.into_iter().max().unwrap_or(0) as f64 / folds.examples.len() as f64,
        models: models.par_iter().zip(&results).map(outcome).collect(),
    })
}
