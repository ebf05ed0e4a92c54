//! Builds an entry point in naga's representation, one expression at a time.

use naga::{BinaryOperator, Binding, Block, BuiltIn, EntryPoint, Expression, Function};
use naga::{
    FunctionArgument, FunctionResult, Handle, Interpolation, Literal, MathFunction, Module,
};
use naga::{Sampling, Scalar, ShaderStage, Span, Statement, Type, TypeInner, VectorSize};

pub(super) type Value = Handle<Expression>;

const NOWHERE: Span = Span::UNDEFINED;
pub(super) const POSITION: Binding = Binding::BuiltIn(BuiltIn::Position { invariant: false });

/// One input or output of a stage.
#[derive(Clone)]
pub(super) struct Port {
    pub(super) binding: Binding,
    pub(super) ty: Handle<Type>,
}

impl Port {
    pub(super) fn location(&self) -> Option<u32> {
        match self.binding {
            Binding::Location { location, .. } => Some(location),
            Binding::BuiltIn(_) => None,
        }
    }

    pub(super) fn is(&self, built_in: BuiltIn) -> bool {
        self.binding == Binding::BuiltIn(built_in)
    }

    pub(super) fn is_position(&self) -> bool {
        matches!(self.binding, Binding::BuiltIn(BuiltIn::Position { .. }))
    }
}

/// The ports of a parameter or a result: itself if it has a binding, and otherwise the members of its struct.
/// `None` if it has no binding and is not a struct of members with bindings.
pub(super) fn ports(
    module: &Module,
    ty: Handle<Type>,
    binding: Option<&Binding>,
) -> Option<Vec<Port>> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), _) => Some(vec![Port { binding: binding.clone(), ty }]),
        (None, TypeInner::Struct { members, .. }) => members
            .iter()
            .map(|it| Some(Port { binding: it.binding.clone()?, ty: it.ty }))
            .collect(),
        (None, _) => None,
    }
}

/// A location for integers. `Either` is the only kind of flat varying that GL has.
pub(super) fn flat(location: u32) -> Binding {
    Binding::Location {
        location,
        interpolation: Some(Interpolation::Flat),
        sampling: Some(Sampling::Either),
        blend_src: None,
        per_primitive: false,
    }
}

/// A location that is not interpolated at all: a vertex attribute, or a colour target.
pub(super) fn plain(location: u32) -> Binding {
    Binding::Location {
        location,
        interpolation: None,
        sampling: None,
        blend_src: None,
        per_primitive: false,
    }
}

pub(super) struct Wrapper<'a> {
    pub(super) module: &'a mut Module,
    function: Function,
    /// The inputs that are declared so far. A stage may declare each only once.
    inputs: Vec<(Port, Value)>,
}

impl<'a> Wrapper<'a> {
    pub(super) fn new(module: &'a mut Module) -> Self {
        Self { module, function: Function::default(), inputs: Vec::new() }
    }

    pub(super) fn scalar_type(&mut self, scalar: Scalar) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner: TypeInner::Scalar(scalar) }, NOWHERE)
    }

    pub(super) fn vector_type(&mut self, size: VectorSize, scalar: Scalar) -> Handle<Type> {
        let inner = TypeInner::Vector { size, scalar };
        self.module.types.insert(Type { name: None, inner }, NOWHERE)
    }

    pub(super) fn put(&mut self, expression: Expression) -> Value {
        let is_ready =
            expression.needs_pre_emit() || matches!(expression, Expression::CallResult(_));
        let value = self.function.expressions.append(expression, NOWHERE);
        if !is_ready {
            self.then(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    fn then(&mut self, statement: Statement) {
        self.function.body.push(statement, NOWHERE);
    }

    pub(super) fn uint(&mut self, number: u32) -> Value {
        self.put(Expression::Literal(Literal::U32(number)))
    }

    pub(super) fn float(&mut self, number: f32) -> Value {
        self.put(Expression::Literal(Literal::F32(number)))
    }

    pub(super) fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.put(Expression::Binary { op, left, right })
    }

    pub(super) fn math(&mut self, fun: MathFunction, arg: Value, arg1: Option<Value>) -> Value {
        self.put(Expression::Math { fun, arg, arg1, arg2: None, arg3: None })
    }

    /// A member of a struct, or a component of a vector.
    pub(super) fn member(&mut self, base: Value, index: u32) -> Value {
        self.put(Expression::AccessIndex { base, index })
    }

    /// The bits of a scalar, as another of four bytes.
    pub(super) fn bitcast(&mut self, expr: Value, to: Scalar) -> Value {
        #[cfg(not(wgpu31))]
        let cast = Expression::As { expr, kind: to.kind, convert: None };
        #[cfg(wgpu31)]
        let cast = Expression::Bitcast { expr, ty: self.scalar_type(to) };
        self.put(cast)
    }

    fn convert(&mut self, expr: Value, to: Scalar) -> Value {
        #[cfg(not(wgpu31))]
        let cast = Expression::As { expr, kind: to.kind, convert: Some(to.width) };
        #[cfg(wgpu31)]
        let cast = Expression::As { expr, target: to };
        self.put(cast)
    }

    pub(super) fn vec4(&mut self, scalar: Scalar, components: [Value; 4]) -> (Handle<Type>, Value) {
        let ty = self.vector_type(VectorSize::Quad, scalar);
        (ty, self.put(Expression::Compose { ty, components: components.into() }))
    }

    pub(super) fn discard_if(&mut self, condition: Value) {
        let accept = Block::from_vec(vec![Statement::Kill]);
        self.then(Statement::If { condition, accept, reject: Block::new() });
    }

    pub(super) fn discard_below(&mut self, value: Value, least: f32) {
        let least = self.float(least);
        let is_below = self.binary(value, BinaryOperator::Less, least);
        self.discard_if(is_below);
    }

    /// The channels of the colour output at a location, as `f32`. There are none if there is no such output.
    pub(super) fn color_at(&mut self, outputs: &[(Port, Value)], at: u32) -> Vec<Value> {
        let is_second_source =
            |port: &Port| matches!(port.binding, Binding::Location { blend_src: Some(1), .. });
        let found =
            outputs.iter().find(|(port, _)| port.location() == Some(at) && !is_second_source(port));
        let Some(&(Port { ty, .. }, expr)) = found else { return Vec::new() };
        let color = self.convert(expr, Scalar::F32);
        match self.module.types[ty].inner {
            TypeInner::Vector { size, .. } => {
                (0..size.into()).map(|it| self.member(color, it)).collect()
            }
            _ => vec![color],
        }
    }

    pub(super) fn input(&mut self, port: &Port) -> Value {
        // An id pass has one view and one sample.
        if port.is(BuiltIn::ViewIndex) || port.is(BuiltIn::SampleIndex) {
            return self.put(Expression::ZeroValue(port.ty));
        }
        let is_same = |own: &Port| match port.location() {
            Some(_) => own.location() == port.location(),
            None => own.binding == port.binding,
        };
        if let Some((_, value)) = self.inputs.iter().find(|(own, _)| is_same(own)) {
            return *value;
        }
        let value = self.put(Expression::FunctionArgument(self.inputs.len() as u32));
        let binding = Some(port.binding.clone());
        self.function.arguments.push(FunctionArgument { name: None, ty: port.ty, binding });
        self.inputs.push((port.clone(), value));
        value
    }

    /// Calls a function with these parameters, each of which has ports. `supply` gives the value of a port.
    pub(super) fn call(
        &mut self,
        function: Handle<Function>,
        parameters: &[FunctionArgument],
        mut supply: impl FnMut(&mut Self, &Port) -> Value,
    ) -> Option<Value> {
        let mut arguments = Vec::new();
        for FunctionArgument { ty, binding, .. } in parameters {
            let ports = ports(self.module, *ty, binding.as_ref()).unwrap_or_default();
            let components = Vec::from_iter(ports.iter().map(|port| supply(self, port)));
            arguments.push(match binding {
                Some(_) => components[0],
                None => self.put(Expression::Compose { ty: *ty, components }),
            });
        }
        let has_result = self.module.functions[function].result.is_some();
        let result = has_result.then(|| self.put(Expression::CallResult(function)));
        self.then(Statement::Call { function, arguments, result });
        result
    }

    /// Makes the host's entry point a plain function, calls that, and gives its outputs.
    pub(super) fn call_entry_point(
        &mut self,
        mut host: Function,
        supply: impl FnMut(&mut Self, &Port) -> Value,
    ) -> Vec<(Port, Value)> {
        let parameters = host.arguments.clone();
        let declared = host.result.clone();
        host.arguments.iter_mut().for_each(|argument| argument.binding = None);
        host.result.iter_mut().for_each(|result| result.binding = None);
        let function = self.module.functions.append(host, NOWHERE);
        let result = self.call(function, &parameters, supply);

        let Some((FunctionResult { ty, binding }, result)) = declared.zip(result) else {
            return Vec::new();
        };
        let ports = ports(self.module, ty, binding.as_ref()).unwrap_or_default();
        let mut value = |index| if binding.is_some() { result } else { self.member(result, index) };
        ports.into_iter().zip(0..).map(|(port, index)| (port, value(index))).collect()
    }

    /// Ends the function by returning `outputs`, and adds it to the module as its entry point.
    pub(super) fn finish(mut self, stage: ShaderStage, outputs: Vec<(Port, Value)>) {
        let mut members = Vec::new();
        let mut components = Vec::new();
        let mut span = 0;
        for (Port { binding, ty }, value) in outputs {
            members.push(naga::StructMember {
                name: None,
                ty,
                binding: Some(binding),
                offset: span,
            });
            components.push(value);
            // No type needs more alignment, and the struct is never in memory.
            span += self.module.types[ty].inner.size(self.module.to_ctx()).next_multiple_of(32);
        }
        let name = Some("IdOutputs".into());
        let inner = TypeInner::Struct { members, span };
        let ty = self.module.types.insert(Type { name, inner }, NOWHERE);
        let value = Some(self.put(Expression::Compose { ty, components }));
        self.then(Statement::Return { value });
        self.function.result = Some(FunctionResult { ty, binding: None });
        self.module.entry_points.push(EntryPoint {
            name: "ids".into(),
            stage,
            early_depth_test: None,
            workgroup_size: [0; 3],
            workgroup_size_overrides: None,
            function: self.function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
    }
}
