//! Numbers for names, in the order in which they first come.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::archive::space::Strings;

/// The names so far, and their numbers.
#[derive(Default)]
pub struct Numbering {
    /// The names, by number.
    pub names: Strings,
    numbers: HashTable<u32>,
}

impl Numbering {
    /// The number of `name`.
    pub fn number(&mut self, name: &str) -> u32 {
        let names = &mut self.names;
        let hash = FxBuildHasher.hash_one(name);
        if let Some(&number) = self.numbers.find(hash, |&number| names.get(number as usize) == name) {
            return number;
        }
        let number = names.len() as u32;
        names.push(name);
        self.numbers.insert_unique(hash, number, |&number| FxBuildHasher.hash_one(names.get(number as usize)));
        number
    }
}
