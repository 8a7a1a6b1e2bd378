//! A finished run as the start of a new one: its settings, its sums, and how its vocabulary grows.

use std::cmp::Reverse;

use serde_json::json;

use super::request::{CONTINUE, FORGET, FROM, LEVELS};
use super::{Request, forgetting};
use crate::archive::{Header, Level, LevelNumber, Settings, Text};
use crate::corpus::{Corpus, UNKNOWN, Vocabulary, WordId};
use crate::model::{Rule, StopWords};
use crate::run::Run;
use crate::{Error, Result, Setting};

/// How a job's words and text relate to those of the run that it continues.
pub struct Growth {
    /// That run's trained levels, lowest first.
    pub levels: Vec<Level>,
    /// For each word of the job, its count in that run.
    pub counts_before: Vec<u64>,
    /// For each word of the corpus that occurs, its row in the job.
    pub corpus_rows: Vec<WordId>,
    /// What becomes of the vocabulary, and where the result differs from that of training on all the text at once.
    pub notes: Vec<String>,
}

/// Checks that a request can continue `run`.
pub fn check(run: &Run, request: &Request) -> Result<()> {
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
    match (&request.from, settings.from_digest.is_some()) {
        (Some(_), false) => return fault(format!("it was not stacked on a file, so it takes no {FROM}")),
        (Some(from), true) if from.memory_digest() != settings.below_digest => {
            return fault(format!("it was stacked on other vectors than those of {}", from.path().display()));
        }
        (None, true) if !request.forget => {
            return fault(format!("it was stacked on a file, which new words need too; name that file with {FROM}"));
        }
        _ => {}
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
    check_same_settings(request, settings)
}

/// Refuses a setting of the request that is not among the run's `settings`.
fn check_same_settings(request: &Request, settings: &Settings) -> Result<()> {
    let model = &request.model;
    let given = [
        ("model", json!(model.kind)),
        ("information", json!(model.information)),
        ("window", json!(model.window)),
        ("min_n", json!(model.min_n)),
        ("max_n", json!(model.max_n)),
        ("open", json!(model.open.then_some(true))),
        ("boundaries", json!(model.boundaries.then_some(true))),
        ("nonzeros", json!(model.nonzeros)),
        ("frequency_weight", json!(model.frequency_weight)),
        ("distance_weight", json!(model.distance_weight)),
        ("spelling", json!(model.spelling)),
        ("dim", json!(request.dim)),
        ("seed", json!(request.seed)),
    ];
    let attributes = json!(settings);
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        // A file may leave out a setting that is 0.
        let is_same = attributes[name] == value || attributes[name].is_null() && value == 0.0;
        if !is_same {
            return Err(taken_from_run(name));
        }
    }
    model.stop_words.as_ref().map_or(Ok(()), |chosen| Err(taken_from_run(chosen.setting())))
}

fn taken_from_run(setting: &'static str) -> Error {
    Error::invalid(format!("{CONTINUE} takes the model's settings from that run; leave out {}", Setting(setting)))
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
        let counts_before = header.vocabulary.words().iter().map(|word| old.vocabulary.count_of(word)).collect();
        let notes = if request.forget {
            let left = header.vocabulary.counts().iter().zip(old.vocabulary.counts());
            let leaving = left.filter(|&(&now, &before)| now == 0 && before > 0).count();
            vec![format!("the text is taken out, and {leaving} words leave the vocabulary")]
        } else {
            notes(old, &header, corpus.vocabulary(), levels.len())
        };
        Ok((Self { levels, counts_before, corpus_rows, notes }, header))
    }
}

/// The vocabulary of those `words` whose rows are `kept`, in the order of a level: most frequent first, ties by text.
/// Also returns the row that each had.
pub fn in_order(words: &[String], counts: &[u64], kept: impl Fn(usize) -> bool) -> (Vocabulary, Vec<WordId>) {
    let mut rows: Vec<usize> = (0..words.len()).filter(|&row| kept(row)).collect();
    rows.sort_unstable_by_key(|&row| (Reverse(counts[row]), &words[row]));
    let (words, counts) = rows.iter().map(|&row| (words[row].clone(), counts[row])).unzip();
    (Vocabulary::new(words, counts), rows.into_iter().map(|row| WordId(row as u32)).collect())
}

/// Whether the stop words of `header` are its language's own, rather than a user's choice.
fn has_usual_stop_words(header: &Header) -> bool {
    let Some(context) = header.settings.model.context() else { return false };
    StopWords::usual(header.settings.rules, &header.vocabulary).is_ok_and(|usual| usual == context.stop_words)
}

/// Adds a text with this vocabulary to `header`. Returns the row of each of the text's words.
fn add(header: &mut Header, added: &Vocabulary, text: Text) -> Vec<WordId> {
    let old = &header.vocabulary;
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
    let (joint, order) = in_order(&words, &counts, |_| true);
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
    let usual = has_usual_stop_words(header).then(|| StopWords::usual(rules, &joint).ok()).flatten();
    if let Some(context) = header.settings.model.context_mut() {
        context.stop_words = usual.unwrap_or_else(|| StopWords::Listed(context.stop_words.clone()).among(&joint));
    }
    header.vocabulary = joint;
    rows
}

/// Where adding a text with this vocabulary to `old` differs from training on both.
fn notes(old: &Header, new: &Header, added: &Vocabulary, levels: usize) -> Vec<String> {
    let joined = new.vocabulary.len() - old.vocabulary.len();
    let mut notes = vec![format!("{joined} new words join the vocabulary")];
    if joined > 0 && old.vocabulary.count_of(UNKNOWN) > 0 {
        notes.push("any of them that the earlier text had were <unk> there, and those tokens stay with <unk>".into());
    }
    if added.count_of(UNKNOWN) > 0 {
        notes.push(format!("{} tokens of the added text are <unk>", added.count_of(UNKNOWN)));
    }
    if new.history.weights.is_some() {
        notes.push("known words keep their frequency weights, and new ones get theirs from all the text so far".into());
    }
    if old.settings.model.context().is_some() && !has_usual_stop_words(old) {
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
