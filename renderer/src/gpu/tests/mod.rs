//! Tests of what no host can reach. Those that go through the public interface are in `tests/gpu`.

#[cfg(not(wgpu31))]
pub(crate) mod shaders;

use super::*;

pub(crate) fn open(backends: wgpu::Backends) -> Gpu {
    let options = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..options });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Gpu::new(&device, &queue)
}

#[test]
fn a_validation_error_is_caught_and_does_not_linger() {
    let gpu = open(wgpu::Backends::PRIMARY);
    let error = gpu.caught(|| gpu.buffer("vast", BufferUsages::VERTEX, u64::MAX)).unwrap_err();
    assert!(error.contains("vast"), "{error}");
    assert_eq!(gpu.caught(|| 7), Ok(7));
}

#[test]
fn a_lack_of_memory_is_caught_and_told_before_the_errors_that_follow_from_it() {
    let gpu = open(wgpu::Backends::PRIMARY);
    let limits = gpu.device.limits();
    // 256 GiB, and yet within the limits.
    let size = wgpu::Extent3d {
        width: limits.max_texture_dimension_2d,
        height: limits.max_texture_dimension_2d,
        depth_or_array_layers: limits.max_texture_array_layers,
    };
    let usage = TextureUsages::TEXTURE_BINDING;
    let made = gpu.caught(|| gpu.texture("vast", size, 1, TextureFormat::Rgba32Uint, usage));
    assert_eq!(made.unwrap_err(), "Out of Memory");
}

#[cfg(target_os = "linux")]
#[test]
fn a_shader_that_the_backend_cannot_compile_is_caught() {
    // This is valid WGSL, but in GLSL a texture has only one sampler.
    let source = "
        @group(0) @binding(0) var image: texture_2d<f32>;
        @group(0) @binding(1) var one: sampler;
        @group(0) @binding(2) var other: sampler;
        @group(0) @binding(3) var<storage, read_write> sum: vec4f;
        @compute @workgroup_size(1) fn main() {
            sum = textureSampleLevel(image, one, vec2f(), 0) + textureSampleLevel(image, other, vec2f(), 0);
        }";
    let gpu = open(wgpu::Backends::GL);
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module =
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    let error = gpu.caught(|| gpu.device.create_compute_pipeline(&descriptor)).unwrap_err();
    assert!(error.contains("Internal error"), "{error}");
}

#[cfg(wgpu31)]
#[test]
fn a_vertex_stage_whose_limit_is_not_reported_has_the_common_one() {
    let allowed = |in_vertex_stage, in_fragment_stage| {
        vertex_storage_buffers(&wgpu::Limits {
            max_storage_buffers_per_shader_stage: 8,
            max_storage_buffers_in_vertex_stage: in_vertex_stage,
            max_storage_buffers_in_fragment_stage: in_fragment_stage,
            ..Default::default()
        })
    };
    assert_eq!(allowed(0, 0), 8, "a browser that reports neither");
    assert_eq!(allowed(0, 4), 0, "compatibility mode's defaults");
    assert_eq!(allowed(5, 8), 5, "compatibility mode, asked for more");
    assert_eq!(vertex_storage_buffers(&wgpu::Limits::downlevel_webgl2_defaults()), 0);
}
