//! Moves, selects and names the things in the scene.

use becalm_renderer::glam::{DVec3, Mat4, Quat, Vec3, Vec4};
use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{Hit, Object};

use super::{MESHES, Scene};
use crate::{Result, content::Ball, content::PointSet};

const GLOW: Vec4 = Vec4::new(1.0, 0.65, 0.15, 0.3);
/// How far a moving prop rises, in its own radii.
const BOB: f32 = 0.3;

/// How the report tells one object from another.
pub(crate) struct Identity {
    /// `point` or `mesh`.
    pub(crate) kind: &'static str,
    /// Within its file.
    pub(crate) index: u32,
}

pub(crate) struct SelectedProp {
    pub(crate) handle: Handle,
    pub(crate) instance: Instance,
}

/// What a hit names.
pub(crate) struct HitInfo {
    /// As in an [`Identity`].
    pub(crate) kind: &'static str,
    pub(crate) index: u32,
    pub(crate) name: String,
    /// A point's centre, or the spot hit on a mesh, in the files' coordinates.
    pub(crate) position: DVec3,
    /// The name of a mesh's node, or of its nearest named ancestor.
    pub(crate) part: Option<String>,
    /// A point's magnitude, in words.
    pub(crate) magnitude: Option<String>,
}

impl Scene {
    /// Spins and bobs the moving props. At time 0 they are where they were placed.
    pub(crate) fn animate(&mut self, seconds: f64) -> Result<()> {
        for (prop, &handle) in
            self.content.models.props[..self.content.moving].iter().zip(&self.handles)
        {
            let Ball { centre, radius } = self.content.models.shapes[prop.shape].ball();
            // Seven speeds, so that neighbours do not move in step.
            let speed = 1.0 + 0.1 * f64::from(prop.index % 7);
            let angle = (seconds * speed % std::f64::consts::TAU) as f32;
            let turn = Quat::from_rotation_y(angle);
            let shift = centre - turn * centre + Vec3::Y * radius * BOB * angle.sin();
            let matrix = prop.matrix * Mat4::from_rotation_translation(turn, shift);
            self.meshes.set(handle, Instance::MATRIX, matrix)?;
        }
        Ok(())
    }

    pub(crate) fn selected_prop(&self) -> Option<SelectedProp> {
        let handle = self.meshes.handle_of(&self.selected?.object)?;
        Some(SelectedProp { handle, instance: self.meshes.instances().get(handle)? })
    }

    /// Moves the ring or the glow. An emissive that was edited meanwhile stays.
    pub(crate) fn select(&mut self, hit: Option<Hit>) -> Result<()> {
        if let Some(SelectedProp { handle, instance }) = self.selected_prop()
            && instance.emissive == GLOW
        {
            self.meshes.set(handle, Instance::EMISSIVE, self.own_emissive)?;
        }
        self.selected = hit;
        if let Some(SelectedProp { handle, instance }) = self.selected_prop() {
            self.own_emissive = instance.emissive;
            self.meshes.set(handle, Instance::EMISSIVE, GLOW)?;
        }
        Ok(())
    }

    pub(crate) fn identify(&self, &Object { source, index, .. }: &Object) -> Identity {
        // Nothing is ever removed, so slots are in the order of the props.
        match self.content.models.props.get(index as usize) {
            Some(prop) if source == MESHES => Identity { kind: "mesh", index: prop.index },
            _ => Identity { kind: "point", index },
        }
    }

    pub(crate) fn describe(&self, hit: &Hit) -> Option<HitInfo> {
        let Identity { kind, index } = self.identify(&hit.object);
        let at = hit.object.index as usize;
        // By way of its digits, an `f32` of 0.1 widens to 0.1 and not to 0.10000000149.
        let widen = |x: f32| x.to_string().parse().unwrap_or(f64::NAN);
        let in_file =
            |drawn: Vec3| self.content.origin.as_dvec3() + DVec3::from(drawn.to_array().map(widen));
        if hit.object.source == MESHES {
            let shape = &self.content.models.shapes[self.content.models.props.get(at)?.shape];
            let part = shape.part_name(hit.detail as usize).map(String::from);
            let name = format!("{} #{index}", shape.label);
            let position = in_file(hit.position);
            return Some(HitInfo { kind, index, name, position, part, magnitude: None });
        }
        let source = hit.object.source.get() as usize;
        let PointSet { label, cloud, catalogue } = self.content.fields.get(source - 1)?;
        let point = cloud.points().get(at)?;
        let position = match catalogue.positions.get(at) {
            Some(&exact) if catalogue.has_exact_digits => exact,
            _ => in_file(point.position),
        };
        let name = catalogue.names.get(at).map_or_else(|| format!("{label} #{index}"), Into::into);
        let in_words = || format!("{} {:.1}", catalogue.magnitude_label, point.magnitude);
        let magnitude = point.magnitude.is_finite().then(in_words);
        Some(HitInfo { kind, index, name, position, part: None, magnitude })
    }
}
