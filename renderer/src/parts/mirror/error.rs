/// Why a [`Mirror`](crate::Mirror) could not be made, or an upload was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MirrorError {
    /// A mirror cannot have these usages, or not on this device.
    #[error("a mirror on this device cannot have the usages {unsupported:?}")]
    Usages {
        /// The usages that were refused.
        unsupported: wgpu::BufferUsages,
    },
    /// The widest attribute would exceed the device's limit on a buffer or a storage binding, or
    /// the buffer given to an [`Uploader`](crate::Uploader) is too small.
    #[error("{slots} instance slots do not fit the device's buffers, which hold {max_slots}")]
    TooManySlots {
        /// The slots that were asked for.
        slots: u32,
        /// The most that fit.
        max_slots: u32,
    },
    /// The buffer given to an [`Uploader`](crate::Uploader) lacks the usage `COPY_DST`.
    #[error("the buffer cannot be written: create it with the uploader's usages")]
    NotWritable,
    /// Memory was refused for a [`SliceMirror`](crate::SliceMirror)'s copy of its slice.
    #[error(transparent)]
    Room(#[from] becalm_instancing::NoRoom),
}
