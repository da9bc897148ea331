"""The method on tensors. Knows nothing of stories or of ComfyUI."""
