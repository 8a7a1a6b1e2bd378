//! Making a space. Threads and ranks reduce sentences to batches of features, which are joined in order into a
//! collection. When that is whole, the features are numbered by name and weighed.

mod batch;
pub mod collection;
mod english;
pub mod input;
pub mod numbering;
pub mod options;
pub mod sentence;
pub mod summary;
mod word_vectors;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::collection::Collection;
use self::word_vectors::WordVectors;
use super::features::extractor::Extractor;
use super::features::pattern::Pattern;
use super::features::word_lists::WordLists;
use super::space::codebook::Codebook;
use super::{Family, IndexOptions, RuleFile, Sentence, Settings, Space, Summary};
use crate::algebra::vector;
use crate::archive::space::{Contents, Lists, Strings, WordClasses};
use crate::cluster::Cluster;
use crate::text::ReadOptions;
use crate::{Error, Result};

/// Marks a feature that has no place in the space.
const DROPPED: u32 = u32::MAX;

/// A space in the making.
pub struct Indexer {
    options: IndexOptions,
    settings: Settings,
    extractor: Extractor,
    classes: Option<WordClasses>,
    patterns_without_class: usize,
    collection: Collection,
}

/// Indexes `inputs` on all ranks, and writes the space to `output`. The root gets the summary.
pub fn index(
    inputs: &[PathBuf],
    reading: &ReadOptions,
    options: IndexOptions,
    output: &Path,
    overwrite: bool,
    cluster: &Cluster,
) -> Result<Option<Summary>> {
    cluster.on_root(|| Space::check_output(output, overwrite))?;
    let mut indexer = cluster.agree(Indexer::new(options))?;
    input::read_together(inputs, reading, &indexer.extractor, &mut indexer.collection, cluster)?;
    let store = || {
        let (space, summary) = indexer.finish()?;
        space.save(output, overwrite)?;
        Ok(summary)
    };
    cluster.agree(cluster.is_root().then(store).transpose())
}

impl Indexer {
    /// Checks the options, the word lists and the patterns.
    pub fn new(options: IndexOptions) -> Result<Self> {
        let [built_in_lists, built_in_patterns] = RuleFile::usual(options.language);
        let list_file = options.word_lists.as_ref().unwrap_or(&built_in_lists);
        let pattern_file = options.patterns.as_ref().unwrap_or(&built_in_patterns);
        let settings = options.settings(list_file, pattern_file)?;
        let families = settings.weights.families();

        let lists = WordLists::parse(list_file)?;
        let mut patterns = Vec::new();
        let mut patterns_without_class = 0;
        for pattern in Pattern::parse_each(pattern_file, &lists) {
            match pattern {
                Ok(pattern) => patterns.push(pattern),
                // The user's own lists need not have the classes that the built-in patterns ask for.
                Err(_) if pattern_file.text == built_in_patterns.text => {
                    patterns_without_class += usize::from(families.has(Family::Patterns));
                }
                Err(fault) => return Err(fault),
            }
        }
        let classes = match &options.word_classes {
            Some(level) if families.has(Family::Triples) => {
                Some(WordVectors::of(level)?.cluster(options.clusters, settings.seed))
            }
            _ => None,
        };
        let extractor = Extractor::new(&settings, lists, patterns, classes.as_ref());
        let collection = Collection::new(&settings);
        Ok(Self { options, settings, extractor, classes, patterns_without_class, collection })
    }

    /// Adds `sentences`, which go on from those added before. None is passed over, even if it has no word.
    pub fn add(&mut self, sentences: &[Sentence]) -> Result<()> {
        input::add_values(sentences, &self.extractor, &mut self.collection)
    }

    /// Adds the sentences of files and folders.
    pub fn read(&mut self, inputs: &[PathBuf], reading: &ReadOptions) -> Result<()> {
        input::read(inputs, reading, &self.extractor, &mut self.collection)
    }

    /// The space, in memory, and what it holds.
    pub fn finish(self) -> Result<(Space, Summary)> {
        let Self { options, mut settings, extractor, classes, mut collection, .. } = self;
        if collection.ids.is_empty() {
            return Err(Error::invalid("the input holds no sentence"));
        }
        let asked = settings.weights.families();
        let by_built_in_rules = asked.among(options.families_by_built_in_rules());
        let by_english_grammar = collection.parsed > 0 && (asked.has(Family::Verb) || asked.has(Family::Auxiliaries));
        if options.language.is_none() && (by_english_grammar || !by_built_in_rules.is_empty()) {
            english::check(&collection)?;
        }
        if options.facts.is_none() && collection.has_columns {
            settings.facts.clear();
        }
        let dense = options.dense.as_ref().filter(|_| asked.has(Family::Dense)).map(WordVectors::of).transpose()?;
        let (codebook, new_ids) = number_features(&mut collection, &settings, dense)?;

        let mut summary = Summary::new(&collection, &codebook, &extractor, &options, asked);
        summary.patterns_without_class = self.patterns_without_class;
        if summary.on.is_empty() {
            let reason = if collection.parsed == 0 { ", as the input has no parse" } else { "" };
            let cause = format!("no utterance has a feature of the chosen families ({asked}){reason}");
            return Err(Error::invalid(cause));
        }
        settings.weights = settings.weights.only(summary.on);

        let Collection { starts, features, ids, texts, origins, .. } = collection;
        let lists = sorted_lists(starts, features, &new_ids, &codebook);
        Ok((Space::in_memory(settings, codebook, Contents { lists, ids, texts, origins, classes }), summary))
    }
}

/// The codebook, and the id in it of each of the collection's features. Every word of a dense level is there, for new
/// utterances to use, and no dense word that the level lacks.
fn number_features(
    collection: &mut Collection,
    settings: &Settings,
    dense: Option<WordVectors>,
) -> Result<(Codebook, Vec<u32>)> {
    let prefix = Family::Dense.prefix();
    let mut kept: Vec<bool> = collection.numbering.names.iter().map(|name| !name.starts_with(prefix)).collect();
    for word in dense.iter().flat_map(|level| &level.words) {
        let number = collection.numbering.number(&format!("{prefix}{word}")) as usize;
        kept.resize(collection.numbering.names.len(), true);
        kept[number] = true;
    }
    let dense = dense.map(|level| level.sorted_vectors((settings.nonzeros as f32).sqrt()));

    let names = &collection.numbering.names;
    let mut order: Vec<usize> = (0..names.len()).filter(|&number| kept[number]).collect();
    order.par_sort_unstable_by_key(|&number| names.get(number));
    let mut new_ids = vec![DROPPED; names.len()];
    for (id, &number) in order.iter().enumerate() {
        new_ids[number] = id as u32;
    }
    let counts = order.iter().map(|&number| collection.counts.get(number).copied().unwrap_or(0)).collect();
    let names: Strings = order.iter().map(|&number| names.get(number)).collect();
    Ok((Codebook::new(settings, collection.ids.len(), names, counts, dense)?, new_ids))
}

/// Renumbers and sorts each utterance's features in place, and measures its vector.
fn sorted_lists(mut starts: Vec<u64>, mut features: Vec<u32>, new_ids: &[u32], codebook: &Codebook) -> Lists {
    let mut rows = Vec::with_capacity(starts.len());
    let mut rest = &mut features[..];
    for span in starts.windows(2) {
        let (row, after) = rest.split_at_mut((span[1] - span[0]) as usize);
        rows.push(row);
        rest = after;
    }
    let measure = |sum: &mut Vec<f32>, row: &mut [u32]| {
        for feature in row.iter_mut() {
            *feature = new_ids[*feature as usize];
        }
        row.sort_unstable();
        let length = row.partition_point(|&id| id != DROPPED);
        codebook.compose(row[..length].iter().copied(), sum);
        (length as u64, vector::norm(sum) as f32)
    };
    let (lengths, norms): (Vec<u64>, _) = rows.into_par_iter().map_init(|| vec![0.0; codebook.dim()], measure).unzip();
    features.retain(|&id| id != DROPPED);
    for (row, length) in lengths.iter().enumerate() {
        starts[row + 1] = starts[row] + length;
    }
    Lists { starts, features, norms }
}
