//! The models as they are defined, in doubles: a word at a time, an n-gram at a time, and no Fourier transforms.

use hololex::algebra::Permutation;
use hololex::archive::Level;

/// The largest relative error of any word's vector.
pub const TOLERANCE: f64 = 1e-4;

pub type Vector = Vec<f64>;

pub fn doubles(values: &[f32]) -> Vector {
    values.iter().map(|&value| value.into()).collect()
}

pub fn table(level: &Level, name: &str) -> Vec<Vector> {
    level.table(name).unwrap().values().chunks(level.header.settings.dim.get()).map(doubles).collect()
}

pub fn add(sum: &mut [f64], scale: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term);
}

fn length(v: &[f64]) -> f64 {
    v.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// `v` at length one, unless it is empty.
fn unit(v: &[f64]) -> Vector {
    let length = length(v);
    v.iter().map(|value| if length == 0.0 { 0.0 } else { value / length }).collect()
}

fn permute(p: &Permutation, v: &[f64]) -> Vector {
    p.indices().iter().map(|&from| v[from as usize]).collect()
}

/// `(P_before left) * right`.
pub fn bind(before: &Permutation, left: &[f64], right: &[f64]) -> Vector {
    let dim = right.len();
    let twice = right.repeat(2);
    let mut product = vec![0.0; dim];
    for (shift, value) in permute(before, left).into_iter().enumerate() {
        add(&mut product, value, &twice[dim - shift..]);
    }
    product
}

/// The rule that links levels.
pub fn environment(group: &Permutation, below: &[f64]) -> Vector {
    let mean = below.iter().sum::<f64>() / below.len() as f64;
    permute(group, &unit(&below.iter().map(|value| value - mean).collect::<Vector>()))
}

/// Asserts that `found` is within the tolerance of `expected`. Where nothing is expected, it must be exactly zero.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], what: &str) {
    let mut difference = found.to_vec();
    add(&mut difference, -1.0, expected);
    let error = length(&difference);
    let size = length(expected);
    assert!(found.len() == expected.len() && error <= TOLERANCE * size, "{what}: off by {error:e} in {size:e}");
}

#[derive(Clone, Copy, Debug)]
pub struct Ngrams {
    pub window: usize,
    pub min_n: usize,
    pub max_n: usize,
    pub open: bool,
}

impl Ngrams {
    pub const fn runs(window: usize, min_n: usize, max_n: usize) -> Self {
        Self { window, min_n, max_n, open: false }
    }

    pub const fn open(window: usize) -> Self {
        Self { window, min_n: 2, max_n: usize::MAX, open: true }
    }

    /// The sum of the n-grams of `window` that hold `target`, whose vector there is the placeholder.
    fn sum(self, before: &Permutation, window: &[Vector], target: usize) -> Vector {
        let mut sum = vec![0.0; window[0].len()];
        // Each is an n-gram's vector, its last position and its n.
        let mut grams: Vec<_> = (0..=target).map(|first| (window[first].clone(), first, 1)).collect();
        while let Some((gram, last, n)) = grams.pop() {
            if last >= target && n >= self.min_n {
                add(&mut sum, 1.0, &gram);
            }
            let follows = |&next: &usize| (self.open || next == last + 1) && !(last < target && next > target);
            for next in (last + 1..window.len()).filter(follows).filter(|_| n < self.max_n) {
                grams.push((bind(before, &gram, &window[next]), next, n + 1));
            }
        }
        sum
    }
}

/// How random indexing marks a neighbour's position.
#[derive(Clone, Copy, Debug)]
pub enum Marks {
    None,
    Side,
    Offset,
}

/// A model. A list of words is a stop list, and asks for context information.
#[derive(Clone, Debug)]
pub enum Model {
    Hhm(Option<Ngrams>, Option<Vec<String>>),
    Beagle(Ngrams, Vec<String>),
    Indexing(usize, Marks),
}

/// What a level is learned from.
pub struct Lesson<'a> {
    level: &'a Level,
    sentences: Vec<Vec<usize>>,
    environment: Vec<Vector>,
    weights: Vec<f64>,
}

impl<'a> Lesson<'a> {
    /// `lines` has a sentence on each line, and `environment` a row for each of the level's words.
    pub fn new(level: &'a Level, lines: &str, environment: Vec<Vector>, frequency_weight: f64) -> Self {
        let row = |word: &str| level.header.vocabulary.id(word).unwrap().index();
        let sentences: Vec<Vec<_>> = lines.lines().map(|line| line.split(' ').map(row).collect()).collect();
        let tokens = sentences.concat();
        let mut counts = vec![0.0; environment.len()];
        tokens.iter().for_each(|&word| counts[word] += 1.0);
        let weight = |count: &f64| (1.0 + count / tokens.len() as f64 / 0.0001).powf(-frequency_weight);
        Self { level, sentences, environment, weights: counts.iter().map(weight).collect() }
    }

    fn neighbour(&self, word: usize) -> Vector {
        self.environment[word].iter().map(|value| value * self.weights[word]).collect()
    }

    /// The sum of what `learn` adds for each token of `word`, given its sentence and its position there.
    fn over_tokens(&self, word: usize, learn: impl Fn(&[usize], usize, &mut Vector)) -> Vector {
        let mut sum = vec![0.0; self.environment[0].len()];
        for sentence in &self.sentences {
            (0..sentence.len()).filter(|&at| sentence[at] == word).for_each(|at| learn(sentence, at, &mut sum));
        }
        sum
    }

    pub fn order(&self, word: usize, ngrams: Ngrams) -> Vector {
        let basis = &self.level.header.basis;
        self.over_tokens(word, |sentence, target, sum| {
            let around = target.saturating_sub(ngrams.window)..sentence.len().min(target + ngrams.window + 1);
            let mut window: Vec<_> = sentence[around.clone()].iter().map(|&word| self.neighbour(word)).collect();
            window[target - around.start] = doubles(basis.placeholder());
            add(sum, 1.0, &ngrams.sum(basis.before(), &window, target - around.start));
        })
    }

    fn context(&self, word: usize, stop: &[String]) -> Vector {
        let takes_part = |word: usize| !stop.contains(&self.level.header.vocabulary.words()[word]);
        // Above level 1, the mean of what all tokens give is taken out.
        let mut mean = vec![0.0; self.environment[0].len()];
        if self.level.header.settings.level.0 > 1 {
            let givers: Vec<usize> = self.sentences.concat().into_iter().filter(|&word| takes_part(word)).collect();
            let total: f64 = givers.iter().map(|&word| self.weights[word]).sum();
            givers.iter().for_each(|&word| add(&mut mean, self.weights[word] / total, &self.environment[word]));
        }
        self.over_tokens(word, |sentence, target, sum| {
            for (at, &other) in sentence.iter().enumerate() {
                if at != target && takes_part(word) && takes_part(other) {
                    add(sum, self.weights[other], &self.environment[other]);
                    add(sum, -self.weights[other], &mean);
                }
            }
        })
    }

    fn indexing(&self, word: usize, window: usize, marks: Marks) -> Vector {
        let settings = &self.level.header.settings;
        let mark = |offset: isize| Permutation::new(settings.seed, &format!("offset {offset}"), settings.dim);
        self.over_tokens(word, |sentence, target, sum| {
            for at in (0..sentence.len()).filter(|at| (1..=window).contains(&at.abs_diff(target))) {
                let vector = self.neighbour(sentence[at]);
                let offset = at as isize - target as isize;
                let marked = match marks {
                    Marks::None => vector,
                    Marks::Side => permute(&mark(offset.signum()), &vector),
                    Marks::Offset => permute(&mark(offset), &vector),
                };
                add(sum, 1.0, &marked);
            }
        })
    }

    /// The row of `word` in each table that the level should have.
    fn rows(&self, word: usize, model: &Model) -> Vec<(&'static str, Vector)> {
        let mut rows = vec![("environment", self.environment[word].clone())];
        let memory = match model {
            Model::Hhm(ngrams, stop) => {
                let mut memory = self.environment[word].clone();
                ngrams.iter().for_each(|&ngrams| add(&mut memory, 1.0, &self.order(word, ngrams)));
                stop.iter().for_each(|stop| add(&mut memory, 1.0, &self.context(word, stop)));
                memory
            }
            Model::Beagle(ngrams, stop) => {
                let order = self.order(word, *ngrams);
                let context = self.context(word, stop);
                let mut memory = unit(&order);
                add(&mut memory, 1.0, &unit(&context));
                rows.extend([("order", order), ("context", context)]);
                memory
            }
            Model::Indexing(window, marks) => self.indexing(word, *window, *marks),
        };
        rows.push(("memory", memory));
        rows
    }

    /// Asserts that the level holds what `model` learns for these `words`.
    pub fn check(&self, model: &Model, words: impl IntoIterator<Item = usize>) {
        let header = &self.level.header;
        let mut tables = std::collections::HashMap::new();
        for word in words {
            for (name, expected) in self.rows(word, model) {
                let found = &tables.entry(name).or_insert_with(|| table(self.level, name))[word];
                let what = format!("/{name} of {:?} in {:?}", header.vocabulary.words()[word], header.settings);
                assert_close(found, &expected, &what);
            }
        }
        assert!(!tables.is_empty(), "no word was checked");
    }
}

/// The environment vectors that `model` makes of the level `below`.
pub fn environments(model: &Model, below: &Level) -> Vec<Vector> {
    let link = |row: Vector| match model {
        Model::Indexing(..) => row,
        _ => environment(below.header.basis.group(), &row),
    };
    table(below, "memory").into_iter().map(link).collect()
}
