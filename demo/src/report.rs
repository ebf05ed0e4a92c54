//! The report, for scripts and for people.

use becalm_renderer::glam::Vec2;
use serde_json::{Value, json};

use crate::scene::{HitInfo, Scene};
use crate::{escape, printable};

/// What the command line asked of the last frame.
#[derive(Default)]
pub(crate) struct Answers {
    pub(crate) picks: Vec<(Vec2, Option<HitInfo>)>,
    pub(crate) stacks: Vec<(Vec2, Vec<HitInfo>)>,
    /// The kind and index of each object in the lasso.
    pub(crate) selection: Option<Vec<(&'static str, u32)>>,
}

pub(crate) fn hit(HitInfo { kind, index, name, position, part, .. }: &HitInfo) -> Value {
    let position = position.to_array().map(short);
    let mut hit = json!({"kind": kind, "index": index, "name": name, "position": position});
    if *kind == "mesh" {
        hit["part"] = json!(part);
    }
    hit
}

/// Keeps an `f32` of 0.1 from being printed as 0.10000000149011612, and 640 as 640.0.
fn short(number: impl ToString) -> Value {
    number.to_string().parse().unwrap_or_default()
}

pub(crate) fn json(adapter: &str, scene: &Scene, answers: &Answers) -> Value {
    fn place(at: &Vec2, key: &str, found: Value) -> Value {
        json!({"x": short(at.x), "y": short(at.y), key: found})
    }
    let pick = |(at, found): &(_, Option<_>)| place(at, "hit", found.as_ref().map(hit).into());
    let stack = |(at, all): &(_, Vec<_>)| place(at, "hits", all.iter().map(hit).collect());
    let uploads = scene.stats.last_frame.attributes;
    let mut report = json!({
        "adapter": adapter,
        "points": scene.point_count(),
        "instances": scene.content.props.len(),
        "scene_frames": scene.stats.frames,
        "picks": answers.picks.iter().map(pick).collect::<Value>(),
        "last_frame": {
            "bytes_uploaded": uploads.bytes_uploaded,
            "upload_calls": uploads.upload_calls,
            "attribute_uploads_skipped": uploads.attribute_uploads_skipped,
        },
    });
    if !answers.stacks.is_empty() {
        report["stacks"] = answers.stacks.iter().map(stack).collect();
    }
    if let Some(objects) = &answers.selection {
        report["selection"] = objects.iter().map(|o| json!({"kind": o.0, "index": o.1})).collect();
    }
    report
}

/// JSON allows some characters unescaped that a terminal acts on.
pub(crate) fn line(json: &Value) -> String {
    escape(&json.to_string(), |c| format!("\\u{:04x}", u32::from(c)))
}

pub(crate) fn text(adapter: &str, scene: &Scene, answers: &Answers) -> String {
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
    let picks = answers.picks.iter().map(|(at, found)| ("pick", at, found.as_slice()));
    for (asked, at, all) in picks.chain(answers.stacks.iter().map(|s| ("pick-all", &s.0, &*s.1))) {
        let name = |HitInfo { kind, index, name, position, .. }: &HitInfo| {
            format!("{} ({kind} {index}) at {position}", printable(name))
        };
        let hits = all.iter().map(name).reduce(|a, b| a + "; " + &b).unwrap_or("nothing".into());
        lines.push(format!("{asked} {},{}: {hits}", at.x, at.y));
    }
    lines.extend(answers.selection.iter().map(|all| format!("in the lasso: {}", all.len())));
    lines.join("\n")
}
