//! What the scene shows, gathered from the command line's files and generators. It needs no GPU,
//! so the window gathers it on another thread.

mod models;
mod points;

use becalm_demo_files::{Contents, Form, Spread};
use becalm_renderer::{glam::Vec3, wgpu::DeviceType};

pub(crate) use self::{models::Ball, points::PointSet};
use self::{models::Models, points::PointFile};
use crate::camera::{Camera, OBLIQUE};
use crate::{Result, args::Args, say};

// What the scene has when no file is given.
const DEFAULT_POINTS: u32 = 2_500_000;
const DEFAULT_SOFTWARE_POINTS: u32 = 100_000;
const DEFAULT_INSTANCES: u32 = 200;
const DEFAULT_MOVING: usize = 10;

/// Told what is being done, and the fraction of it that is.
type Progress<'a> = &'a dyn Fn(&str, f32);

#[derive(Default)]
pub(crate) struct Content {
    pub(crate) fields: Vec<PointSet>,
    pub(crate) models: Models,
    /// How many of the first props move.
    pub(crate) moving: usize,
    /// In the files' coordinates. Points, props and the camera are relative to it.
    pub(crate) origin: Vec3,
}

pub(crate) struct Loaded {
    pub(crate) content: Content,
    /// The one that first shows it.
    pub(crate) camera: Camera,
}

impl Content {
    pub(crate) fn load(args: &Args, gpu: DeviceType, progress: Progress) -> Result<Loaded> {
        let mut content = Self::default();
        let mut catalogues = Vec::new();
        for (file, path) in args.files.iter().enumerate() {
            let read = content.read_file(file, args, progress);
            catalogues.extend(read.map_err(|cause| format!("{}: {cause}", path.display()))?);
        }
        if let Some(centre) = catalogues.first().and_then(|first| first.spread.far_centre()) {
            content.origin = args.target.unwrap_or(centre).as_vec3();
        }
        let origin = content.origin;
        for prop in &mut content.models.props {
            prop.matrix.w_axis -= origin.extend(0.0);
        }
        let has_files = !args.files.is_empty();
        let flat = catalogues.iter().filter(|file| file.catalogue.form == Form::Plane);
        let back = if has_files && flat.count() == args.files.len() { Vec3::Z } else { OBLIQUE };

        let mut spots = Vec::new();
        let point_files = catalogues.len();
        for file in catalogues {
            progress("Indexing the points", 1.0);
            content.fields.push(PointSet::read(file, origin, &mut spots)?);
        }
        let stars = args.points.unwrap_or_else(|| if has_files { 0 } else { points_for(gpu) });
        if stars > 0 {
            progress("Making stars", 0.0);
            content.fields.push(PointSet::generated(stars, origin, &mut spots)?);
        }
        if args.instances.is_some() || !has_files {
            content.models.scatter(args.instances.unwrap_or(DEFAULT_INSTANCES), &spots)?;
        }
        content.moving = count_moving(args, content.models.props.len())?;
        // The generated galaxy fills the view, at the cost of the nearest part of its belt.
        if has_files || spots.is_empty() {
            content.models.outline(&mut spots);
        }
        let camera = Camera::new(args, origin, back, &spots)?;
        if args.eye.is_none() {
            content.fields[..point_files].iter().for_each(|set| note_outliers(set, &camera, args));
        }
        Ok(Loaded { content, camera })
    }

    /// Adds a file's models, or returns its points. Tells the terminal what was left out.
    fn read_file(
        &mut self,
        file: usize,
        args: &Args,
        progress: Progress,
    ) -> Result<Option<PointFile>> {
        let path = &args.files[file];
        let label = path.file_name().unwrap_or_default().to_string_lossy();
        let reading = |done| progress(&format!("Reading {label}"), done);
        reading(0.0);
        let bytes = becalm_demo_files::load(path)?;
        match becalm_demo_files::read(path, &bytes, &args.column, &reading)? {
            Contents::Points(catalogue) => {
                catalogue.notes.iter().for_each(|note| say(&format!("{}: {note}", path.display())));
                let spread = Spread::of(&catalogue.positions);
                Ok(Some(PointFile { label: label.into(), catalogue, spread }))
            }
            Contents::Gltf => self.models.add_gltf(file, path, &label, &bytes).map(|()| None),
        }
    }
}

fn note_outliers(PointSet { label, cloud, .. }: &PointSet, camera: &Camera, args: &Args) {
    let positions = cloud.points().iter().map(|point| point.position);
    let unseen = camera.count_unseen(args.size.x as f32 / args.size.y as f32, positions);
    if unseen > 0 {
        let all = cloud.points().len();
        say(&format!(
            "{label}: The first view leaves out {unseen} of {all} points, as far outliers"
        ));
    }
}

fn count_moving(args: &Args, instances: usize) -> Result<usize> {
    let usual = if args.files.is_empty() { instances.min(DEFAULT_MOVING) } else { 0 };
    let moving = args.moving.map_or(usual, |count| count as usize);
    if moving > instances {
        return Err(
            format!("--moving {moving} is more than the scene's instances: {instances}").into()
        );
    }
    Ok(moving)
}

fn points_for(gpu: DeviceType) -> u32 {
    let is_software = gpu == DeviceType::Cpu;
    let count = if is_software { DEFAULT_SOFTWARE_POINTS } else { DEFAULT_POINTS };
    let kind = if is_software { "a software adapter" } else { "a GPU" };
    say(&format!("{count} points, as this is {kind}; --points changes that"));
    count
}
