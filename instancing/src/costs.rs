//! The cost model that chooses between plans.

/// What each way of uploading costs, in units of one byte sent by a plain buffer write.
///
/// The costs decide only how a column is sent, never what the mirror ends up holding.
/// The defaults were fitted to wgpu on a software adapter.
///
/// ```
/// let mut costs = becalm_instancing::Costs::default();
/// costs.scatter = None; // This host has no compute shaders.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// The overhead of one buffer write. Ranges at most this many bytes apart are merged.
    pub write: u32,
    /// The overhead of one scatter, or `None` if the host cannot scatter.
    pub scatter: Option<u32>,
    /// The cost of each byte that a scatter sends, indices included.
    pub scatter_byte: u32,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            write: 12 << 10,
            scatter: Some(128 << 10),
            scatter_byte: 8,
        }
    }
}

impl Costs {
    pub(crate) fn of_writes(&self, calls: u64, bytes: u64) -> u64 {
        calls
            .saturating_mul(self.write.into())
            .saturating_add(bytes)
    }

    pub(crate) fn of_scatter(&self, bytes: u64) -> Option<u64> {
        let transfer = bytes.saturating_mul(self.scatter_byte.into());
        Some(transfer.saturating_add(self.scatter?.into()))
    }
}
