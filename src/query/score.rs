//! How well each word of a text fits its place.

use serde::Serialize;

use super::nearest::Neighbour;
use super::ranks::ranks;
use super::stimuli::Divided;
use super::{Lexicon, Missing, Resonance, Rows, Slot, Stimuli, Unknown};
use crate::Result;
use crate::corpus::UNKNOWN;

/// The probes that are held at once have about this many values.
const BATCH_VALUES: usize = 1 << 26;

/// Which neighbours make a word's blank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    /// Those before it and those after it.
    #[default]
    Both,
    /// Only those before it, as a reader has them.
    Left,
}

/// How well the words of one stimulus fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scored {
    /// The mean of the words' scores, unless one has none. For whole sentences seen from both sides, the score of
    /// each one's end counts like a word's, if the level has boundaries.
    pub score: Option<f64>,
    /// Each word.
    pub words: Vec<ScoredWord>,
    /// The words that have no score, since the level lacks them.
    pub missing: Vec<Missing>,
}

/// How well one word fits its place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoredWord {
    /// The word, as the level's rules spell it.
    pub word: String,
    /// The cosine of its vector with its own blank, as [`Lexicon::cloze`] has it. A blank with no neighbours gives none.
    pub cosine: Option<f64>,
    /// Its place in the list of that blank's fillers, from 1.
    pub rank: Option<usize>,
    /// How often it occurred in training.
    pub count: u64,
    /// How strongly the level knows the bigram and the trigram that end with it, and how common it is.
    pub score: Option<f64>,
}

impl Lexicon {
    /// Scores each row of `stimuli`. A word that the level lacks is `<unk>` to its neighbours, as in training.
    ///
    /// ```
    /// use hololex::corpus::Corpus;
    /// use hololex::query::{Lexicon, Sides, Stimuli, Unknown};
    /// use hololex::train;
    ///
    /// let text = ["Eagles soar over trees.", "Squirrels live in trees."];
    /// let corpus = Corpus::from_sentences(text, Default::default(), &Default::default())?;
    /// let request = train::Request { levels: Some(1), ..Default::default() };
    /// let run = train::train(corpus, &request, &Default::default())?;
    ///
    /// let stimuli = Stimuli::new(["Eagles soar over trees.", "Trees over soar eagles."]);
    /// let scored = Lexicon::new(run.levels()[1].clone()).score(&stimuli, Sides::Both, Unknown::Missing)?;
    /// assert!(scored[0].score > scored[1].score);
    /// assert_eq!(scored[0].words[1].rank, Some(1));
    /// # Ok::<(), hololex::Error>(())
    /// ```
    pub fn score(&self, stimuli: &Stimuli, sides: Sides, unknown: Unknown) -> Result<Vec<Scored>> {
        let header = &self.level.header;
        let vocabulary = &header.vocabulary;
        let Divided { sentences, spans } = stimuli.divide(header.settings.rules);
        let unk = vocabulary.id(UNKNOWN).filter(|&id| vocabulary.count(id) > 0);
        let slot = |word: &String| header.find(word).or(unk).map_or(Slot::Gap, Slot::Word);
        let slots: Vec<Vec<Slot>> = sentences.iter().map(|words| words.iter().map(slot).collect()).collect();
        let resonance = Resonance::new(&self.level, slots.iter().flatten().filter_map(|slot| slot.word()))?;
        let padded: Vec<Vec<Slot>> =
            slots.iter().map(|slots| [&[Slot::Edge], &slots[..], &[Slot::Edge]].concat()).collect();

        let mut words = Vec::new();
        // The score of the end that follows a word, if one does and it counts.
        let mut ends = Vec::new();
        let mut blanks = Vec::new();
        let sees_ends = sides == Sides::Both && stimuli.kind == Rows::Sentences;
        for ((sentence, slots), scores) in sentences.iter().zip(&padded).zip(resonance.of_words(&slots)) {
            for (place, word) in sentence.iter().enumerate() {
                let found = header.find(word);
                let is_scored = found.is_some() || unk.is_some() && (unknown == Unknown::AsUnk || word == UNKNOWN);
                if is_scored {
                    let seen = if sides == Sides::Left { &slots[..place + 2] } else { &slots[..] };
                    blanks.push((words.len(), (seen, place + 1)));
                }
                let count = found.map_or(0, |id| vocabulary.count(id));
                let score = is_scored.then_some(scores[place]);
                words.push(ScoredWord { word: word.clone(), cosine: None, rank: None, count, score });
                ends.push(scores.get(sentence.len()).copied().filter(|_| sees_ends && place + 1 == sentence.len()));
            }
        }
        for batch in blanks.chunks(BATCH_VALUES / header.settings.dim.get()) {
            self.fill_blanks(&resonance, batch, &mut words)?;
        }

        let scored = spans.into_iter().map(|span| {
            let words = &words[span.clone()];
            let unscored = words.iter().filter(|word| word.score.is_none());
            let missing: Vec<Missing> = unscored.filter_map(|word| self.find(&word.word).err()).collect();
            let scores: Vec<f64> =
                words.iter().filter_map(|word| word.score).chain(ends[span].iter().flatten().copied()).collect();
            let is_whole = missing.is_empty() && !words.is_empty();
            Scored {
                score: is_whole.then(|| scores.iter().sum::<f64>() / scores.len() as f64),
                words: words.to_vec(),
                missing,
            }
        });
        Ok(scored.collect())
    }

    /// Gives words their cosines and ranks. Each of `blanks` has a word's index, the slots around it and its place there.
    fn fill_blanks(
        &self,
        resonance: &Resonance,
        blanks: &[(usize, (&[Slot], usize))],
        words: &mut [ScoredWord],
    ) -> Result<()> {
        let probes = resonance.probes(&blanks.iter().map(|&(_, place)| place).collect::<Vec<_>>());
        let mut indices = Vec::new();
        let mut questions = Vec::new();
        for (&(index, (slots, at)), probe) in blanks.iter().zip(&probes) {
            if let Some((id, (vector, cosine))) = slots[at].word().zip(probe.as_ref()) {
                indices.push(index);
                questions.push((&vector[..], Neighbour { id, cosine: *cosine }));
            }
        }
        for ((index, (_, own)), rank) in indices.into_iter().zip(&questions).zip(ranks(&self.level, &questions)?) {
            words[index].cosine = Some(own.cosine);
            words[index].rank = Some(rank);
        }
        Ok(())
    }
}
