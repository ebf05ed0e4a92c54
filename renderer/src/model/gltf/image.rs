//! PNG and JPEG images: all are measured before any is decoded.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use image::{ImageFormat, ImageReader};

use super::file::{Fetch, FileBuffers, Resources};
use super::{GltfNote, error::Result, json::Json, limit::Limit};
use crate::Texture;

/// Deflate expands at most 1,032 times, into texels of one bit. JPEG expands less.
const MAX_TEXELS_PER_BYTE: u64 = 1032 * 8;

/// What to do with a file whose materials or textures need something that the loader lacks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UnsupportedLooks {
    Refuse,
    LeaveOut,
}

/// Decodes these elements of `images`, keeping their keys.
pub(super) fn load(
    images: &BTreeMap<usize, Json>,
    buffers: &FileBuffers,
    fetch: Fetch,
    unsupported: UnsupportedLooks,
    notes: &mut BTreeSet<GltfNote>,
) -> Result<BTreeMap<usize, Texture>> {
    let resources = Resources::read(images.values().cloned(), fetch)?;
    let mut total = 0;
    let mut measured = Vec::new();
    for (&index, json) in images {
        let bytes = match resources.of(json) {
            Some(bytes) => bytes,
            None => buffers.view(&json.get("bufferView").follow("bufferViews")?.json)?,
        };
        let format = match format_of(bytes) {
            Ok(format) => format,
            Err(other) if unsupported == UnsupportedLooks::LeaveOut => {
                notes.insert(GltfNote::Looks(other));
                continue;
            }
            Err(other) => {
                return Err(json.undecodable(format!("it has no PNG or JPEG header, but {other}")));
            }
        };
        let reader = move || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(|why| json.undecodable(why))?;
        Limit::TEXTURE_SIDE.check(width.max(height).into())?;
        let texels = u64::from(width) * u64::from(height);
        let len = bytes.len() as u64;
        if texels > len * MAX_TEXELS_PER_BYTE {
            return Err(json.undecodable(format_args!("{len} bytes cannot hold {width}x{height}")));
        }
        Limit::TEXELS.add(&mut total, texels)?;
        measured.push((index, reader()));
    }
    let decoded = measured.into_iter().map(|(index, reader)| {
        let json = &images[&index];
        let image = reader.decode().map_err(|error| json.undecodable(error))?.into_rgba8();
        let texture = Texture::new(image.width(), image.height(), image.into_raw());
        Ok((index, texture.map_err(|error| json.undecodable(error))?))
    });
    decoded.collect()
}

/// PNG or JPEG, or else what to call the format. The bytes decide, since files often state the
/// wrong one.
fn format_of(bytes: &[u8]) -> Result<ImageFormat, String> {
    match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Ok(format),
        Ok(other) => Err(format!("the {other:?} format")),
        Err(_) if bytes.starts_with(b"\xABKTX 20") => Err("the KTX2 format".into()),
        Err(_) => Err("an unknown format".into()),
    }
}
