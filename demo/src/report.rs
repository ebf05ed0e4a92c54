//! The report, for scripts and for people.

use becalm_renderer::glam::Vec2;
use serde_json::{Value, json};

use crate::scene::{HitInfo, Identity, Scene};
use crate::{escape, printable};

/// What the command line asked of the last frame.
#[derive(Default)]
pub(crate) struct Answers {
    /// Each has at most one hit.
    pub(crate) picks: Vec<Answer>,
    pub(crate) stacks: Vec<Answer>,
    /// The objects in the lasso.
    pub(crate) selection: Option<Vec<Identity>>,
}

/// What lies at a position, from front to back.
pub(crate) struct Answer {
    pub(crate) at: Vec2,
    pub(crate) hits: Vec<HitInfo>,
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
    let pick = |Answer { at, hits }: &Answer| place(at, "hit", hits.first().map(hit).into());
    let stack = |Answer { at, hits }: &Answer| place(at, "hits", hits.iter().map(hit).collect());
    let uploads = scene.stats.last_frame.attributes;
    let mut report = json!({
        "adapter": adapter,
        "points": scene.point_count(),
        "instances": scene.content.models.props.len(),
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
        let object = |Identity { kind, index }: &Identity| json!({"kind": kind, "index": index});
        report["selection"] = objects.iter().map(object).collect();
    }
    report
}

/// JSON allows some characters unescaped that a terminal acts on.
pub(crate) fn line(json: &Value) -> String {
    escape(&json.to_string(), |c| format!("\\u{:04x}", u32::from(c)))
}

pub(crate) fn text(adapter: &str, scene: &Scene, answers: &Answers) -> String {
    let uploads = scene.stats.last_frame.attributes;
    let points = scene.point_count();
    let instances = scene.content.models.props.len();
    let mut lines = vec![
        format!("adapter: {adapter}"),
        format!("points: {points}, instances: {instances}, scene frames: {}", scene.stats.frames),
        format!(
            "last frame: bytes uploaded: {}, upload calls: {}, attribute uploads skipped: {}",
            uploads.bytes_uploaded, uploads.upload_calls, uploads.attribute_uploads_skipped
        ),
    ];
    lines.extend(answers.picks.iter().map(|answer| format!("pick {}", in_words(answer))));
    lines.extend(answers.stacks.iter().map(|answer| format!("pick-all {}", in_words(answer))));
    if let Some(objects) = &answers.selection {
        lines.push(format!("in the lasso: {}", objects.len()));
    }
    lines.join("\n")
}

fn in_words(Answer { at, hits }: &Answer) -> String {
    let name = |HitInfo { kind, index, name, position, .. }: &HitInfo| {
        format!("{} ({kind} {index}) at {position}", printable(name))
    };
    let names = Vec::from_iter(hits.iter().map(name));
    let found = if names.is_empty() { "nothing".into() } else { names.join("; ") };
    format!("{},{}: {found}", at.x, at.y)
}
