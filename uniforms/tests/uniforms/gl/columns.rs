//! Lists every scalar, vector and matrix column of a block, as a GL driver and as naga place it.

use std::collections::BTreeSet;

use naga::ScalarKind::{self, Float, Sint, Uint};
use naga::{ArraySize, Handle, Module, Type, TypeInner, VectorSize};

use super::driver::Uniform;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    offset: usize,
    scalar: ScalarKind,
    rows: usize,
}

pub(super) fn on_gl(uniforms: &[Uniform]) -> BTreeSet<Column> {
    let mut found = BTreeSet::new();
    for uniform in uniforms {
        let (scalar, columns, rows) = match uniform.gl_type {
            glow::FLOAT => (Float, 1, 1),
            glow::FLOAT_VEC2 => (Float, 1, 2),
            glow::FLOAT_VEC3 => (Float, 1, 3),
            glow::FLOAT_VEC4 => (Float, 1, 4),
            glow::INT => (Sint, 1, 1),
            glow::INT_VEC2 => (Sint, 1, 2),
            glow::INT_VEC3 => (Sint, 1, 3),
            glow::UNSIGNED_INT => (Uint, 1, 1),
            glow::UNSIGNED_INT_VEC4 => (Uint, 1, 4),
            glow::FLOAT_MAT2 => (Float, 2, 2),
            glow::FLOAT_MAT2x4 => (Float, 2, 4),
            glow::FLOAT_MAT3 => (Float, 3, 3),
            glow::FLOAT_MAT3x4 => (Float, 3, 4),
            glow::FLOAT_MAT4 => (Float, 4, 4),
            _ => panic!("no test declares the type of {uniform:?}"),
        };
        for element in 0..uniform.count {
            let start = uniform.offset + element * uniform.array_stride;
            let offsets = (0..columns).map(|column| start + column * uniform.matrix_stride);
            found.extend(offsets.map(|offset| Column { offset, scalar, rows }));
        }
    }
    found
}

/// Of the module's one uniform.
pub(super) fn in_wgsl(module: &Module) -> BTreeSet<Column> {
    let (_, uniform) = module.global_variables.iter().next().unwrap();
    let mut found = BTreeSet::new();
    collect(module, uniform.ty, 0, &mut found);
    found
}

fn collect(module: &Module, ty: Handle<Type>, offset: usize, found: &mut BTreeSet<Column>) {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => {
            found.insert(Column { offset, scalar: scalar.kind, rows: 1 });
        }
        TypeInner::Vector { size, scalar } => {
            found.insert(Column { offset, scalar: scalar.kind, rows: size as usize });
        }
        TypeInner::Matrix { columns, rows, .. } => {
            let stride = if rows == VectorSize::Bi { 8 } else { 16 };
            let offsets = (0..columns as usize).map(|column| offset + column * stride);
            found.extend(offsets.map(|offset| Column {
                offset,
                scalar: Float,
                rows: rows as usize,
            }));
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            for element in 0..count.get() {
                collect(module, base, offset + (element * stride) as usize, found);
            }
        }
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                collect(module, member.ty, offset + member.offset as usize, found);
            }
        }
        ref other => panic!("a uniform cannot hold {other:?}"),
    }
}
