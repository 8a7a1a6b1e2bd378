//! Files and values to a collection, on all threads of all ranks.
//!
//! Every rank reads the whole stream of pieces, and parses its share. The root joins the batches in the stream's order.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::batch::Batch;
use super::collection::Collection;
use crate::cluster::Cluster;
use crate::text::{Format, Piece, Pieces, ReadOptions, conllu};
use crate::utterance::features::extractor::Extractor;
use crate::utterance::{Sentence, Word};
use crate::{Error, Result};

/// What stands for the file of sentences that were given as values. Their lines are their numbers.
static VALUES: LazyLock<Arc<Path>> = LazyLock::new(|| Path::new("sentence").into());

/// How many such sentences make a batch.
const BATCH_SENTENCES: usize = 1024;

/// Adds `sentences`, or none of them if one has a fault.
pub fn add_values(sentences: &[Sentence], extractor: &Extractor, collection: &mut Collection) -> Result<()> {
    let first_number = collection.sentences + 1;
    let reduce = |(chunk, sentences): (usize, &[Sentence])| {
        let mut batch = Batch::default();
        for (number, sentence) in (first_number + (chunk * BATCH_SENTENCES) as u64..).zip(sentences) {
            let length = sentence.words.len();
            if let Some(word) = sentence.words.iter().find(|word| word.head.is_some_and(|head| head >= length)) {
                let cause = format!("the head of {:?} is not among the sentence's {length} words", word.form);
                return Err(Error::invalid(format!("sentence {number}: {cause}")));
            }
            batch.push(extractor, sentence, number);
        }
        Ok(batch)
    };
    let batches: Vec<Result<Batch>> = sentences.par_chunks(BATCH_SENTENCES).enumerate().map(reduce).collect();
    for batch in batches.into_iter().collect::<Result<Vec<_>>>()? {
        collection.add(&VALUES, &batch);
    }
    Ok(())
}

fn reduce(piece: &Piece, extractor: &Extractor) -> Result<Batch> {
    if piece.format == Format::Conllu { reduce_treebank(piece, extractor) } else { reduce_text(piece, extractor) }
}

fn reduce_treebank(piece: &Piece, extractor: &Extractor) -> Result<Batch> {
    let mut batch = Batch::default();
    for parsed in conllu::sentences(piece) {
        let parsed = parsed?;
        let text = parsed.text();
        let words = parsed.words.iter().map(Word::from_conllu).collect();
        let mut sentence = Sentence { words, ..Sentence::plain(&text) };
        for comment in &parsed.comments {
            let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
            match (key.trim(), value.trim()) {
                ("sent_id", id) => sentence.id = id,
                ("newdoc" | "newdoc id" | "newdoc_id", name) => sentence.document = Some(name),
                ("newpar" | "newpar id" | "newpar_id", _) => sentence.starts_passage = true,
                (key, value) if !value.is_empty() && extractor.fact(key).is_some() => sentence.facts.push((key, value)),
                _ => {}
            }
        }
        batch.push(extractor, &sentence, parsed.line);
    }
    Ok(batch)
}

fn reduce_text(piece: &Piece, extractor: &Extractor) -> Result<Batch> {
    let is_table = matches!(piece.format, Format::Csv | Format::Tsv | Format::Jsonl);
    let mut batch = Batch::default();
    // A sentence with no word is passed over, and the next one starts whatever it would have started.
    let mut starts_passage = false;
    // The sentences so far of the open record, unless that began in an earlier piece.
    let mut in_record = None;
    piece.for_each_sentence(extractor.rules(), |span| {
        // A row is one passage, whatever paragraphs it has.
        starts_passage |= if is_table { span.starts_record } else { span.starts_paragraph };
        if span.starts_record {
            in_record = Some(0);
        }
        if !span.text.contains(char::is_alphanumeric) {
            return Ok(());
        }
        in_record = in_record.map(|count| count + 1);
        let text =
            span.text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        let id = match (span.record.filter(|record| !record.id.is_empty()), in_record) {
            (Some(record), Some(1)) => record.id.clone(),
            (Some(record), Some(nth)) => format!("{}:{nth}", record.id),
            _ => String::new(),
        };
        let mut sentence = Sentence { id: &id, starts_passage, ..Sentence::plain(&text) };
        if let Some(record) = span.record {
            sentence.facts = record.facts.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
            sentence.document = (record.is_document && in_record == Some(1)).then_some(&record.id);
        }
        batch.push(extractor, &sentence, span.line);
        starts_passage = false;
        Ok(())
    })?;
    Ok(batch)
}

fn open(inputs: &[PathBuf], options: &ReadOptions) -> Result<Pieces> {
    Pieces::open(inputs, &ReadOptions { facts: true, ..options.clone() })
}

/// Reads `inputs` in this process alone.
pub fn read(
    inputs: &[PathBuf],
    options: &ReadOptions,
    extractor: &Extractor,
    collection: &mut Collection,
) -> Result<()> {
    let mut pieces = open(inputs, options)?;
    let work = |piece: &Piece| Ok((piece.path.clone(), reduce(piece, extractor)?));
    pieces.process(work, |(path, batch)| {
        collection.add(&path, &batch);
        Ok(())
    })?;
    collection.note_files(&pieces);
    Ok(())
}

/// Reads `inputs` on all ranks. Only the root's collection is filled.
pub fn read_together(
    inputs: &[PathBuf],
    options: &ReadOptions,
    extractor: &Extractor,
    collection: &mut Collection,
    cluster: &Cluster,
) -> Result<()> {
    // Standard input and pipes can be read only once.
    let is_stream = |path: &PathBuf| path == "-" || path.exists() && !path.is_file() && !path.is_dir();
    if cluster.size() == 1 || cluster.on_root(|| Ok(inputs.iter().any(is_stream)))? {
        return cluster.on_root(|| read(inputs, options, extractor, collection));
    }
    // A piece's digest chooses its rank, and shows whether all ranks read the same.
    let ranks = cluster.size() as u64;
    let own_rank = cluster.rank();
    let owner = |digest: u64| (digest % ranks) as usize;
    let work = |piece: &Piece| {
        let digest = piece.digest();
        let batch = if owner(digest) == own_rank { reduce(piece, extractor)? } else { Batch::default() };
        Ok((digest, piece.path.clone(), batch))
    };
    let mut pieces = cluster.agree(open(inputs, options))?;
    let mut batches = Vec::new();
    let mut digest_of_all = 0;
    cluster.agree(pieces.process(work, |(digest, path, batch)| {
        digest_of_all = xxh3_64_with_seed(&digest.to_le_bytes(), digest_of_all);
        batches.push((owner(digest), path, batch));
        Ok(())
    }))?;
    if cluster.gather(&digest_of_all).iter().any(|&other| other != digest_of_all) {
        return Err(Error::invalid("the ranks did not all read the same text; put the inputs on a shared file system"));
    }
    for (owner, path, mut batch) in batches {
        if owner != 0 {
            batch.share(cluster, owner);
        }
        if cluster.is_root() {
            collection.add(&path, &batch);
        }
    }
    collection.note_files(&pieces);
    Ok(())
}
