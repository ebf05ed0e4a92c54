//! Tells a file's format from its signature or, if it has none, from its extension.
//!
//! A table has no signature, and most text formats have rows of numbers that would pass for one. So
//! every format that we know is ruled out before a file is read as a table.

use std::path::Path;

use crate::error::{Error, Result};

/// How much of a file's start is searched for a signature.
const HEAD_BYTES: usize = 2048;

const TO_TABLE: &str = "convert it to CSV";
const TO_POINTS: &str = "convert it to PLY or CSV";
const TO_MODEL: &str = "convert it to glTF, or to PLY to see its vertices as points";

pub(crate) enum Format {
    Table,
    Ply,
    Gltf,
}

impl Format {
    pub(crate) fn of(name: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        let extension = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (format, remedy) = match signature(bytes).unwrap_or(&extension) {
            "ply" => return Ok(Self::Ply),
            "glb" | "gltf" => return Ok(Self::Gltf),
            "las" | "laz" => ("a LAS point cloud", TO_POINTS),
            "ptx" => ("a PTX point cloud", TO_POINTS),
            "e57" => ("an E57 point cloud", TO_POINTS),
            "binary pcd" => ("a binary PCD point cloud", TO_POINTS),
            "vtk" | "vtp" | "vtu" => ("a VTK file", TO_POINTS),
            "fits" => ("a FITS file", TO_TABLE),
            "vot" | "votable" => ("a VOTable", TO_TABLE),
            "parquet" => ("a Parquet file", TO_TABLE),
            "npy" | "npz" => ("a NumPy file", TO_TABLE),
            "h5" | "hdf5" => ("an HDF5 file", TO_TABLE),
            "json" | "geojson" => ("JSON", TO_TABLE),
            "xml" => ("XML", TO_TABLE),
            "xlsx" | "ods" => ("a workbook", "save its sheet as CSV"),
            "gz" => ("a gzip archive", "unpack it"),
            "obj" => ("an OBJ mesh", TO_MODEL),
            "off" => ("an OFF mesh", TO_MODEL),
            "stl" => ("an STL mesh", TO_MODEL),
            // Workbooks and NumPy's archives are zip files too, so their extensions come first.
            _ if bytes.starts_with(b"PK\x03\x04") => ("a zip archive", "unpack it"),
            _ => return Ok(Self::Table),
        };
        Err(Error::OtherFormat { format, remedy })
    }
}

/// The usual extension of the format that a file's first bytes show.
fn signature(bytes: &[u8]) -> Option<&'static str> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let head = head.trim_start_matches('\u{feff}');
    let first_line = head.split(['\n', '\r']).next().unwrap_or_default();
    // Counts may follow the keyword on its line.
    let keyword = first_line.trim_end_matches(|c: char| c.is_ascii_digit() || c.is_whitespace());
    let has_line = |start| head.lines().any(|line| line.trim_start().starts_with(start));
    let is_markup = head.starts_with('<');
    // A table's first heading might begin with one of the short signatures.
    let is_binary = head.contains('\0');
    Some(match bytes {
        [0x1f, 0x8b, ..] => "gz",
        // An old workbook. The extension .xls proves nothing, since programs give it to text too.
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "xlsx",
        _ if bytes.starts_with(b"glTF") => "glb",
        _ if bytes.starts_with(b"LASF") && is_binary => "las",
        _ if bytes.starts_with(b"PAR1") && is_binary => "parquet",
        _ if bytes.starts_with(b"ASTM-E57") => "e57",
        _ if bytes.starts_with(b"SIMPLE  =") => "fits",
        _ if bytes.starts_with(b"\x93NUMPY") => "npy",
        _ if bytes.starts_with(b"\x89HDF") => "h5",
        _ if keyword == "ply" => "ply",
        _ if matches!(keyword, "OFF" | "COFF" | "NOFF" | "CNOFF") => "off",
        _ if head.starts_with("solid") && has_line("facet normal") => "stl",
        _ if has_line("FIELDS ") && has_line("DATA binary") => "binary pcd",
        _ if head.starts_with("# vtk DataFile") => "vtk",
        _ if is_markup && head.contains("<VTKFile") => "vtk",
        _ if is_markup && head.contains("<VOTABLE") => "vot",
        _ if head.starts_with("<?xml") => "xml",
        _ => return None,
    })
}
