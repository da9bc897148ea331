"""What ComfyUI sees of the pack."""

from comfy_api.latest import ComfyExtension

from . import drawing, finishing, planning


class StoryBoothExtension(ComfyExtension):
    async def get_node_list(self) -> list[type]:
        return [*planning.NODES, *drawing.NODES, *finishing.NODES]
