//! Moves, selects and names the things in the scene.

use becalm_renderer::{
    Point,
    glam::{Mat4, Quat, Vec3, Vec4},
    instancing::{Handle, Instance},
    picking::Hit,
};

use super::{MESHES, Scene};
use crate::{Result, report::Found};

const GLOW: Vec4 = Vec4::new(1.0, 0.65, 0.15, 0.3);

impl Scene {
    /// Spins and bobs the moving props. At time 0 they are where they were placed.
    pub(crate) fn animate(&mut self, seconds: f64) -> Result<()> {
        for (prop, &handle) in self.content.props[..self.content.moving].iter().zip(&self.handles) {
            let (centre, radius) = self.content.shapes[prop.shape].ball();
            let angle =
                (seconds * (1.0 + 0.1 * f64::from(prop.index % 7)) % std::f64::consts::TAU) as f32;
            let turn = Quat::from_rotation_y(angle);
            let shift = centre - turn * centre + Vec3::Y * radius * 0.3 * angle.sin();
            let matrix = prop.matrix * Mat4::from_rotation_translation(turn, shift);
            self.meshes.set(handle, Instance::MATRIX, matrix)?;
        }
        Ok(())
    }

    pub(crate) fn selected_instance(&self) -> Option<(Handle, Instance)> {
        let handle = self.meshes.handle_of(&self.selected?.object)?;
        Some((handle, self.meshes.instances().get(handle)?))
    }

    /// Moves the ring or the glow. An emissive that was edited meanwhile stays.
    pub(crate) fn select(&mut self, hit: Option<Hit>) -> Result<()> {
        if let Some((handle, Instance { emissive, .. })) = self.selected_instance()
            && emissive == GLOW
        {
            self.meshes.set(handle, Instance::EMISSIVE, self.own_emissive)?;
        }
        self.selected = hit;
        if let Some((handle, instance)) = self.selected_instance() {
            self.own_emissive = instance.emissive;
            self.meshes.set(handle, Instance::EMISSIVE, GLOW)?;
        }
        Ok(())
    }

    pub(crate) fn describe(&self, hit: &Hit) -> Option<Found> {
        let index = hit.object.index;
        if hit.object.source == MESHES {
            // Nothing is ever removed, so slots are in the order of the props.
            let prop = self.content.props.get(index as usize)?;
            let name = format!("{} #{}", self.content.shapes[prop.shape].label, prop.index);
            let (kind, index, position) = ("mesh", prop.index, hit.position);
            return Some(Found { kind, index, name, position, magnitude: f32::NAN });
        }
        let field = self.content.fields.get(hit.object.source.get() as usize - 1)?;
        let &Point { position, magnitude, .. } = field.cloud.points().get(index as usize)?;
        let name = field.names.get(index as usize).map(str::to_owned);
        let name = name.unwrap_or_else(|| format!("{} #{index}", field.label));
        Some(Found { kind: "point", index, name, position, magnitude })
    }
}
