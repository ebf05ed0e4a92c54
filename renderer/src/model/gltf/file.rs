//! Where a file's bytes are: the binary container, URIs, buffers and their views.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{GltfError, error::Result, json::Json};

/// The host's way to read an external file.
pub(super) type Fetch<'a> = &'a mut dyn FnMut(&str) -> std::io::Result<Vec<u8>>;

/// Returns the JSON, and the binary chunk if there is one.
pub(super) fn open(bytes: &[u8]) -> Result<(Value, Option<&[u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
    // Some exporters pad the chunk with zeros instead of spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let json = serde_json::from_slice(&text[..end]);
    Ok((json.map_err(|error| GltfError::NotGltf { reason: error.to_string() })?, binary))
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |bytes: &[u8], index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
    let header = slice(bytes, 0, 12, "the header")?;
    if word(header, 1) != 2 {
        let reason = format!("the container has version {}", word(header, 1));
        return Err(GltfError::NotGltf { reason });
    }
    let bytes = slice(bytes, 0, word(header, 2).into(), "the file")?;
    let chunk = |at: u64| -> Result<_> {
        let header = slice(bytes, at, 8, "a chunk's header")?;
        Ok((&header[4..], slice(bytes, at + 8, word(header, 0).into(), "a chunk")?))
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
pub(super) fn slice<'a>(bytes: &'a [u8], offset: u64, len: u64, path: &str) -> Result<&'a [u8]> {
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
    pub(super) fn read(owners: impl Iterator<Item = Json<'a>>, fetch: Fetch) -> Result<Self> {
        let mut resources = HashMap::new();
        for json in owners.filter_map(|owner| owner.get("uri").present()) {
            let uri = json.text(None)?;
            if !resources.contains_key(uri) {
                resources.insert(uri, resolve(uri, &json, fetch)?);
            }
        }
        Ok(Self(resources))
    }

    /// What was read for this owner.
    pub(super) fn of(&self, owner: &Json) -> Option<&[u8]> {
        self.0.get(owner.get("uri").text(None).ok()?).map(Vec::as_slice)
    }
}

fn resolve(uri: &str, json: &Json, fetch: Fetch) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        let (_, digits) = uri.split_once(";base64,").ok_or_else(|| json.invalid("base64 data"))?;
        return STANDARD_PAD_INDIFFERENT.decode(digits).map_err(|error| json.undecodable(error));
    }
    // Escapes that make no text were probably meant literally.
    let uri = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into()).into_owned();
    fetch(&uri).map_err(|error| GltfError::Fetch { uri, error })
}

/// Each buffer's bytes, if the file gives any.
#[derive(Default)]
pub(super) struct FileBuffers<'a>(Vec<Option<&'a [u8]>>);

impl<'a> FileBuffers<'a> {
    pub(super) fn new(
        root: &Json,
        resources: &'a Resources,
        mut binary: Option<&'a [u8]>,
    ) -> Result<Self> {
        let buffers = root.get("buffers").items()?.map(|buffer| {
            let len = buffer.get("byteLength").integer(None)?;
            // Only the first buffer can be the binary chunk.
            let bytes = resources.of(&buffer).or(binary.take());
            bytes.map(|bytes| slice(bytes, 0, len.into(), &buffer.path)).transpose()
        });
        buffers.collect::<Result<_>>().map(Self)
    }

    /// The bytes of an element of `bufferViews`.
    pub(super) fn view(&self, view: &Json) -> Result<&'a [u8]> {
        let (index, buffer) = view.get("buffer").follow("buffers")?;
        let bytes =
            self.0[index].ok_or_else(|| buffer.get("uri").invalid("a URI, or a binary chunk"))?;
        let offset = view.get("byteOffset").integer(Some(0))?;
        slice(bytes, offset.into(), view.get("byteLength").integer(None)?.into(), &view.path)
    }
}
