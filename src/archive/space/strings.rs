//! Long lists of strings, kept as one text and the places where each string starts.
//!
//! Unlike HDF5's own strings, these have checksums, and a million of them load in milliseconds.

use std::ops::Range;

use hdf5::{File, H5Type};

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
        let at = self.count_while(|other| other < string);
        (at < self.len() && self.get(at) == string).then_some(at)
    }

    /// In a sorted list, the strings that start with `prefix`.
    pub fn starting_with(&self, prefix: &str) -> Range<usize> {
        self.count_while(|other| other < prefix)..self.count_while(|other| other < prefix || other.starts_with(prefix))
    }

    /// The length of the first part of the list for which `holds` is true, by bisection.
    fn count_while(&self, holds: impl Fn(&str) -> bool) -> usize {
        let mut low = 0;
        let mut high = self.len();
        while low < high {
            let middle = low.midpoint(high);
            if holds(self.get(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    pub(super) fn write(&self, file: &File, name: &str) -> hdf5::Result<()> {
        h5::group(file, name)?;
        h5::write_array(file, &format!("{name}/utf8"), &[self.text.len()], self.text.as_bytes())?;
        h5::write_array(file, &format!("{name}/starts"), &[self.starts.len()], &self.starts)
    }

    pub(super) fn read_all(file: &File, name: &str) -> hdf5::Result<Self> {
        let starts = h5::dataset(file, &format!("{name}/starts"))?.size();
        Self::read(file, name, 0..starts.saturating_sub(1))
    }

    /// Reads the strings `rows`.
    pub(super) fn read(file: &File, name: &str, rows: Range<usize>) -> hdf5::Result<Self> {
        let unsound = || hdf5::Error::from(format!("/{name} is no list of strings"));
        let starts: Vec<u64> = read_part(file, &format!("{name}/starts"), rows.start..rows.end + 1)?;
        let first = starts[0];
        let bytes = read_part(file, &format!("{name}/utf8"), first as usize..starts[rows.len()] as usize)?;
        let starts = starts.iter().map(|start| start.checked_sub(first)).collect::<Option<_>>().ok_or_else(unsound)?;
        Self::from_parts(bytes, starts).ok_or_else(unsound)
    }
}

/// The values `part` of an array of one dimension.
fn read_part<T: H5Type>(file: &File, name: &str, part: Range<usize>) -> hdf5::Result<Vec<T>> {
    let array = h5::dataset(file, name)?;
    match array.get_shape()?[..] {
        [len] if part.start == part.end && part.end <= len => Ok(Vec::new()),
        [len] if part.start < part.end && part.end <= len => Ok(array.read_slice_1d(part)?.into_raw_vec_and_offset().0),
        _ => Err(format!("/{name} has no values from {} to {}", part.start, part.end).into()),
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        for string in strings {
            all.push(string.as_ref());
        }
        all
    }
}
