//! The labels that an ablation learns: from a table, from a fact, or from the input files.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::archive::foreign::spreadsheet::unguard;
use crate::archive::space::Strings;
use crate::text::table::{Column, Table};
use crate::utterance::indexing::Numbering;
use crate::utterance::{Family, Space};
use crate::{Error, Result};

const ID: Column = Column::Text(&[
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
]);
const LABEL: Column = Column::Text(&["label", "class", "category", "genre", "author", "sentiment"]);

/// A label for some or all utterances of a space.
pub struct Labels {
    /// The label of each utterance, as a place in `names`.
    pub of: Vec<Option<u32>>,
    /// The labels, in the order in which they first come.
    pub names: Strings,
    /// The features that state the label, and so must be hidden from the classifier.
    pub(super) hidden: Range<usize>,
}

impl Labels {
    fn new<'a>(labels: impl Iterator<Item = Option<&'a str>>, hidden: Range<usize>) -> Self {
        let mut numbering = Numbering::default();
        let of = labels.map(|label| Some(numbering.number(label?))).collect();
        Self { of, names: numbering.names, hidden }
    }

    /// Labels each utterance with its input file.
    pub fn by_file(space: &Space) -> Result<Self> {
        let origins = space.origins()?;
        let file = |&document: &u32| Some(origins.files.get(origins.file_of[document as usize] as usize));
        Ok(Self::new(origins.document_of.iter().map(file), 0..0))
    }

    /// Labels each utterance with its value of the fact `key`.
    pub fn by_fact(space: &Space, key: &str) -> Result<Self> {
        let prefix = format!("{}{key}=", Family::Facts.prefix());
        let (facts, lists) = (space.codebook.features.names.starting_with(&prefix), space.lists.all()?);
        if facts.is_empty() {
            return Err(Error::file(
                space.path(),
                format!("no utterance has the fact {key:?}; index with --facts {key}"),
            ));
        }
        let label = |row: usize| {
            let values = lists.row(row).iter().filter(|&&id| facts.contains(&(id as usize)));
            match values.map(|&id| &space.codebook.name(id)[prefix.len()..]).collect::<Vec<_>>()[..] {
                [a, b, ..] => Err(Error::file(space.path(), format!("row {row} has two labels, {a:?} and {b:?}"))),
                ref values => Ok(values.first().copied()),
            }
        };
        let labels = (0..space.rows()).map(label).collect::<Result<Vec<_>>>()?;
        Ok(Self::new(labels.into_iter(), facts))
    }

    /// Reads rows of a name and a label. The name is an utterance's, a document's or an input file's, and the
    /// narrowest of these that has a label counts.
    pub fn read(space: &Space, path: &Path) -> Result<Self> {
        let table = Table::read(path, 2)?.select(&[ID, LABEL])?;
        let (ids, origins) = (space.ids()?, space.origins()?);
        let mut rows = FxHashMap::default();
        for (at, row) in table.rows.iter().enumerate() {
            let first = &table.rows[*rows.entry(unguard(&row.cells[0])).or_insert(at)];
            if first.cells[1] != row.cells[1] {
                return Err(table.fault(row, format!("{:?} has another label on line {}", row.cells[0], first.line)));
            }
        }
        // What each row names. Parsers number sentences from 1 in every file, so a name may not tell them apart.
        let mut named: Vec<Option<(usize, usize)>> = vec![None; table.rows.len()];
        let mut labels = Vec::with_capacity(ids.len());
        for (row, &document) in origins.document_of.iter().enumerate() {
            let (document, file) = (document as usize, origins.file_of[document as usize] as usize);
            let file_name = origins.files.get(file);
            let short = file_name.rsplit('/').next().unwrap_or(file_name);
            let names =
                [(ids.get(row), row), (origins.documents.get(document), document), (file_name, file), (short, file)];
            let mut label = None;
            for (kind, (name, which)) in names.into_iter().enumerate() {
                let Some(&at) = rows.get(name) else { continue };
                if matches!(*named[at].get_or_insert((kind, which)), (same, other) if same == kind && other != which) {
                    let kinds = ["utterances", "documents", "files", "files"][kind];
                    return Err(table.fault(&table.rows[at], format!("several {kinds} are called {name:?}")));
                }
                label = label.or(Some(unguard(&table.rows[at].cells[1])));
            }
            labels.push(label);
        }
        match rows.values().filter(|&&at| named[at].is_none()).min().map(|&at| &table.rows[at]) {
            Some(row) => {
                let cause = format!("the space has no utterance, document or file called {:?}", row.cells[0]);
                Err(table.fault(row, format!("{cause} (if this row is a heading, call the columns id and label)")))
            }
            None => Ok(Self::new(labels.into_iter(), 0..0)),
        }
    }
}
