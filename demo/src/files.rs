//! Reads a file as a catalogue or as glTF models.

use std::{io::Read, path::Path};

use becalm_renderer::{GltfModel, Point, load_gltf};

use crate::{
    Result,
    catalogue::{self, Names},
    say,
};

const MAX_BYTES: u64 = 4 << 30;

pub(crate) enum File {
    Catalogue(Vec<Point>, Names),
    Models(Vec<GltfModel>),
}

/// Tells the terminal what was left out. `progress` is told the fraction done.
pub(crate) fn read(path: &Path, progress: &dyn Fn(f32)) -> Result<File> {
    progress(0.0);
    let bytes = bytes(path)?;
    let note = |note: &dyn std::fmt::Display| say(&format!("{}: {note}", path.display()));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "glb" || extension == "gltf" || bytes.starts_with(b"glTF") {
        let fetch = |uri: &str| {
            let path = path.parent().unwrap_or(path).join(uri);
            // The model chose this path, and a pipe or a device might never end.
            if path.metadata()?.is_file() {
                self::bytes(&path)
            } else {
                Err(std::io::Error::other("not a plain file"))
            }
        };
        let scene = load_gltf(&bytes, fetch)?;
        scene.notes.iter().for_each(|line| note(line));
        return Ok(File::Models(scene.models));
    }
    let catalogue = catalogue::read(&bytes, progress)?;
    catalogue.notes.iter().for_each(|line| note(line));
    Ok(File::Catalogue(catalogue.points, catalogue.names))
}

fn bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let (stated, mut bytes) = (file.metadata()?.len(), Vec::new());
    if stated <= MAX_BYTES {
        bytes.try_reserve_exact(stated as usize)?;
        // A pipe states no length.
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if stated.max(bytes.len() as u64) > MAX_BYTES {
        return Err(std::io::Error::other(format!(
            "the file is over the limit of {} GiB",
            MAX_BYTES >> 30
        )));
    }
    Ok(bytes)
}
