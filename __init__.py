"""StoryBooth for ComfyUI: consistent characters across the frames of a story."""

WEB_DIRECTORY = "web"


async def comfy_entrypoint() -> object:
    """Imports the nodes only when ComfyUI asks, so that the package also loads without it."""
    from .nodes import StoryBoothExtension

    return StoryBoothExtension()
