//! One stage of a host's shader, from its code to a module for wgpu.

use std::borrow::Cow;

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, GlobalUse, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, FunctionArgument, Module, ShaderStage};

use super::IdPipelineError;

/// The function with which a host may name its objects.
pub(super) const PICK_OBJECT: &str = "pick_object";

/// The code of a pipeline's two stages, for [`IdPipeline::derive`](crate::IdPipeline::derive).
///
/// It is made from WGSL, as a `&str` or a `&String`, or from a `&naga::Module` of `wgpu::naga`. If the stages have
/// a module each, give an array of two: the vertex stage's, and then the fragment stage's.
#[derive(Clone, Copy, Debug)]
pub struct Shaders<'a>(pub(super) [Code<'a>; 2]);

#[derive(Clone, Copy, Debug)]
pub(super) enum Code<'a> {
    Wgsl(&'a str),
    Naga(&'a Module),
}

impl<'a> From<&'a str> for Shaders<'a> {
    fn from(both: &'a str) -> Self {
        [both; 2].into()
    }
}

impl<'a> From<&'a String> for Shaders<'a> {
    fn from(both: &'a String) -> Self {
        both.as_str().into()
    }
}

impl<'a> From<[&'a str; 2]> for Shaders<'a> {
    fn from(stages: [&'a str; 2]) -> Self {
        Self(stages.map(Code::Wgsl))
    }
}

impl<'a> From<&'a Module> for Shaders<'a> {
    fn from(both: &'a Module) -> Self {
        [both; 2].into()
    }
}

impl<'a> From<[&'a Module; 2]> for Shaders<'a> {
    fn from(stages: [&'a Module; 2]) -> Self {
        Self(stages.map(Code::Naga))
    }
}

/// A module with one entry point at most.
#[derive(Default)]
pub(super) struct Stage {
    pub(super) module: Module,
    /// The parameters of `pick_object` as they were written. naga allows their bindings only on an entry point.
    pub(super) object_inputs: Vec<FunctionArgument>,
}

impl Stage {
    /// Parses and validates the code, and keeps only the entry point with this stage and name.
    pub(super) fn load(
        code: Code<'_>,
        stage: ShaderStage,
        name: Option<&str>,
    ) -> Result<Self, IdPipelineError> {
        let mut module = match code {
            Code::Naga(module) => module.clone(),
            Code::Wgsl(text) => naga::front::wgsl::parse_str(text)
                .map_err(|error| IdPipelineError::Shader(error.emit_to_string(text)))?,
        };
        module
            .entry_points
            .retain(|it| it.stage == stage && name.is_none_or(|name| it.name == name));
        if module.entry_points.len() != 1 {
            let stage = if stage == ShaderStage::Vertex { "vertex" } else { "fragment" };
            return Err(IdPipelineError::EntryPoint { stage, name: name.map(String::from) });
        }
        let mut object_inputs = Vec::new();
        for (_, function) in module.functions.iter_mut() {
            if function.name.as_deref() == Some(PICK_OBJECT) {
                object_inputs.clone_from(&function.arguments);
                function.arguments.iter_mut().for_each(|argument| argument.binding = None);
            }
        }
        validate(&module)?;
        Ok(Self { module, object_inputs })
    }

    /// Drops all that its entry point does not use, and analyses the rest.
    pub(super) fn trim(&mut self) -> Result<ModuleInfo, IdPipelineError> {
        // Compacting may panic on a module that is not valid.
        validate(&self.module)?;
        compact(&mut self.module, KeepUnused::No);
        validate(&self.module)
    }

    /// Takes a wrapped stage, and the values that the descriptor gives to its overrides.
    pub(super) fn finish(mut self, given: &[(&str, f64)]) -> Result<Finished, IdPipelineError> {
        let info = self.trim()?;
        let mut module = self.module;
        for (handle, variable) in module.global_variables.iter() {
            let is_written =
                info.get_entry_point(0)[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC);
            if is_written && variable.space != AddressSpace::Private {
                return Err(IdPipelineError::WritesStorage(
                    variable.name.clone().unwrap_or_default(),
                ));
            }
        }
        // naga may rename an override as it writes WGSL, but it keeps its numeric id, so each is given one.
        let mut constants = Vec::new();
        for (number, (_, own)) in (0..=u16::MAX).zip(module.overrides.iter_mut()) {
            let keys = [own.id.map(|id| id.to_string()), own.name.clone()];
            let value = given.iter().find(|(key, _)| keys.iter().flatten().any(|own| own == key));
            constants.extend(value.map(|&(_, value)| (number.to_string(), value)));
            own.id = Some(number);
        }
        Ok(Finished { module, info, constants })
    }
}

pub(super) struct Finished {
    module: Module,
    info: ModuleInfo,
    constants: Vec<(String, f64)>,
}

impl Finished {
    pub(super) fn has_bindings(&self) -> bool {
        self.module.global_variables.iter().any(|(_, it)| it.space != AddressSpace::Private)
    }

    pub(super) fn constants(&self) -> Vec<(&str, f64)> {
        self.constants.iter().map(|(key, value)| (key.as_str(), *value)).collect()
    }

    pub(super) fn create(
        &self,
        device: &wgpu::Device,
    ) -> Result<wgpu::ShaderModule, IdPipelineError> {
        let source = match device.adapter_info().backend {
            wgpu::Backend::BrowserWebGpu => wgpu::ShaderSource::Wgsl(self.wgsl()?.into()),
            _ => wgpu::ShaderSource::Naga(Cow::Owned(self.module.clone())),
        };
        #[cfg(all(test, not(wgpu31)))]
        crate::gpu::tests::shaders::record("becalm derived ids", &self.wgsl()?);
        let label = Some("becalm derived ids");
        Ok(device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }))
    }

    /// naga's writer drops diagnostic filters, and a browser would then refuse a shader that needs one.
    fn wgsl(&self) -> Result<String, IdPipelineError> {
        let flags = naga::back::wgsl::WriterFlags::empty();
        let text = naga::back::wgsl::write_string(&self.module, &self.info, flags);
        let text = text.map_err(|error| IdPipelineError::Shader(error.to_string()))?;
        Ok(format!("diagnostic(off, derivative_uniformity);\n{text}"))
    }
}

/// Validates with all capabilities, since wgpu checks later what the device can do.
fn validate(module: &Module) -> Result<ModuleInfo, IdPipelineError> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(module).map_err(|error| {
        let first: &dyn std::error::Error = error.as_inner();
        let causes = std::iter::successors(Some(first), |error| error.source());
        IdPipelineError::Shader(Vec::from_iter(causes.map(ToString::to_string)).join(": "))
    })
}
