//! Trains on sentences in memory, asks for a word's neighbours, and scores parts of speech. It needs no file.

use hololex::corpus::Corpus;
use hololex::eval::{Subject, pos, tagging::Tagging};
use hololex::query::Lexicon;
use hololex::train::{Control, Request, train};

fn main() -> hololex::Result<()> {
    let nouns = ["owl", "fox", "hare", "crow"];
    let verbs = ["sees", "hears", "follows"];
    let mut sentences = Vec::new();
    for subject in nouns {
        for verb in verbs {
            sentences.extend(nouns.map(|object| ["the", subject, verb, "a", object]));
        }
    }
    let corpus = Corpus::from_tokens(sentences, &Default::default())?;
    let run = train(corpus, &Request { levels: Some(2), ..Request::default() }, &Control::default())?;
    let level = run.level(2)?;

    println!("near owl: {:?}", Lexicon::new(level.clone()).similar(&["owl"], 3)?[0]);
    let tags = Tagging::new("mine", nouns.map(|noun| (noun, "N")).into_iter().chain(verbs.map(|verb| (verb, "V"))));
    println!("parts of speech: {}", pos::evaluate(&Subject::new(level)?, &tags, pos::Options::default())?.accuracy);
    Ok(())
}
