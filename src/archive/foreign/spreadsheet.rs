//! The former home of what is now in [`crate::table`].

pub use crate::table::{Cell, guard, unguard};

/// Writes one row of CSV.
pub fn write_row<'a, W: std::io::Write + ?Sized>(
    out: &mut W,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> std::io::Result<()> {
    crate::table::Dialect::Csv.write_row(out, cells)
}
