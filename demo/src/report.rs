//! The report, for scripts and for people.

use becalm_renderer::glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::{escape, printable, scene::Scene};

/// What a hit names.
pub(crate) struct Found {
    /// `point` or `mesh`.
    pub(crate) kind: &'static str,
    pub(crate) index: u32,
    pub(crate) name: String,
    /// A point's centre, or the spot hit on a mesh.
    pub(crate) position: Vec3,
    /// Absolute, or NaN.
    pub(crate) magnitude: f32,
}

impl Found {
    pub(crate) fn json(&self) -> Value {
        let position = self.position.to_array().map(short);
        json!({"kind": self.kind, "index": self.index, "name": self.name, "position": position})
    }
}

/// Keeps 0.1 from being printed as 0.10000000149011612, and 640 as 640.0.
fn short(number: f32) -> Value {
    number.to_string().parse().unwrap_or_default()
}

pub(crate) fn json(adapter: &str, scene: &Scene, picks: &[(Vec2, Option<Found>)]) -> Value {
    let pick = |(at, found): &(Vec2, Option<Found>)| {
        let hit = found.as_ref().map(Found::json);
        json!({"x": short(at.x), "y": short(at.y), "hit": hit})
    };
    let uploads = scene.stats.last_frame.attributes;
    json!({
        "adapter": adapter,
        "points": scene.point_count(),
        "instances": scene.content.props.len(),
        "scene_frames": scene.stats.frames,
        "picks": picks.iter().map(pick).collect::<Value>(),
        "last_frame": {
            "bytes_uploaded": uploads.bytes_uploaded,
            "upload_calls": uploads.upload_calls,
            "attribute_uploads_skipped": uploads.attribute_uploads_skipped,
        },
    })
}

/// JSON allows some characters unescaped that a terminal acts on.
pub(crate) fn line(json: &Value) -> String {
    escape(&json.to_string(), |c| format!("\\u{:04x}", u32::from(c)))
}

pub(crate) fn text(adapter: &str, scene: &Scene, picks: &[(Vec2, Option<Found>)]) -> String {
    let uploads = scene.stats.last_frame.attributes;
    let (points, instances) = (scene.point_count(), scene.content.props.len());
    let mut lines = vec![
        format!("adapter: {adapter}"),
        format!("points: {points}, instances: {instances}, scene frames: {}", scene.stats.frames),
        format!(
            "last frame: bytes uploaded: {}, upload calls: {}, attribute uploads skipped: {}",
            uploads.bytes_uploaded, uploads.upload_calls, uploads.attribute_uploads_skipped
        ),
    ];
    lines.extend(picks.iter().map(|(at, found)| match found {
        Some(Found { kind, index, name, position, .. }) => {
            format!("pick {},{}: {} ({kind} {index}) at {position}", at.x, at.y, printable(name))
        }
        None => format!("pick {},{}: nothing", at.x, at.y),
    }));
    lines.join("\n")
}
