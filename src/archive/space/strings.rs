//! Long lists of strings, kept as one text and the places where each string starts.
//!
//! Unlike HDF5's own strings, these have checksums, and a million of them load in milliseconds.

use std::ops::Range;

use hdf5::File;

use crate::archive::h5;

/// A list of strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strings {
    text: String,
    starts: Vec<u64>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { text: String::new(), starts: vec![0] }
    }
}

impl Strings {
    /// The list whose string `i` is `bytes[starts[i]..starts[i + 1]]`, if each of those is UTF-8.
    pub fn from_parts(bytes: Vec<u8>, starts: Vec<u64>) -> Option<Self> {
        let text = String::from_utf8(bytes).ok()?;
        let sound = starts.is_sorted() && starts.iter().all(|&start| text.is_char_boundary(start as usize));
        (sound && !starts.is_empty()).then_some(Self { text, starts })
    }

    /// What [`Strings::from_parts`] takes.
    pub fn into_parts(self) -> (Vec<u8>, Vec<u64>) {
        (self.text.into_bytes(), self.starts)
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One string.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Adds a string.
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.starts.push(self.text.len() as u64);
    }

    /// Lengthens the last string.
    pub fn append(&mut self, more: &str) {
        assert!(!self.is_empty());
        self.starts.pop();
        self.push(more);
    }

    /// In a sorted list, the place of `string`.
    pub fn find(&self, string: &str) -> Option<usize> {
        Some(self.count_while(|other| other < string)).filter(|&at| at < self.len() && self.get(at) == string)
    }

    /// In a sorted list, the strings that start with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> Range<usize> {
        self.count_while(|other| other < prefix)..self.count_while(|other| other < prefix || other.starts_with(prefix))
    }

    fn count_while(&self, holds: impl Fn(&str) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if holds(self.get(middle)) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    pub(super) fn write(&self, file: &File, name: &str) -> hdf5::Result<()> {
        super::group(file, name)?;
        h5::write_array(file, &format!("{name}/utf8"), &[self.text.len()], self.text.as_bytes())?;
        h5::write_array(file, &format!("{name}/starts"), &[self.starts.len()], &self.starts)
    }

    /// Reads the strings `rows`, or all.
    pub(super) fn read(file: &File, name: &str, rows: Option<Range<usize>>) -> hdf5::Result<Self> {
        let (bytes, starts) = (file.dataset(&format!("{name}/utf8"))?, file.dataset(&format!("{name}/starts"))?);
        let strings = match rows {
            None => Self::from_parts(bytes.read_raw()?, starts.read_raw()?),
            Some(rows) => {
                let starts = starts.read_slice_1d::<u64, _>(rows.start..rows.end + 1)?.to_vec();
                let span = starts[0] as usize..starts[rows.len()] as usize;
                let bytes = if span.is_empty() { Vec::new() } else { bytes.read_slice_1d(span)?.to_vec() };
                Self::from_parts(bytes, starts.iter().map(|start| start.wrapping_sub(starts[0])).collect())
            }
        };
        Ok(strings.ok_or(format!("/{name} is no list of strings"))?)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}
