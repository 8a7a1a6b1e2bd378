//! JSON Lines: an object a line, of which one field is the text.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::markup::without_html;
use super::{Extract, Reader, Record, Scanner};
use crate::Result;
use crate::error::Setting;
use crate::text::{FileRead, Format, ReadOptions};

pub struct JsonLines {
    input: Scanner,
    field: String,
    layout: Format,
}

impl JsonLines {
    pub fn new(input: Scanner, options: &ReadOptions) -> Self {
        Self { input, field: options.text_column().into(), layout: options.layout_of_records() }
    }

    /// Takes the text's field out of `object`. A name that differs in case alone will do.
    fn take_text(&self, object: &mut Map<String, Value>) -> Result<Value> {
        if let Some(value) = object.get_mut(&self.field) {
            return Ok(value.take());
        }
        if let Some((_, value)) = object.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(&self.field)) {
            return Ok(value.take());
        }
        let fields = object.keys().take(40).map(|name| format!("{name:.40}")).collect::<Vec<_>>().join(", ");
        let option = Setting("text_column");
        Err(self.input.fault(format!("no field \"{}\" among {fields}; name the text's with {option}", self.field)))
    }
}

/// A string, a number or a truth value as text.
fn scalar(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

impl Reader for JsonLines {
    fn read(&mut self, out: &mut Extract) -> Result<bool> {
        if !self.input.next_line()? {
            return Ok(false);
        } else if self.input.line().trim().is_empty() {
            return Ok(true);
        }
        let mut object: Map<String, Value> = serde_json::from_str(self.input.line()).map_err(|cause| {
            let cause = cause.to_string().replace("at line 1 column", "at column");
            self.input.fault(format!("this line is not one JSON object ({cause})"))
        })?;
        let value = self.take_text(&mut object)?;
        if value.is_array() || value.is_object() {
            return Err(self.input.fault(format!("the field \"{}\" is a list or an object, not text", self.field)));
        }
        let line = self.input.number();
        let others = object.iter().filter_map(|(name, value)| Some((name.as_str(), scalar(value)?)));
        out.start_record(|| Record::document(line, others));
        let mut text = scalar(&value).unwrap_or_default();
        // Escapes can spell what decoding keeps out of other text.
        if memchr::memchr2(b'\r', 0, text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ").into();
        }
        out.push(&without_html(&text), line, self.layout);
        Ok(true)
    }

    fn report(&self, file: &mut FileRead) {
        file.text_column = Some(self.field.clone());
    }
}
