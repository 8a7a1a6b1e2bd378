//! What was indexed, and which of the chosen families and patterns came to nothing.

use std::collections::BTreeMap;
use std::fmt;

use super::collection::Collection;
use crate::text::{Format, LeftOut};
use crate::utterance::features::extractor::Extractor;
use crate::utterance::features::rule_files::is_english;
use crate::utterance::space::codebook::Codebook;
use crate::utterance::{Families, Family, IndexOptions};

/// What was indexed. As text, it is the lines of the log.
#[derive(Debug)]
pub struct Summary {
    /// The utterances.
    pub utterances: usize,
    /// The documents.
    pub documents: usize,
    /// The different features that add to their vectors.
    pub features: usize,
    /// The sentences.
    pub sentences: u64,
    /// How many of those had no parse.
    pub unparsed: u64,
    /// The families of the space.
    pub on: Families,
    /// The families that are off for the sentences with no parse.
    pub needing_parse: Families,
    /// The families that are off as only English has built-in lists and patterns.
    pub needing_english: Families,
    /// The other families that were asked for, but that no utterance has.
    pub unused: Families,
    /// The keys of the facts that are kept, but add nothing to the vectors.
    pub unweighted_facts: Vec<String>,
    /// The patterns that are off for the sentences with no parse.
    pub patterns_needing_parse: Vec<String>,
    /// The user's own constructions that no utterance has.
    pub unmatched_patterns: Vec<String>,
    /// How many of the built-in patterns ask for a class that the user's word lists lack.
    pub patterns_without_class: usize,
    /// How many files were read in each format.
    pub formats: BTreeMap<Format, usize>,
    /// The files in the input's folders that were not read.
    pub left_out: Vec<LeftOut>,
}

impl Summary {
    /// The summary of a `collection` for which the families `asked` were sought.
    pub(super) fn new(
        collection: &Collection,
        codebook: &Codebook,
        extractor: &Extractor,
        options: &IndexOptions,
        asked: Families,
    ) -> Self {
        let on: Families = asked.iter().filter(|&family| codebook.in_use(family).next().is_some()).collect();
        let unparsed = collection.sentences - collection.parsed;
        let mut needing_parse = Families::NONE;
        let mut patterns_needing_parse = Vec::new();
        if unparsed > 0 {
            needing_parse = extractor.needing_parse();
            let patterns = extractor.patterns().iter().filter(|pattern| pattern.needs_parse);
            patterns_needing_parse.extend(patterns.map(|pattern| pattern.name.clone()));
            patterns_needing_parse.dedup();
        }
        let mut unused = asked.without(on);
        if collection.parsed == 0 {
            needing_parse = needing_parse.without(on);
            unused = unused.without(needing_parse);
        }
        let mut needing_english = Families::NONE;
        if !is_english(options.language) {
            needing_english = unused.among(options.families_by_built_in_rules());
            unused = unused.without(needing_english);
        }
        if options.facts.is_none() {
            unused = unused.without(Families::of(&[Family::Facts]));
        }
        let mut unweighted_facts = Vec::new();
        for (key, ids) in codebook.fact_keys() {
            if codebook.weight(ids.start as u32) == 0.0 {
                unweighted_facts.push(key.to_string());
            }
        }
        let is_unmatched = |name: &String| codebook.id(&format!("{}{name}", Family::Patterns.prefix())).is_none();
        let mut unmatched_patterns = Vec::new();
        if options.patterns.is_some() {
            let names = extractor.patterns().iter().map(|pattern| pattern.name.clone());
            unmatched_patterns.extend(names.filter(is_unmatched));
            unmatched_patterns.dedup();
        }
        Self {
            utterances: collection.ids.len(),
            documents: collection.origins.documents.len(),
            features: on.iter().map(|family| codebook.in_use(family).count()).sum(),
            sentences: collection.sentences,
            unparsed,
            on,
            needing_parse,
            needing_english,
            unused,
            unweighted_facts,
            patterns_needing_parse,
            unmatched_patterns,
            patterns_without_class: 0,
            formats: collection.formats.clone(),
            left_out: collection.left_out.clone(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { utterances, documents, features, sentences, unparsed, on, needing_parse, .. } = self;
        for (format, files) in &self.formats {
            writeln!(out, "Read as {format}: {files} {}", if *files == 1 { "file" } else { "files" })?;
        }
        for file in &self.left_out {
            writeln!(out, "Left out {}: {}", file.path.display(), file.reason)?;
        }
        write!(out, "{utterances} utterances, {documents} documents, {features} features\nOn: {on}")?;
        let mut note = |title: &str, list: String| match list.is_empty() {
            true => Ok(()),
            false => write!(out, "\n{title}: {list}"),
        };
        let no_parse = match unparsed == sentences {
            true => "Off, as the input has no parse".into(),
            false => format!("Off, for the {unparsed} of {sentences} sentences that have no parse"),
        };
        note(&no_parse, needing_parse.to_string())?;
        note("Off, as the built-in lists and patterns are English", self.needing_english.to_string())?;
        note("Off, as no utterance has them", self.unused.to_string())?;
        note("Facts that are kept, but not in the vectors", self.unweighted_facts.join(", "))?;
        note("Patterns that are off for plain text", self.patterns_needing_parse.join(", "))?;
        note("Patterns that matched nothing", self.unmatched_patterns.join(", "))?;
        if self.patterns_without_class > 0 {
            let patterns = format!("{} built-in patterns", self.patterns_without_class);
            note("Off, as the word lists lack their classes", patterns)?;
        }
        Ok(())
    }
}
