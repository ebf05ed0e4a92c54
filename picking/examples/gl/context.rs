//! An OpenGL 3.3 context with no window.

use khronos_egl as egl;

use crate::Outcome;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

/// Makes a context current on this thread, for the rest of its life.
pub(crate) fn open() -> Outcome<glow::Context> {
    // The library must stay loaded for as long as the context is used.
    let egl = Box::leak(Box::new(unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }?));
    let none = [egl::ATTRIB_NONE];
    let display = unsafe {
        egl.get_platform_display(PLATFORM_SURFACELESS_MESA, egl::DEFAULT_DISPLAY, &none)
    }?;
    egl.initialize(display)?;
    egl.bind_api(egl::OPENGL_API)?;
    let wanted = [egl::SURFACE_TYPE, 0, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = egl.choose_first_config(display, &wanted)?.ok_or("EGL offers no OpenGL")?;
    let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
    let context = egl.create_context(display, config, None, &version)?;
    egl.make_current(display, None, None, Some(context))?;
    let address = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |f| f as _);
    Ok(unsafe { glow::Context::from_loader_function(address) })
}
