//! Which words are used differently in two corpora. Levels of one model and seed share a space, so nothing is aligned.
//!
//! A memory vector is a sum over tokens, so the angle between a word's two vectors shrinks as its counts grow, and as its
//! tokens agree. Both are taken out, by measuring the angle as a squared distance between the mean tokens over its
//! sampling variance. What is left is judged against the words of like frequency, most of which are taken not to differ.

use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::{Answer, Lexicon, Match};
use crate::algebra::vector;
use crate::archive::Level;
use crate::corpus::WordId;
use crate::model::Model;
use crate::{Error, Result, Setting};

/// How many words of like frequency a word is judged against.
const PEERS: usize = 500;

/// With fewer words than this, their 95th percentile means little.
const FEWEST_WORDS: usize = 100;

/// Vectors whose cosine is this near to one differ only by rounding.
const SAME: f64 = 1e-9;

/// How many words' vectors are held at a time.
const BAND: usize = 4096;

/// The settings of a [`Contrast`].
#[derive(Clone, Copy, Debug)]
pub struct ContrastOptions {
    /// Only words that occurred this often in both corpora are judged, and only as frequent ones are neighbours.
    pub min_count: u64,
    /// A word is flagged if its `p` is below this.
    pub threshold: f64,
    /// How many neighbours to give in each level.
    pub neighbours: usize,
}

impl Default for ContrastOptions {
    fn default() -> Self {
        Self { min_count: 20, threshold: 0.01, neighbours: 5 }
    }
}

/// How a word's use differs between the levels A and B.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// How often it occurred in A.
    pub count_a: u64,
    /// How often it occurred in B.
    pub count_b: u64,
    /// The cosine of its two vectors.
    pub cosine: f64,
    /// How far it stands out from the words of like frequency, in standard deviations. A rare word is not judged.
    pub z: Option<f64>,
    /// The chance of so high a `z`, in a normal distribution.
    pub p: Option<f64>,
    /// Whether `p` is below the threshold.
    pub flagged: Option<bool>,
    /// The words nearest to it in A.
    pub neighbours_a: Vec<String>,
    /// The words nearest to it in B.
    pub neighbours_b: Vec<String>,
}

/// A word's two vectors, set side by side.
#[derive(Clone, Copy)]
struct Pair {
    ids: [WordId; 2],
    counts: [u64; 2],
    cosine: f64,
    /// Half the harmonic mean of the counts. Sampling variance falls in proportion to it.
    frequency: f64,
    /// The logarithm of the distance over its sampling variance.
    distance: f64,
}

/// Two levels that share a space.
pub struct Contrast {
    lexicons: [Lexicon; 2],
    options: ContrastOptions,
    /// The words that are judged, the rarest first.
    judged: Vec<Pair>,
}

impl Contrast {
    /// Compares the levels, or refuses if they share no space.
    pub fn new(a: Level, b: Level, options: ContrastOptions) -> Result<Self> {
        check_shared_space(&a, &b)?;
        if !(options.threshold > 0.0 && options.threshold < 1.0) {
            return Err(Error::invalid(format!("{} must be between 0 and 1", Setting("threshold"))));
        }
        let [a, b] = [a, b].map(|level| Lexicon::new(level).with_min_count(options.min_count));
        let mut contrast = Self { lexicons: [a?, b?], options, judged: Vec::new() };
        let [a, b] = &contrast.lexicons;
        let row =
            |lexicon: &Lexicon, word| lexicon.level.header.vocabulary.id(word).filter(|&id| lexicon.may_answer(id));
        let shared: Vec<[WordId; 2]> = a.words().filter_map(|word| Some([row(a, word)?, row(b, word)?])).collect();
        let mut judged = contrast.pairs(&shared)?;
        judged.retain(|pair| 1.0 - pair.cosine > SAME && pair.distance.is_finite());
        if judged.len() < FEWEST_WORDS {
            return Err(Error::invalid(format!(
                "{} words reach {} {} in both levels and differ at all, but it takes {FEWEST_WORDS} to judge one",
                judged.len(),
                Setting("min_count"),
                options.min_count,
            )));
        }
        judged.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
        contrast.judged = judged;
        Ok(contrast)
    }

    /// Every word that is judged, with its `p`. The most different comes first.
    pub fn ranked(&self) -> Vec<(&str, f64)> {
        let mut ranked: Vec<(WordId, f64)> = self.judged.par_iter().map(|pair| (pair.ids[0], self.z(pair))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let vocabulary = &self.lexicons[0].level.header.vocabulary;
        ranked.into_iter().map(|(id, z)| (vocabulary.word(id), Normal::standard().sf(z))).collect()
    }

    /// How each of `words` differs.
    pub fn differences<S: AsRef<str> + Sync>(&self, words: &[S]) -> Result<Vec<Answer<Difference>>> {
        let [a, b] = &self.lexicons;
        let rows = |word: &S| Ok([a.find(word.as_ref())?, b.find(word.as_ref())?]);
        let found: Vec<Answer<[WordId; 2]>> = words.iter().map(|word| rows(word).map_err(|lack| vec![lack])).collect();
        let mut pairs = self.pairs(&Vec::from_iter(found.iter().flatten().copied()))?.into_iter();
        let near_a = a.similar(words, self.options.neighbours)?;
        let near_b = b.similar(words, self.options.neighbours)?;
        let names = |near: &Answer<Vec<Match>>| near.iter().flatten().map(|found| found.word.clone()).collect();
        let mut difference = |index: usize| {
            let pair = pairs.next().expect("a pair for each word that was found");
            let is_judged = a.may_answer(pair.ids[0]) && b.may_answer(pair.ids[1]) && pair.distance.is_finite();
            let z = is_judged.then(|| self.z(&pair));
            let p = z.map(|z| Normal::standard().sf(z));
            Difference {
                count_a: pair.counts[0],
                count_b: pair.counts[1],
                cosine: pair.cosine,
                z,
                p,
                flagged: p.map(|p| p < self.options.threshold),
                neighbours_a: names(&near_a[index]),
                neighbours_b: names(&near_b[index]),
            }
        };
        Ok(found.into_iter().enumerate().map(|(index, ids)| ids.map(|_| difference(index))).collect())
    }

    fn pairs(&self, words: &[[WordId; 2]]) -> Result<Vec<Pair>> {
        let levels = self.lexicons.each_ref().map(Lexicon::level);
        // BEAGLE scales its vectors, so only the count tells how long their sums were.
        let is_scaled = matches!(levels[0].header.settings.model, Model::Beagle(_));
        let mut pairs = Vec::new();
        for words in words.chunks(BAND) {
            let gather =
                |side: usize| levels[side].gather("memory", &Vec::from_iter(words.iter().map(|ids| ids[side])));
            for ((&ids, a), b) in words.iter().zip(gather(0)?.rows()).zip(gather(1)?.rows()) {
                let counts = [0, 1].map(|side| levels[side].header.vocabulary.count(ids[side]));
                let [count_a, count_b] = counts.map(|count| count as f64);
                let cosine = vector::cosine(a, b);
                let frequency = count_a * count_b / (count_a + count_b);
                let mean_lengths = if is_scaled { 1.0 } else { vector::norm(a) / count_a * vector::norm(b) / count_b };
                let distance = libm::log((1.0 - cosine).max(SAME) * mean_lengths * frequency);
                pairs.push(Pair { ids, counts, cosine, frequency, distance });
            }
        }
        Ok(pairs)
    }

    /// The place of `pair` in the normal distribution that has its peers' median and 95th percentile.
    fn z(&self, pair: &Pair) -> f64 {
        let count = PEERS.min(self.judged.len());
        let place = self.judged.partition_point(|peer| peer.frequency < pair.frequency);
        let first = place.saturating_sub(count / 2).min(self.judged.len() - count);
        let mut peers: Vec<f64> = self.judged[first..first + count].iter().map(|peer| peer.distance).collect();
        let mut percentile = |percent: usize| *peers.select_nth_unstable_by(count * percent / 100, f64::total_cmp).1;
        let median = percentile(50);
        let deviation = (percentile(95) - median) / Normal::standard().inverse_cdf(0.95);
        (pair.distance - median) / deviation.max(f64::EPSILON)
    }
}

/// Refuses levels whose vectors would differ even if their corpora did not.
fn check_shared_space(a: &Level, b: &Level) -> Result<()> {
    let settings = [a, b].map(|level| &level.header.settings);
    // The stop words that a level lists are those of its own vocabulary.
    let models = settings.map(|settings| {
        let mut model = settings.model.clone();
        if let Model::Hhm(holographic) | Model::Beagle(holographic) = &mut model
            && let Some(context) = &mut holographic.context
        {
            context.stop_words.clear();
        }
        model
    });
    let [first, second] = settings;
    let cause = if settings.iter().any(|settings| !settings.model.is_trained() || settings.level.0 == 0) {
        "one is level 0, imported or combined".into()
    } else if first.seed != second.seed {
        format!("they differ in {}", Setting("seed"))
    } else if first.dim != second.dim {
        format!("they differ in {}", Setting("dim"))
    } else if first.level != second.level {
        format!("they are levels {} and {}", first.level, second.level)
    } else if first.from_digest != second.from_digest {
        format!("they differ in {}", Setting("from"))
    } else if models[0] != models[1] {
        "they differ in the model or its settings".into()
    } else {
        return Ok(());
    };
    let names = format!("{} and {}", a.path().display(), b.path().display());
    Err(Error::invalid(format!("{names} share no space, since {cause}; train both with the same options")))
}
