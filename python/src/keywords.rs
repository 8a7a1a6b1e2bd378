//! Keyword arguments. What is left out, or is `None`, keeps the library's default.

use std::fmt::Display;
use std::str::FromStr;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::work::{Object, to_python};

/// The keywords that have not been taken yet.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn convert<T>(&self, name: &str, convert: impl FnOnce(&Object<'py>) -> PyResult<T>) -> PyResult<Option<T>> {
        let py = self.0.py();
        let value = self.0.call_method1("pop", (name, py.None()))?;
        let name_it = |fault: PyErr| {
            let message = format!("`{name}`: {}", fault.value(py));
            let is_value = fault.is_instance_of::<PyValueError>(py) || fault.is_instance_of::<PyOverflowError>(py);
            if is_value { PyValueError::new_err(message) } else { PyTypeError::new_err(message) }
        };
        if value.is_none() { Ok(None) } else { convert(&value).map(Some).map_err(name_it) }
    }

    pub fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        self.convert(name, |value| value.extract().map_err(Into::into))
    }

    /// Changes `setting`, if the keyword is there.
    pub fn set<T: FromPyObjectOwned<'py>>(&self, name: &str, setting: &mut T) -> PyResult<()> {
        if let Some(value) = self.take(name)? {
            *setting = value;
        }
        Ok(())
    }

    /// A string that the library parses.
    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> PyResult<Option<T>> {
        self.convert(name, |value| value.extract::<String>()?.parse().map_err(invalid))
    }

    /// The name of a variant of one of the library's enums.
    pub fn variant<T: DeserializeOwned>(&self, name: &str) -> PyResult<Option<T>> {
        self.convert(name, |value| pythonize::depythonize(value).map_err(invalid))
    }

    /// One of a few `choices`, by its name.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        self.convert(name, |value| {
            let given: String = value.extract()?;
            let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            let place = names.iter().position(|&name| name == given);
            place.map(|place| choices[place].1).ok_or_else(|| invalid(format!("{given:?} is none of {names:?}")))
        })
    }

    /// A struct of options, with a keyword for each field.
    pub fn options<T: Default + Serialize + DeserializeOwned>(&self) -> PyResult<T> {
        let fields = to_python(self.0.py(), &T::default())?.cast_into::<PyDict>()?;
        for name in fields.keys() {
            self.convert(&name.extract::<String>()?, |value| {
                fields.set_item(&name, value)?;
                Ok(pythonize::depythonize::<T>(&fields).map(drop)?)
            })?;
        }
        Ok(pythonize::depythonize(&fields)?)
    }

    /// Refuses a keyword that nothing has taken.
    pub fn finish(&self) -> PyResult<()> {
        match self.0.keys().iter().next() {
            Some(name) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
            None => Ok(()),
        }
    }
}

pub fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}
