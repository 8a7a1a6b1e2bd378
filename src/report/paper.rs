//! The values in the figures of Kelly, Ghafurian, West and Reitter (2020), *Indirect associations in learning semantic
//! and syntactic lexical relationships*, Journal of Memory and Language 115.
//!
//! They are the cells that the charts plot in the authors' workbooks, to four figures: the folder `Figures` of
//! <https://github.com/ecphory/Indirect-Associations> at commit bcd3903. The rates of chance are from the text.

use super::content::{Series, Value};
use crate::model::Options;

/// Table 1.
pub const SENTENCES: &str = include_str!("../../scripts/sample/table-1.txt");

/// Figure 2: the ten pairs that it labels, with their cosines at levels 1 to 3.
pub const COSINES: [([&str; 2], [f64; 3]); 10] = [
    (["over", "above"], [0.4633, 0.6172, 0.6970]),
    (["soar", "fly"], [0.5149, 0.5260, 0.6677]),
    (["trees", "forest"], [0.4288, 0.5793, 0.6674]),
    (["birds", "airplanes"], [0.2375, 0.3052, 0.3566]),
    (["eagles", "birds"], [-0.0138, 0.1990, 0.3284]),
    (["forest", "plates"], [0.1387, 0.2506, 0.3137]),
    (["eagles", "airplanes"], [0.1504, 0.2681, 0.2993]),
    (["trees", "plates"], [0.1455, 0.2253, 0.2378]),
    (["above", "in"], [0.0028, 0.1063, 0.2180]),
    (["over", "in"], [0.0731, 0.1335, 0.1992]),
];

/// Figure 3: the exact, partial and mismatched pairs among those that rise and fall most, up to levels 2, 3 and 4.
pub const MATCHES: [[u32; 6]; 3] =
    [[89, 44, 67, 106, 27, 220], [251, 268, 178, 229, 172, 227], [160, 188, 255, 165, 301, 53]];
/// How many pairs that is each way.
pub const PAIRS: usize = 500;
/// The share of exact matches among all pairs.
pub const EXACT_BY_CHANCE: f64 = 0.13;

/// Figure 4a: accuracy at levels 1 to 4, and the number of classes, for sets of tags.
pub const TAG_SETS: ([f64; 4], f64) = ([0.2015, 0.2207, 0.2257, 0.1950], 104.0);
/// Figure 4b: the same for each word's commonest tag.
pub const TAGS: ([f64; 4], f64) = ([0.5309, 0.6214, 0.6116, 0.5813], 29.0);

/// One of the four models of section 3.2.
pub struct Model {
    pub name: &'static str,
    pub window: usize,
    pub max_n: usize,
    /// Figure 5, at levels 1 to 4.
    pub types: [f64; 4],
    /// Figure 6, at levels 0 to 3.
    pub order: [f64; 4],
}

/// The accuracy of level 0 in Figures 6 and 7.
const RANDOM: f64 = 0.3512;

#[rustfmt::skip]
pub const MODELS: [Model; 4] = [
    Model { name: "11-gram", window: 5, max_n: 11,
        types: [0.3480, 0.3680, 0.3820, 0.3626], order: [RANDOM, 0.5770, 0.5921, 0.5739] },
    Model { name: "5-gram", window: 5, max_n: 5,
        types: [0.3362, 0.3480, 0.3461, 0.3539], order: [RANDOM, 0.5674, 0.5913, 0.5613] },
    Model { name: "21-gram", window: 10, max_n: 21,
        types: [0.3449, 0.3556, 0.3723, 0.3547], order: [RANDOM, 0.5655, 0.5953, 0.5977] },
    Model { name: "sentence", window: Options::SENTENCE, max_n: 2 * Options::SENTENCE + 1,
        types: [0.3402, 0.3428, 0.3606, 0.3440], order: [RANDOM, 0.5732, 0.5911, 0.5744] },
];

/// Figure 7: levels 0 to 3, for n-grams of sizes 2 to 7.
pub const SIZE_ACCURACY: [[f64; 6]; 4] = [
    [RANDOM; 6],
    [0.5535, 0.5685, 0.5095, 0.4685, 0.4170, 0.3615],
    [0.5505, 0.5995, 0.5945, 0.5875, 0.5890, 0.5565],
    [0.5325, 0.5605, 0.5745, 0.5785, 0.5845, 0.5960],
];

/// Figure 8, likewise.
pub const SIZE_DEVIATION: [[f64; 6]; 4] = [
    [4.367; 6],
    [5.442, 5.456, 5.236, 4.972, 4.714, 4.499],
    [4.567, 5.300, 5.478, 5.537, 5.447, 5.292],
    [3.786, 4.256, 4.403, 4.403, 4.532, 4.958],
];

/// Figure 9: the deviation and its standard error at levels 0 to 3, for Chomsky's sentence and for its reverse.
pub const CHOMSKY: [[(f64, f64); 4]; 2] = [
    [(-0.3474, 0.1302), (-0.1694, 0.1528), (0.3775, 0.1733), (-0.0357, 0.1985)],
    [(0.2145, 0.1489), (0.2985, 0.1446), (-0.4877, 0.1242), (-0.7580, 0.1374)],
];
/// The samples behind those.
pub const SAMPLES: usize = 50;

/// Published values as a series, from position `first` on.
pub fn series(name: &str, colour: Option<usize>, first: u64, values: &[f64]) -> Series {
    let values = (first..).zip(values.iter().map(|&mean| Value::new(mean, None))).collect();
    Series { name: name.into(), colour, values }
}

/// A series for each of the four models.
pub fn models(first: u64, values: fn(&Model) -> [f64; 4]) -> Vec<Series> {
    MODELS.iter().enumerate().map(|(colour, model)| series(model.name, Some(colour), first, &values(model))).collect()
}
