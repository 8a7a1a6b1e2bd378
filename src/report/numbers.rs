//! How the page writes large numbers.

/// A whole number, with commas between the thousands.
pub fn thousands(number: impl ToString) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number to three figures, such as `1.25M`.
pub fn compact(number: u64) -> String {
    let rounded: f64 = format!("{:.2e}", number as f64).parse().expect("a number that was just printed");
    let units = [(1e9, "B"), (1e6, "M"), (1e3, "k")];
    let (size, letter) = units.into_iter().find(|&(size, _)| rounded >= size).unwrap_or((1.0, ""));
    format!("{}{letter}", rounded / size)
}

#[cfg(test)]
mod tests {
    #[test]
    fn compact_numbers_have_three_figures() {
        let written = [950, 1_000_012, 999_990, 1_254_000, 145_300_000].map(super::compact);
        assert_eq!(written, ["950", "1M", "1M", "1.25M", "145M"]);
    }
}
