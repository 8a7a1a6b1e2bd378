//! Which utterances a classifier learns from, and which it is tested on.
//!
//! The utterances of a document are not independent, nor are two copies of a text. So a document and its copies make
//! a **group**, which stays in one fold. Documents that only share a sentence stay apart, since one *Thank you* would
//! otherwise chain them all together. Such a sentence is instead not learnt while a copy of it is being tested.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::{Design, Labels};
use crate::algebra::random;
use crate::utterance::Space;
use crate::utterance::features::token::fold;
use crate::{Error, Result, Setting};

/// More labels than this are names, rather than classes.
const MOST_LABELS: usize = 1000;

/// A labelled utterance.
pub struct Example {
    /// Its row in the space.
    pub row: usize,
    /// Its label.
    pub label: u32,
    /// Its group.
    pub group: usize,
    /// The first example that has its text.
    text: usize,
}

/// The labelled utterances, in groups that are dealt to folds.
pub struct Folds {
    /// The examples, in the order of their rows.
    pub examples: Vec<Example>,
    /// How many examples each group has.
    pub group_sizes: Vec<usize>,
    fold_of_group: Vec<usize>,
}

/// Texts count as equal if they differ only in case, spaces and punctuation.
fn text_digest(text: &str) -> u128 {
    let letters: String = fold(text).chars().filter(|letter| letter.is_alphanumeric()).collect();
    xxh3_128(letters.as_bytes())
}

impl Folds {
    /// Deals the utterances of `space` that have a label.
    pub fn new(space: &Space, labels: &Labels, design: &Design) -> Result<Self> {
        let texts = space.store.texts()?;
        let origins = space.store.origins()?;
        let digests: Vec<u128> = (0..texts.len()).into_par_iter().map(|row| text_digest(texts.get(row))).collect();
        let mut examples = Vec::new();
        let mut first_with_text = FxHashMap::default();
        for (row, &label) in labels.of.iter().enumerate() {
            let Some(label) = label else { continue };
            let text = *first_with_text.entry(digests[row]).or_insert(examples.len());
            examples.push(Example { row, label, group: 0, text });
        }

        let document_of = &origins.document_of;
        let together = |a: &Example, b: &Example| !design.independent && document_of[a.row] == document_of[b.row];
        let mut groups: Vec<Vec<u32>> = Vec::new();
        let mut group_with_texts = FxHashMap::default();
        for document in examples.chunk_by_mut(together) {
            let texts: Vec<usize> = document.iter().map(|example| example.text).collect();
            let group = *group_with_texts.entry(texts).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            for example in document {
                example.group = group;
                groups[group].push(example.label);
            }
        }
        check(&groups, labels, design)?;
        let fold_of_group = deal(&groups, labels.names.len(), design);
        Ok(Self { examples, group_sizes: groups.iter().map(Vec::len).collect(), fold_of_group })
    }

    /// How many examples have the text of an earlier one.
    pub fn copies(&self) -> usize {
        self.examples.iter().enumerate().filter(|(at, example)| example.text != *at).count()
    }

    /// The places of the examples to learn from, and of those to test, in one fold.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        let (tested, mut learnt): (Vec<usize>, Vec<usize>) =
            (0..self.examples.len()).partition(|&at| self.fold_of_group[self.examples[at].group] == fold);
        let mut is_tested = vec![false; self.examples.len()];
        for &at in &tested {
            is_tested[self.examples[at].text] = true;
        }
        learnt.retain(|&at| !is_tested[self.examples[at].text]);
        (learnt, tested)
    }
}

/// Refuses what cross-validation could say nothing about. Each of the `groups` lists its examples' labels.
fn check(groups: &[Vec<u32>], labels: &Labels, design: &Design) -> Result<()> {
    let count = labels.names.len();
    if !(2..=MOST_LABELS).contains(&count) {
        return Err(Error::invalid(format!("an ablation needs from 2 to {MOST_LABELS} different labels, not {count}")));
    }
    for (label, name) in (0..).zip(&labels.names) {
        if groups.iter().filter(|group| group.contains(&label)).nth(1).is_none() {
            let mut cause =
                format!("the label {name:?} occurs in one document only, so it cannot be both learnt and tested");
            if !design.independent {
                cause += &format!("; if a document's utterances are unrelated, use {}", Setting("independent"));
            }
            return Err(Error::invalid(cause));
        }
    }
    if !(2..=groups.len()).contains(&design.folds) {
        let cause = format!("{} must be from 2 to the number of documents, {}", Setting("folds"), groups.len());
        return Err(Error::invalid(cause));
    }
    Ok(())
}

/// Gives each group, largest first, to the fold that has least of its labels so far.
fn deal(groups: &[Vec<u32>], labels: usize, design: &Design) -> Vec<usize> {
    let mut order: Vec<usize> = (0..groups.len()).collect();
    random::shuffle(&mut random::stream(design.seed, "folds", ""), &mut order);
    order.sort_by_key(|&group| Reverse(groups[group].len()));
    let mut label_counts = vec![vec![0; labels]; design.folds];
    let mut fold_of_group = vec![0; groups.len()];
    for group in order {
        let crowding = |&fold: &usize| {
            let counts = &label_counts[fold];
            let with_same_labels: usize = groups[group].iter().map(|&label| counts[label as usize]).sum();
            (with_same_labels, counts.iter().sum::<usize>())
        };
        let fold = (0..design.folds).min_by_key(crowding).unwrap_or(0);
        fold_of_group[group] = fold;
        for &label in &groups[group] {
            label_counts[fold][label as usize] += 1;
        }
    }
    fold_of_group
}
