//! What the scene shows, gathered from the command line's files and generators. It needs no GPU,
//! so the window gathers it on another thread.

use std::collections::BTreeMap;

use becalm_renderer::{
    Cloud, Model, Point,
    glam::{Mat4, Vec3},
    wgpu,
};

use crate::{
    Error, Result,
    args::Args,
    camera::Camera,
    catalogue::Names,
    files::{self, File},
    framing::{Ball, bulk, corners, middle},
    generated::{galaxies, props},
    say,
};

/// Told what is being done, and the fraction of it that is.
pub(crate) type Progress<'a> = &'a dyn Fn(&str, f32);

/// One catalogue, or the generated points.
pub(crate) struct Field {
    /// What its unnamed points are called.
    pub(crate) label: String,
    pub(crate) cloud: Cloud,
    pub(crate) names: Names,
}

pub(crate) struct Shape {
    pub(crate) label: String,
    pub(crate) model: Model,
    /// Which file it is from. The built-in shapes count as one.
    file: usize,
}

impl Shape {
    /// In the model's space.
    pub(crate) fn ball(&self) -> Ball {
        let [low, high] = self.model.bounds();
        Ball { centre: low.midpoint(high), radius: (low.distance(high) / 2.0).max(1e-12) }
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
    props_in_file: BTreeMap<usize, u32>,
}

impl Content {
    /// With the camera that first shows it.
    pub(crate) fn load(
        args: &Args,
        adapter: &wgpu::AdapterInfo,
        progress: Progress<'_>,
    ) -> Result<(Self, Camera)> {
        let (mut content, mut balls) = (Self::default(), Vec::new());
        for (number, path) in args.files.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let file = files::read(path, &|done| progress(&format!("Reading {name}"), done));
            match file.map_err(|cause| Error::File(path.clone(), cause))? {
                File::Catalogue(points, names) => {
                    balls.extend(bulk(&points));
                    content.add_field(&name, points, names, progress)?;
                }
                File::Models(models) => {
                    for model in models {
                        let shape = content.add_shape(&name, model.model, number);
                        for matrix in model.placements {
                            content.add_prop(shape, matrix);
                        }
                    }
                }
            }
        }
        let bare = args.files.is_empty();
        if let Some(count @ 1..) = args.points.or_else(|| bare.then(|| points_for(adapter))) {
            progress("Making stars", 0.0);
            balls.extend(galaxies::outline());
            content.add_field("Star", galaxies::field(count), Names::default(), progress)?;
        }
        if let Some(count) = args.instances.or(bare.then_some(200)) {
            content.scatter(count, &balls)?;
        }
        let instances = content.props.len();
        content.moving = match args.moving.map(|moving| moving as usize) {
            Some(moving) if moving > instances => Err(Error::TooManyMoving { moving, instances })?,
            Some(moving) => moving,
            None if bare => instances.min(10),
            None => 0,
        };
        // The generated galaxy fills the view, at the cost of the nearest part of its belt.
        if !bare || balls.is_empty() {
            let corners = |prop: &Prop| corners(&content.shapes[prop.shape].model, prop.matrix);
            balls.extend(content.props.iter().flat_map(corners));
        }
        Ok((content, Camera::new(args, &balls)?))
    }

    fn add_field(
        &mut self,
        label: &str,
        points: Vec<Point>,
        names: Names,
        progress: Progress<'_>,
    ) -> Result<()> {
        progress("Indexing the points", 1.0);
        let (label, cloud) = (label.to_owned(), Cloud::new(points));
        cloud.build_index()?;
        self.fields.push(Field { label, cloud, names });
        Ok(())
    }

    fn add_shape(&mut self, label: &str, model: Model, file: usize) -> usize {
        let label = label.to_owned();
        self.shapes.push(Shape { label, model, file });
        self.shapes.len() - 1
    }

    fn add_prop(&mut self, shape: usize, matrix: Mat4) {
        let count = self.props_in_file.entry(self.shapes[shape].file).or_default();
        let (index, color) = (std::mem::replace(count, *count + 1), Vec3::ONE);
        self.props.push(Prop { shape, index, matrix, color });
    }

    /// Replaces the props by copies of the shapes in turn, all of one size: in a belt around
    /// `points`, or in a crowd if there are none.
    fn scatter(&mut self, count: u32, points: &[Ball]) -> Result<()> {
        let built_in = self.shapes.is_empty();
        if built_in {
            for (label, model) in props::shapes()? {
                self.add_shape(label, model, 0);
            }
        }
        let centre = middle(points);
        let reach = |ball: &Ball| ball.centre.distance(centre) + ball.radius;
        let (places, size): (Vec<_>, _) = match points.iter().map(reach).fold(0.0, f32::max) {
            0.0 => (props::crowd(count).collect(), self.shapes[0].ball().radius),
            reach => (props::belt(count).collect(), reach),
        };
        let world = Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(size));
        (self.props, self.props_in_file) = Default::default();
        for (shape, place) in (0..self.shapes.len()).cycle().zip(places) {
            let Ball { centre, radius } = self.shapes[shape].ball();
            let unit = Mat4::from_scale(Vec3::ONE / radius) * Mat4::from_translation(-centre);
            self.add_prop(shape, world * place * unit);
        }
        if built_in {
            let colored = self.props.iter_mut().zip(props::PALETTE.iter().cycle());
            colored.for_each(|(prop, &color)| prop.color = color.into());
        }
        Ok(())
    }
}

fn points_for(adapter: &wgpu::AdapterInfo) -> u32 {
    let (kind, count) = match adapter.device_type {
        wgpu::DeviceType::Cpu => ("a software adapter", 100_000),
        _ => ("a GPU", 2_500_000),
    };
    say(&format!("{count} points, as this is {kind}; --points changes that"));
    count
}
