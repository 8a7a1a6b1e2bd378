//! A search: the utterances nearest to each query, with the features that they share with it.

use serde::Serialize;

use crate::utterance::{Families, Space, Utterance};
use crate::{Error, Result};

/// How to search.
#[derive(Clone, Debug)]
pub struct Search {
    /// How many utterances to list for each query.
    pub top: usize,
    /// The families that make up a query's vector. The stored vectors stay whole.
    pub families: Families,
    /// Features that a hit must hold. If there is no other query, their sum is the query.
    pub features: Vec<String>,
    /// Whether to rank every utterance, even one that lacks those features.
    pub rank_all: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { top: 10, families: Families::ALL, features: Vec::new(), rank_all: false }
    }
}

/// What was found for one query.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    /// The query's text.
    pub query: String,
    /// Its different features.
    pub features: Vec<String>,
    /// The nearest utterances, nearest first.
    pub hits: Vec<Hit>,
}

/// An utterance that is near to a query.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// The cosine of the two vectors.
    pub cosine: f32,
    /// The utterance's row, counted from 0.
    pub row: usize,
    /// Its name.
    pub id: String,
    /// Its text.
    pub text: String,
    /// The query's features that it holds.
    pub shared: Vec<String>,
}

impl Space {
    /// An answer for each of the `queries`. A stored utterance is not its own hit.
    pub fn search(&self, queries: &[Utterance], search: &Search) -> Result<Vec<Answer>> {
        let families = self.present(search.families)?;
        let mut required = search.features.iter().map(|name| self.feature_id(name)).collect::<Result<Vec<_>>>()?;
        required.sort_unstable();
        required.dedup();

        let mut queries: Vec<Utterance> = queries.iter().map(|query| query.limited_to(families)).collect();
        if queries.is_empty() {
            let features: Vec<String> = required.iter().map(|&id| self.codebook.name(id).into()).collect();
            queries.push(Utterance { text: features.join(" + "), features, ..Utterance::default() });
        }
        if queries.iter().all(|query| query.features.is_empty()) {
            return Err(Error::invalid(format!("the query has no feature of these families: {families}")));
        }
        if search.rank_all {
            required.clear();
        }
        queries.into_iter().map(|query| self.answer(query, &required, search.top)).collect()
    }

    fn answer(&self, query: Utterance, required: &[u32], top: usize) -> Result<Answer> {
        let vector = self.vector(&query.features);
        let mut features = query.features;
        features.dedup();
        let mut hits = Vec::new();
        if !features.is_empty() {
            let admit =
                |row, held: &[u32]| Some(row) != query.row && required.iter().all(|id| held.binary_search(id).is_ok());
            for near in self.nearest(vector, top, admit)? {
                let Utterance { id, text, features: mut shared, .. } = self.stored(near.row)?;
                shared.dedup();
                shared.retain(|name| features.binary_search(name).is_ok());
                hits.push(Hit { cosine: near.cosine, row: near.row, id, text, shared });
            }
        }
        Ok(Answer { query: query.text, features, hits })
    }
}
