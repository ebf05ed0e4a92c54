//! What the loader tells its caller.

use std::{fmt, io};

use crate::ModelError;

pub(super) type Result<T, E = GltfError> = std::result::Result<T, E>;

/// Why a glTF file was refused. A `path` is a place in its JSON, such as `accessors[2].count`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum GltfError {
    /// The file is neither JSON nor a binary glTF 2 that holds JSON.
    #[error("not a glTF 2 file: {reason}")]
    NotGltf { reason: String },
    /// There are fewer bytes than the file claims.
    #[error("{path} needs {needed} bytes, but there are only {available}")]
    Truncated { path: String, needed: u64, available: u64 },
    /// A value is missing, of the wrong type or out of range.
    #[error("{path}: expected {expected}, found {found}")]
    Invalid { path: String, expected: String, found: String },
    /// The hierarchy has a cycle.
    #[error("nodes[{node}] is its own ancestor: the hierarchy has a cycle")]
    NodeCycle { node: usize },
    /// The file cannot be shown without an extension that the loader lacks.
    #[error("the file requires the extension {}, which is not supported", explained(name))]
    UnsupportedExtension { name: String },
    /// The file exceeds a limit of [`load_gltf`](super::load_gltf).
    #[error("{what}: {count} is above the limit of {limit}")]
    TooLarge { what: &'static str, count: u64, limit: u64 },
    /// The host could not supply an external file.
    #[error("cannot read `{uri}`: {error}")]
    Fetch { uri: String, error: io::Error },
    /// An image or a data URI is damaged, or in another format.
    #[error("cannot decode {path}: {reason}")]
    Decode { path: String, reason: String },
    /// A primitive holds numbers that cannot be drawn.
    #[error("{path}: {error}")]
    Model { path: String, error: ModelError },
    /// There is nothing to draw.
    #[error("the scene has no triangles")]
    Empty,
    /// There are only points or lines, which are not drawn.
    #[error("the scene has no triangles, only {kind} primitives, which are not supported")]
    NotTriangles { kind: &'static str },
}

/// An extension's name, with the format that people know it by where the name does not say it.
pub(super) fn explained(name: &str) -> String {
    if name == "KHR_texture_basisu" { format!("{name} (KTX2 textures)") } else { name.into() }
}

/// Something in a glTF file that is not shown as it intends.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GltfNote {
    /// Animations are not played.
    Animation,
    /// Skinned meshes are fixed in their rest pose.
    Skin,
    /// Morph targets are fixed at their default weights.
    MorphTargets,
    /// Primitives of points or lines, or without positions, are left out.
    NotTriangles,
    /// Materials with an emissive texture do not glow, since the factor alone would light all of them.
    EmissiveTexture,
    /// This custom attribute of instances is ignored.
    InstanceAttribute(String),
    /// This extension is ignored. It is optional, or changes neither shapes nor colours.
    Extension(String),
    /// Colours or textures need this extension or image format, and are shown without it.
    /// Only [`load_gltf_lenient`](super::load_gltf_lenient) gives this note.
    Looks(String),
}

impl fmt::Display for GltfNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Animation => f.write_str("animation is ignored"),
            Self::Skin => f.write_str("skinned meshes are shown in their rest pose"),
            Self::MorphTargets => f.write_str("morph targets are shown at their default weights"),
            Self::NotTriangles => f.write_str("primitives that are not triangles are left out"),
            Self::EmissiveTexture => f.write_str("materials with an emissive texture do not glow"),
            Self::InstanceAttribute(name) => write!(f, "the instance attribute {name} is ignored"),
            Self::Extension(name) => write!(f, "the extension {name} is ignored"),
            Self::Looks(name) => write!(f, "colours or textures that need {name} are left out"),
        }
    }
}
