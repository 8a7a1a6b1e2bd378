//! One level made from several (Kelly et al., section 5.3).
//!
//! ```text
//! m = unit(Σ weightᵢ × Pᵢ unit(mᵢ))      P₀ changes nothing; the others keep the levels apart
//! m ← m − mean                          if centred or whitened
//! m ← m × covariance^−power             if whitened
//! ```

use std::path::{Path, PathBuf};

use crate::algebra::{Matrix, Permutation, vector, whitening};
use crate::archive::{Header, Level, Tables};
use crate::model::{Combination, Model};
use crate::{Error, Result};

/// The largest dimension that is whitened. The time grows with its cube.
pub const MAX_WHITENED: usize = 4096;

/// How to combine levels.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A weight for each level, or none for equal weights.
    pub weights: Vec<f64>,
    /// Whether to remove the vocabulary's mean.
    pub centre: bool,
    /// The power of the covariance to divide by, from 0 (none) to 0.5 (full whitening). It implies `centre`.
    pub whiten: f64,
}

impl Options {
    /// The weights of `levels` levels, scaled so that the largest is 1.
    fn checked_weights(&self, levels: usize) -> Result<Vec<f64>> {
        let weights = if self.weights.is_empty() { vec![1.0; levels] } else { self.weights.clone() };
        let fault = if levels == 0 {
            "there is no level to combine".into()
        } else if weights.len() != levels {
            format!("--weights has {} numbers for {levels} levels", weights.len())
        } else if let Some(weight) = weights.iter().find(|weight| !(weight.is_finite() && **weight > 0.0)) {
            format!("a weight must be a number above 0, not {weight}")
        } else if !(0.0..=0.5).contains(&self.whiten) {
            format!("--whiten must be from 0 to 0.5, not {}", self.whiten)
        } else {
            let largest = weights.iter().copied().fold(0.0, f64::max);
            return Ok(weights.iter().map(|weight| weight / largest).collect());
        };
        Err(Error::Invalid(fault))
    }
}

/// Combines `inputs` as the level `output`, which has the words of the first. Returns for each input how many of
/// those words it has no vector for.
pub fn combine(inputs: &[PathBuf], output: &Path, options: &Options) -> Result<Vec<usize>> {
    let weights = options.checked_weights(inputs.len())?;
    let levels = inputs.iter().map(Level::open).collect::<Result<Vec<_>>>()?;
    let (first, header) = (&levels[0], header(&levels, &weights, options)?);
    let (vocabulary, dim) = (&header.vocabulary, header.settings.dim);
    let (mut memory, mut lacking) = (Matrix::zeros(vocabulary.len(), dim.get()), Vec::new());
    for (place, (level, &weight)) in levels.iter().zip(&weights).enumerate() {
        let own = &level.header.vocabulary;
        let occurred = |&id: &_| !level.header.settings.counted || own.count(id) > 0;
        let rows: Vec<_> = vocabulary.words().iter().map(|word| own.id(word).filter(occurred)).collect();
        if rows.iter().all(Option::is_none) {
            return Err(Error::file(level.path(), format!("it has none of the words of {}", first.path().display())));
        }
        lacking.push(vocabulary.ids().filter(|&id| header.usable(id, 1) && rows[id.index()].is_none()).count());
        let mut units = level.memory()?;
        units.normalize_rows();
        let permutation = Permutation::new(header.settings.seed, &format!("combined {place}"), dim);
        memory.update_rows(|word, sum| {
            let Some(unit) = rows[word].map(|id| units.row(id.index())) else { return };
            let mut moved = unit.to_vec();
            if place > 0 {
                permutation.apply(unit, &mut moved);
            }
            vector::add(sum, weight as f32, &moved);
        });
    }
    memory.normalize_rows();
    // A word with no vector must not get one from the mean.
    let present: Vec<bool> = memory.rows().map(|row| vector::norm(row) > 0.0).collect();
    let usable: Vec<bool> = vocabulary.ids().map(|id| present[id.index()] && header.usable(id, 1)).collect();
    if options.centre || options.whiten > 0.0 {
        whitening::centre(&mut memory, &usable);
        memory.update_rows(|word, row| {
            if !present[word] {
                row.fill(0.0)
            }
        });
    }
    if options.whiten > 0.0 {
        whitening::whiten(&mut memory, &usable, options.whiten);
    }
    // Questions of order need the vectors as they were learned, so those of the first level go along.
    let mut tables = Tables::from(memory);
    if first.has("environment") {
        tables.environment = Some(first.table("environment")?);
        tables.order = Some(first.table(first.order_table())?);
    }
    Level::new(header, tables)?.save(output)?;
    Ok(lacking)
}

/// The first level's header, with the record of what was combined.
fn header(levels: &[Level], weights: &[f64], options: &Options) -> Result<Header> {
    let (first, mut header) = (levels[0].path().display(), Header::clone(&levels[0].header));
    let (settings, dim) = (&mut header.settings, levels[0].header.settings.dim.get());
    for level in levels {
        let own = &level.header.settings;
        if own.dim != settings.dim {
            return Err(Error::file(
                level.path(),
                format!("its dimension is {}, but {first} has {dim}", own.dim.get()),
            ));
        }
        settings.level = settings.level.max(own.level);
    }
    if options.whiten > 0.0 && dim > MAX_WHITENED {
        return Err(Error::invalid(format!("--whiten takes dimensions up to {MAX_WHITENED}, not {dim}")));
    }
    let sources = levels.iter().zip(weights).map(|(level, weight)| format!("{weight}×{}", level.memory_digest()));
    settings.model = Model::Combined(Combination {
        first: Box::new(settings.model.original().clone()),
        sources: sources.collect::<Vec<_>>().join(" + "),
        centred: options.centre || options.whiten > 0.0,
        whitened: options.whiten,
    });
    settings.below_digest = String::new();
    settings.program_version = env!("CARGO_PKG_VERSION").into();
    Ok(header)
}
