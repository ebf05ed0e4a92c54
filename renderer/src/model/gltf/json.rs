//! Typed reads of JSON values that know their place in the file, for the sake of errors.

use std::fmt::Display;

use serde_json::Value;

use super::error::{GltfError, Result};

/// A value, which may be absent.
#[derive(Clone)]
pub(super) struct Json<'a> {
    root: &'a Value,
    value: &'a Value,
    pub(super) path: String,
}

/// An element of one of the file's top-level arrays.
#[derive(Clone)]
pub(super) struct Element<'a> {
    pub(super) index: usize,
    pub(super) json: Json<'a>,
}

impl<'a> Json<'a> {
    pub(super) fn root(root: &'a Value) -> Self {
        Self { root, value: root, path: String::new() }
    }

    pub(super) fn get(&self, key: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { root: self.root, value: &self.value[key], path: [&self.path, dot, key].concat() }
    }

    pub(super) fn at(&self, index: usize) -> Self {
        Self { root: self.root, value: &self.value[index], path: format!("{}[{index}]", self.path) }
    }

    pub(super) fn extension(&self, name: &str) -> Self {
        self.get("extensions").get(name)
    }

    pub(super) fn exists(&self) -> bool {
        !self.value.is_null()
    }

    pub(super) fn present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    /// An array's elements; none if it is absent.
    pub(super) fn items(&self) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let len = self.read(Some(0), "an array", |value| value.as_array().map(Vec::len))?;
        let array = self.clone();
        Ok((0..len).map(move |index| array.at(index)))
    }

    pub(super) fn keys(&self) -> Result<Vec<&'a str>> {
        Ok(self.read(None, "an object", Value::as_object)?.keys().map(String::as_str).collect())
    }

    /// Takes this value as an index into one of the file's top-level arrays.
    pub(super) fn follow(&self, array: &str) -> Result<Element<'a>> {
        let array = Self::root(self.root).get(array);
        let len = array.items()?.len();
        let index = self.integer(None)? as usize;
        if index >= len {
            return Err(self.invalid(format_args!("an index into {len} {}", array.path)));
        }
        let json = array.at(index);
        json.read(None, "an object", Value::as_object)?;
        Ok(Element { index, json })
    }

    /// Likewise, for a value that may be absent.
    pub(super) fn follow_any(&self, array: &str) -> Result<Option<Element<'a>>> {
        self.exists().then(|| self.follow(array)).transpose()
    }

    /// 32 bits hold every size in a file, and leave sums and products room in 64.
    pub(super) fn integer(&self, default: Option<u32>) -> Result<u32> {
        self.read(default, "an integer from 0 to 2^32 - 1", |value| {
            // The specification allows `1.0`.
            value.as_f64().filter(|&x| f64::from(x as u32) == x).map(|x| x as u32)
        })
    }

    pub(super) fn number(&self, default: f32) -> Result<f32> {
        self.read(Some(default), "a finite 32-bit number", finite)
    }

    pub(super) fn numbers<const N: usize>(&self, default: [f32; N]) -> Result<[f32; N]> {
        self.read(Some(default), format_args!("{N} finite 32-bit numbers"), |value| {
            let numbers: Option<Vec<f32>> = value.as_array()?.iter().map(finite).collect();
            numbers?.try_into().ok()
        })
    }

    pub(super) fn flag(&self) -> Result<bool> {
        self.read(Some(false), "true or false", Value::as_bool)
    }

    pub(super) fn text(&self, default: Option<&'a str>) -> Result<&'a str> {
        self.read(default, "a string", Value::as_str)
    }

    pub(super) fn name(&self) -> Option<&'a str> {
        self.value["name"].as_str()
    }

    pub(super) fn invalid(&self, expected: impl Display) -> GltfError {
        match self.value {
            Value::Null => self.holds(expected, "nothing"),
            value => self.holds(expected, format_args!("{:.80}", value.to_string())),
        }
    }

    /// An error about the data that this value stands for.
    pub(super) fn holds(&self, expected: impl Display, found: impl Display) -> GltfError {
        GltfError::Invalid {
            path: self.path.clone(),
            expected: expected.to_string(),
            found: found.to_string(),
        }
    }

    pub(super) fn undecodable(&self, reason: impl Display) -> GltfError {
        GltfError::Decode { path: self.path.clone(), reason: reason.to_string() }
    }

    fn read<T>(
        &self,
        default: Option<T>,
        expected: impl Display,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T> {
        let value = if self.exists() { convert(self.value) } else { default };
        value.ok_or_else(|| self.invalid(expected))
    }
}

fn finite(value: &Value) -> Option<f32> {
    value.as_f64().map(|x| x as f32).filter(|x| x.is_finite())
}
