//! Ready-made renderers. They pick and upload only through the public interface of `parts`, so a host can
//! write the same. The only private code that they share with it is the helpers in `gpu`.

pub(crate) mod meshes;
pub(crate) mod overlays;
pub(crate) mod points;
