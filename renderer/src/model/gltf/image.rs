//! PNG and JPEG images: all are measured before any is decoded.

use std::collections::BTreeMap;

use ::gltf::{Document, buffer, image};

use super::file::{Buffers, Resources};
use super::{Fetch, GltfError, json::Json, limit::Limit};
use crate::Texture;

/// Deflate expands at most 1,032 times, into texels of one bit. JPEG expands less.
const MAX_TEXELS_PER_BYTE: u64 = 1032 * 8;

/// Decodes these elements of `images`, keeping their keys.
pub(super) fn load(
    images: &BTreeMap<usize, Json>,
    buffers: &Buffers,
    fetch: Fetch,
) -> Result<BTreeMap<usize, Texture>, GltfError> {
    let resources = Resources::read(images.values().cloned(), fetch)?;
    let mut total = 0;
    let mut measured = Vec::new();
    for (&index, json) in images {
        let bytes = match resources.of(json) {
            Some(bytes) => bytes,
            None => buffers.view(&json.get("bufferView").follow("bufferViews")?.1)?,
        };
        // The bytes decide the format, since files often state the wrong one.
        let (mime_type, [width, height]) = (png_size(bytes).map(|size| ("image/png", size)))
            .or_else(|| Some(("image/jpeg", jpeg_size(bytes)?)))
            .ok_or_else(|| json.undecodable("it has no PNG or JPEG header"))?;
        Limit::TEXTURE_SIDE.check(width.max(height).into())?;
        let texels = u64::from(width) * u64::from(height);
        if texels > bytes.len() as u64 * MAX_TEXELS_PER_BYTE {
            let len = bytes.len();
            return Err(json.undecodable(format_args!("{len} bytes cannot hold {width}x{height}")));
        }
        Limit::TEXELS.add(&mut total, texels)?;
        measured.push((index, json, bytes, mime_type));
    }
    let decoded = measured.into_iter().map(|(index, json, bytes, mime_type)| {
        let image = decode(bytes, mime_type).map_err(|error| json.undecodable(error))?;
        let texture = Texture::new(image.width, image.height, rgba(image));
        Ok((index, texture.map_err(|error| json.undecodable(error))?))
    });
    decoded.collect()
}

fn png_size(bytes: &[u8]) -> Option<[u32; 2]> {
    let rest = bytes.strip_prefix(b"\x89PNG\r\n\x1A\n\0\0\0\x0DIHDR")?;
    Some(rest.as_chunks().0.first_chunk()?.map(u32::from_be_bytes))
}

fn jpeg_size(bytes: &[u8]) -> Option<[u32; 2]> {
    let mut rest = bytes.strip_prefix(b"\xFF\xD8")?;
    loop {
        rest = match *rest {
            // The start of a baseline, extended or progressive frame.
            [0xFF, 0xC0..=0xC2, _, _, _, h0, h1, w0, w1, ..] => {
                return Some([[w0, w1], [h0, h1]].map(|side| u16::from_be_bytes(side).into()));
            }
            // Any other segment. It may hold a thumbnail, with a frame of its own.
            [0xFF, 0x01..=0xFE, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => rest.get(1..)?,
        };
    }
}

/// The `gltf` crate decodes from memory only through a buffer view, so this makes one.
fn decode(bytes: &[u8], mime_type: &str) -> Result<image::Data, ::gltf::Error> {
    let len = bytes.len();
    let root = ::gltf::json::deserialize::from_str(&format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"byteLength": {len}}}],
            "bufferViews": [{{"buffer": 0, "byteLength": {len}}}]}}"#
    ))?;
    let document = Document::from_json_without_validation(root);
    let view = document.views().next().expect("the document above has a view");
    let source = image::Source::View { view, mime_type };
    image::Data::from_source(source, None, &[buffer::Data(bytes.to_vec())])
}

fn rgba(image: image::Data) -> Vec<u8> {
    use image::Format::*;
    let (channels, size) = match image.format {
        R8G8B8A8 => return image.pixels,
        R8 => (1, 1),
        R8G8 => (2, 1),
        R8G8B8 => (3, 1),
        R16 => (1, 2),
        R16G16 => (2, 2),
        R16G16B16 => (3, 2),
        R16G16B16A16 => (4, 2),
        // Neither PNG nor JPEG has these, and an empty texture is refused.
        R32G32B32FLOAT | R32G32B32A32FLOAT => return Vec::new(),
    };
    let texels = image.pixels.chunks_exact(channels * size).map(|texel| {
        let channel = |i: usize| match size {
            1 => texel[i],
            _ => {
                ((u32::from(u16::from_ne_bytes([texel[2 * i], texel[2 * i + 1]])) + 128) / 257)
                    as u8
            }
        };
        let alpha = if channels % 2 == 0 { channel(channels - 1) } else { u8::MAX };
        let [r, g, b] = if channels < 3 { [0; 3] } else { [0, 1, 2] }.map(channel);
        [r, g, b, alpha]
    });
    texels.collect::<Vec<_>>().into_flattened()
}
