//! The report's count of allocations. It is a program of its own, since the counting allocator
//! would slow every other measurement.

use becalm_benches::{gpu::Gpu, upload::instances};
use becalm_renderer::{Mirror, MirrorError, wgpu::BufferUsages};

fn main() -> Result<(), MirrorError> {
    // Cargo adds `--bench`.
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if !wanted.is_empty() && wanted.iter().all(|word| word != "upload") {
        return Ok(());
    }
    let gpu = Gpu::open();
    let mut instances = instances(100_000);
    let mut mirror = Mirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX)?;
    let mut uploaded = Ok(mirror.upload(&mut instances)?);
    let heap = allocation_counter::measure(|| uploaded = mirror.upload(&mut instances));
    uploaded?;
    println!("upload_idle_allocations {}", heap.count_total);
    Ok(())
}
