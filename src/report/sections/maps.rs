//! A map of the most frequent words for each level: the first two principal components of their unit vectors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::Result;
use crate::algebra::{Matrix, random, vector};
use crate::archive::Level;
use crate::report::content::{Figure, Section};
use crate::report::draw::{self, Place};
use crate::report::runs::{Runs, Trained};

const WORDS: usize = 100;

/// How many tags get a colour.
const COLOURS: usize = 8;

/// The steps of power iteration. Components too alike to part in so many are equally good to draw.
const STEPS: usize = 200;

/// Words' tags, and the file that they came from.
struct Tags<'a> {
    source: &'a str,
    of: HashMap<&'a str, &'a str>,
}

pub fn section(runs: &Runs) -> Result<Section> {
    let levels = runs.main().map_or(&[][..], |run| &run.levels);
    // The coarsest tags make the clearest colours.
    let tagged = runs.pos.iter().filter(|entry| levels.iter().any(|level| level.model == entry.model));
    let tags = tagged.min_by_key(|entry| entry.record.result.tags.len()).map(|entry| Tags {
        source: &entry.record.gold.name,
        of: entry.record.result.items.iter().map(|item| (item.word.as_str(), item.tag.as_str())).collect(),
    });
    Ok(Section {
        id: "map",
        title: "Maps of frequent words",
        about: "The first two principal components of the commonest words' unit vectors. Each word is at its dot. \
                Every map has its own axes, so compare the groups and not the places.",
        figures: levels.iter().map(|level| map(level, tags.as_ref())).collect::<Result<_>>()?,
        supply: "hololex train X.corpus -o RUN",
        ..Section::default()
    })
}

fn map(level: &Trained, tags: Option<&Tags>) -> Result<Figure> {
    let file = Level::open(&level.path)?;
    let vocabulary = &file.header.vocabulary;
    let ids: Vec<_> = vocabulary.ids().filter(|&id| file.header.usable(id, 1)).take(WORDS).collect();
    let (points, share) = project(file.gather("memory", &ids)?);
    let words: Vec<&str> = ids.iter().map(|&id| vocabulary.word(id)).collect();

    let tag = |word: &str| tags.and_then(|tags| tags.of.get(word).copied());
    let mut counts = BTreeMap::<&str, usize>::new();
    words.iter().filter_map(|word| tag(word)).for_each(|tag| *counts.entry(tag).or_default() += 1);
    let mut coloured: Vec<&str> = counts.keys().copied().collect();
    coloured.sort_by_key(|tag| Reverse(counts[tag]));
    coloured.truncate(COLOURS);
    let colour =
        |word| if tags.is_some() { coloured.iter().position(|&known| Some(known) == tag(word)) } else { Some(0) };
    let places: Vec<Place> =
        words.iter().zip(points).map(|(&word, at)| Place { word, at, colour: colour(word) }).collect();
    let mut legend: Vec<_> = coloured.iter().zip(0..).map(|(&tag, colour)| (tag, Some(colour))).collect();
    legend.extend(tags.map(|_| ("other", None)));

    let colours = tags.map(|tags| format!(" Colours are tags from {}.", tags.source)).unwrap_or_default();
    let (path, count, percent) = (level.path.display(), words.len(), 100.0 * share);
    let stem = level.path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Figure {
        key: Some(stem.into()),
        svg: draw::map(&format!("Level {}", level.settings.level), &places, &legend)?,
        wide: false,
        caption: format!("{path}. The axes hold {percent:.0}% of the variance of {count} words.{colours}"),
        values: None,
    })
}

/// Each row's place on the first two principal components of the unit rows, and their share of the variance.
fn project(mut rows: Matrix) -> (Vec<[f64; 2]>, f64) {
    rows.normalize_rows();
    let mut mean = vec![0.0; rows.width()];
    rows.rows().for_each(|row| vector::add(&mut mean, 1.0 / rows.len() as f32, row));
    rows.update_rows(|_, row| vector::add(row, -1.0, &mean));
    let total: f64 = rows.rows().map(|row| vector::dot(row, row)).sum();
    let mut points = vec![[0.0; 2]; rows.len()];
    for component in 0..2 {
        let mut axis = vec![0.0; rows.width()];
        random::gaussian(random::stream(0, "map", ""), &mut axis);
        for _ in 0..STEPS {
            let mut next = vec![0.0; rows.width()];
            rows.rows().for_each(|row| vector::add(&mut next, vector::dot(row, &axis) as f32, row));
            vector::normalize(&mut next);
            axis = next;
        }
        points.iter_mut().zip(rows.rows()).for_each(|(point, row)| point[component] = vector::dot(row, &axis));
        rows.update_rows(|word, row| vector::add(row, -points[word][component] as f32, &axis));
    }
    let held: f64 = points.iter().flatten().map(|place| place * place).sum();
    (points, if total > 0.0 { held / total } else { 0.0 })
}
