//! Where a file's bytes are: the binary container, URIs, buffers and their views.

use std::collections::{HashMap, hash_map::Entry};

use ::gltf::{buffer, json::Value};

use super::{Fetch, GltfError, json::Json};

/// Returns the JSON, and the binary chunk if there is one.
pub(super) fn open(bytes: &[u8]) -> Result<(Value, Option<&[u8]>), GltfError> {
    let (text, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    // Some exporters pad the chunk with zeros instead of spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    match ::gltf::json::deserialize::from_slice(&text[..end]) {
        Ok(json) => Ok((json, binary)),
        Err(error) => Err(GltfError::NotGltf { reason: error.to_string() }),
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), GltfError> {
    let word = |bytes: &[u8], at: usize| {
        u64::from(u32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[at + i])))
    };
    let header = slice(bytes, 0, 12, "the header")?;
    if word(header, 4) != 2 {
        let reason = format!("the container has version {}", word(header, 4));
        return Err(GltfError::NotGltf { reason });
    }
    let bytes = slice(bytes, 0, word(header, 8), "the file")?;
    let chunk = |at: u64| -> Result<_, GltfError> {
        let header = slice(bytes, at, 8, "a chunk's header")?;
        Ok((&header[4..], slice(bytes, at + 8, word(header, 0), "a chunk")?))
    };
    let (b"JSON", text) = chunk(12)? else {
        return Err(GltfError::NotGltf { reason: "the first chunk is not JSON".into() });
    };
    let next = 20 + text.len() as u64;
    // Chunks of other kinds must be ignored.
    let second = (next < bytes.len() as u64).then(|| chunk(next)).transpose()?;
    Ok((text, second.filter(|(kind, _)| kind == b"BIN\0").map(|(_, data)| data)))
}

/// The `len` bytes at `offset` that `path` claims.
pub(super) fn slice<'a>(
    bytes: &'a [u8],
    offset: u64,
    len: u64,
    path: &str,
) -> Result<&'a [u8], GltfError> {
    let (needed, available) = (offset + len, bytes.len() as u64);
    if needed > available {
        return Err(GltfError::Truncated { path: path.into(), needed, available });
    }
    Ok(&bytes[offset as usize..needed as usize])
}

/// The bytes behind URIs, each read once.
pub(super) struct Resources<'a>(HashMap<&'a str, Vec<u8>>);

impl<'a> Resources<'a> {
    /// Reads the `uri` of each owner that has one.
    pub(super) fn read(
        owners: impl Iterator<Item = Json<'a>>,
        fetch: Fetch,
    ) -> Result<Self, GltfError> {
        let mut resources = HashMap::new();
        for json in owners.filter_map(|owner| owner.get("uri").present()) {
            let uri = json.text(None)?;
            if let Entry::Vacant(entry) = resources.entry(uri) {
                entry.insert(if uri.starts_with("data:") {
                    decode_data(uri, &json)?
                } else {
                    let uri = unescape(uri);
                    fetch(&uri).map_err(|error| GltfError::Fetch { uri, error })?
                });
            }
        }
        Ok(Self(resources))
    }

    /// What was read for this owner.
    pub(super) fn of(&self, owner: &Json) -> Option<&[u8]> {
        self.0.get(owner.get("uri").text(None).ok()?).map(Vec::as_slice)
    }
}

fn decode_data(uri: &str, json: &Json) -> Result<Vec<u8>, GltfError> {
    let (_, digits) = uri.split_once(";base64,").ok_or_else(|| json.invalid("base64 data"))?;
    // Without a base folder this opens no file.
    let buffer::Data(mut bytes) = buffer::Data::from_source(buffer::Source::Uri(uri), None)
        .map_err(|error| json.undecodable(error))?;
    // It pads the bytes, which would hide a small truncation.
    let digits = digits.trim_end_matches('=').len();
    bytes.truncate(digits - digits.div_ceil(4));
    Ok(bytes)
}

/// Decodes `%20` and its like. What is no valid escape was probably meant literally.
fn unescape(uri: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = uri.as_bytes();
    while let [first, tail @ ..] = rest {
        let digit = |i: usize| char::from(*tail.get(i)?).to_digit(16);
        let (byte, skip) = match (first, digit(0), digit(1)) {
            (b'%', Some(high), Some(low)) => ((high * 16 + low) as u8, 2),
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &tail[skip..];
    }
    String::from_utf8(bytes).unwrap_or_else(|_| uri.into())
}

/// Each buffer's bytes, if the file gives any.
pub(super) struct Buffers<'a>(Vec<Option<&'a [u8]>>);

impl<'a> Buffers<'a> {
    pub(super) fn new(
        root: &Json,
        resources: &'a Resources,
        mut binary: Option<&'a [u8]>,
    ) -> Result<Self, GltfError> {
        let buffers = root.get("buffers").items()?.map(|buffer| {
            let len = buffer.get("byteLength").integer(None)?;
            // Only the first buffer can be the binary chunk.
            let bytes = resources.of(&buffer).or(binary.take());
            bytes.map(|bytes| slice(bytes, 0, len.into(), &buffer.path)).transpose()
        });
        buffers.collect::<Result<_, _>>().map(Self)
    }

    /// The bytes of an element of `bufferViews`.
    pub(super) fn view(&self, view: &Json) -> Result<&'a [u8], GltfError> {
        let (index, buffer) = view.get("buffer").follow("buffers")?;
        let bytes =
            self.0[index].ok_or_else(|| buffer.get("uri").invalid("a URI, or a binary chunk"))?;
        let offset = view.get("byteOffset").integer(Some(0))?;
        slice(bytes, offset.into(), view.get("byteLength").integer(None)?.into(), &view.path)
    }
}
