//! Asks Mesa, with no window, where it reads a uniform block's members.

#![allow(unsafe_code, reason = "EGL and GL are C interfaces")]

use glow::HasContext;
use khronos_egl as egl;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

#[derive(Clone, Copy, Debug)]
pub(super) enum Api {
    Desktop,
    Es,
}

/// A member that is no struct, as the driver reports it.
#[derive(Debug)]
pub(super) struct Uniform {
    pub(super) name: String,
    pub(super) gl_type: u32,
    pub(super) offset: usize,
    pub(super) count: usize,
    pub(super) array_stride: usize,
    pub(super) matrix_stride: usize,
}

/// A context that is current on this thread, until the thread opens another.
pub(super) struct Driver {
    gl: glow::Context,
    /// Keeps the library loaded.
    _egl: egl::DynamicInstance<egl::EGL1_5>,
}

impl Driver {
    pub(super) fn open(api: Api) -> Self {
        // SAFETY: the system's libEGL is what its name says.
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() };
        let egl = egl.expect("these tests need libEGL, with Mesa's driver");
        // SAFETY: this platform takes no native display.
        let display = unsafe {
            egl.get_platform_display(
                PLATFORM_SURFACELESS_MESA,
                egl::DEFAULT_DISPLAY,
                &[egl::ATTRIB_NONE],
            )
        };
        let display = display.expect("these tests need Mesa's EGL driver");
        egl.initialize(display).expect("these tests need Mesa's software GL");
        let (api, minor) = match api {
            Api::Desktop => (egl::OPENGL_API, 3),
            Api::Es => (egl::OPENGL_ES_API, 0),
        };
        egl.bind_api(api).unwrap();
        let config = egl.choose_first_config(
            display,
            &[egl::SURFACE_TYPE, 0, egl::RENDERABLE_TYPE, egl::OPENGL_ES3_BIT, egl::NONE],
        );
        let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, minor, egl::NONE];
        let context =
            egl.create_context(display, config.unwrap().unwrap(), None, &version).unwrap();
        egl.make_current(display, None, None, Some(context)).unwrap();
        let address = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |f| f as _);
        // SAFETY: the context is current, and EGL gives its functions.
        let gl = unsafe { glow::Context::from_loader_function(address) };
        Self { gl, _egl: egl }
    }

    /// Links a vertex shader, and lists the members of its one uniform block. All members of a
    /// std140 block are listed, whether or not the shader reads them.
    pub(super) fn uniforms(&self, vertex: &str) -> Vec<Uniform> {
        let gl = &self.gl;
        let version = vertex.lines().next().unwrap();
        let fragment = format!("{version}\nvoid main() {{}}");
        // SAFETY: the context is current, and each object is used only between its making and deleting.
        unsafe {
            let program = gl.create_program().unwrap();
            for (stage, source) in
                [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, &fragment)]
            {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                assert!(
                    gl.get_shader_compile_status(shader),
                    "{}\n{source}",
                    gl.get_shader_info_log(shader)
                );
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
            let describe = |index| {
                let active = gl.get_active_uniform(program, index).unwrap();
                let ask =
                    |what| gl.get_active_uniforms_parameter(program, &[index], what)[0] as usize;
                Uniform {
                    name: active.name,
                    gl_type: active.utype,
                    offset: ask(glow::UNIFORM_OFFSET),
                    count: active.size as usize,
                    array_stride: ask(glow::UNIFORM_ARRAY_STRIDE),
                    matrix_stride: ask(glow::UNIFORM_MATRIX_STRIDE),
                }
            };
            let uniforms = (0..gl.get_active_uniforms(program)).map(describe).collect();
            gl.delete_program(program);
            uniforms
        }
    }
}
