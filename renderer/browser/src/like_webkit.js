// WebGPU once demanded that a viewport lie inside its pass's attachments, and WebKit kept that rule
// long after the specification had dropped it: see `setViewport` in its `RenderPassEncoder.mm`.
// It throws nothing. The pass becomes invalid, so finishing the encoder raises a validation error, and
// nothing in that encoder is run. This script makes Chromium do the same.
if (window.GPUTexture) {
  window.refusedViewports = 0;

  // Of views and of passes, neither of which tells its size.
  const sizes = new WeakMap();

  const createView = GPUTexture.prototype.createView;
  GPUTexture.prototype.createView = function (descriptor) {
    const view = createView.call(this, descriptor);
    const atLevel = (side) => Math.max(1, side >> (descriptor?.baseMipLevel ?? 0));
    sizes.set(view, { width: atLevel(this.width), height: atLevel(this.height) });
    return view;
  };

  const beginRenderPass = GPUCommandEncoder.prototype.beginRenderPass;
  GPUCommandEncoder.prototype.beginRenderPass = function (descriptor) {
    const pass = beginRenderPass.call(this, descriptor);
    const attachment = [...descriptor.colorAttachments, descriptor.depthStencilAttachment].find(Boolean);
    sizes.set(pass, sizes.get(attachment.view));
    return pass;
  };

  const setViewport = GPURenderPassEncoder.prototype.setViewport;
  GPURenderPassEncoder.prototype.setViewport = function (x, y, width, height, minDepth, maxDepth) {
    const target = sizes.get(this);
    const isInside = x >= 0 && y >= 0 && x + width <= target.width && y + height <= target.height;
    if (isInside) {
      setViewport.call(this, x, y, width, height, minDepth, maxDepth);
    } else {
      window.refusedViewports += 1;
      // A negative width makes the pass invalid in Chromium too.
      setViewport.call(this, x, y, -1, height, minDepth, maxDepth);
    }
  };
}
