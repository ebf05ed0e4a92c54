//! Growing to a million instances, 1,000 a frame, in the mesh layer and in a bare mirror.

use becalm_renderer::instancing::{AttributeSet, Instance, Instances};
use becalm_renderer::wgpu::BufferUsages;
use becalm_renderer::{Mirror, picking::Source};
use fastrand::Rng;

use super::crowd::{Cost, Crowd, MILLION, placed, scattered};
use super::edits::spike;
use super::shapes::Shape;
use crate::gpu::Gpu;
use crate::timing::median;

const PER_FRAME: usize = 1000;
const FRAMES: usize = MILLION / PER_FRAME;
/// A frame's time is its median over this many runs. Among a thousand short frames, the slowest would
/// otherwise be whichever the system interrupted.
const RUNS: usize = 3;
/// Growth in mixed order uploads so much that measuring every frame would take long. So after this many
/// frames, only every tenth is measured. Any sooner, the layer would take nine frames' instances for a
/// large share of its list, and pack that anew.
const ALL_MEASURED: usize = 200;
const THEN_ONE_IN: usize = 10;

/// Instances that land in the middle of a draw list as they come.
struct Mix {
    name: &'static str,
    /// The instances take them in turn.
    models: usize,
    opacity: f32,
}

const MIXES: [Mix; 3] = [
    Mix { name: "50_models", models: 50, opacity: 1.0 },
    Mix { name: "5000_models", models: 5000, opacity: 1.0 },
    Mix { name: "translucent", models: 1, opacity: 0.5 },
];

/// Grows once, after reserving room for so many instances, and gives the cost of each frame.
type Growth = fn(&Gpu, usize) -> Vec<Cost>;

/// Prints the `growth_` ratios: for the worse of the two with one opaque model, and then for each mix.
pub(crate) fn report(gpu: &Gpu) {
    let added = Instance::ATTRIBUTES.iter().map(|own| own.size() * PER_FRAME).sum::<usize>();
    let mut most_bytes = 0;
    let mut worst_spike = 0.0f64;
    for (name, grow) in [("a mesh layer", in_a_layer as Growth), ("a mirror", in_a_mirror)] {
        let unreserved = grow(gpu, 0);
        let reserved = [(); RUNS].map(|()| grow(gpu, MILLION));
        for cost in reserved.iter().flatten().chain(&unreserved) {
            most_bytes = most_bytes.max(cost.bytes);
        }
        let time_of = |frame: usize| median(reserved.iter().map(|run| run[frame].time).collect());
        let what = format!("a frame that adds 1,000 instances to {name} with room for them");
        worst_spike = worst_spike.max(spike(&what, (0..FRAMES).map(time_of).collect()));
    }
    println!("growth_bytes_over_added {:.2}", most_bytes as f64 / added as f64);
    println!("growth_spike_reserved {worst_spike:.2}");
    for mix in &MIXES {
        let ratio = most_bytes_in_a_frame(gpu, mix) as f64 / added as f64;
        println!("growth_bytes_{} {ratio:.2}", mix.name);
    }
}

fn most_bytes_in_a_frame(gpu: &Gpu, mix: &Mix) -> u64 {
    let mut crowd = Crowd::of_cubes(gpu, 0, 1.0);
    let cube = Shape::cube().white();
    while crowd.models.len() < mix.models {
        crowd.models.push(crowd.layer.add_model(&cube, Source::new(0)).unwrap());
    }
    let mut models = crowd.models.clone().into_iter().cycle();
    let mut rng = Rng::with_seed(6);
    let mut add_for_a_frame = |crowd: &mut Crowd| {
        for model in models.by_ref().take(PER_FRAME) {
            let instance =
                Instance { opacity: mix.opacity, ..placed(scattered(&mut rng, MILLION)) };
            crowd.layer.insert(model, instance).unwrap();
        }
    };
    let mut most_bytes = 0;
    for frame in 1..=FRAMES {
        if frame <= ALL_MEASURED || frame % THEN_ONE_IN == 0 {
            // The frames that were not measured upload first.
            crowd.frame(gpu, |_| {});
            let bytes = crowd.frame(gpu, &mut add_for_a_frame).bytes;
            most_bytes = most_bytes.max(bytes);
        } else {
            add_for_a_frame(&mut crowd);
        }
    }
    most_bytes
}

fn in_a_layer(gpu: &Gpu, reserved: usize) -> Vec<Cost> {
    let mut crowd = Crowd::of_cubes(gpu, 0, 1.0);
    crowd.frame(gpu, |crowd| crowd.layer.reserve(reserved).unwrap());
    each_frame(|newcomers| {
        crowd.frame(gpu, |crowd| {
            for &instance in newcomers {
                crowd.layer.insert(crowd.models[0], instance).unwrap();
            }
        })
    })
}

fn in_a_mirror(gpu: &Gpu, reserved: usize) -> Vec<Cost> {
    let mut instances = Instances::default();
    let mut mirror = Mirror::new(&gpu.device, &gpu.queue, BufferUsages::STORAGE).unwrap();
    instances.reserve(reserved).unwrap();
    let mut add = |newcomers: &[Instance]| {
        Cost::of(gpu, || {
            for &instance in newcomers {
                instances.insert(instance);
            }
            mirror.upload(&mut instances).unwrap().counters.bytes_uploaded
        })
    };
    // This upload takes the room.
    add(&[]);
    each_frame(add)
}

fn each_frame(mut add: impl FnMut(&[Instance]) -> Cost) -> Vec<Cost> {
    let mut rng = Rng::with_seed(6);
    let frame = |_| {
        let newcomers: Vec<_> =
            (0..PER_FRAME).map(|_| placed(scattered(&mut rng, MILLION))).collect();
        add(&newcomers)
    };
    (0..FRAMES).map(frame).collect()
}
