//! `hololex info`: what a corpus, a level or a run holds, once its checksums are verified.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output;
use crate::archive::{Checkpoint, Level, LevelNumber, level_path, levels_in};
use crate::corpus::Corpus;
use crate::error::{At, Error, Result};
use crate::train::corpus_path;

/// The longest value that a table shows whole.
const WIDEST: usize = 80;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hololex info run/level-2.h5")]
pub struct Args {
    /// A corpus, a level, a checkpoint, or the folder of a run
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The fields of `first`, and then those of `second`.
fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

fn corpus(path: &Path) -> Result<Value> {
    let corpus = Corpus::open(path)?;
    corpus.verify()?;
    let (sentences, tokens, words, digest) =
        (corpus.sentences(), corpus.len(), corpus.vocabulary().len(), corpus.digest());
    Ok(merged(
        json!({ "kind": "corpus", "sentences": sentences, "tokens": tokens, "words": words, "digest": digest }),
        json!(corpus.rules()),
    ))
}

fn level(path: &Path) -> Result<Value> {
    let file = Level::open(path)?;
    file.check()?;
    let vocabulary = &file.header.vocabulary;
    let (words, tokens) = (vocabulary.len(), vocabulary.counts().iter().sum::<u64>());
    let facts = json!({ "kind": "level", "words": words, "tokens": tokens, "memory_digest": file.memory_digest() });
    Ok(merged(facts, json!(file.header.settings)))
}

fn checkpoint(path: &Path) -> Result<Value> {
    let checkpoint = Checkpoint::open(path)?;
    checkpoint.verify()?;
    let done = checkpoint.done()?;
    let facts = json!({ "kind": "checkpoint", "blocks": done.len(), "blocks_done": done.iter().filter(|&&done| done != 0).count() });
    Ok(merged(facts, json!(checkpoint.stamp)))
}

fn is_checkpoint(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"checkpoint-"))
}

fn file(path: &Path) -> Result<Value> {
    let describe = match path.extension() {
        _ if Corpus::is_corpus(path) => corpus,
        Some(extension) if extension == "corpus" => corpus,
        _ if is_checkpoint(path) => checkpoint,
        _ => level,
    };
    Ok(merged(json!({ "path": path.to_string_lossy() }), describe(path)?))
}

/// A file of a run, where a level must have the name of its number.
fn member(folder: &Path, path: &Path) -> Result<Value> {
    let facts = file(path)?;
    match facts["level"].as_u64().filter(|_| facts["kind"] == "level").map(|level| LevelNumber(level as u32)) {
        Some(level) if level_path(folder, level) != path => Err(Error::file(path, format!("it holds level {level}"))),
        _ => Ok(facts),
    }
}

/// Each level and checkpoint of a run. All damaged files, its own corpus among them, are reported at once.
fn run(folder: &Path) -> Result<Vec<Value>> {
    let entries = std::fs::read_dir(folder).at(folder)?.flatten().map(|entry| entry.path());
    let mut checkpoints: Vec<_> = entries.filter(|path| is_checkpoint(path)).collect();
    checkpoints.sort();
    let paths = [levels_in(folder)?, checkpoints].concat();
    if paths.is_empty() {
        return Err(Error::file(folder, "this folder holds no levels"));
    }
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for path in &paths {
        match member(folder, path) {
            Ok(file) => files.push(file),
            Err(fault) => faults.push(fault),
        }
    }
    if corpus_path(folder).exists() {
        faults.extend(corpus(&corpus_path(folder)).err());
    }
    for pair in files.windows(2).filter(|pair| pair[1]["kind"] == "level") {
        let follows = pair[0]["level"].as_u64().map(|level| level + 1) == pair[1]["level"].as_u64();
        if follows && pair[0]["memory_digest"] != pair[1]["below_digest"] {
            faults.push(Error::file(text(&pair[1]["path"]), "it was not built on the level below it"));
        }
    }
    if faults.is_empty() { Ok(files) } else { Err(Error::Many(faults)) }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The fields of `facts` that are not `hidden` or empty.
fn show(facts: &Value, hidden: &[&str]) -> Result<()> {
    let fields = facts
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| !hidden.contains(&name.as_str()) && **value != "");
    output::table(fields.map(|(name, value)| {
        let whole = text(value);
        let cut = whole.char_indices().nth(WIDEST).filter(|_| name != "path");
        vec![name.clone(), cut.map_or(whole.clone(), |(end, _)| format!("{}…", &whole[..end]))]
    }))
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.path.is_dir() {
            let files = run(&self.path)?;
            if self.json {
                return output::json(&json!({ "kind": "run", "files": files }));
            }
            show(&files[0], &["path", "kind", "level", "memory_digest", "below_digest"])?;
            let state = |file: &Value| match file.get("memory_digest") {
                Some(digest) => text(digest),
                None => format!("{} of {} blocks done", file["blocks_done"], file["blocks"]),
            };
            output::table(files.iter().map(|file| vec![text(&file["path"]), state(file)]))?;
        } else if self.json {
            return output::json(&file(&self.path)?);
        } else {
            show(&file(&self.path)?, &[])?;
        }
        output::line("checksums verified")
    }
}
