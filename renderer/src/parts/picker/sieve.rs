//! Copies the texels of chosen objects out of an id image. This serves parts that cannot draw single objects.

use becalm_picking::{Object, Order, PickerConfig, Window};
use wgpu::{BindingResource::TextureView, TextureUsages};

use super::error::{Result, allocate, check_bytes};
use super::target::IdTarget;
use crate::TargetFormat;
use crate::gpu::Gpu;
use crate::gpu::create::{Depth, Shader, Variant, bind_group};
use crate::gpu::target::{ID_FORMAT, id_pass};

const LABEL: &str = "becalm sieve";
/// The list is a texture, since WebGL2 has no storage buffers. Every device allows this side.
const MOST_SIDE: u32 = 2048;
const TEXEL_BYTES: u32 = size_of::<[u32; 4]>() as u32;

#[derive(Debug)]
pub(super) struct Sieve(wgpu::RenderPipeline);

impl Sieve {
    pub(super) fn new(gpu: &Gpu, config: &PickerConfig) -> Result<Self> {
        let (target, fragment) = match config.order {
            Order::Painter => (TargetFormat::without_depth(ID_FORMAT, 1), "painted"),
            _ => (id_pass(config.depth), "by_depth"),
        };
        let variant =
            Variant { fragment: Some(fragment), depth: Depth::TestAndWrite, ..Variant::default() };
        let shader = || Shader::new(&gpu.device, LABEL, include_str!("sieve.wgsl"));
        allocate(gpu, || Self(shader().pipeline(target, variant)))
    }

    /// Adds the texels of `objects` in `whole` to the image of `window` in `to`. The texture for the list of
    /// objects is destroyed at `gpu`'s next sweep.
    pub(super) fn record<'a>(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (whole, objects): (&wgpu::TextureView, impl Iterator<Item = &'a Object>),
        (to, window): (&IdTarget, Window),
    ) -> Result<()> {
        let key = |object: &Object| {
            let [stored_id, _, tag, _] = object.id.texel(object.tag, 0.0);
            [stored_id, tag, 0, 0]
        };
        let mut list = Vec::from_iter(objects.map(key));
        list.sort_unstable();
        list.insert(0, [list.len() as u32, window.x(), window.y(), 0]);
        check_bytes(size_of_val(&list[..]) as u64, (MOST_SIDE * MOST_SIDE * TEXEL_BYTES).into())?;
        let width = MOST_SIDE.min(list.len() as u32);
        let height = (list.len() as u32).div_ceil(width);
        list.resize((width * height) as usize, [0; 4]);

        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let group = allocate(gpu, || {
            let view = gpu.texture(LABEL, size, 1, ID_FORMAT, usage);
            let bytes_per_row = Some(width * TEXEL_BYTES);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            gpu.queue.write_texture(
                view.texture().as_image_copy(),
                bytemuck::cast_slice(&list),
                layout,
                size,
            );
            let resources = [TextureView(whole), TextureView(&view)];
            bind_group(&gpu.device, LABEL, &self.0.get_bind_group_layout(0), resources)
        })?;
        let mut pass = to.resume_pass(encoder);
        pass.set_scissor_rect(0, 0, window.width(), window.height());
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}
