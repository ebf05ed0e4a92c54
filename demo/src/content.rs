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

pub(crate) struct PropModel {
    pub(crate) label: String,
    pub(crate) model: Model,
    /// For each primitive, if the model is from a file.
    pub(crate) node_names: Vec<Option<Arc<str>>>,
    /// Which file it is from. The built-in shapes count as one.
    file: usize,
}

impl PropModel {
    /// The centre and radius of a ball around it, in its own space.
    pub(crate) fn ball(&self) -> (Vec3, f32) {
        let [low, high] = self.model.bounds();
        (low.midpoint(high), (low.distance(high) / 2.0).max(1e-12))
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

impl Content {
    /// With the camera that first shows it.
    pub(crate) fn load(args: &Args, gpu: DeviceType, progress: Progress) -> Result<(Self, Camera)> {
        let mut content = Self::default();
        for (file, path) in args.files.iter().enumerate() {
            let added = content.add_file(file, args, progress);
            added.map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        let first = content.fields.first().map(|field| &field.catalogue.points);
        let origin = first.map_or(Vec3::ZERO, |points| origin(points, args.target));
        content.origin = origin;
        content.props.iter_mut().for_each(|prop| prop.matrix.w_axis -= origin.extend(0.0));
        let bare = args.files.is_empty();
        if let Some(count @ 1..) = args.points.or_else(|| bare.then(|| points_for(gpu))) {
            progress("Making stars", 0.0);
            let (points, magnitude_label) = (galaxies::field(count), "absolute magnitude");
            content.add_field("Star", Catalogue { points, magnitude_label, ..Default::default() });
        }
        let mut spots = Vec::new();
        for PointSet { cloud, catalogue, .. } in &mut content.fields {
            progress("Indexing the points", 1.0);
            let mut points = std::mem::take(&mut catalogue.points);
            for (index, point) in points.iter_mut().enumerate() {
                let exact = catalogue.positions.get(index).map_or(point.position.into(), |at| *at);
                point.position = (exact - origin.as_dvec3()).as_vec3();
            }
            match catalogue.form {
                Some(_) => spots.extend(bulk(&points)),
                None => spots.extend(galaxies::outline().map(|spot| spot - origin)),
            }
            *cloud = Cloud::new(points);
            cloud.build_index()?;
        }
        if let Some(count) = args.instances.or(bare.then_some(200)) {
            content.scatter(count, &spots)?;
        }
        let all = content.props.len();
        let moving = args.moving.map_or(if bare { all.min(10) } else { 0 }, |count| count as usize);
        if moving > all {
            let cause = format!("--moving {moving} is more than the scene's instances: {all}");
            return Err(cause.into());
        }
        content.moving = moving;

        // The generated galaxy fills the view, at the cost of the nearest part of its belt.
        let framed = if bare && !spots.is_empty() { &[][..] } else { &content.props };
        let outlines: Vec<_> = content.shapes.iter().map(|s| outline(&s.model, all)).collect();
        for Prop { shape, matrix, .. } in framed {
            spots.extend(outlines[*shape].iter().map(|&spot| matrix.transform_point3(spot)));
        }
        let flat = content.fields.iter().filter(|field| field.catalogue.form == Some(Form::Plane));
        let back = if !bare && flat.count() == args.files.len() { Vec3::Z } else { OBLIQUE };
        Ok((content, Camera::new(args, origin, back, &spots)?))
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
        if extension != "glb" && extension != "gltf" && !bytes.starts_with(b"glTF") {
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
        for GltfModel { model, placements, node_names, .. } in scene.models {
            for matrix in placements {
                let (shape, index) = (self.shapes.len(), (self.props.len() - first) as u32);
                self.props.push(Prop { shape, index, matrix, color: Vec3::ONE });
            }
            self.shapes.push(PropModel { label: label.to_string(), model, node_names, file });
        }
        Ok(())
    }

    /// Replaces the props by copies of the shapes in turn, all of one size: in a belt around
    /// `spots`, or in a crowd if there are none.
    fn scatter(&mut self, count: u32, spots: &[Vec3]) -> Result<()> {
        let colors = if self.shapes.is_empty() {
            for (label, model) in props::shapes()? {
                let (label, node_names) = (label.into(), Vec::new());
                self.shapes.push(PropModel { label, model, node_names, file: 0 });
            }
            &props::PALETTE[..]
        } else {
            &[[1.0; 3]]
        };
        let centre = middle(spots.iter().copied());
        let reach = spots.iter().map(|spot| spot.distance(centre)).fold(0.0, f32::max);
        let (places, size): (Vec<_>, _) = match reach {
            0.0 => (props::crowd(count).collect(), self.shapes[0].ball().1),
            reach => (props::belt(count).collect(), reach),
        };
        let world = Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(size));
        let mut in_file = vec![0; self.shapes.last().map_or(0, |last| last.file + 1)];
        self.props.clear();
        for (turn, place) in places.into_iter().enumerate() {
            let (shape, color) = (turn % self.shapes.len(), colors[turn % colors.len()].into());
            let (centre, radius) = self.shapes[shape].ball();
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
    let (stated, mut bytes) = (file.metadata()?.len(), Vec::new());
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
    let (kind, count) = match gpu {
        DeviceType::Cpu => ("a software adapter", 100_000),
        _ => ("a GPU", 2_500_000),
    };
    say(&format!("{count} points, as this is {kind}; --points changes that"));
    count
}
