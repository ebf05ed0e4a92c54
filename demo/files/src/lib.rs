#![doc = include_str!("../README.md")]

mod catalogue;
mod error;
mod format;
mod ply;
mod shading;
mod spread;
mod table;

use std::{fs::File, io::Read, path::Path};

pub use self::catalogue::{Appearance, Catalogue, Form, Names};
pub use self::error::{Error, MAX_BYTES, MAX_ROWS, NoRows};
use self::format::Format;
pub use self::{spread::Spread, table::RoleChoice};

/// What a file turned out to hold.
#[derive(Debug)]
pub enum Contents {
    /// The points of a table or of a PLY file.
    Points(Catalogue),
    /// A glTF model, which is left for the renderer to read.
    Gltf,
}

/// Decides a file's format, and reads its points.
///
/// Only the extension of `name` is used. `choices` say what a table's columns mean, and `progress` is
/// told the fraction that is done.
///
/// # Errors
///
/// If the file has another format, holds no point, or could be misread. The error names the cause.
pub fn read(
    name: &Path,
    bytes: &[u8],
    choices: &[RoleChoice],
    progress: &dyn Fn(f32),
) -> Result<Contents, Error> {
    Ok(match Format::of(name, bytes)? {
        Format::Table => Contents::Points(table::read(bytes, choices, progress)?),
        Format::Ply => {
            let mut catalogue = ply::read(bytes, progress)?;
            if !choices.is_empty() {
                catalogue.notes.push("Ignored --column, which applies only to tables".into());
            }
            Contents::Points(catalogue)
        }
        Format::Gltf => Contents::Gltf,
    })
}

/// The bytes of a file or a pipe.
///
/// # Errors
///
/// If it cannot be read, or is longer than [`MAX_BYTES`].
pub fn load(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path)?;
    let stated = file.metadata()?.len();
    if stated > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(stated as usize).map_err(std::io::Error::from)?;
    // A pipe states no length.
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(Error::TooLarge) } else { Ok(bytes) }
}
