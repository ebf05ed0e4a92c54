//! What the mesh layer refuses.

use becalm_instancing::{DuplicateKey, NoRoom, StaleHandle, TextureLayer};
use becalm_picking::IdError;

use super::style::ModelId;
use crate::{MirrorError, TargetError};

/// Why a call to a [`MeshLayer`](crate::MeshLayer) failed. The call has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum MeshError {
    /// The device has too few storage buffers. WebGL2 has none.
    #[error("meshes need {needed} storage buffers in the vertex stage, and the device has {limit}")]
    StorageBuffers { needed: u32, limit: u32 },
    /// The device lacks something other than storage buffers. The text is wgpu's error.
    #[error("the device cannot draw meshes: {0}")]
    Unsupported(String),
    /// The layer cannot draw into the host's pass.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The source does not fit in an id.
    #[error(transparent)]
    Id(#[from] IdError),
    /// A model's vertices or indices do not fit in one buffer.
    #[error("the model needs a buffer of {bytes} bytes, and the limit is {limit}")]
    ModelTooLarge { bytes: u64, limit: u64 },
    /// A texture is larger than the device allows.
    #[error("a texture of {width}x{height} is over the device's limit of {limit} a side")]
    TextureTooLarge { width: u32, height: u32, limit: u32 },
    /// The layer holds as many models as it can.
    #[error("the layer already has {limit} models, which is the most that it can hold")]
    TooManyModels { limit: u32 },
    /// The layer holds as many textures for instances as it can.
    #[error(
        "the layer already has {limit} textures for instances, which is the most that it can hold"
    )]
    TooManyTextures { limit: u32 },
    /// The instances would not fit in the device's storage buffers, or in an id.
    #[error("{count} instances are more than the {limit} that the device and the id layout allow")]
    TooManyInstances { count: usize, limit: usize },
    /// Memory for the instances could not be allocated.
    #[error(transparent)]
    Room(#[from] NoRoom),
    /// The model was removed, or is another layer's.
    #[error("{0:?} is not in this layer")]
    UnknownModel(ModelId),
    /// The texture was removed, or was never added.
    #[error("{0:?} is not in this layer")]
    UnknownTexture(TextureLayer),
    /// The instance was removed or moved, or is another layer's.
    #[error(transparent)]
    Handle(#[from] StaleHandle),
    /// A list has a key twice.
    #[error(transparent)]
    Key(#[from] DuplicateKey),
    /// The camera's matrix, given here by columns, holds an infinity or a NaN.
    #[error("the camera matrix {0:?} is not finite")]
    Camera([f32; 16]),
    /// The attributes could not be uploaded.
    #[error(transparent)]
    Mirror(#[from] MirrorError),
}
