//! The labels that an ablation learns: from values, a table, a fact, or the input files.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::table::{self, Account, Column, Table};
use crate::utterance::Space;
use crate::utterance::features::token::fold;
use crate::utterance::indexing::numbering::Numbering;
use crate::{Error, Result, Setting};

const COLUMNS: [Column; 2] = [
    Column::label(&[
        "id",
        "sentid",
        "sentenceid",
        "utterance",
        "document",
        "documentid",
        "docid",
        "doc",
        "file",
        "name",
    ]),
    Column::label(&["label", "class", "category", "genre", "author", "sentiment"]),
];

/// A label for some or all utterances of a space.
pub struct Labels {
    /// The label of each utterance, as a place in `names`.
    pub(super) of: Vec<Option<u32>>,
    /// The labels, in the order in which they first come.
    pub(super) names: Vec<String>,
    /// How many utterances have `NA` or the like for a label.
    pub(super) missing: usize,
    /// The key of the fact that states the label, and so must be hidden from the classifier.
    pub(super) fact: Option<String>,
}

/// What a row of a table of labels names.
#[derive(Clone, Copy, PartialEq)]
struct Named {
    kind: &'static str,
    number: usize,
}

impl Labels {
    /// A label or none for each utterance in turn. `NA` and the like are no label. Labels that differ only in case
    /// or spaces are refused, unless `merge` makes them one.
    pub fn new<'a>(labels: impl IntoIterator<Item = Option<&'a str>>, merge: bool) -> Result<Self> {
        let mut all = Self { of: Vec::new(), names: Vec::new(), missing: 0, fact: None };
        let mut numbers: FxHashMap<String, u32> = FxHashMap::default();
        for label in labels {
            let Some(label) = label.map(str::trim).filter(|label| !table::is_missing_label(label)) else {
                all.missing += usize::from(label.is_some());
                all.of.push(None);
                continue;
            };
            let number = *numbers.entry(fold(label).split_whitespace().collect()).or_insert(all.names.len() as u32);
            match all.names.get(number as usize) {
                None => all.names.push(label.into()),
                Some(first) if first != label && !merge => {
                    let advice = format!("rename one, or make them one class with {}", Setting("merge_labels"));
                    let cause = format!("the labels {first:?} and {label:?} differ only in case or spaces; {advice}");
                    return Err(Error::invalid(cause));
                }
                Some(_) => {}
            }
            all.of.push(Some(number));
        }
        Ok(all)
    }

    /// Labels each utterance with its input file.
    pub fn by_file(space: &Space) -> Result<Self> {
        let origins = space.store.origins()?;
        let mut labels = Self { of: Vec::new(), names: Vec::new(), missing: 0, fact: None };
        let mut numbering = Numbering::default();
        for &document in &origins.document_of {
            let file = origins.files.get(origins.file_of[document as usize] as usize);
            labels.of.push(Some(numbering.number(file)));
        }
        labels.names = numbering.names.iter().map(String::from).collect();
        Ok(labels)
    }

    /// Labels each utterance with its value of the fact `key`.
    pub fn by_fact(space: &Space, key: &str, merge: bool) -> Result<Self> {
        let keys = space.codebook.fact_keys();
        let exact = keys.iter().find(|(own, _)| *own == key);
        let Some((key, ids)) = exact.or_else(|| keys.iter().find(|(own, _)| own.eq_ignore_ascii_case(key))) else {
            let known: Vec<&str> = keys.iter().map(|&(key, _)| key).collect();
            let advice = format!("a treebank's comment is a fact if {} names it for the index", Setting("facts"));
            return Err(
                space.fault(format!("no utterance has the fact {key:?}; the facts are {known:?}, and {advice}"))
            );
        };
        let lists = space.store.lists()?;
        let mut labels = Vec::with_capacity(space.rows());
        for row in 0..space.rows() {
            match space.codebook.fact_values(lists.row(row), ids)[..] {
                [a, b, ..] => return Err(space.fault(format!("row {row} has two labels, {a:?} and {b:?}"))),
                ref values => labels.push(values.first().copied()),
            }
        }
        Ok(Self { fact: Some(key.to_string()), ..Self::new(labels, merge)? })
    }

    /// Reads rows of a name and a label, from the `columns` if any are chosen. The name is an utterance's, a
    /// document's or an input file's, and the narrowest of these that has a row counts.
    pub fn read(space: &Space, path: &Path, columns: &[String], merge: bool) -> Result<(Self, Account)> {
        let table = Table::read(path, &COLUMNS, columns)?;
        let mut row_of_name = FxHashMap::default();
        for (at, row) in table.rows.iter().enumerate() {
            let name = table.text(row, 0)?;
            let first = &table.rows[*row_of_name.entry(name).or_insert(at)];
            if first.cells[1] != row.cells[1] {
                return Err(table.fault(row, format!("{name:?} has another label on line {}", first.line)));
            }
        }

        let ids = space.store.ids()?;
        let origins = space.store.origins()?;
        let mut named: Vec<Option<Named>> = vec![None; table.rows.len()];
        let mut labels = Vec::with_capacity(ids.len());
        for (utterance, &document) in origins.document_of.iter().enumerate() {
            let document = document as usize;
            let file = origins.file_of[document] as usize;
            let file_path = origins.files.get(file);
            let candidates = [
                (ids.get(utterance), Named { kind: "utterances", number: utterance }),
                (origins.documents.get(document), Named { kind: "documents", number: document }),
                (file_path, Named { kind: "files", number: file }),
                (file_path.rsplit('/').next().unwrap_or(file_path), Named { kind: "files", number: file }),
            ];
            let mut label = None;
            for (name, candidate) in candidates {
                let Some(&at) = row_of_name.get(name) else { continue };
                let row = &table.rows[at];
                // Parsers number sentences from 1 in every file, so a name may not tell them apart.
                let first = *named[at].get_or_insert(candidate);
                if first.kind == candidate.kind && first != candidate {
                    return Err(table.fault(row, format!("several {} are called {name:?}", first.kind)));
                }
                label = label.or(Some(row.cells[1].as_str()));
            }
            labels.push(label);
        }
        if let Some(&at) = row_of_name.values().filter(|&&at| named[at].is_none()).min() {
            let row = &table.rows[at];
            let cause = format!("the space has no utterance, document or file called {:?}", row.cells[0]);
            let advice = format!("if this row is a heading, name the columns with {}", Setting("columns"));
            return Err(table.fault(row, format!("{cause}; {advice}")));
        }
        let labels = Self::new(labels, merge).map_err(|fault| Error::file(path, fault))?;
        Ok((labels, table.account))
    }
}
