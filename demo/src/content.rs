//! What the scene shows, gathered from the command line's files and generators. It needs no GPU,
//! so the window gathers it on another thread.

use std::{io, io::Read, path::Path};

use becalm_renderer::{
    Cloud, Model, Point,
    glam::{Mat4, Vec3},
    load_gltf, wgpu,
};

use crate::{
    Result,
    args::Args,
    camera::Camera,
    catalogue::{self, Names},
    framing::{bulk, middle, outline},
    generated::{galaxies, props},
    say,
};

const MAX_BYTES: u64 = 4 << 30;

/// Told what is being done, and the fraction of it that is.
type Progress<'a> = &'a dyn Fn(&str, f32);

/// One catalogue, or the generated points.
pub(crate) struct Field {
    /// What its unnamed points are called.
    pub(crate) label: String,
    pub(crate) cloud: Cloud,
    pub(crate) names: Names,
}

impl Field {
    fn new(label: &str, points: Vec<Point>, names: Names, progress: Progress<'_>) -> Result<Self> {
        progress("Indexing the points", 1.0);
        let cloud = Cloud::new(points);
        cloud.build_index()?;
        Ok(Self { label: label.to_owned(), cloud, names })
    }
}

pub(crate) struct Shape {
    pub(crate) label: String,
    pub(crate) model: Model,
    /// Which file it is from. The built-in shapes count as one.
    file: usize,
}

impl Shape {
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
    pub(crate) fields: Vec<Field>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) props: Vec<Prop>,
    /// How many of the first props move.
    pub(crate) moving: usize,
}

impl Content {
    /// With the camera that first shows it.
    pub(crate) fn load(
        args: &Args,
        adapter: &wgpu::AdapterInfo,
        progress: Progress<'_>,
    ) -> Result<(Self, Camera)> {
        let mut content = Self::default();
        for (file, path) in args.files.iter().enumerate() {
            let added = content.add_file(file, path, progress);
            added.map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        let mut spots: Vec<_> =
            content.fields.iter().flat_map(|field| bulk(field.cloud.points())).collect();
        let bare = args.files.is_empty();
        if let Some(count @ 1..) = args.points.or_else(|| bare.then(|| points_for(adapter))) {
            progress("Making stars", 0.0);
            spots.extend(galaxies::outline());
            let points = galaxies::field(count);
            content.fields.push(Field::new("Star", points, Names::default(), progress)?);
        }
        if let Some(count) = args.instances.or(bare.then_some(200)) {
            content.scatter(count, &spots)?;
        }
        let all = content.props.len();
        let moving = args.moving.map_or(if bare { all.min(10) } else { 0 }, |count| count as usize);
        if moving > all {
            return Err(
                format!("--moving {moving} is more than the scene's instances: {all}").into()
            );
        }
        content.moving = moving;

        // The generated galaxy fills the view, at the cost of the nearest part of its belt.
        let framed = if bare && !spots.is_empty() { &[][..] } else { &content.props };
        let outlines: Vec<_> = content.shapes.iter().map(|s| outline(&s.model, all)).collect();
        let placed = framed.iter().flat_map(|prop| {
            outlines[prop.shape].iter().map(|&spot| prop.matrix.transform_point3(spot))
        });
        let camera = Camera::new(args, spots.iter().copied().chain(placed))?;
        Ok((content, camera))
    }

    /// Tells the terminal what was left out.
    fn add_file(&mut self, file: usize, path: &Path, progress: Progress<'_>) -> Result<()> {
        let label = path.file_name().unwrap_or_default().to_string_lossy();
        let reading = |done| progress(&format!("Reading {label}"), done);
        let note = |note: &dyn std::fmt::Display| say(&format!("{}: {note}", path.display()));
        reading(0.0);
        let bytes = read(path)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "glb" && extension != "gltf" && !bytes.starts_with(b"glTF") {
            let catalogue = catalogue::read(&bytes, reading)?;
            drop(bytes);
            catalogue.notes.iter().for_each(|line| note(line));
            self.fields.push(Field::new(&label, catalogue.points, catalogue.names, progress)?);
            return Ok(());
        }
        let scene = load_gltf(&bytes, |uri: &str| {
            let path = path.parent().unwrap_or(path).join(uri);
            // The model chose this path, and a pipe or a device might never end.
            if path.metadata()?.is_file() {
                read(&path)
            } else {
                Err(io::Error::other("not a plain file"))
            }
        })?;
        scene.notes.iter().for_each(|line| note(line));
        let first = self.props.len();
        for model in scene.models {
            for matrix in model.placements {
                let (shape, index) = (self.shapes.len(), (self.props.len() - first) as u32);
                self.props.push(Prop { shape, index, matrix, color: Vec3::ONE });
            }
            self.shapes.push(Shape { label: label.to_string(), model: model.model, file });
        }
        Ok(())
    }

    /// Replaces the props by copies of the shapes in turn, all of one size: in a belt around
    /// `spots`, or in a crowd if there are none.
    fn scatter(&mut self, count: u32, spots: &[Vec3]) -> Result<()> {
        let colors = if self.shapes.is_empty() {
            let shape = |(label, model): (&str, _)| Shape { label: label.into(), model, file: 0 };
            self.shapes.extend(props::shapes()?.map(shape));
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

fn points_for(adapter: &wgpu::AdapterInfo) -> u32 {
    let (kind, count) = match adapter.device_type {
        wgpu::DeviceType::Cpu => ("a software adapter", 100_000),
        _ => ("a GPU", 2_500_000),
    };
    say(&format!("{count} points, as this is {kind}; --points changes that"));
    count
}
