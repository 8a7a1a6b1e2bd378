//! How text becomes words.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

/// The tokenizer's settings. They travel in the corpus and in each level, so queries meet the same rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Keep upper case, rather than folding it.
    pub keep_case: bool,
    /// Take words exactly as they are split on white space.
    pub tokenized: bool,
}

impl Rules {
    /// The words of `text`, as a corpus would hold them.
    pub fn words(&self, text: &str) -> Vec<String> {
        if self.tokenized {
            return text.split_whitespace().map(String::from).collect();
        }
        text.unicode_words().map(|word| if self.keep_case { word.into() } else { word.to_lowercase() }).collect()
    }
}
