//! Uploads of several mirrors that share a submission.

use becalm_instancing::{AttributeSet, Instances};
use bytemuck::Pod;

use super::{Mirror, MirrorError, SliceMirror, Uploaded, Uploader};

/// Uploads any number of one device's mirrors with a single submission. Without a batch, each mirror that
/// scatters its changes with a compute pass makes a submission of its own.
///
/// The batch borrows its mirrors until it has submitted, so nothing can draw from one or upload to it too
/// early. Dropping it submits too, so an error or an abandoned frame loses nothing. A mirror that has to
/// replace its buffers still submits that copy by itself.
///
/// ```
/// use becalm_renderer::{Mirror, MirrorError, UploadBatch, instancing::Instances};
///
/// fn upload(kinds: &mut [(Mirror, Instances)]) -> Result<(), MirrorError> {
///     let mut batch = UploadBatch::default();
///     for (mirror, instances) in kinds {
///         batch.upload(mirror, instances)?;
///     }
///     batch.submit();
///     Ok(())
/// }
/// ```
#[derive(Debug, Default)]
pub struct UploadBatch<'a> {
    /// The uploaders whose commands are yet to be submitted. All have the same queue.
    waiting: Vec<&'a mut Uploader>,
}

impl<'a> UploadBatch<'a> {
    /// As [`Mirror::upload`], but the batch makes the submission.
    ///
    /// # Errors
    /// As for [`Mirror::upload`]. The batch's other uploads are unaffected.
    pub fn upload<S: AttributeSet>(
        &mut self,
        mirror: &'a mut Mirror<S>,
        instances: &mut Instances<S>,
    ) -> Result<Uploaded, MirrorError> {
        let uploaded = mirror.record(instances)?;
        self.add(&mut mirror.buffers.uploader);
        Ok(uploaded)
    }

    /// As [`SliceMirror::upload`], but the batch makes the submission.
    ///
    /// # Errors
    /// As for [`SliceMirror::upload`]. The batch's other uploads are unaffected.
    pub fn upload_slice<T: Pod>(
        &mut self,
        mirror: &'a mut SliceMirror<T>,
        slice: &[T],
    ) -> Result<Uploaded, MirrorError> {
        let uploaded = mirror.record(slice)?;
        self.add(&mut mirror.buffers.uploader);
        Ok(uploaded)
    }

    /// Submits the uploads, if any of them needs that. Every later submission sees them.
    pub fn submit(self) {
        drop(self);
    }

    fn add(&mut self, uploader: &'a mut Uploader) {
        if !uploader.needs_submission() {
            // There is nothing to submit, so this call only resets the uploader for its next upload.
            return uploader.submit();
        }
        if self.waiting.first().is_some_and(|first| first.gpu.queue != uploader.gpu.queue) {
            self.flush();
        }
        self.waiting.push(uploader);
    }

    fn flush(&mut self) {
        let Some(queue) = self.waiting.first().map(|first| first.gpu.queue.clone()) else { return };
        let commands = self.waiting.iter_mut().filter_map(|uploader| uploader.take_commands());
        queue.submit(Vec::from_iter(commands));
        self.waiting.drain(..).for_each(Uploader::submitted);
    }
}

impl Drop for UploadBatch<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
