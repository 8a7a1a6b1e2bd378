//! Making a space: ranks and threads reduce the input to features, and the root numbers, weighs and stores them.

mod batch;
pub(super) mod collection;
pub(super) mod input;
mod word_vectors;

pub(super) use batch::Numbering;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::collection::Collection;
use self::word_vectors::WordVectors;
use super::{Codebook, Extractor, Families, Family, Settings, pattern, word_lists};
use crate::algebra::sparse::IndexSpace;
use crate::algebra::{Matrix, vector};
use crate::archive::space::{Contents, Lists, SpaceFile, Strings, WordClasses, write_space};
use crate::atomic;
use crate::cluster::Cluster;
use crate::text::{LeftOut, ReadOptions};
use crate::{Error, Result};

/// Marks a feature that has no place in the space.
const DROPPED: u32 = u32::MAX;

/// What to index, and how.
pub struct Job {
    /// Files and folders of CoNLL-U or plain text.
    pub inputs: Vec<PathBuf>,
    /// How to read them.
    pub reading: ReadOptions,
    /// The space to write.
    pub output: PathBuf,
    /// Whether to replace a space that is there already.
    pub overwrite: bool,
    /// The settings, but for the texts of the word lists and the patterns.
    pub settings: Settings,
    /// Word lists in place of the built-in ones.
    pub word_lists: Option<PathBuf>,
    /// Patterns in place of the built-in ones.
    pub patterns: Option<PathBuf>,
    /// A level whose word vectors are added in.
    pub dense: Option<PathBuf>,
    /// A level whose words are clustered into this many classes, which triples are then made of.
    pub word_classes: Option<(PathBuf, usize)>,
}

/// What was indexed.
#[derive(Debug)]
pub struct Indexed {
    /// The utterances.
    pub utterances: usize,
    /// The documents.
    pub documents: usize,
    /// The different features that they hold.
    pub features: usize,
    /// The sentences.
    pub sentences: u64,
    /// How many of those had no parse.
    pub unparsed: u64,
    /// The families of the space.
    pub on: Families,
    /// The families that are off for sentences with no parse.
    pub needing_parse: Families,
    /// The patterns that are off for them.
    pub patterns_needing_parse: Vec<String>,
    /// The user's own constructions that no utterance has.
    pub unmatched_patterns: Vec<String>,
    /// The families that were asked for, but that no utterance has.
    pub unused: Families,
    /// How many of the built-in patterns ask for a class that the user's word lists lack.
    pub patterns_without_class: usize,
    /// The files in the input's folders that were not read.
    pub left_out: Vec<LeftOut>,
}

/// All that is read and checked before the inputs are.
struct Tools {
    settings: Settings,
    extractor: Extractor,
    classes: Option<WordClasses>,
    dense: Option<WordVectors>,
}

impl Tools {
    fn new(job: &Job, is_root: bool) -> Result<Self> {
        let mut settings = job.settings.clone();
        IndexSpace::new(settings.seed, settings.dim, settings.nonzeros)?;
        if is_root {
            check_output(job)?;
        }
        let text = |path: &Option<PathBuf>, built_in: &str| {
            path.as_deref().map_or(Ok(built_in.into()), crate::text::read_to_string)
        };
        settings.word_lists = text(&job.word_lists, word_lists::BUILT_IN)?;
        settings.patterns = text(&job.patterns, pattern::BUILT_IN)?;
        if job.dense.is_none() {
            settings.weights = settings.weights.only(Families::ALL.without(Families::of(&[Family::Dense])));
        }
        let on = |family| settings.weights.families().has(family);
        let dense = job.dense.as_deref().filter(|_| is_root && on(Family::Dense));
        let dense = dense.map(|path| read_dense(path, &settings)).transpose()?;
        let cluster = |(path, count): &(PathBuf, usize)| {
            WordVectors::read(path).map(|level| level.cluster(*count, settings.seed))
        };
        let classes = job.word_classes.as_ref().filter(|_| on(Family::Triples)).map(cluster).transpose()?;
        let origins = [&job.word_lists, &job.patterns].map(|path| path.as_deref().unwrap_or(Path::new("built-in")));
        Ok(Self { extractor: Extractor::new(&settings, classes.as_ref(), origins)?, settings, classes, dense })
    }
}

/// A space replaces only another space, and only when asked: it may keep the one copy of a user's lists.
fn check_output(Job { output, overwrite, .. }: &Job) -> Result<()> {
    let is_space = output.is_file() && SpaceFile::open::<serde::de::IgnoredAny>(output).is_ok();
    let refusal = match is_space {
        true => "the space exists; choose another name, or use --overwrite",
        false => "this exists and is not a sound utterance space; remove it, or choose another name",
    };
    atomic::check_output(output, [], || is_space && *overwrite, refusal)
}

fn read_dense(path: &Path, settings: &Settings) -> Result<WordVectors> {
    let level = WordVectors::read(path)?;
    match level.vectors.width() {
        width if width > settings.dim.get() => {
            Err(Error::file(path, format!("its vectors have {width} values, so they need --dim {width} or more")))
        }
        _ => Ok(level),
    }
}

/// Makes the space of `job`. The root gets the summary.
pub fn index(job: &Job, cluster: &Cluster) -> Result<Option<Indexed>> {
    let tools = cluster.agree(Tools::new(job, cluster.is_root()))?;
    let collection = input::read_together(&job.inputs, &job.reading, &tools.extractor, tools.settings.unit, cluster)?;
    cluster.agree(cluster.is_root().then(|| store(&job.output, collection, tools)).transpose())
}

/// The codebook, and each feature's number in it. Every word of a dense level is there, for new utterances to use,
/// and no word that the level lacks.
fn number(collection: &mut Collection, tools: &Tools) -> Result<(Codebook, Vec<u32>)> {
    let (prefix, mut dense) = (Family::Dense.prefix(), None);
    let mut kept: Vec<bool> = collection.numbering.names.iter().map(|name| !name.starts_with(prefix)).collect();
    if let Some(level) = &tools.dense {
        for word in &level.words {
            let number = collection.numbering.number(&format!("{prefix}{word}")) as usize;
            kept.resize(kept.len().max(number + 1), true);
            kept[number] = true;
        }
        let (order, length) = (level.sorted(), (tools.settings.nonzeros as f32).sqrt());
        let fill = |at: usize, row: &mut [f32]| vector::add(row, length, level.vectors.row(order[at]));
        dense = Some(Matrix::from_fn(order.len(), level.vectors.width(), fill));
    }
    let names = &collection.numbering.names;
    let mut order: Vec<usize> = (0..names.len()).filter(|&number| kept[number]).collect();
    order.par_sort_unstable_by_key(|&number| names.get(number));
    let mut ids = vec![DROPPED; names.len()];
    (0..).zip(&order).for_each(|(id, &number)| ids[number] = id);
    let counts = order.iter().map(|&number| collection.counts.get(number).copied().unwrap_or(0)).collect();
    let names: Strings = order.iter().map(|&number| names.get(number)).collect();
    Ok((Codebook::new(&tools.settings, collection.ids.len(), names, counts, dense)?, ids))
}

/// Renumbers and sorts each utterance's features in place, and measures its vector.
fn list(mut starts: Vec<u64>, mut features: Vec<u32>, ids: &[u32], codebook: &Codebook) -> Lists {
    let mut rest = &mut features[..];
    let rows: Vec<_> =
        starts.windows(2).filter_map(|span| rest.split_off_mut(..(span[1] - span[0]) as usize)).collect();
    let measure = |sum: &mut Vec<f32>, row: &mut [u32]| {
        row.iter_mut().for_each(|feature| *feature = ids[*feature as usize]);
        row.sort_unstable();
        let len = row.partition_point(|&id| id != DROPPED);
        codebook.compose(row[..len].iter().copied(), sum);
        (len as u64, vector::norm(sum) as f32)
    };
    let (lengths, norms): (Vec<u64>, _) = rows.into_par_iter().map_init(|| vec![0.0; codebook.dim()], measure).unzip();
    features.retain(|&id| id != DROPPED);
    lengths.iter().enumerate().for_each(|(row, len)| starts[row + 1] = starts[row] + len);
    Lists { starts, features, norms }
}

fn store(path: &Path, mut collection: Collection, tools: Tools) -> Result<Indexed> {
    if collection.ids.is_empty() {
        return Err(Error::invalid("the input holds no sentence"));
    }
    let (codebook, numbers) = number(&mut collection, &tools)?;
    let Tools { mut settings, extractor, classes, .. } = tools;
    let held = |family| codebook.features.counts[codebook.range(family)].iter().filter(|&&count| count > 0).count();
    let (asked, on) = (settings.weights.families(), Families::ALL.iter().filter(|&family| held(family) > 0).collect());
    let Collection { starts, features, ids, texts, origins, sentences, parsed, left_out, .. } = collection;
    let (patterns, mut patterns_needing_parse) = (extractor.patterns(), Vec::new());
    patterns_needing_parse
        .extend(patterns.iter().filter(|pattern| pattern.needs_parse).map(|pattern| pattern.name.clone()));
    patterns_needing_parse.dedup();
    let is_unmatched = |name: &&String| codebook.id(&format!("{}{name}", Family::Patterns.prefix())).is_none();
    let own = patterns.iter().map(|pattern| &pattern.name).filter(|_| settings.patterns != pattern::BUILT_IN);
    let mut unmatched_patterns: Vec<String> = own.filter(is_unmatched).cloned().collect();
    unmatched_patterns.dedup();
    let written = if asked.has(Family::Patterns) { word_lists::lines(&settings.patterns).count() } else { 0 };
    let indexed = Indexed {
        utterances: ids.len(),
        documents: origins.documents.len(),
        features: asked.iter().map(held).sum(),
        sentences,
        unparsed: sentences - parsed,
        on,
        needing_parse: extractor.needing_parse(),
        patterns_needing_parse,
        unmatched_patterns,
        unused: asked.without(on),
        patterns_without_class: written - patterns.len(),
        left_out,
    };
    if on.is_empty() {
        let reason = if parsed == 0 { ", as the input has no parse" } else { "" };
        return Err(Error::invalid(format!("no utterance has a feature of the chosen families ({asked}){reason}")));
    }
    settings.weights = settings.weights.only(on);
    let lists = list(starts, features, &numbers, &codebook);
    write_space(path, &settings, &Contents { features: codebook.features, lists, ids, texts, origins, classes })?;
    Ok(indexed)
}
