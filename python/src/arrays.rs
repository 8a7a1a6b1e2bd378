//! Vectors to and from NumPy without copies, by its array interface, which every version of it has.

use hololex::algebra::Matrix;
use hololex::archive::Level;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::keywords::invalid;
use crate::work::Object;

/// What keeps the values of an array alive. The array holds it as its `base`.
#[pyclass(frozen)]
struct Owner {
    _values: Box<dyn Send + Sync>,
    address: usize,
    shape: (usize, usize),
    read_only: bool,
}

#[pymethods]
impl Owner {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "=f4")?;
        interface.set_item("shape", self.shape)?;
        interface.set_item("data", (self.address, self.read_only))?;
        Ok(interface)
    }
}

impl Owner {
    fn into_array(self, py: Python) -> PyResult<Object> {
        py.import("numpy")?.call_method1("asarray", (self,))
    }
}

/// A new array of the user's own.
pub fn array(py: Python, mut matrix: Matrix) -> PyResult<Object> {
    let address = matrix.values_mut().as_mut_ptr().expose_provenance();
    let shape = (matrix.len(), matrix.width());
    Owner { _values: Box::new(matrix), address, shape, read_only: false }.into_array(py)
}

/// A new array of `count` rows, all of whose values `fill` writes.
///
/// NumPy's allocator uses the memory of earlier arrays again, where a [`Matrix`] gets fresh pages. Clearing those
/// would take much of the time of a batch of binds.
pub fn filled<'py>(
    py: Python<'py>,
    count: usize,
    dim: usize,
    fill: impl FnOnce(&mut [f32]) -> PyResult<()>,
) -> PyResult<Object<'py>> {
    let array = py.import("numpy")?.call_method1("empty", ((count, dim), "float32"))?;
    // SAFETY: NumPy has just allocated this many aligned floats, and nothing else knows of them.
    fill(unsafe { std::slice::from_raw_parts_mut(first_value(&array)?, count * dim) })?;
    Ok(array)
}

fn first_value(array: &Object) -> PyResult<*mut f32> {
    let (address, _): (usize, bool) = array.getattr("__array_interface__")?.get_item("data")?.extract()?;
    Ok(std::ptr::with_exposed_provenance_mut(address))
}

/// A read-only view of a table of a loaded `level`, if it has that table.
pub fn view<'py>(py: Python<'py>, level: &Level, name: &str) -> PyResult<Option<Object<'py>>> {
    let Some(table) = level.in_memory(name) else { return Ok(None) };
    let address = table.values().as_ptr().expose_provenance();
    let shape = (table.len(), table.width());
    Owner { _values: Box::new(level.clone()), address, shape, read_only: true }.into_array(py).map(Some)
}

/// One vector or a table of them, as 32-bit floats in C order. An array that is so already is not copied.
pub struct Vectors<'py> {
    _array: Object<'py>,
    first: *const f32,
    pub count: usize,
    pub dim: usize,
}

impl<'py> Vectors<'py> {
    pub fn new(given: &Object<'py>) -> PyResult<Self> {
        // C order, aligned, and no subclass, which might describe itself wrongly.
        let array = given.py().import("numpy")?.call_method1("require", (given, "float32", "CAE"))?;
        let (count, dim) = match array.getattr("shape")?.extract::<Vec<usize>>()?[..] {
            [dim] => (1, dim),
            [count, dim] => (count, dim),
            ref shape => return Err(invalid(format!("expected a vector or rows of vectors, not the shape {shape:?}"))),
        };
        Ok(Self { first: first_value(&array)?, _array: array, count, dim })
    }

    /// The same, if each has `dim` values.
    pub fn of_dim(given: &Object<'py>, dim: usize) -> PyResult<Self> {
        let vectors = Self::new(given)?;
        if vectors.dim != dim {
            return Err(invalid(format!("the level's vectors have {dim} values, and these have {}", vectors.dim)));
        }
        Ok(vectors)
    }

    pub fn values(&self) -> &[f32] {
        if self.count * self.dim == 0 {
            return &[];
        }
        // SAFETY: NumPy has made sure that this many aligned floats lie at the address, and `self` holds their array.
        unsafe { std::slice::from_raw_parts(self.first, self.count * self.dim) }
    }
}
