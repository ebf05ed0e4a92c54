//! The cost model that chooses between plans.

/// The bytes of the index that a scatter sends with each block.
pub(crate) const INDEX_SIZE: usize = size_of::<u32>();
/// From this many changes on, ranges may send at most [`MOST_WASTE`] times their bytes.
const MANY_CHANGES: usize = 128;
const MOST_WASTE: u128 = 200;

/// What each way of uploading costs, in units of one byte sent by a plain buffer write.
///
/// The costs decide only how a column is sent, never what the mirror ends up holding.
/// One rule stands above them, so that traffic stays in proportion to many sparse changes of a
/// small attribute too: 128 changes or more are scattered, where that is possible, if ranges
/// would send over 200 times their bytes.
///
/// The defaults were fitted to wgpu on a discrete GPU.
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
        Self { write: 40 << 10, scatter: Some(288 << 10), scatter_byte: 4 }
    }
}

/// The two ways to send the changes of one array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ways {
    /// As a scatter: this many blocks, of this many bytes each.
    pub(crate) blocks: usize,
    pub(crate) block_size: usize,
    /// As ranges: this many writes, of this many bytes in all.
    pub(crate) writes: usize,
    pub(crate) written_bytes: usize,
}

impl Costs {
    pub(crate) fn prefer_scatter(&self, ways: Ways) -> bool {
        let Some(overhead) = self.scatter else { return false };
        // No product of a count and a cost overflows this.
        let wide = |count: usize| count as u128;
        let changed_bytes = wide(ways.blocks) * wide(ways.block_size);
        let packet_bytes = changed_bytes + wide(ways.blocks) * wide(INDEX_SIZE);
        let scatter = u128::from(overhead) + packet_bytes * u128::from(self.scatter_byte);
        let writes = wide(ways.writes) * u128::from(self.write) + wide(ways.written_bytes);
        let is_wasteful =
            ways.blocks >= MANY_CHANGES && wide(ways.written_bytes) > MOST_WASTE * changed_bytes;
        scatter < writes || is_wasteful
    }
}
