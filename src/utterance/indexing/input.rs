//! CoNLL-U and plain text to a collection, on all threads of all ranks.
//!
//! Every rank reads the whole stream of pieces, and parses its share. The root joins the batches in the stream's order.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::batch::{Batch, Heading};
use super::collection::Collection;
use crate::archive::space::Strings;
use crate::cluster::Cluster;
use crate::text::{Format, Piece, Pieces, ReadOptions, Rules, conllu};
use crate::utterance::features::token::{Token, fold};
use crate::utterance::{Extractor, Unit};
use crate::{Error, Result};

fn push_plain(batch: &mut Batch, extractor: &Extractor, line: u64, text: &str) {
    let mut words = Strings::default();
    Rules::default().for_each_word(text, |word| words.push(word));
    if !words.is_empty() {
        let text = text.split('\n').map(str::trim).collect::<Vec<_>>().join(" ");
        batch.push(extractor, &Heading { line, text: &text, ..Heading::default() }, &mut Token::plain(words.iter()));
    }
}

fn token<'a>(word: &conllu::Word<'a>) -> Token<'a> {
    let given = |column: &'a str| if column == "_" { "" } else { column };
    Token {
        word: fold(word.form),
        lemma: fold(given(word.lemma)),
        upos: given(word.upos),
        xpos: given(word.xpos),
        feats: given(word.feats),
        head: word.head.and_then(|head| (head as usize).checked_sub(1)),
        relation: word.head.map_or("", |_| given(word.deprel)),
        classes: Vec::new(),
    }
}

fn push_parsed(batch: &mut Batch, extractor: &Extractor, sentence: &conllu::Sentence) {
    let text = sentence.text();
    let mut heading = Heading { line: sentence.line, text: &text, ..Heading::default() };
    for comment in &sentence.comments {
        let (key, value) = comment.split_once('=').map_or((*comment, ""), |(key, value)| (key.trim(), value.trim()));
        match key {
            "sent_id" => heading.id = value,
            "newdoc" | "newdoc id" | "newdoc_id" => heading.document = Some(value),
            _ if value.is_empty() => {}
            _ => heading.facts.extend(extractor.fact(key).map(|key| (key, value))),
        }
    }
    batch.push(extractor, &heading, &mut sentence.words.iter().map(token).collect::<Vec<_>>());
}

fn reduce(piece: &Piece, extractor: &Extractor) -> Result<Batch> {
    let mut batch = Batch::default();
    if piece.format == Format::Conllu {
        for sentence in conllu::sentences(piece) {
            push_parsed(&mut batch, extractor, &sentence?);
        }
    } else {
        piece.sentences().for_each(|span| push_plain(&mut batch, extractor, span.line, span.text));
    }
    Ok(batch)
}

/// `text` as one sentence, unless it has no word.
pub fn typed(text: &str, extractor: &Extractor) -> Collection {
    let (mut batch, mut collection) = (Batch::default(), Collection::new(Unit::Sentence));
    push_plain(&mut batch, extractor, 1, text);
    collection.add(&Path::new("").into(), &batch);
    collection
}

/// Reads `inputs` in this process alone.
pub fn read(inputs: &[PathBuf], options: &ReadOptions, extractor: &Extractor, unit: Unit) -> Result<Collection> {
    let (mut pieces, mut collection) = (Pieces::open(inputs, options)?, Collection::new(unit));
    let add = |(path, batch): (Arc<Path>, Batch)| {
        collection.add(&path, &batch);
        Ok(())
    };
    pieces.process(|piece| Ok((piece.path.clone(), reduce(piece, extractor)?)), add)?;
    collection.left_out = pieces.left_out().into();
    Ok(collection)
}

/// Reads `inputs` on all ranks. Only the root's collection is filled.
pub fn read_together(
    inputs: &[PathBuf],
    options: &ReadOptions,
    extractor: &Extractor,
    unit: Unit,
    cluster: &Cluster,
) -> Result<Collection> {
    let (rank, size, mut collection) = (cluster.rank(), cluster.size() as u64, Collection::new(unit));
    // Standard input and pipes can be read only once.
    let is_stream = |path: &PathBuf| path == "-" || path.exists() && !path.is_file() && !path.is_dir();
    if size == 1 || cluster.on_root(|| Ok(inputs.iter().any(is_stream)))? {
        let read = cluster.is_root().then(|| read(inputs, options, extractor, unit));
        return Ok(cluster.agree(read.transpose())?.unwrap_or(collection));
    }
    // A piece's digest chooses its rank, and shows whether all ranks read the same.
    let work = |piece: &Piece| {
        let digest = xxh3_64_with_seed(piece.text.as_bytes(), piece.first_line);
        let batch = if digest % size == rank as u64 { reduce(piece, extractor)? } else { Batch::default() };
        Ok((digest, piece.path.clone(), batch))
    };
    let (mut pieces, mut batches, mut seen) = (cluster.agree(Pieces::open(inputs, options))?, Vec::new(), 0);
    cluster.agree(pieces.process(work, |done| {
        seen = xxh3_64_with_seed(&done.0.to_le_bytes(), seen);
        batches.push(done);
        Ok(())
    }))?;
    if cluster.gather(&seen).iter().any(|&other| other != seen) {
        return Err(Error::invalid("the ranks did not all read the same text; put the inputs on a shared file system"));
    }
    for (digest, path, mut batch) in batches {
        let owner = (digest % size) as usize;
        if owner != 0 {
            batch.share(cluster, owner);
        }
        if cluster.is_root() {
            collection.add(&path, &batch);
        }
    }
    collection.left_out = pieces.left_out().into();
    Ok(collection)
}
