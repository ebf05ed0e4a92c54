//! Why plain data cannot be drawn.

/// Why a model, a primitive or a texture was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum ModelError {
    /// There is nothing to draw.
    #[error("there are no triangles")]
    Empty,
    /// The indices do not come in threes, or number 2³² or more.
    #[error("{count} indices: the count must be a multiple of 3, and below 2^32")]
    IndexCount { count: usize },
    /// An index names no vertex.
    #[error("index {index} is out of range for {vertices} vertices")]
    IndexOutOfRange { index: u32, vertices: usize },
    /// A vertex holds an infinity or a NaN.
    #[error("vertex {index} holds {value}")]
    VertexNotFinite { index: usize, value: f32 },
    /// A material holds an infinity or a NaN.
    #[error("the material's {field} holds {value}")]
    MaterialNotFinite { field: &'static str, value: f32 },
    /// A texture is empty, or has the wrong number of bytes.
    #[error("{bytes} bytes do not make an RGBA texture of {width}x{height}, or a side is 0")]
    TextureSize { width: u32, height: u32, bytes: usize },
}
