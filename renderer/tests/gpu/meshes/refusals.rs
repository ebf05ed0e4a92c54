//! Bad input gives an error that carries it, and changes nothing.

use becalm_renderer::picking::Order;
use becalm_renderer::{MeshError, Pickable};

use super::*;

fn layer_on(limits: wgpu::Limits, ids: IdLayout) -> Result<MeshLayer, MeshError> {
    let gpu = Gpu::with_limits(limits);
    let canvas = Canvas::new(&gpu, [1, 1], DepthDirection::Standard);
    MeshLayer::new(&gpu.device, &gpu.queue, canvas.format, ids)
}

#[test]
fn a_device_that_lacks_something_is_refused() {
    let error = |limits| layer_on(limits, IdLayout::default()).unwrap_err();
    for (limits, limit) in
        [(wgpu::Limits::downlevel_webgl2_defaults(), 0), (wgpu::Limits::downlevel_defaults(), 4)]
    {
        assert_eq!(error(limits), MeshError::StorageBuffers { needed: 7, limit });
    }
    let few_textures =
        wgpu::Limits { max_sampled_textures_per_shader_stage: 2, ..Default::default() };
    assert!(matches!(error(few_textures), MeshError::Unsupported(_)));
}

#[test]
fn what_is_too_large_for_the_device_is_refused() {
    let limits = wgpu::Limits {
        max_buffer_size: 6400,
        max_storage_buffer_binding_size: 6400,
        max_texture_dimension_2d: 16,
        ..Default::default()
    };
    let mut layer = layer_on(limits, IdLayout::default()).unwrap();
    let too_tall = MeshError::TextureTooLarge { width: 1, height: 17, limit: 16 };
    assert_eq!(layer.add_texture(&solid(1, 17, RED)), Err(too_tall.clone()));
    let textured = model([square(material(|m| m.texture = Some(solid(1, 17, RED))))]);
    assert_eq!(layer.add_model(&textured, SOURCE), Err(too_tall));
    let large = model(vec![square(unlit()); 23]);
    let bytes = 23 * 6 * size_of::<Vertex>() as u64;
    assert_eq!(
        layer.add_model(&large, SOURCE),
        Err(MeshError::ModelTooLarge { bytes, limit: 6400 })
    );
    assert!(!layer.changed());

    let square = layer.add_model(&model([square(unlit())]), SOURCE).unwrap();
    let keyed = |count| (0..count).map(|key| (key, square, Instance::default()));
    let too_many = MeshError::TooManyInstances { count: 101, limit: 100 };
    let unkeyed = layer.insert(square, Instance::default()).unwrap();
    layer.sync(keyed(99)).unwrap();
    assert_eq!(layer.insert(square, Instance::default()), Err(too_many.clone()));
    layer.remove(layer.instances().handle_of_key(5).unwrap()).unwrap();
    assert_eq!(layer.sync(keyed(u64::MAX)), Err(too_many));
    layer.remove(unkeyed).unwrap();
    layer.sync(keyed(100)).unwrap();
    assert_eq!(layer.prepare(Mat4::IDENTITY).unwrap().instances_drawn, 100);
}

#[test]
fn what_does_not_fit_in_an_id_is_refused() {
    let mut layer = layer_on(wgpu::Limits::default(), IdLayout::new(30).unwrap()).unwrap();
    let square = model([square(unlit())]);
    assert!(matches!(layer.add_model(&square, Source::new(1 << 30)), Err(MeshError::Id(_))));
    let square = layer.add_model(&square, SOURCE).unwrap();
    let results = [(); 4].map(|()| layer.insert(square, Instance::default()).err());
    assert_eq!(
        results,
        [None, None, None, Some(MeshError::TooManyInstances { count: 4, limit: 3 })]
    );
}

#[test]
fn the_last_texture_works_and_the_next_is_refused() {
    let mut stage = Stage::new();
    let red = solid(1, 1, RED);
    for _ in 0..2039 {
        stage.layer.add_texture(&red).unwrap();
    }
    let texture = stage.layer.add_texture(&solid(1, 1, GREEN)).unwrap();
    assert_eq!(stage.layer.add_texture(&red), Err(MeshError::TooManyTextures { limit: 2040 }));
    stage.put(Instance { texture, ..Instance::default() });
    stage.frame();
    assert_eq!(stage.color(0.0, 0.0), GREEN);
}

#[test]
fn a_bad_list_handle_or_camera_changes_nothing() {
    let mut stage = Stage::new();
    let gone = stage.add([square(unlit())]);
    let square = stage.square;
    let dead = stage.layer.insert(gone, Instance::default()).unwrap();
    stage.layer.remove_model(gone).unwrap();
    stage.layer.sync([(1, square, Instance::default())]).unwrap();
    stage.frame();

    let layer = &mut stage.layer;
    let moved = at(4.0, 0.0, 0.0);
    assert_eq!(
        layer.sync([(1, square, moved), (2, gone, moved)]),
        Err(MeshError::UnknownModel(gone))
    );
    assert!(matches!(layer.sync([(1, square, moved); 2]), Err(MeshError::Key(_))));
    assert!(matches!(layer.set(dead, Instance::OPACITY, 0.0), Err(MeshError::Handle(_))));
    assert!(matches!(layer.remove(dead), Err(MeshError::Handle(_))));
    assert!(matches!(layer.prepare(Mat4::NAN), Err(MeshError::Camera(_))));
    assert!(!layer.changed());
    assert!(stage.draw(&stage.layer) == stage.picture);
}

#[test]
fn a_model_of_another_layer_is_refused() {
    let mut stage = Stage::new();
    let mut other = layer(&stage.gpu, &stage.canvas);
    let foreign = other.add_model(&model([square(unlit())]), SOURCE).unwrap();
    let layer = &mut stage.layer;
    let instance = Instance::default();
    let errors = [
        layer.insert(foreign, instance).err(),
        layer.sync([(0, foreign, instance)]).err(),
        layer.remove_model(foreign).err(),
    ];
    assert_eq!(errors, [(); 3].map(|()| Some(MeshError::UnknownModel(foreign))));
    assert!(!layer.changed());
}

#[test]
fn a_layer_suits_only_a_picker_that_goes_by_depth_in_its_direction() {
    for own in DIRECTIONS {
        let stage = Stage::with_direction(own);
        for depth in DIRECTIONS {
            let mut config = PickerConfig::default();
            config.depth = depth;
            assert_eq!(stage.layer.suits(&config), depth == own);
            config.order = Order::Painter;
            assert!(!stage.layer.suits(&config));
        }
    }
}
