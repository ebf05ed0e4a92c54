//! What the scene shows, gathered from the command line's files and generators. It needs no GPU,
//! so the window gathers it on another thread.

use becalm_renderer::{
    Cloud, GltfModel, Model, Point,
    glam::{Mat4, Vec3},
    instancing::Instance,
    wgpu,
};

use crate::{
    Error, Result,
    args::Args,
    camera::{Ball, Camera, middle},
    catalogue::Names,
    files::{self, File},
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
        Ball {
            centre: low.midpoint(high),
            radius: (low.distance(high) / 2.0).max(1e-12),
        }
    }
}

pub(crate) struct Prop {
    pub(crate) shape: usize,
    /// In the order of loading within its file.
    pub(crate) index: u32,
    /// As it starts out.
    pub(crate) instance: Instance,
}

pub(crate) struct Content {
    pub(crate) fields: Vec<Field>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) props: Vec<Prop>,
    /// How many of the first props move.
    pub(crate) moving: usize,
    pub(crate) camera: Camera,
}

impl Content {
    pub(crate) fn load(
        args: &Args,
        adapter: &wgpu::AdapterInfo,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (mut fields, mut shapes, mut placements, mut balls) = (vec![], vec![], vec![], vec![]);
        for (file, path) in args.files.iter().enumerate() {
            let label = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let progress = |done| progress(&format!("Reading {label}"), done);
            match files::read(path, &progress).map_err(|cause| Error::File {
                path: path.clone(),
                cause,
            })? {
                File::Catalogue(points, names) => {
                    balls.extend(bulk(&points));
                    fields.push(Field {
                        label,
                        cloud: Cloud::new(points),
                        names,
                    });
                }
                File::Models(models) => {
                    for GltfModel {
                        model,
                        placements: matrices,
                        ..
                    } in models
                    {
                        placements
                            .extend(matrices.into_iter().map(|matrix| (shapes.len(), matrix)));
                        shapes.push(Shape {
                            label: label.clone(),
                            model,
                            file,
                        });
                    }
                }
            }
        }

        let by_default = |count: u32| args.files.is_empty().then_some(count);
        let (kind, default) = match adapter.device_type {
            wgpu::DeviceType::Cpu => ("a software adapter", 100_000),
            _ => ("a GPU", 2_500_000),
        };
        if args.files.is_empty() && args.points.is_none() {
            say(&format!(
                "{} is {kind}, so there are {default} points; --points changes that",
                adapter.name
            ));
        }
        if let Some(count @ 1..) = args.points.or(by_default(default)) {
            progress("Making stars", 0.0);
            balls.extend(galaxies::outline());
            fields.push(Field {
                label: "Star".into(),
                cloud: Cloud::new(galaxies::field(count)),
                names: Names::default(),
            });
        }
        for (done, field) in fields.iter().enumerate() {
            progress("Indexing points", done as f32 / fields.len() as f32);
            field.cloud.build_index()?;
        }

        let built_in = shapes.is_empty();
        if let Some(count) = args.instances.or(by_default(200)) {
            if built_in {
                let shape = |(label, model): (&str, _)| Shape {
                    label: label.into(),
                    model,
                    file: 0,
                };
                shapes.extend(props::shapes()?.into_iter().map(shape));
            }
            placements = scatter(count, &shapes, &balls);
        }
        let mut counts = vec![0; args.files.len().max(1)];
        let mut prop = |(shape, matrix): (usize, Mat4)| {
            let count = &mut counts[shapes[shape].file];
            let index = std::mem::replace(count, *count + 1);
            let color = if built_in {
                props::PALETTE[index as usize % props::PALETTE.len()].into()
            } else {
                Vec3::ONE
            };
            Prop {
                shape,
                index,
                instance: Instance {
                    matrix,
                    color,
                    ..Instance::default()
                },
            }
        };
        let props: Vec<_> = placements.into_iter().map(&mut prop).collect();
        let (moving, instances) = (
            args.moving.or(by_default(10)).unwrap_or(0) as usize,
            props.len(),
        );
        if moving > instances && args.moving.is_some() {
            return Err(Error::TooManyMoving { moving, instances }.into());
        }
        // The generated field's outline has room for its belt.
        if !args.files.is_empty() || balls.is_empty() {
            balls.extend(
                props
                    .iter()
                    .flat_map(|prop| corners(&shapes[prop.shape].model, prop.instance.matrix)),
            );
        }
        Ok(Self {
            camera: Camera::new(args, &balls)?,
            fields,
            shapes,
            props,
            moving: moving.min(instances),
        })
    }
}

/// Copies of `shapes` in turn, all of one size: in a belt around the points, or else in a crowd.
fn scatter(count: u32, shapes: &[Shape], points: &[Ball]) -> Vec<(usize, Mat4)> {
    let centre = middle(points);
    let reach = points
        .iter()
        .map(|ball| ball.centre.distance(centre) + ball.radius)
        .fold(0.0, f32::max);
    let (places, size): (Vec<_>, _) = if reach > 0.0 {
        (props::belt(count).collect(), reach)
    } else {
        (props::crowd(count).collect(), shapes[0].ball().radius)
    };
    let world = Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(size));
    let unit = |ball: Ball| {
        Mat4::from_scale(Vec3::splat(ball.radius.recip())) * Mat4::from_translation(-ball.centre)
    };
    let copy = |(shape, place): (usize, Mat4)| (shape, world * place * unit(shapes[shape].ball()));
    (0..shapes.len()).cycle().zip(places).map(copy).collect()
}

/// A sample of `points` for the camera to frame, without the far strays that would shrink the rest to a dot.
fn bulk(points: &[Point]) -> Vec<Ball> {
    let ball = |point: &Point| Ball {
        centre: point.position,
        radius: point.radius,
    };
    let mut balls: Vec<_> = points
        .iter()
        .step_by(points.len() / 50_000 + 1)
        .map(ball)
        .collect();
    if balls.len() >= 1_000 {
        let median = |axis: usize| {
            let mut values: Vec<_> = balls.iter().map(|ball| ball.centre[axis]).collect();
            *values
                .select_nth_unstable_by(balls.len() / 2, f32::total_cmp)
                .1
        };
        let centre = Vec3::from([0, 1, 2].map(median));
        let away = |ball: &Ball| ball.centre.distance(centre);
        balls.sort_by(|a, b| away(a).total_cmp(&away(b)));
        let limit = 1.5 * away(&balls[balls.len() * 4 / 5]);
        balls.retain(|ball| away(ball) <= limit || limit == 0.0);
    }
    balls
}

fn corners(model: &Model, matrix: Mat4) -> [Ball; 8] {
    let bounds = model.bounds();
    std::array::from_fn(|corner| {
        let corner = [0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis]);
        Ball {
            centre: matrix.transform_point3(corner.into()),
            radius: 0.0,
        }
    })
}
