//! The ids of a whole frame, as a pick with no radius finds them at each pixel.
//!
//! It is handed out as a texture at once, so the padding is merged in on the GPU. `frame_image.wgsl`
//! repeats the rule of [`Padding`] for that, and a test holds the two equal.

use becalm_picking::{Order, Padding};
use wgpu::BindingResource::TextureView;

use super::landing::Padded;
use super::passes::Shows;
use super::recorder::{Recorder, size_of_window};
use super::settings::{PickerConfig, Result};
use super::target::IdTarget;
use crate::gpu::create::{Shader, Variant, bind_group};
use crate::gpu::{Gpu, Owned};
use crate::{ID_FORMAT, TargetFormat};

const LABEL: &str = "becalm id image";
/// Of the table that tells the shader about the points. Every device has textures this wide.
const TABLE_WIDTH: usize = 256;

#[derive(Default)]
pub(super) struct FrameImage {
    /// The number of the picture that it shows.
    picture: Option<u64>,
    target: Option<IdTarget>,
    merge: Option<wgpu::RenderPipeline>,
}

impl FrameImage {
    pub(super) fn get(&mut self, recorder: Recorder<'_>) -> Option<&wgpu::TextureView> {
        if self.picture != Some(recorder.picture) {
            self.picture = self.draw(recorder);
        }
        self.picture.and(self.target.as_ref()).map(|target| &*target.ids)
    }

    /// Gives the number of the picture, unless that could not be drawn.
    fn draw(&mut self, mut recorder: Recorder<'_>) -> Option<u64> {
        let gpu = recorder.inputs.gpu.clone();
        let config = recorder.settings.config;
        let padding_px = recorder.settings.padding_px;
        let window = recorder.scope.view.full_window();
        let size = size_of_window(window);
        // The target is handed out, so it must not be among what the picker destroys.
        let target = IdTarget::reuse(self.target.take(), &gpu.apart(), size, config.order).ok()?;
        let target = self.target.insert(target);

        // A picture alone is already the result. Otherwise each image is set aside, for the merge to read.
        let mut images = Vec::new();
        let padded = Padded { window, padding_px };
        let passes = recorder.draw_passes(target, padded, window, |recorder, pass| {
            if !matches!(pass.shows, Shows::PictureAlone) {
                images.push(copy_of(target, recorder)?);
            }
            Ok(())
        });
        passes.ok()?;

        if let [padded, picture] = &images[..] {
            let table = table_of_points(&recorder)?;
            if self.merge.is_none() {
                self.merge = gpu.caught(|| merge_pipeline(&gpu, config)).ok();
            }
            let merge = self.merge.as_ref()?;
            let textures = [&picture.ids, &padded.ids, &table].map(|view| TextureView(view));
            let group = bind_group(&gpu.device, LABEL, &merge.get_bind_group_layout(0), textures);
            let mut pass = target.begin_pass(&mut recorder.encoder, config.depth);
            pass.set_pipeline(merge);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        }
        recorder.inputs.submit(recorder.encoder).ok()?;
        Some(recorder.picture)
    }
}

fn copy_of(target: &IdTarget, recorder: &mut Recorder<'_>) -> Result<IdTarget> {
    let from = target.ids.texture();
    // In painter's order a target has no depth, which the copy does not need.
    let copy = IdTarget::new(&recorder.inputs.gpu, [from.width(), from.height()], Order::Painter)?;
    let to = copy.ids.texture().as_image_copy();
    recorder.encoder.copy_texture_to_texture(from.as_image_copy(), to, from.size());
    Ok(copy)
}

fn merge_pipeline(gpu: &Gpu, config: PickerConfig) -> wgpu::RenderPipeline {
    let index_bits = u32::BITS - (config.ids.max_index() + 1).leading_zeros();
    let constants =
        format!("const INDEX_BITS: u32 = {index_bits};\nconst TABLE_WIDTH: u32 = {TABLE_WIDTH};\n");
    let source = constants + include_str!("frame_image.wgsl");
    let format = match config.order {
        Order::Painter => TargetFormat::without_depth(ID_FORMAT, 1),
        _ => crate::gpu::target::id_pass(config.depth),
    };
    Shader::new(&gpu.device, LABEL, &source).pipeline(format, Variant::default())
}

/// A texture, since WebGL2 has no storage buffers. `frame_image.wgsl` says what its texels hold.
fn table_of_points(recorder: &Recorder<'_>) -> Option<Owned<wgpu::TextureView>> {
    let settings = recorder.settings;
    let sources = recorder.points.sources();
    let padding_px = recorder.points.tie_padding_px(settings.padding_px);
    let reach_px = Padding::tie_reach_px(padding_px);
    let mut texels = vec![[sources.len() as u32, reach_px, padding_px.to_bits(), 0]];
    for source in sources {
        texels.push([source.get(), u32::from(settings.priority(source).is_some()), 0, 0]);
    }
    let rows = texels.len().div_ceil(TABLE_WIDTH);
    texels.resize(rows * TABLE_WIDTH, [0; 4]);

    let gpu = &recorder.inputs.gpu;
    let size =
        wgpu::Extent3d { width: TABLE_WIDTH as u32, height: rows as u32, depth_or_array_layers: 1 };
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some((TABLE_WIDTH * size_of::<[u32; 4]>()) as u32),
        ..Default::default()
    };
    let upload = || {
        let table = gpu.texture(LABEL, size, 1, ID_FORMAT, usage);
        let bytes = bytemuck::cast_slice(&texels);
        gpu.queue.write_texture(table.texture().as_image_copy(), bytes, layout, size);
        table
    };
    gpu.caught(upload).ok()
}
