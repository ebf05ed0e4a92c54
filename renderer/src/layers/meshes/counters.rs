//! What preparing frames cost.

use std::ops::AddAssign;

use becalm_instancing::Counters;

/// The work of [`MeshLayer::prepare`](crate::MeshLayer::prepare), as it was issued to wgpu. Sum
/// them with `+=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshCounters {
    /// Uploads of instance attributes.
    pub attributes: Counters,
    /// What `attributes.bytes_uploaded` would be if every attribute were uploaded whole.
    pub full_upload_bytes: u64,
    /// Bytes uploaded for the camera and the list of instances to draw.
    pub view_bytes_uploaded: u64,
    /// Buffer writes for those.
    pub view_upload_calls: u64,
    /// Instances in the frame.
    pub instances_drawn: u64,
    /// Instances that were left out because they are out of view, fully transparent, or have a matrix that is
    /// not finite or collapses them.
    pub instances_culled: u64,
    /// Instances that culling had to look at again.
    pub instances_tested: u64,
    /// Translucent instances that had to be put in order again.
    pub instances_sorted: u64,
}

impl AddAssign for MeshCounters {
    fn add_assign(&mut self, other: Self) {
        self.attributes += other.attributes;
        self.full_upload_bytes += other.full_upload_bytes;
        self.view_bytes_uploaded += other.view_bytes_uploaded;
        self.view_upload_calls += other.view_upload_calls;
        self.instances_drawn += other.instances_drawn;
        self.instances_culled += other.instances_culled;
        self.instances_tested += other.instances_tested;
        self.instances_sorted += other.instances_sorted;
    }
}
