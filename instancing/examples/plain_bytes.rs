//! Carries out upload plans on plain bytes, as an OpenGL or Vulkan host would on its buffers.

use becalm_instancing::{
    AttributeSet, Costs, Counters, Handle, Instances, Plan, StaleHandle, attribute_set, bytemuck,
};

attribute_set! {
    #[derive(Clone, Copy, Default)]
    struct Boid {
        position: [f32; 3] as POSITION,
        color: [u8; 3] as COLOR,
    }
}

/// Brings `buffers`, one for each attribute, up to date.
fn upload(boids: &mut Instances<Boid>, buffers: &mut [Vec<u8>]) -> Counters {
    let capacity = boids.capacity();
    let plans = boids.plan(&Costs::default());
    for (column, buffer) in plans.iter().zip(buffers) {
        let size = column.attribute.buffer_size(capacity) as usize;
        if buffer.len() < size {
            // glBufferData. After growth the plan is `Whole`, so the old contents can go.
            *buffer = vec![0; size];
        }
        match column.plan {
            Plan::Nothing => {}
            Plan::Whole => buffer[..column.bytes.len()].copy_from_slice(column.bytes),
            Plan::Ranges(ranges) => {
                for range in ranges {
                    // glBufferSubData, or one region of a vkCmdCopyBuffer.
                    buffer[range.clone()].copy_from_slice(&column.bytes[range]);
                }
            }
            Plan::Scatter(blocks) => {
                let size = blocks.block_size();
                let place = |index: u32| index as usize * size..(index as usize + 1) * size;
                let indices: Vec<u32> = blocks.collect();
                let packed = indices.iter().map(|&index| &column.bytes[place(index)]);
                // Send both lists, and do this in a compute shader.
                for (&index, block) in indices.iter().zip(packed) {
                    buffer[place(index)].copy_from_slice(block);
                }
            }
        }
    }
    plans.finish()
}

fn main() -> Result<(), StaleHandle> {
    let mut boids = Instances::<Boid>::default();
    let mut buffers = vec![Vec::new(); Boid::ATTRIBUTES.len()];
    let mut frame = |what: &str, boids: &mut Instances<Boid>| {
        let counters = upload(boids, &mut buffers);
        println!("{what}: {} bytes in {} calls", counters.bytes_uploaded, counters.upload_calls);
        assert!(buffers[0].starts_with(bytemuck::cast_slice(boids.column(Boid::POSITION))));
        assert!(buffers[1].starts_with(bytemuck::cast_slice(boids.column(Boid::COLOR))));
    };

    let flock: Vec<Handle> = (0..100_000).map(|_| boids.insert(Boid::default())).collect();
    frame("first frame", &mut boids);
    frame("nothing moves", &mut boids);

    for &boid in &flock[500..600] {
        boids.set(boid, Boid::COLOR, [255, 160, 0])?;
    }
    frame("100 neighbours change colour", &mut boids);

    for &boid in flock.iter().step_by(100) {
        boids.set(boid, Boid::POSITION, [1.0, 2.0, 3.0])?;
    }
    frame("every 100th moves", &mut boids);
    Ok(())
}

#[test]
fn the_buffers_follow_the_columns() {
    main().unwrap();
}
