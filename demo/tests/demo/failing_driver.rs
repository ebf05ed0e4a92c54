//! A Vulkan driver that is Mesa's software one until a file named `lose` exists, and then reports
//! that the device is lost. It is no module: a test compiles it as a library of its own.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

type Handle = *mut c_void;
type Lookup = unsafe extern "C" fn(Handle, *const c_char) -> Handle;
type CounterValue = unsafe extern "C" fn(Handle, u64, *mut u64) -> i32;

const RTLD_NOW: i32 = 2;
const VK_ERROR_DEVICE_LOST: i32 = -4;

static DEVICE_LOOKUP: OnceLock<Lookup> = OnceLock::new();

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> Handle;
    fn dlsym(library: Handle, name: *const c_char) -> Handle;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> i32 {
    unsafe {
        let negotiate = real(c"vk_icdNegotiateLoaderICDInterfaceVersion");
        transmute::<Handle, unsafe extern "C" fn(*mut u32) -> i32>(negotiate)(version)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: Handle, name: *const c_char) -> Handle {
    unsafe {
        let found = transmute::<Handle, Lookup>(real(c"vk_icdGetInstanceProcAddr"))(instance, name);
        if found.is_null() || CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
            return found;
        }
        _ = DEVICE_LOOKUP.set(transmute::<Handle, Lookup>(found));
        device_lookup as Handle
    }
}

unsafe fn real(name: &CStr) -> Handle {
    unsafe { dlsym(dlopen(c"libvulkan_lvp.so".as_ptr(), RTLD_NOW), name.as_ptr()) }
}

unsafe extern "C" fn device_lookup(device: Handle, name: *const c_char) -> Handle {
    unsafe {
        let is_counter = CStr::from_ptr(name).to_bytes().starts_with(b"vkGetSemaphoreCounterValue");
        if is_counter { counter_value as Handle } else { DEVICE_LOOKUP.wait()(device, name) }
    }
}

/// wgpu asks this in every poll and submission, to learn which work is done.
unsafe extern "C" fn counter_value(device: Handle, semaphore: u64, value: *mut u64) -> i32 {
    if std::path::Path::new("lose").exists() {
        return VK_ERROR_DEVICE_LOST;
    }
    unsafe {
        let found = DEVICE_LOOKUP.wait()(device, c"vkGetSemaphoreCounterValue".as_ptr());
        transmute::<Handle, CounterValue>(found)(device, semaphore, value)
    }
}
