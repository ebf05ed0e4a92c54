//! The report's counts of allocations and of memory. They are a program of their own, since the counting
//! allocator would slow every other measurement.

use becalm_benches::hard::meshes::unloading::{History, Level};
use becalm_benches::{gpu::Gpu, upload::instances};
use becalm_renderer::{Mirror, MirrorError, wgpu::BufferUsages};

fn main() -> Result<(), MirrorError> {
    // Cargo adds `--bench`.
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted = |name| wanted.is_empty() || wanted.iter().any(|word| word == name);
    if is_wanted("hard") {
        unloaded_memory();
    }
    if is_wanted("upload") {
        idle_allocations()?;
    }
    Ok(())
}

fn idle_allocations() -> Result<(), MirrorError> {
    let gpu = Gpu::open();
    let mut instances = instances(100_000);
    let mut mirror = Mirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX)?;
    let mut uploaded = Ok(mirror.upload(&mut instances)?);
    let heap = allocation_counter::measure(|| uploaded = mirror.upload(&mut instances));
    uploaded?;
    println!("upload_idle_allocations {}", heap.count_total);
    Ok(())
}

/// The bytes that a layer holds beyond those of an empty one.
struct Held {
    heap: f64,
    /// Only Vulkan and Direct3D 12 report it.
    gpu: Option<f64>,
}

fn held_after(history: History) -> Held {
    let gpu = Gpu::open();
    let on_gpu = || Some(gpu.device.generate_allocator_report()?.total_allocated_bytes as f64);
    let mut level = Level::empty(&gpu);
    let before = on_gpu();
    let heap = allocation_counter::measure(|| level.live_through(&gpu, history));
    let added = on_gpu().zip(before).map(|(after, before)| after - before);
    Held { heap: heap.bytes_current as f64, gpu: added }
}

fn unloaded_memory() {
    let [fresh, unloaded] = [History::Fresh, History::Unloaded].map(held_after);
    println!("  heap: {} bytes when fresh, and {} after unloading", fresh.heap, unloaded.heap);
    let mut worst = unloaded.heap / fresh.heap;
    match fresh.gpu.zip(unloaded.gpu) {
        Some((fresh, unloaded)) => {
            println!("  GPU: {fresh} bytes when fresh, and {unloaded} after unloading");
            worst = worst.max(unloaded / fresh);
        }
        None => println!("  this backend does not report its memory, so only the heap counts"),
    }
    println!("unloaded_memory_over_fresh {worst:.2}");
}
