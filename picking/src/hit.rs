//! What a pick finds, and how a source takes part in it.

use glam::Vec3;

use crate::{PickId, Source};

/// What a texel of the id image names. Ordered by source, then index, then tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Object {
    /// The group that it belongs to.
    pub source: Source,
    /// Its number within the source.
    pub index: u32,
    /// A number that the id shader chooses, such as a slot's generation, so that a reused index is
    /// another object.
    pub tag: u32,
    /// The source and index, packed.
    pub id: PickId,
}

/// An object at or near the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What was hit.
    pub object: Object,
    /// The world position of the surface at the centre of the pixel that was hit. On a point, that
    /// is a spot on its disc as the id pass drew it, not its centre.
    pub position: Vec3,
    /// Physical pixels from the pointer's pixel to that one: 0 unless the pick has a radius.
    pub distance_px: f32,
    /// The depth of that pixel, from 0 to 1.
    pub depth: f32,
    /// The texel's fourth word, which the id shader chooses, such as a triangle's number. It is not part of
    /// the object's identity, so a change in it causes no event. For points it is
    /// [reserved](crate::Padding::new).
    pub detail: u32,
}

/// How a source takes part in picks. The default is pickable, with priority 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// It can be hit.
    Pickable {
        /// Among the pixels within the pick's radius, the highest priority wins, and then the pixel nearest
        /// to the pointer. A high priority does not make a hidden object pickable.
        priority: i32,
    },
    /// It hides what is behind it, and is never hit.
    Occluder,
    /// Picks see through it.
    Ignored,
}

impl Default for Mode {
    fn default() -> Self {
        Self::Pickable { priority: 0 }
    }
}

impl Mode {
    /// Its priority, if it can be hit.
    pub const fn priority(self) -> Option<i32> {
        match self {
            Self::Pickable { priority } => Some(priority),
            Self::Occluder | Self::Ignored => None,
        }
    }
}
