//! Where a file's bytes are: the binary container, URIs, buffers and their views.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{GltfError, error::Result, json::Json};

/// The host's way to read an external file.
pub(super) type Fetch<'a> = &'a mut dyn FnMut(&str) -> std::io::Result<Vec<u8>>;

/// A binary file starts with three words: `glTF`, its version and its length.
const HEADER_BYTES: u64 = 12;
/// Each chunk starts with two: its length and its kind.
const CHUNK_HEADER_BYTES: u64 = 8;

/// What a `.glb` holds. A `.gltf` is only the text.
pub(super) struct Container<'a> {
    text: &'a [u8],
    pub(super) binary: Option<&'a [u8]>,
}

struct Chunk<'a> {
    kind: &'a [u8],
    data: &'a [u8],
}

impl<'a> Container<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(b"glTF") {
            return Ok(Self { text: bytes, binary: None });
        }
        let header = slice(bytes, 0, HEADER_BYTES, "the header")?;
        let version = word(header, 1);
        let length = word(header, 2);
        if version != 2 {
            let reason = format!("the container has version {version}");
            return Err(GltfError::NotGltf { reason });
        }
        let bytes = slice(bytes, 0, length.into(), "the file")?;
        let Chunk { kind: b"JSON", data: text } = chunk_at(bytes, HEADER_BYTES)? else {
            return Err(GltfError::NotGltf { reason: "the first chunk is not JSON".into() });
        };
        let next = HEADER_BYTES + CHUNK_HEADER_BYTES + text.len() as u64;
        if next == bytes.len() as u64 {
            return Ok(Self { text, binary: None });
        }
        // Chunks of other kinds must be ignored.
        let second = chunk_at(bytes, next)?;
        Ok(Self { text, binary: (second.kind == b"BIN\0").then_some(second.data) })
    }

    pub(super) fn json(&self) -> Result<Value> {
        let text = self.text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(self.text);
        // Some exporters pad the chunk with zeros instead of spaces.
        let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let json = serde_json::from_slice(&text[..end]);
        json.map_err(|error| GltfError::NotGltf { reason: error.to_string() })
    }
}

fn chunk_at(bytes: &[u8], offset: u64) -> Result<Chunk<'_>> {
    let header = slice(bytes, offset, CHUNK_HEADER_BYTES, "a chunk's header")?;
    let length = word(header, 0);
    let data = slice(bytes, offset + CHUNK_HEADER_BYTES, length.into(), "a chunk")?;
    Ok(Chunk { kind: &header[size_of_val(&length)..], data })
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

/// The `len` bytes at `offset` that `path` claims.
pub(super) fn slice<'a>(bytes: &'a [u8], offset: u64, len: u64, path: &str) -> Result<&'a [u8]> {
    let needed = offset + len;
    let available = bytes.len() as u64;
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
        let buffer = view.get("buffer").follow("buffers")?;
        let Some(bytes) = self.0[buffer.index] else {
            return Err(buffer.json.get("uri").invalid("a URI, or a binary chunk"));
        };
        let offset = view.get("byteOffset").integer(Some(0))?;
        let len = view.get("byteLength").integer(None)?;
        slice(bytes, offset.into(), len.into(), &view.path)
    }
}
