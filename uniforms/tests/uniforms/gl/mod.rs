//! A real GL driver judges the GLSL of blocks, and what `check_wgsl` says of GL.

mod columns;
mod driver;

use becalm_uniforms::__private::{Probe, check_wgsl, enforce, field, glsl, wgsl};
use becalm_uniforms::{PointBlock, glam::*, uniform_block};
use naga::back::glsl as backend;
use proptest::{prelude::*, sample::select, test_runner::TestRunner};

use self::driver::{Api, Driver, Uniform};
use crate::{naga_layout, seeded};

const VERSIONS: [(Api, &str); 2] = [(Api::Desktop, "330 core"), (Api::Es, "300 es")];

/// A vertex shader whose uniform `u` is the struct `name`.
fn shader(version: &str, declarations: &str, name: &str) -> String {
    format!(
        "#version {version}\n{declarations}layout(std140) uniform Block {{ {name} u; }};\n\
         void main() {{ gl_Position = vec4(0.0); }}"
    )
}

/// The same in WGSL. It reads the uniform, which naga would otherwise leave out of its GLSL.
fn module(declarations: &str, name: &str) -> naga::Module {
    let source = format!(
        "{declarations} @group(0) @binding(0) var<uniform> u: {name};
         @vertex fn main() -> @builtin(position) vec4f {{ let copy = u; return vec4f(); }}"
    );
    naga::front::wgsl::parse_str(&source).unwrap()
}

/// The GLSL that wgpu would give a driver.
fn translated(module: &naga::Module) -> String {
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    let info = validator.validate(module).unwrap();
    let options =
        backend::Options { version: backend::Version::new_gles(300), ..Default::default() };
    let stage = backend::PipelineOptions {
        shader_stage: naga::ShaderStage::Vertex,
        entry_point: "main".into(),
        multiview: None,
    };
    let mut text = String::new();
    let writer =
        backend::Writer::new(&mut text, module, &info, &options, &stage, Default::default());
    writer.unwrap().write().unwrap();
    text
}

#[track_caller]
fn offset(uniforms: &[Uniform], path: &str) -> usize {
    let found = uniforms.iter().find(|uniform| uniform.name == format!("u.{path}"));
    found.unwrap_or_else(|| panic!("no {path} in {uniforms:?}")).offset
}

uniform_block! { struct Loose { a: f32, _pad: [u32; 3] } }
uniform_block! { struct Light { position: Vec3A, fades: [Loose; 2] } }

#[test]
fn the_driver_finds_each_field_of_the_point_block_at_its_offset() {
    for (api, version) in VERSIONS {
        let uniforms =
            Driver::open(api).uniforms(&shader(version, &PointBlock::glsl(), "PointBlock"));
        for field in PointBlock::FIELDS.iter().filter(|field| !field.is_padding()) {
            assert_eq!(offset(&uniforms, field.name()), field.offset(), "{field:?}");
        }
    }
}

#[test]
fn inner_blocks_are_declared_once_and_an_array_of_arrays_is_one_array() {
    uniform_block! { struct Scene { fog: Loose, lights: [[Light; 2]; 3], last: u32, _end: [u32; 3] } }
    for (api, version) in VERSIONS {
        let uniforms = Driver::open(api).uniforms(&shader(version, &Scene::glsl(), "Scene"));
        assert_eq!(offset(&uniforms, "lights[5].fades[1].a"), 16 + 5 * 48 + 32);
        assert_eq!(offset(&uniforms, "last"), std::mem::offset_of!(Scene, last));
    }
}

#[test]
fn names_that_glsl_cannot_take_are_changed_and_no_others() {
    let reserved = "atomic_uint bool buffer bvec2 centroid dmat4x3 double dvec3 fixed flat float \
        fvec4 half hvec2 iimage2D image3D imageCube in inout input int invariant isampler2DArray \
        ivec4 length long mat2 mat3x4 out output packed row_major sample sampler sampler2D \
        samplerCube short subpassInput superp texture2D uint uniform unsigned uvec3 vec4 void \
        gl_Position GL_ES webgl_scale a__b";
    let allowed =
        "input_ inputs image image2 texture texture_count distance step mat mat5 main glow";
    let changed = reserved.split(' ').map(|name| (name, format!("_{}", name.replace('_', ""))));
    let mut names: Vec<_> = changed.collect();
    names.extend(allowed.split(' ').map(|name| (name, name.into())));
    names.extend([("α", "_3b1".into()), ("β", "_3b2".into())]);
    let row = |(i, &(name, _))| field(name, 4 * i, 4, Probe::<f32>::TYPE);
    let fields: Vec<_> = names.iter().enumerate().map(row).collect();
    for (api, version) in VERSIONS {
        let uniforms =
            Driver::open(api).uniforms(&shader(version, &glsl("GL_Names", &fields), "_GLNames"));
        for (i, (_, spelled)) in names.iter().enumerate() {
            assert_eq!(offset(&uniforms, spelled), 4 * i);
        }
    }
}

#[test]
fn every_accepted_block_is_read_alike_from_its_glsl_and_through_naga() {
    macro_rules! types {
        ($($ty:ty),+) => { vec![$((Probe::<$ty>::TYPE, size_of::<$ty>())),+] };
    }
    let types = types![
        f32,
        i32,
        u32,
        Vec2,
        IVec2,
        Vec3,
        Vec3A,
        IVec3,
        Vec4,
        UVec4,
        Mat2,
        Mat3A,
        Mat4,
        [[f32; 4]; 2],
        [[f32; 4]; 3],
        [Vec3A; 2],
        [Vec4; 1],
        [Mat2; 2],
        [Mat3A; 2],
        Loose,
        Light,
        [Loose; 3],
        [Light; 2]
    ];
    let blocks = prop::collection::vec((select(types), select(&[0, 0, 0, 4, 8, 12, 16])), 1..4);
    let accepted = blocks.prop_filter_map("the block is refused", |picks| {
        let mut fields = Vec::new();
        let mut size = 0;
        for (((ty, bytes), padding), name) in picks.into_iter().zip(["a", "b", "c"]) {
            fields.push(field(name, size, bytes, ty));
            fields.push(field("_pad", size + bytes, padding, None));
            size += bytes + padding;
        }
        std::panic::catch_unwind(|| enforce("B", &fields, size)).ok()?;
        Some(fields)
    });
    let driver = Driver::open(Api::Es);
    let outcome = TestRunner::new(seeded(200)).run(&accepted, |fields| {
        let module = module(&wgsl("B", &fields), "B");
        for source in [shader("300 es", &glsl("B", &fields), "B"), translated(&module)] {
            let on_gl = columns::on_gl(&driver.uniforms(&source));
            prop_assert_eq!(on_gl, columns::in_wgsl(&module), "{}", source);
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_twin_passes_exactly_when_the_driver_reads_it_as_wgsl_does() {
    // None has an `@align` above 16, since naga, unlike the specification, does not let that
    // align the struct itself.
    const STRUCTS: &str = "
        struct One { a: f32 } struct Four { a: vec4f } struct Rounded { @size(16) a: f32 }
        struct Long { @size(32) a: f32 }
        struct Gap { a: f32, @align(8) b: f32, c: f32 } struct Deep { a: Long }";
    let attributes =
        select(&["", "", "", "", "@align(16)", "@align(32)", "@size(16)", "@size(96)"]);
    let types = select(&[
        "f32",
        "vec2f",
        "vec3f",
        "vec4f",
        "mat2x2f",
        "mat3x3f",
        "One",
        "Four",
        "Rounded",
        "Long",
        "Gap",
        "Deep",
        "array<Rounded, 2>",
        "array<Long, 2>",
        "array<vec3f, 2>",
    ]);
    let twins = prop::collection::vec((attributes, types), 1..4);
    let valid = twins.prop_filter_map("WGSL refuses the twin", |members| {
        let mut twin = format!("{STRUCTS} struct T {{");
        for (i, (attribute, ty)) in members.iter().enumerate() {
            twin += &format!("{attribute} m{i}: {ty},");
        }
        twin += "last: f32 }";
        Some((naga_layout(&twin, "T")?, twin))
    });
    let driver = Driver::open(Api::Es);
    let outcome = TestRunner::new(seeded(300)).run(&valid, |(layout, twin)| {
        // The block that matches the twin in WGSL: its last member, amid padding.
        let last = layout.members.last().unwrap().offset;
        let fields = [
            field("last", last, 4, Probe::<f32>::TYPE),
            field("_end", last + 4, layout.size - last - 4, None),
        ];
        let module = module(&twin, "T");
        let on_gl = columns::on_gl(&driver.uniforms(&translated(&module)));
        let result = check_wgsl(&fields, &twin, "T");
        prop_assert_eq!(result.is_ok(), on_gl == columns::in_wgsl(&module), "{:?}", result);
        Ok(())
    });
    outcome.unwrap();
}
