//! What each family is worth: the cross-validated accuracy of a classifier with the family added, and left out.
//!
//! The utterances of a document are not independent. So they stay in one fold, and the intervals and tests count
//! documents, not utterances.

mod classifier;
pub mod labels;

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use self::classifier::classify;
use self::labels::Labels;
use super::space::vectors::{SparseRow, Vectors};
use super::{Families, Space, shuffled};
use crate::algebra::random;
use crate::eval::stats::{Estimate, paired_permutation_test};
use crate::{Error, Result};

/// More labels than this are names, rather than classes.
const MOST_LABELS: usize = 1000;

/// What to compare, and how.
pub struct Design {
    /// The model that each family is added to.
    pub base: Families,
    /// The families and groups to add and to leave out, with their names.
    pub tested: Vec<(String, Families)>,
    /// The number of folds.
    pub folds: usize,
    /// Whether every utterance counts as a document of its own.
    pub independent: bool,
    /// The seed of the folds.
    pub seed: u64,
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
    /// Their documents.
    pub documents: usize,
    /// The labels.
    pub labels: Vec<String>,
    /// The share of the most frequent label.
    pub majority: f64,
    /// Each model.
    pub models: Vec<Outcome>,
}

/// The labelled utterances of a document, as rows with their labels.
type Document = Vec<(usize, u32)>;

/// Gives each document, largest first, to the fold that has least of its labels so far.
fn deal(documents: &[Document], labels: usize, design: &Design) -> Vec<usize> {
    let mut order = shuffled(documents.len(), &mut random::stream(design.seed, "folds", ""));
    order.sort_by_key(|&at| Reverse(documents[at].len()));
    let (mut counts, mut fold_of) = (vec![vec![0; labels]; design.folds], vec![0; documents.len()]);
    for at in order {
        let crowding = |counts: &[usize]| -> (usize, usize) {
            (documents[at].iter().map(|&(_, label)| counts[label as usize]).sum(), counts.iter().sum())
        };
        fold_of[at] = (0..design.folds).min_by_key(|&fold| crowding(&counts[fold])).unwrap_or(0);
        documents[at].iter().for_each(|&(_, label)| counts[fold_of[at]][label as usize] += 1);
    }
    fold_of
}

/// The documents' `counts` as a share of all their utterances. The interval is that of a ratio of two means.
fn share(counts: &[f64], documents: &[Document], least: f64) -> Share {
    let utterances = documents.iter().map(Vec::len).sum::<usize>() as f64;
    let (value, mean_size) = (counts.iter().sum::<f64>() / utterances, utterances / documents.len() as f64);
    let pull = |(count, document): (&f64, &Document)| value + (count - value * document.len() as f64) / mean_size;
    let interval = Estimate::of(&counts.iter().zip(documents).map(pull).collect::<Vec<_>>()).interval();
    Share { value, interval: interval.unwrap_or([least, 1.0]).map(|end| end.clamp(least, 1.0)) }
}

/// Refuses labels and documents that cross-validation could say nothing about.
fn check(documents: &[Document], labels: &Labels, design: &Design) -> Result<()> {
    let count = labels.names.len();
    if !(2..=MOST_LABELS).contains(&count) {
        return Err(Error::invalid(format!("an ablation needs from 2 to {MOST_LABELS} different labels, not {count}")));
    }
    let advice =
        "mark documents with # newdoc, or pass --independent if the sentences have nothing to do with each other";
    let in_two =
        |label: u32| documents.iter().filter(|document| document.iter().any(|&(_, own)| own == label)).nth(1).is_some();
    if let Some((_, name)) = (0..).zip(labels.names.iter()).find(|&(label, _)| !in_two(label)) {
        let cause = format!("the label {name:?} occurs in one document only, so it cannot be both learnt and tested");
        return Err(Error::invalid(if design.independent { cause } else { format!("{cause}; {advice}") }));
    }
    if !(2..=documents.len()).contains(&design.folds) {
        return Err(Error::invalid(format!("--folds must be from 2 to the number of documents, {}", documents.len())));
    }
    Ok(())
}

/// Runs the ablation.
pub fn ablate(space: &Space, labels: &Labels, design: &Design) -> Result<Ablation> {
    let (lists, document_of) = (space.lists.all()?, space.origins()?.document_of);
    let labelled: Document = labels.of.iter().enumerate().filter_map(|(row, label)| Some((row, (*label)?))).collect();
    let together = |a: &(usize, u32), b: &(usize, u32)| !design.independent && document_of[a.0] == document_of[b.0];
    let documents: Vec<Document> = labelled.chunk_by(together).map(Vec::from).collect();
    check(&documents, labels, design)?;
    let fold_of = deal(&documents, labels.names.len(), design);

    // How many utterances of each document a model labels right.
    let right = |families: Families| -> Vec<f64> {
        let mut selection = Vectors::new(&space.codebook, &lists, families, true);
        selection.hide(labels.hidden.clone());
        let encode =
            |document: &Document| document.iter().map(|&(row, label)| (selection.sparse(row), label)).collect();
        let vectors: Vec<Vec<(SparseRow, u32)>> = documents.par_iter().map(encode).collect();
        let test = |fold: usize| {
            let part = |tested: bool| vectors.iter().zip(&fold_of).filter(move |&(_, &own)| (own == fold) == tested);
            let examples: Vec<_> = part(false).flat_map(|(rows, _)| rows).map(|(x, label)| (x, *label)).collect();
            let tests: Vec<_> = part(true).flat_map(|(rows, _)| rows).map(|(x, _)| x).collect();
            classify(&examples, &tests, space.codebook.dim(), labels.names.len()).into_iter()
        };
        let mut answers: Vec<_> = (0..design.folds).into_par_iter().map(test).collect();
        let count = |(document, &fold): (&Document, &usize)| {
            document.iter().filter(|&&(_, label)| answers[fold].next() == Some(label)).count() as f64
        };
        documents.iter().zip(&fold_of).map(count).collect()
    };

    let all = space.settings.weights.families();
    let base = design.base.among(all);
    let mut models = vec![("base".to_string(), base, None)];
    let added =
        design.tested.iter().map(|(name, tested)| (format!("+{name}"), base.and(tested.among(all)), Some(base)));
    models.extend(added.filter(|&(_, families, _)| families != base));
    models.push(("all".into(), all, Some(base)));
    models.extend(design.tested.iter().map(|(name, tested)| (format!("-{name}"), all.without(*tested), Some(all))));
    // Two models at a time keep the threads busy past the last fold, and no more than two are in memory.
    let results: Vec<Vec<f64>> =
        models.chunks(2).flat_map(|two| two.par_iter().map(|model| right(model.1)).collect::<Vec<_>>()).collect();
    let outcome = |((model, _, reference), right): (&(String, Families, Option<Families>), &Vec<f64>)| {
        let before = models.iter().position(|model| Some(model.1) == *reference).map(|at| &results[at]);
        let gains = before.map(|before| right.iter().zip(before).map(|(a, b)| a - b).collect::<Vec<_>>());
        let Share { value: accuracy, interval } = share(right, &documents, 0.0);
        let change = gains.map(|gains| share(&gains, &documents, -1.0));
        let p = before.map(|before| paired_permutation_test(right, before));
        Outcome { model: model.clone(), accuracy, interval, change, p }
    };

    let mut counts = vec![0; labels.names.len()];
    labelled.iter().for_each(|&(_, label)| counts[label as usize] += 1);
    Ok(Ablation {
        utterances: labelled.len(),
        documents: documents.len(),
        labels: labels.names.iter().map(String::from).collect(),
        majority: counts.into_iter().max().unwrap_or(0) as f64 / labelled.len() as f64,
        models: models.par_iter().zip(&results).map(outcome).collect(),
    })
}
