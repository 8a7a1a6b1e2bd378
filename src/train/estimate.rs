//! A forecast for text that has not been read.

use super::forecast::Sizes;
use super::limits::check_disk;
use super::{Control, Forecast, Job, Request};
use crate::Result;
use crate::corpus::{CorpusBuilder, VocabularyOptions};

/// The sentences on which a token is timed. Their length is that of ordinary prose.
const SENTENCES: usize = 64;
const SENTENCE_WORDS: usize = 20;

/// What [`train`](super::train) would need for a text of this many `words` and `tokens`. Memory and disk follow from
/// those sizes, and every level counts as pending.
pub fn estimate(words: usize, tokens: u64, request: &Request, control: &Control) -> Result<Forecast> {
    request.check()?;
    let mut job = timing_job(request)?;
    let words = match request.continued.as_ref().and_then(|run| run.levels().last()) {
        Some(old) if request.forget => old.header.vocabulary.len(),
        Some(old) => old.header.vocabulary.len() + words,
        None => words,
    };
    if let Some(folder) = &control.folder {
        // The sizes are upper bounds, so a lack of room for them is no reason to refuse.
        check_disk(&job, folder, &[])?;
    }
    job.sizes = Sizes {
        words,
        tokens,
        is_staged: request.online || !request.snapshots.is_empty(),
        snapshots: request.snapshots.iter().map(|&end| end.min(tokens)).collect(),
        forgets: request.forget,
    };
    job.forecast(job.files(), rayon::current_num_threads())
}

/// A job with the request's model, on a few sentences.
fn timing_job(request: &Request) -> Result<Job> {
    // A job refuses text that has nothing in common with the level that it stands on.
    let base = request.continued.as_ref().and_then(|run| run.levels().last()).or(request.from.as_ref());
    let numerals: Vec<String> = (0..SENTENCES * SENTENCE_WORDS).map(|number| number.to_string()).collect();
    let words = base.map_or(&numerals[..], |level| level.header.vocabulary.words());
    let rules = base.map(|level| level.header.settings.rules).unwrap_or_default();

    let mut builder = CorpusBuilder::new(rules, &VocabularyOptions::default())?;
    let mut tokens = words.iter().cycle();
    for _ in 0..SENTENCES {
        builder.add_tokens(tokens.by_ref().take(SENTENCE_WORDS))?;
    }
    let request = Request { forget: false, snapshots: Vec::new(), ..request.clone() };
    Job::new(builder.finish()?.0, String::new(), &request)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Engine;

    #[test]
    fn a_large_text_is_timed_on_sentences_that_fill_the_lanes_many_times() {
        let mut job = timing_job(&Request::default()).unwrap();
        job.sizes.tokens = 100_000_000;
        let (tokens, _) = job.samples().unwrap();
        assert!(tokens.iter().filter(|token| token.ends_sentence()).count() > 20 * Engine::GROUP);
    }
}
