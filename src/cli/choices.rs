//! The library's enums as the values of options, each with its name and its help.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::engine::Choice;
use crate::model::{Information, Kind};
use crate::query::{Rows, Sides};
use crate::text::Sentences;
use crate::utterance::{Tags, Unit, VectorFormat};

/// Implements [`ValueEnum`], which the library cannot derive since it does not know clap.
macro_rules! choices {
    ($enum:ty { $($variant:ident = $name:literal: $help:literal,)+ }) => {
        impl ValueEnum for $enum {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name).help($help)),+
                })
            }
        }
    };
}

choices!(Sentences {
    Auto = "auto": "Choose for each file",
    Prose = "prose": "Punctuation and paragraphs end sentences",
    Lines = "lines": "A line is a sentence",
});

choices!(Kind {
    Hhm = "hhm": "The Hierarchical Holographic Model: each level is trained on the one below",
    Beagle = "beagle": "BEAGLE: one level of context and order, weighted equally",
    Ri = "ri": "Random indexing: one level of sparse index vectors",
});

choices!(Information {
    Order = "order": "Which words are where: n-grams (hhm), or a permutation for each offset (ri)",
    Context = "context": "Which words are there",
    Both = "both": "Order and context (hhm)",
    Direction = "direction": "Which words come before, and which after (ri)",
});

choices!(Choice {
    Auto = "auto": "The faster one that applies",
    Fftw = "fftw": "FFTW, for any dimension",
    Lanes = "lanes": "The fused SIMD step, for powers of two from 256 to 8192",
});

choices!(Rows {
    Sentences = "sentences": "A sentence, or several",
    Words = "words": "A word or a region of a running text",
});

choices!(Sides {
    Both = "both": "Those before it and those after it",
    Left = "left": "Only those before it, as a reader has them",
});

choices!(Unit {
    Sentence = "sentence": "Each sentence",
    Passage = "passage": "Each paragraph, or row of a table",
    Document = "document": "Each file, or document within one",
});

choices!(Tags {
    Upos = "upos": "Universal tags, as in DET-ADJ-NOUN",
    Xpos = "xpos": "The treebank's own tags, as in DT-JJ-NN",
});

choices!(VectorFormat {
    Npy = "npy": "A dense NumPy matrix",
    Npz = "npz": "A sparse SciPy matrix, for scipy.sparse.load_npz",
    Mtx = "mtx": "A sparse Matrix Market file, for R, Julia or MATLAB",
    Csv = "csv": "An id and its values on each line, guarded for spreadsheets",
    Tsv = "tsv": "The same with tabs and bare ids, for R and pandas",
});
