//! Every shader that the crate builds must translate for the backends that the tests cannot run on.
//!
//! The sources are not assembled here. The test uses each layer and part, and takes what they hand to wgpu.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use becalm_instancing::{Changes, Costs, Instance, Instances};
use becalm_picking::{DepthDirection, IdLayout, Source, View, Viewport};
use naga::back::pipeline_constants::process_overrides;
use naga::back::{PipelineConstants, glsl, hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use wgpu::TextureFormat;

use crate::gpu::Gpu;
use crate::{MeshLayer, Outline, PickOverlay};
use crate::{Mirror, PointLayer, PointStyle, TargetFormat, Uploader};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Built {
    label: String,
    source: String,
}

thread_local! {
    static BUILT: RefCell<BTreeSet<Built>> = RefCell::default();
}

/// Called with each shader that goes to wgpu.
pub(crate) fn record(label: &str, source: &str) {
    BUILT.with_borrow_mut(|built| {
        built.insert(Built { label: label.into(), source: source.into() })
    });
}

#[test]
fn every_shader_translates_to_hlsl_msl_and_glsl_es() -> Result {
    let gpu = super::open(wgpu::Backends::PRIMARY);
    for direction in [DepthDirection::Standard, DepthDirection::Reversed] {
        // Only for the second do the shaders encode colours themselves.
        for color in [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm] {
            use_the_layers(
                &gpu,
                TargetFormat::new(color, TextureFormat::Depth32Float, direction, 1),
            )?;
        }
    }
    outline_a_derived_part(&gpu)?;
    // The scatter copies from one to four words at a time, or as many vectors of four.
    scatter::<1>(&gpu)?;
    scatter::<2>(&gpu)?;
    scatter::<3>(&gpu)?;
    scatter::<4>(&gpu)?;
    scatter::<8>(&gpu)?;
    scatter::<12>(&gpu)?;
    scatter::<16>(&gpu)?;

    let built = BUILT.take();
    for file in wgsl_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))? {
        let text = std::fs::read_to_string(&file)?;
        let is_built = built.iter().any(|shader| shader.source.contains(&text));
        assert!(is_built, "this test must also use what builds {}", file.display());
    }
    for Built { label, source } in &built {
        translate(source).unwrap_or_else(|error| panic!("{label}: {error}"));
    }
    Ok(())
}

#[test]
fn a_mirror_builds_no_shader_after_its_first_upload() -> Result {
    let gpu = super::open(wgpu::Backends::PRIMARY);
    let mut mirror = Mirror::new(&gpu.device, &gpu.queue, wgpu::BufferUsages::VERTEX)?;
    let mut instances = Instances::default();
    mirror.upload(&mut instances)?;
    assert!(!BUILT.take().is_empty());

    let handles: Vec<_> = (0..20_000).map(|_| instances.insert(Instance::default())).collect();
    mirror.set_costs(always_scatter());
    mirror.upload(&mut instances)?;
    // A few matrices are read as a uniform, and many are not.
    for step in [4000, 3] {
        for &handle in handles.iter().step_by(step) {
            instances.set(handle, Instance::MATRIX, glam::Mat4::IDENTITY * step as f32)?;
        }
        assert_eq!(mirror.upload(&mut instances)?.counters.upload_calls, 2);
    }
    assert!(BUILT.take().is_empty());
    Ok(())
}

fn always_scatter() -> Costs {
    let mut costs = Costs::default();
    costs.scatter = Some(0);
    costs.scatter_byte = 0;
    costs
}

fn use_the_layers(gpu: &Gpu, target: TargetFormat) -> Result {
    let Gpu { device, queue, .. } = gpu;
    let ids = IdLayout::default();
    MeshLayer::new(device, queue, target, ids)?;
    Outline::new(device, queue, target)?;
    PickOverlay::new(device, target)?;
    crate::KeptPicture::new(device, queue, target)?;
    for style in [PointStyle::Solid, PointStyle::Glow] {
        PointLayer::new(device, queue, target, ids, style)?;
    }
    Ok(())
}

/// Scatters a few elements of this many words, and then more than a uniform binding holds.
fn scatter<const WORDS: usize>(gpu: &Gpu) -> Result {
    const LEN: u32 = 40_000;
    let mut uploader = Uploader::new(&gpu.device, &gpu.queue);
    uploader.set_costs(always_scatter());
    let bytes = u64::from(LEN) * size_of::<[u32; WORDS]>() as u64;
    let buffer = gpu.buffer("scattered", uploader.usages(), bytes);
    for step in [4000, 4] {
        let mut changes = Changes::default();
        (0..LEN).step_by(step).for_each(|index| changes.mark(index));
        uploader.upload(&buffer, &changes, LEN, |index| [index; WORDS])?;
    }
    Ok(())
}

/// This uses a derived shader with every feature but a sample mask, and then the sieve's shader.
fn outline_a_derived_part(Gpu { device, queue, .. }: &Gpu) -> Result {
    const CODE: &str = "
        struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
        fn pick_object(instance: u32) -> vec2u { return vec2u(3u, instance); }
        @vertex fn vertex() -> @builtin(position) vec4f { return vec4f(1.0); }
        @fragment fn fragment(@builtin(position) at: vec4f) -> Out { return Out(at, at.x); }";
    let source = wgpu::ShaderSource::Wgsl(CODE.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let target = TargetFormat::without_depth(TextureFormat::Rgba8Unorm, 1);
    let visible = wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target.color_state(Some(wgpu::BlendState::ALPHA_BLENDING)))],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    };
    let mut picker = crate::Picker::new(device, queue, Default::default())?;
    let ids = crate::IdPipeline::derive(device, picker.config(), &visible, CODE, Source::new(0))?;
    let part = ids.part(|pass| pass.draw(0..3, 0..1));
    picker.frame_drawn(View::new(glam::Mat4::IDENTITY, Viewport::whole(8, 8), 1.0)?, &[&part])?;
    let object = IdLayout::default().name(ids.source(), 3, 0)?;
    Ok(Outline::new(device, queue, target)?.prepare(&mut picker, &[&part], &[object], [1.0; 4])?)
}

fn wgsl_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(wgsl_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            files.push(path);
        }
    }
    Ok(files)
}

/// Translates each entry point under each setting of the overrides.
fn translate(source: &str) -> Result {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    for constants in override_settings(&module) {
        for naga::EntryPoint { stage, name, .. } in &module.entry_points {
            let (module, info) =
                process_overrides(&module, &info, Some((*stage, name)), &constants)?;
            let entry = Entry { module: &module, info: &info, stage: *stage, name };
            entry.translate().map_err(|error| format!("{name}, with {constants:?}: {error}"))?;
        }
    }
    Ok(())
}

fn override_settings(module: &Module) -> Vec<PipelineConstants> {
    let mut settings = vec![PipelineConstants::default()];
    for (_, constant) in module.overrides.iter() {
        let name = constant.name.clone().expect("WGSL names every override");
        let is_switch = module.types[constant.ty].inner.scalar() == Some(naga::Scalar::BOOL);
        assert!(is_switch, "this test must be told which values {name} takes");
        for setting in std::mem::take(&mut settings) {
            for value in [0.0, 1.0] {
                settings.push_mut(setting.clone()).insert(name.clone(), value);
            }
        }
    }
    settings
}

/// An entry point, in a module that holds only what it uses.
struct Entry<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    stage: ShaderStage,
    name: &'a str,
}

impl Entry<'_> {
    fn translate(&self) -> Result {
        self.write_hlsl()?;
        self.write_msl()?;
        // GL ES 3.0, like WebGL2, has no storage buffers, and 3.1 has.
        let has_storage = (self.module.global_variables.iter())
            .any(|(_, global)| matches!(global.space, naga::AddressSpace::Storage { .. }));
        let versions: &[u16] = if has_storage { &[310] } else { &[300, 310] };
        for &version in versions {
            compile_glsl(&self.write_glsl(version)?, self.stage)?;
        }
        Ok(())
    }

    fn write_hlsl(&self) -> Result {
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
        let pipeline = hlsl::PipelineOptions { entry_point: Some((self.stage, self.name.into())) };
        let mut writer = hlsl::Writer::new(String::new(), &options, &pipeline);
        // An entry point that cannot be written is reported in the place of its name.
        writer.write(self.module, self.info, None)?.entry_point_names.remove(0)?;
        Ok(())
    }

    fn write_msl(&self) -> Result {
        // The first that has `@invariant`.
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let entry_point = Some((self.stage, self.name.into()));
        let pipeline = msl::PipelineOptions { entry_point, ..Default::default() };
        let (_, mut written) = msl::write_string(self.module, self.info, &options, &pipeline)?;
        written.entry_point_names.remove(0)?;
        Ok(())
    }

    fn write_glsl(&self, version: u16) -> Result<String> {
        let options = glsl::Options {
            version: glsl::Version::new_gles(version),
            // As wgpu sets them.
            writer_flags: glsl::WriterFlags::ADJUST_COORDINATE_SPACE
                | glsl::WriterFlags::FORCE_POINT_SIZE,
            ..Default::default()
        };
        let pipeline = glsl::PipelineOptions {
            shader_stage: self.stage,
            entry_point: self.name.into(),
            multiview: None,
        };
        let mut text = String::new();
        let unchecked = naga::proc::BoundsCheckPolicies::default();
        glsl::Writer::new(&mut text, self.module, self.info, &options, &pipeline, unchecked)?
            .write()?;
        Ok(text)
    }
}

/// Has Khronos's reference compiler judge the GLSL, since Mesa's lets through some that is not valid.
fn compile_glsl(text: &str, stage: ShaderStage) -> Result {
    let stage = match stage {
        ShaderStage::Vertex => "vert",
        ShaderStage::Fragment => "frag",
        ShaderStage::Compute => "comp",
        other => return Err(format!("GL ES has no {other:?} stage").into()),
    };
    let mut compiler = Command::new("glslangValidator")
        .args(["--stdin", "-S", stage])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| format!("glslangValidator, which `./dev test` installs: {error}"))?;
    compiler.stdin.take().expect("it was piped").write_all(text.as_bytes())?;
    let verdict = compiler.wait_with_output()?;
    if verdict.status.success() {
        return Ok(());
    }
    Err(format!("{}in this GLSL:\n{text}", String::from_utf8_lossy(&verdict.stdout)).into())
}
