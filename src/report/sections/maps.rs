//! A map of words for each level: the first two principal components of their unit vectors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use crate::algebra::{Matrix, random, vector};
use crate::archive::Level;
use crate::corpus::WordId;
use crate::eval::pos::Pos;
use crate::report::content::{Figure, Section};
use crate::report::draw::{self, Place};
use crate::report::runs::{NamedRun, Runs};
use crate::report::words::WordList;
use crate::{Error, Result};

/// How many of the commonest words are mapped, if the user gives none.
const WORDS: usize = 100;

/// How many groups get a colour.
const COLOURS: usize = 8;

/// The steps of power iteration. Components too alike to part in so many are equally good to draw.
const STEPS: usize = 200;

/// The words of a map, each perhaps in a group, and what the caption says of them.
struct Chosen<'a> {
    words: Vec<(WordId, Option<&'a str>)>,
    about: String,
}

pub fn section(runs: &Runs, list: Option<&WordList>) -> Result<Section> {
    let mut figures = Vec::new();
    if let Some(run) = runs.main() {
        let levels = run.own_levels();
        // The random vectors of level 0 have no shape to show.
        let is_random = levels.len() > 1 && levels[0].settings().level.0 == 0;
        for level in levels[usize::from(is_random)..].iter().map(|known| &known.level) {
            let chosen = match list {
                Some(list) => listed(level, list)?,
                None => commonest(level, run, runs),
            };
            figures.push(map(level, &run.name, &chosen)?);
        }
    }
    Ok(Section {
        id: "map",
        title: "Maps of words",
        about: "The first two principal components of the words' unit vectors. Each word is at its dot. \
                Every map has its own axes, so compare the groups and not the places.",
        figures,
        ..Section::default()
    })
}

/// The commonest words, grouped by their tags if the run was scored on any.
fn commonest<'a>(level: &Level, run: &NamedRun, runs: &'a Runs) -> Chosen<'a> {
    let tagged = runs.entries::<Pos>().iter().filter(|entry| entry.model == run.levels[0].model);
    // The coarsest tags make the clearest colours.
    let tagged = tagged.map(|entry| &entry.record).min_by_key(|record| record.result.tags.len());
    let items = tagged.iter().flat_map(|record| &record.result.items);
    let tags: HashMap<&str, &str> = items.map(|item| (item.word.as_str(), item.tag.as_str())).collect();
    let vocabulary = &level.header.vocabulary;
    let ids = vocabulary.ids().filter(|&id| level.header.usable(id, 1)).take(WORDS);
    let colours = tagged.map(|record| format!(" Colours are tags from {}.", record.gold.name)).unwrap_or_default();
    Chosen {
        words: ids.map(|id| (id, tags.get(vocabulary.word(id)).copied())).collect(),
        about: format!("They are the commonest.{colours}"),
    }
}

/// The user's words that the level has. A word that is listed again keeps its first group.
fn listed<'a>(level: &Level, list: &'a WordList) -> Result<Chosen<'a>> {
    let mut words = Vec::new();
    let mut lacking = Vec::new();
    let mut seen = HashSet::new();
    for (word, group) in &list.words {
        match level.header.find(word) {
            Some(id) if seen.insert(id) => words.push((id, group.as_deref())),
            Some(_) => {}
            None => lacking.push(word.as_str()),
        }
    }
    if words.len() < 3 {
        let cause = format!("a map needs three words, but the level has {} of those in {}", words.len(), list.name);
        return Err(Error::file(level.path(), cause));
    }
    let mut about = format!("They are from {}.", list.name);
    if !lacking.is_empty() {
        let more = if lacking.len() > 10 { ", …" } else { "." };
        about += &format!(" The level lacks {}: {}{more}", lacking.len(), lacking[..lacking.len().min(10)].join(", "));
    }
    Ok(Chosen { words, about })
}

fn map(level: &Level, run: &str, Chosen { words, about }: &Chosen) -> Result<Figure> {
    let ids: Vec<WordId> = words.iter().map(|&(id, _)| id).collect();
    let (points, share) = project(level.gather("memory", &ids)?);

    let mut sizes = BTreeMap::<&str, usize>::new();
    for group in words.iter().filter_map(|&(_, group)| group) {
        *sizes.entry(group).or_default() += 1;
    }
    let mut coloured: Vec<&str> = sizes.keys().copied().collect();
    coloured.sort_by_key(|group| Reverse(sizes[group]));
    coloured.truncate(COLOURS);
    coloured.sort_unstable();
    let mut places = Vec::new();
    for (&(id, group), at) in words.iter().zip(points) {
        let colour = if sizes.is_empty() { Some(0) } else { coloured.iter().position(|&known| Some(known) == group) };
        places.push(Place { word: level.header.vocabulary.word(id), at, colour });
    }
    let mut legend: Vec<_> = coloured.iter().zip(0..).map(|(&group, colour)| (group, Some(colour))).collect();
    if places.iter().any(|place| place.colour.is_none()) {
        legend.push(("other", None));
    }

    let title = format!("{run}, level {}", level.header.settings.level);
    let percent = 100.0 * share;
    let mut caption = format!("{title}. The axes hold {percent:.0}% of the variance of {} words. {about}", ids.len());
    if ids.len() > draw::NAMED {
        caption += &format!(" The first {} are named.", draw::NAMED);
    }
    let key = level.path().file_stem().map(|stem| stem.to_string_lossy().into());
    Ok(Figure { key, svg: draw::map(&title, &places, &legend)?, wide: false, caption, values: None })
}

/// Each row's place on the first two principal components of the unit rows, and their share of the variance.
fn project(mut rows: Matrix) -> (Vec<[f64; 2]>, f64) {
    rows.normalize_rows();
    let mut mean = vec![0.0; rows.width()];
    for row in rows.rows() {
        vector::add(&mut mean, 1.0 / rows.len() as f32, row);
    }
    rows.update_rows(|_, row| vector::add(row, -1.0, &mean));
    let total: f64 = rows.rows().map(|row| vector::dot(row, row)).sum();
    let mut points = vec![[0.0; 2]; rows.len()];
    for component in 0..2 {
        let mut axis = vec![0.0; rows.width()];
        random::gaussian(random::stream(0, "map", ""), &mut axis);
        for _ in 0..STEPS {
            let mut next = vec![0.0; rows.width()];
            for row in rows.rows() {
                vector::add(&mut next, vector::dot(row, &axis) as f32, row);
            }
            vector::normalize(&mut next);
            axis = next;
        }
        for (point, row) in points.iter_mut().zip(rows.rows()) {
            point[component] = vector::dot(row, &axis);
        }
        rows.update_rows(|word, row| vector::add(row, -points[word][component] as f32, &axis));
    }
    let held: f64 = points.iter().flatten().map(|place| place * place).sum();
    (points, if total > 0.0 { held / total } else { 0.0 })
}
