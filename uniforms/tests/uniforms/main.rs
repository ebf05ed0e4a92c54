//! The crate as a host sees it, with naga as the judge of what WGSL means, and Mesa of GLSL.

mod drift;
#[cfg(target_os = "linux")]
mod gl;
mod layout;
mod nested;
mod point;
mod refusals;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("a u64"));
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

#[derive(Debug, PartialEq)]
struct Layout {
    members: Vec<Member>,
    size: usize,
}

#[derive(Debug, PartialEq)]
struct Member {
    name: String,
    offset: usize,
}

impl Member {
    fn new(name: &str, offset: usize) -> Self {
        Self { name: name.into(), offset }
    }
}

/// How naga lays out the struct `name`, if that is a valid uniform.
fn naga_layout(source: &str, name: &str) -> Option<Layout> {
    let source = format!("{source}\n@group(0) @binding(0) var<uniform> block: {name};");
    let module = naga::front::wgsl::parse_str(&source).ok()?;
    let flags = naga::valid::ValidationFlags::all();
    naga::valid::Validator::new(flags, Default::default()).validate(&module).ok()?;
    let (_, block) = module.global_variables.iter().next()?;
    let naga::TypeInner::Struct { members, span } = &module.types[block.ty].inner else {
        return None;
    };
    let members = members.iter().map(|m| Member::new(m.name.as_ref().unwrap(), m.offset as usize));
    Some(Layout { members: members.collect(), size: *span as usize })
}

/// Whether naga finds every field where the table has it, and the same size.
fn naga_agrees(source: &str, name: &str, fields: &[becalm_uniforms::Field]) -> bool {
    naga_layout(source, name).is_some_and(|Layout { members, size }| {
        let mut data = fields.iter().filter(|field| !field.is_padding());
        data.all(|field| members.contains(&Member::new(field.name(), field.offset())))
            && size == fields.iter().map(|field| field.size()).sum()
    })
}
