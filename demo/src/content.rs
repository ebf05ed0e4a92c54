//! What the scene shows, gathered from the command line's files and generators. It needs no GPU,
//! so the window gathers it on another thread.

use std::{io, io::Read, path::Path, sync::Arc};

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::{Cloud, GltfModel, Model, load_gltf_lenient, wgpu::DeviceType};

use crate::camera::{Camera, OBLIQUE};
use crate::catalogue::{self, Catalogue, Form};
use crate::framing::{bulk, middle, origin, outline};
use crate::generated::{galaxies, props};
use crate::{Result, args::Args, say};

const MAX_BYTES: u64 = 4 << 30;

// What the scene has when no file is given.
const DEFAULT_POINTS: u32 = 2_500_000;
const DEFAULT_SOFTWARE_POINTS: u32 = 100_000;
const DEFAULT_INSTANCES: u32 = 200;
const DEFAULT_MOVING: usize = 10;

/// Told what is being done, and the fraction of it that is.
type Progress<'a> = &'a dyn Fn(&str, f32);

/// One catalogue, or the generated points.
pub(crate) struct PointSet {
    /// What its unnamed points are called.
    pub(crate) label: String,
    pub(crate) cloud: Cloud,
    /// Its points move to `cloud` once the scene's origin is known.
    pub(crate) catalogue: Catalogue,
}

pub(crate) struct Ball {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
}

pub(crate) struct PropModel {
    pub(crate) label: String,
    pub(crate) model: Model,
    /// For each primitive, if the model is from a file.
    part_names: Vec<Option<Arc<str>>>,
    /// Which file it is from. The built-in shapes count as one.
    file: usize,
}

impl PropModel {
    pub(crate) fn part_name(&self, primitive: usize) -> Option<&str> {
        self.part_names.get(primitive)?.as_deref()
    }

    /// A ball around it, in its own space.
    pub(crate) fn ball(&self) -> Ball {
        let [low, high] = self.model.bounds();
        // Copies are scaled by one over the radius.
        let radius = (low.distance(high) / 2.0).max(1e-12);
        Ball { centre: low.midpoint(high), radius }
    }
}

pub(crate) struct Prop {
    pub(crate) shape: usize,
    /// In the order of loading within its file.
    pub(crate) index: u32,
    /// Where it is until it moves.
    pub(crate) matrix: Mat4,
    pub(crate) color: Vec3,
}

#[derive(Default)]
pub(crate) struct Content {
    pub(crate) fields: Vec<PointSet>,
    pub(crate) shapes: Vec<PropModel>,
    pub(crate) props: Vec<Prop>,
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
        for (file, path) in args.files.iter().enumerate() {
            let added = content.add_file(file, args, progress);
            added.map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        if let Some(first) = content.fields.first() {
            content.origin = origin(&first.catalogue.points, args.target);
        }
        for prop in &mut content.props {
            prop.matrix.w_axis -= content.origin.extend(0.0);
        }
        let has_files = !args.files.is_empty();
        let stars = args.points.unwrap_or_else(|| if has_files { 0 } else { points_for(gpu) });
        if stars > 0 {
            progress("Making stars", 0.0);
            let points = galaxies::field(stars);
            let magnitude_label = "absolute magnitude";
            content.add_field("Star", Catalogue { points, magnitude_label, ..Default::default() });
        }
        let mut spots = content.build_clouds(progress)?;
        if args.instances.is_some() || !has_files {
            content.scatter(args.instances.unwrap_or(DEFAULT_INSTANCES), &spots)?;
        }
        let instances = content.props.len();
        content.moving = match args.moving {
            Some(count) => count as usize,
            None if has_files => 0,
            None => instances.min(DEFAULT_MOVING),
        };
        if content.moving > instances {
            let cause = format!(
                "--moving {} is more than the scene's instances: {instances}",
                content.moving
            );
            return Err(cause.into());
        }

        // The generated galaxy fills the view, at the cost of the nearest part of its belt.
        if has_files || spots.is_empty() {
            content.outline_props(&mut spots);
        }
        let flat = content.fields.iter().filter(|field| field.catalogue.form == Some(Form::Plane));
        let back = if has_files && flat.count() == args.files.len() { Vec3::Z } else { OBLIQUE };
        let camera = Camera::new(args, content.origin, back, &spots)?;
        Ok(Loaded { content, camera })
    }

    /// Moves each catalogue's points into its cloud, relative to the origin, and indexes them.
    /// Returns the spots among them that the first view should show.
    fn build_clouds(&mut self, progress: Progress) -> Result<Vec<Vec3>> {
        let mut spots = Vec::new();
        for PointSet { cloud, catalogue, .. } in &mut self.fields {
            progress("Indexing the points", 1.0);
            let mut points = std::mem::take(&mut catalogue.points);
            for (index, point) in points.iter_mut().enumerate() {
                let exact = catalogue.positions.get(index).map_or(point.position.into(), |at| *at);
                point.position = (exact - self.origin.as_dvec3()).as_vec3();
            }
            let is_generated = catalogue.form.is_none();
            if is_generated {
                spots.extend(galaxies::outline().map(|spot| spot - self.origin));
            } else {
                spots.extend(bulk(&points));
            }
            *cloud = Cloud::new(points);
            cloud.build_index()?;
        }
        Ok(spots)
    }

    /// Adds the spots that a view must show to show every prop.
    fn outline_props(&self, spots: &mut Vec<Vec3>) {
        let outlines = self.shapes.iter().map(|shape| outline(&shape.model, self.props.len()));
        let outlines = Vec::from_iter(outlines);
        for Prop { shape, matrix, .. } in &self.props {
            spots.extend(outlines[*shape].iter().map(|&spot| matrix.transform_point3(spot)));
        }
    }

    fn add_field(&mut self, label: &str, catalogue: Catalogue) {
        self.fields.push(PointSet {
            label: label.into(),
            cloud: Cloud::new(Vec::new()),
            catalogue,
        });
    }

    /// Tells the terminal what was left out.
    fn add_file(&mut self, file: usize, args: &Args, progress: Progress) -> Result<()> {
        let path = &args.files[file];
        let label = path.file_name().unwrap_or_default().to_string_lossy();
        let reading = |done| progress(&format!("Reading {label}"), done);
        let note = |note: &dyn std::fmt::Display| say(&format!("{}: {note}", path.display()));
        reading(0.0);
        let bytes = read(path)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_model = extension == "glb" || extension == "gltf" || bytes.starts_with(b"glTF");
        if !is_model {
            let catalogue = catalogue::read(&bytes, &args.column, reading)?;
            catalogue.notes.iter().for_each(|line| note(line));
            self.add_field(&label, catalogue);
            return Ok(());
        }
        let scene = load_gltf_lenient(&bytes, |uri: &str| {
            let path = path.parent().unwrap_or(path).join(uri);
            // The model chose this path, and a pipe or a device might never end.
            let is_plain = path.metadata()?.is_file();
            if is_plain { read(&path) } else { Err(io::Error::other("not a plain file")) }
        })?;
        scene.notes.iter().for_each(|line| note(line));
        let first = self.props.len();
        for GltfModel { model, placements, part_names, .. } in scene.models {
            for matrix in placements {
                let shape = self.shapes.len();
                let index = (self.props.len() - first) as u32;
                self.props.push(Prop { shape, index, matrix, color: Vec3::ONE });
            }
            self.shapes.push(PropModel { label: label.to_string(), model, part_names, file });
        }
        Ok(())
    }

    /// Replaces the props by copies of the shapes in turn, all of one size: in a belt around
    /// `spots`, or in a crowd if there are none.
    fn scatter(&mut self, count: u32, spots: &[Vec3]) -> Result<()> {
        let colors = if self.shapes.is_empty() {
            for (label, model) in props::shapes()? {
                self.shapes.push(PropModel {
                    label: label.into(),
                    model,
                    part_names: Vec::new(),
                    file: 0,
                });
            }
            &props::PALETTE[..]
        } else {
            &[[1.0; 3]]
        };
        let centre = middle(spots.iter().copied());
        let reach = spots.iter().map(|spot| spot.distance(centre)).fold(0.0, f32::max);
        let is_crowd = reach == 0.0;
        let places: Vec<_> =
            if is_crowd { props::crowd(count).collect() } else { props::belt(count).collect() };
        let size = if is_crowd { self.shapes[0].ball().radius } else { reach };
        let world = Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(size));
        let mut in_file = vec![0; self.shapes.last().map_or(0, |last| last.file + 1)];
        self.props.clear();
        for (turn, place) in places.into_iter().enumerate() {
            let shape = turn % self.shapes.len();
            let color = colors[turn % colors.len()].into();
            let Ball { centre, radius } = self.shapes[shape].ball();
            let unit = Mat4::from_scale(Vec3::ONE / radius) * Mat4::from_translation(-centre);
            let index = &mut in_file[self.shapes[shape].file];
            self.props.push(Prop { shape, index: *index, matrix: world * place * unit, color });
            *index += 1;
        }
        Ok(())
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let stated = file.metadata()?.len();
    let mut bytes = Vec::new();
    if stated <= MAX_BYTES {
        bytes.try_reserve_exact(stated as usize)?;
        // A pipe states no length.
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if stated.max(bytes.len() as u64) > MAX_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} GiB", MAX_BYTES >> 30)));
    }
    Ok(bytes)
}

fn points_for(gpu: DeviceType) -> u32 {
    let is_software = gpu == DeviceType::Cpu;
    let count = if is_software { DEFAULT_SOFTWARE_POINTS } else { DEFAULT_POINTS };
    let kind = if is_software { "a software adapter" } else { "a GPU" };
    say(&format!("{count} points, as this is {kind}; --points changes that"));
    count
}
