//! All that differs between the majors of wgpu. The package for wgpu 31 sets `cfg(wgpu31)`.

/// The base of every texture descriptor: 2D, with one level and one sample.
pub(crate) fn plain_texture(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(wgpu31)]
        texture_binding_view_dimension: None,
    }
}

/// How many storage buffers a vertex shader may read.
pub(crate) fn vertex_storage_buffers(limits: &wgpu::Limits) -> u32 {
    cfg_select! {
        wgpu31 => limits.max_storage_buffers_in_vertex_stage,
        _ => limits.max_storage_buffers_per_shader_stage,
    }
}
