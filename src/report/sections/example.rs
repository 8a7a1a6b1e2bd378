//! Figure 2: the nine sentences of Table 1.

use std::collections::BTreeMap;

use super::chart::{figure, over_levels};
use crate::algebra::vector;
use crate::archive::{Level, LevelNumber, Settings};
use crate::corpus::Corpus;
use crate::model::{Model, Options};
use crate::report::content::{Marks, Panel, Section, Series, Value};
use crate::report::finding::{Difference, Expect, Finding};
use crate::report::paper::{self, COSINES};
use crate::report::runs::Runs;
use crate::text::Rules;
use crate::train::{Control, Request, train};
use crate::{Error, Result};

const SEEDS: u64 = 10;
const LEVELS: [LevelNumber; 3] = [LevelNumber(1), LevelNumber(2), LevelNumber(3)];

/// The places in [`COSINES`] of the pairs with second-order association, and of the pair with fourth-order.
const SECOND_ORDER: [usize; 3] = [0, 1, 2];
const FOURTH_ORDER: usize = 4;

/// One seed's cosines, by level from 1 and then by pair.
type Cosines = Vec<Vec<f64>>;

pub fn section(runs: &Runs) -> Result<Section> {
    let (seeds, origin) = seeds(runs)?;

    let name = |pair: usize| COSINES[pair].0.join("–");
    let colour = |pair: usize| [0, FOURTH_ORDER, 1, 2].iter().position(|&marked| marked == pair);
    let ours = |pair: usize| {
        let pool = |level: usize| {
            Value::pool(&seeds.iter().map(|seed| Value::new(seed[level][pair], None)).collect::<Vec<_>>())
        };
        Series { name: name(pair), colour: colour(pair), values: (1..).zip((0..3).filter_map(pool)).collect() }
    };
    let theirs = |pair: usize| paper::series(&name(pair), colour(pair), 1, &COSINES[pair].1);
    let pairs = || 0..COSINES.len();
    let panels = vec![Panel::ours(pairs().map(ours).collect()), Panel::paper(pairs().map(theirs).collect())];
    let about = format!("{origin} The paper has one seed.");
    let title = "Cosines of the ten pairs that the paper labels";

    let higher = |subject: String, this: (usize, usize), that: (usize, usize)| {
        let in_seed = |seed: &Cosines| {
            let [this, that] = [this, that].map(|(level, pair)| seed[level - 1][pair]);
            Difference { this, that, tests: Vec::new() }
        };
        Some(Difference::pool(seeds.iter().map(in_seed).collect())?.check(subject, Expect::Higher))
    };
    let grows = |level| {
        higher(format!("level {level} against {}", level - 1), (level, FOURTH_ORDER), (level - 1, FOURTH_ORDER))
    };
    let closer = SECOND_ORDER.into_iter().filter_map(|pair| higher(name(pair), (3, pair), (1, pair)));
    let ahead = SECOND_ORDER.into_iter().filter_map(|pair| higher(name(pair), (3, pair), (3, FOURTH_ORDER)));
    Ok(Section {
        id: "figure-2",
        title: "Figure 2. A small artificial example",
        about: "In the paper's nine sentences, eagles and birds share no neighbour, but their neighbours do. \
                Level 1 cannot see that association of the fourth order; the levels above it should.",
        figures: vec![figure(title, &about, Marks::NamedLines, over_levels("cosine", panels))?],
        findings: vec![
            Finding::new(2, "Eagles and birds grow alike at levels 2 and 3.", [2, 3].into_iter().filter_map(grows)),
            Finding::new(2, "Words that share neighbours are closer at level 3 than at level 1.", closer),
            Finding::new(2, "At level 3 those words are still closer than eagles and birds.", ahead),
        ],
        ..Section::default()
    })
}

/// The cosines of each seed, and where those came from. They are of the user's own runs of the nine sentences, if there
/// are such.
fn seeds(runs: &Runs) -> Result<(Vec<Cosines>, String)> {
    let corpus = || Corpus::from_sentences(paper::SENTENCES.lines(), Rules::default(), &Default::default());
    let digest = corpus()?.digest().to_owned();
    let main = runs.main().map(|run| &run.levels[0]);
    let mut own = BTreeMap::new();
    for run in &runs.runs {
        let Some(lowest) = run.levels.first() else { continue };
        if main.is_some_and(|main| main.model == lowest.model) && lowest.settings().corpus_digest == digest {
            let cosines = by_level(run.own_levels().iter().map(|known| &known.level))?;
            if cosines.len() == LEVELS.len() {
                own.entry(lowest.settings().seed).or_insert(cosines);
            }
        }
    }
    if !own.is_empty() {
        let origin = "From the runs themselves, which were trained on these sentences.";
        return Ok((own.into_values().collect(), origin.into()));
    }

    let is_plain = |settings: &Settings| {
        let Model::Hhm(model) = &settings.model else { return false };
        model.context.is_none() && model.order.is_some_and(|ngrams| ngrams.min_n() < ngrams.max_n())
    };
    let main = main.filter(|level| is_plain(level.settings()));
    let request = main.map(|level| request_like(level.settings())).unwrap_or_default();
    let train_seed = |seed: u64| {
        let request = Request { seed: Some(seed), levels: Some(3), ..request.clone() };
        by_level(train(corpus()?, &request, &Control::default())?.levels().iter())
    };
    let settings = main.map_or("the default settings".into(), |level| {
        let run = &runs.models[level.model].runs[0];
        format!("the n-grams and the {} dimensions of {run}", level.settings().dim.get())
    });
    let origin = format!("Trained for this page with {settings}. Bars are 95% intervals over {SEEDS} seeds.");
    Ok(((0..SEEDS).map(train_seed).collect::<Result<_>>()?, origin))
}

/// A request for the same n-grams and dimension. Weights by frequency would mean nothing in nine sentences.
fn request_like(settings: &Settings) -> Request {
    let ngrams = settings.model.ngrams();
    let model = Options {
        window: Some(settings.model.window()),
        min_n: ngrams.map(|ngrams| ngrams.min_n()),
        max_n: ngrams.map(|ngrams| ngrams.max_n()),
        open: ngrams.is_some_and(|ngrams| ngrams.is_open()),
        boundaries: settings.model.has_boundaries(),
        ..Options::default()
    };
    Request { model, dim: Some(settings.dim.get()), ..Request::default() }
}

fn by_level<'a>(levels: impl Iterator<Item = &'a Level>) -> Result<Cosines> {
    levels.filter(|level| LEVELS.contains(&level.header.settings.level)).map(cosines).collect()
}

fn cosines(level: &Level) -> Result<Vec<f64>> {
    let path = level.path();
    let memory = level.memory()?;
    let row = |word: &str| {
        let id = level.header.find(word).ok_or_else(|| Error::file(path, format!("it lacks the word {word:?}")))?;
        Ok::<_, Error>(memory.row(id.index()))
    };
    COSINES.iter().map(|([a, b], _)| Ok(vector::cosine(row(a)?, row(b)?))).collect()
}
