//! A finished run as the start of a new one: its settings, its sums, and how its vocabulary grows.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::request::{CONTINUE, FORGET, FROM, LEVELS};
use super::{Request, forgetting};
use crate::algebra::Matrix;
use crate::archive::{Header, Level, LevelNumber, Text};
use crate::corpus::{Corpus, UNKNOWN, Vocabulary, WordId};
use crate::model::{Kind, Rule, StopWords};
use crate::run::Run;
use crate::{Error, Result, Setting};

/// How a job's words and text relate to those of the run that it continues.
pub struct Growth {
    /// That run's trained levels, lowest first.
    pub levels: Vec<Level>,
    /// For each word of the job, its row in that run, unless it is new.
    pub old_rows: Vec<Option<WordId>>,
    /// For each word of the job, its count in that run.
    pub counts_before: Vec<u64>,
    /// For each word of the corpus that occurs, its row in the job.
    pub corpus_rows: Vec<WordId>,
    /// Whether the text is taken out.
    pub forget: bool,
    /// Where the result differs from that of training on all the text at once.
    pub notes: Vec<String>,
}

/// Checks that a request can continue its run.
pub fn check(request: &Request) -> Result<()> {
    let run = request.continued.as_ref().expect("a run to continue");
    let levels: Vec<&Level> = run.trained_levels().collect();
    let fault = |cause: String| Err(Error::file(run.name(), cause));
    let Some(first) = levels.first() else { return fault(format!("{CONTINUE} needs a run with trained levels")) };
    if run.has_checkpoints()? {
        return fault("this run is not finished; run its command again, and continue it then".into());
    }
    let settings = &first.header.settings;
    let is_whole = levels.windows(2).all(|pair| {
        let upper = &pair[1].header.settings;
        upper.below_digest == pair[0].memory_digest() && upper.from_digest == settings.from_digest
    });
    if !is_whole || (settings.from_digest.is_none() && settings.level != LevelNumber(1)) {
        return fault("some of its levels are missing, so it cannot be continued".into());
    }
    if request.from.is_some() {
        return Err(Error::invalid(format!("{CONTINUE} keeps what the run stands on, so it takes no {FROM}")));
    }
    if request.level_count() as usize > levels.len() {
        return fault(format!("it has {} trained levels, so {LEVELS} cannot be more", levels.len()));
    }
    if request.forget && request.level_count() > 1 {
        let cause = "upper levels learned from vectors that have changed since, so they cannot forget exactly";
        return fault(format!("{cause}; give {LEVELS} 1 with {FORGET}, and stack the others again with {FROM}"));
    }
    if request.forget && settings.model.context().is_some_and(|context| context.centred) {
        return fault("its context was centred on the whole corpus, so it cannot forget exactly".into());
    }
    check_same_settings(request, &json!(settings))
}

/// Refuses a setting of the request that is not the run's, which has these `attributes`.
fn check_same_settings(request: &Request, attributes: &Value) -> Result<()> {
    let model = &request.model;
    let given = [
        ("model", json!((model.kind != Kind::default()).then_some(model.kind))),
        ("information", json!(model.information)),
        ("window", json!(model.window)),
        ("min_n", json!(model.min_n)),
        ("max_n", json!(model.max_n)),
        ("open", json!(model.open.then_some(true))),
        ("boundaries", json!(model.boundaries.then_some(true))),
        ("nonzeros", json!(model.nonzeros)),
        ("frequency_weight", json!((model.frequency_weight != 0.0).then_some(model.frequency_weight))),
        ("distance_weight", json!((model.distance_weight != 0.0).then_some(model.distance_weight))),
        ("spelling", json!((model.spelling != 0.0).then_some(model.spelling))),
        ("dim", json!(request.dim)),
        ("seed", json!(request.seed)),
    ];
    let differing = given.iter().find(|(name, value)| !value.is_null() && attributes[name] != *value);
    let name = match (differing, &model.stop_words) {
        (Some((name, _)), _) => name,
        (None, Some(StopWords::MostFrequent(_))) => "stop_top",
        (None, Some(_)) => "stop_words",
        (None, None) => return Ok(()),
    };
    Err(Error::invalid(format!("{CONTINUE} takes the model's settings from that run; leave out {}", Setting(name))))
}

impl Growth {
    /// Relates `corpus`, which is this `text`, to `run`. Returns the header of the new run too.
    pub fn new(run: &Run, request: &Request, corpus: &Corpus, text: Text) -> Result<(Self, Header)> {
        let levels: Vec<Level> = run.trained_levels().take(request.level_count() as usize).cloned().collect();
        let old = &*levels[0].header;
        if corpus.rules() != old.settings.rules {
            let cause = "it divides text into words by other rules than the run did; give the text itself";
            return Err(Error::file(corpus.path(), cause));
        }
        let mut header = old.clone();
        header.settings.level = LevelNumber(old.settings.level.0 - 1);
        header.settings.continued_digest = Some(levels[0].memory_digest().into());
        // Whatever the first level stood on, the new one stands on the same.
        if let Some(from_digest) = &mut header.settings.from_digest {
            from_digest.clone_from(&old.settings.below_digest);
        }
        header.settings.forgotten = request.forget;
        header.settings.program_version = env!("CARGO_PKG_VERSION").into();
        let rule = Rule::of(&old.settings).expect("a trained level");
        if rule.frequency_weight() > 0.0 {
            header.history.weights.get_or_insert_with(|| rule.weights(&old.vocabulary));
        }
        let corpus_rows = if request.forget {
            forgetting::take_out(&mut header, corpus, text)?
        } else {
            add(&mut header, corpus.vocabulary(), text)
        };
        let old_rows: Vec<_> = header.vocabulary.words().iter().map(|word| old.vocabulary.id(word)).collect();
        let counts_before = old_rows.iter().map(|row| row.map_or(0, |row| old.vocabulary.count(row))).collect();
        let notes = if request.forget { Vec::new() } else { notes(old, &header, corpus.vocabulary(), levels.len()) };
        Ok((Self { levels, old_rows, counts_before, corpus_rows, forget: request.forget, notes }, header))
    }

    /// The old run's level with this number.
    pub fn level(&self, number: LevelNumber) -> Option<&Level> {
        self.levels.iter().find(|level| level.header.settings.level == number)
    }

    /// A table of an old level, in the job's rows. `fill_new` writes the row of a new word over zeros.
    pub fn table(&self, level: &Level, name: &str, fill_new: impl Fn(usize, &mut [f32]) + Sync) -> Result<Matrix> {
        let rows: Vec<WordId> = self.old_rows.iter().map(|row| row.unwrap_or(WordId(0))).collect();
        let mut table = level.gather(name, &rows)?;
        table.update_rows(|word, row| {
            if self.old_rows[word].is_none() {
                row.fill(0.0);
                fill_new(word, row);
            }
        });
        Ok(table)
    }
}

/// The rows `kept` of a vocabulary with these `counts`, in the order of a level: most frequent first, ties by text.
pub fn in_order(words: &[String], counts: &[u64], kept: impl Fn(usize) -> bool) -> Vec<WordId> {
    let mut rows: Vec<WordId> = (0..words.len()).filter(|&row| kept(row)).map(|row| WordId(row as u32)).collect();
    rows.sort_unstable_by_key(|row| (Reverse(counts[row.index()]), &words[row.index()]));
    rows
}

/// Adds a text with this vocabulary to `header`. Returns the row of each of the text's words.
fn add(header: &mut Header, added: &Vocabulary, text: Text) -> Vec<WordId> {
    let old = header.vocabulary.clone();
    let mut words = old.words().to_vec();
    let mut counts = old.counts().to_vec();
    for (word, &count) in added.words().iter().zip(added.counts()) {
        match old.id(word) {
            Some(id) => counts[id.index()] += count,
            None => {
                words.push(word.clone());
                counts.push(count);
            }
        }
    }
    let order = in_order(&words, &counts, |_| true);
    let joint = Vocabulary::new(words, counts).select(&order);
    let old_rows: Vec<_> = order.iter().map(|&row| (row.index() < old.len()).then_some(row)).collect();
    let rows: Vec<WordId> = added.words().iter().map(|word| joint.id(word).expect("every word has joined")).collect();

    header.history = header.history.rearranged(&old_rows);
    let mut added_counts = vec![0; joint.len()];
    for (row, &count) in rows.iter().zip(added.counts()) {
        added_counts[row.index()] = count;
    }
    header.history.add(text, &joint, &added_counts);
    // A word keeps the weight that it joined with, so that forgetting takes out just what learning put in.
    if let Some(weights) = &mut header.history.weights {
        let joint_weights = Rule::of(&header.settings).expect("a trained level").weights(&joint);
        for row in (0..joint.len()).filter(|&row| old_rows[row].is_none()) {
            weights[row] = joint_weights[row];
        }
    }
    let rules = header.settings.rules;
    if let Some(context) = header.settings.model.context_mut() {
        let is_usual = StopWords::usual(rules, &old).is_ok_and(|usual| usual == context.stop_words);
        let kept = || StopWords::Listed(context.stop_words.clone()).among(&joint);
        context.stop_words = StopWords::usual(rules, &joint).ok().filter(|_| is_usual).unwrap_or_else(kept);
    }
    header.vocabulary = joint;
    rows
}

/// Where adding a text with this vocabulary to `old` differs from training on both.
fn notes(old: &Header, new: &Header, added: &Vocabulary, levels: usize) -> Vec<String> {
    let unknown = |vocabulary: &Vocabulary| vocabulary.id(UNKNOWN).map_or(0, |id| vocabulary.count(id));
    let joined = new.vocabulary.len() - old.vocabulary.len();
    let mut notes = vec![format!("{joined} new words join the vocabulary")];
    if joined > 0 && unknown(&old.vocabulary) > 0 {
        notes.push("any of them that the earlier text had were <unk> there, and those tokens stay with <unk>".into());
    }
    if joined > 0 && old.settings.from_digest.is_some() {
        notes.push(format!(
            "new words get their level-0 vectors, even those that the run's {FROM} file has; \
             for that file's vectors, train on all the text again"
        ));
    }
    if unknown(added) > 0 {
        notes.push(format!("{} tokens of the added text are <unk>", unknown(added)));
    }
    if new.history.weights.is_some() {
        notes.push("known words keep their frequency weights, and new ones get theirs from all the text so far".into());
    }
    let is_usual = |stop_words: &[String]| {
        StopWords::usual(old.settings.rules, &old.vocabulary).is_ok_and(|usual| usual == stop_words)
    };
    if old.settings.model.context().is_some_and(|context| !is_usual(&context.stop_words)) {
        notes.push("the stop words stay those of the earlier run, and no new word becomes one".into());
    }
    if levels > 1 {
        let first = old.settings.level;
        notes.push(format!(
            "the levels above level {first} are not as if trained on all the text at once, but follow the rule of \
             stages: each learns from the level below as that stood when the stage began"
        ));
    }
    notes
}
