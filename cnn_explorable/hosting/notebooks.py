"""Opens a saved notebook with pictures in place of the widgets that no longer exist.

A widget's output holds a picture and the id of a model in the kernel. JupyterLab prefers the id,
and shows "model not found" once that kernel is gone. The file itself is left as it is.
"""

from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

_WIDGET = "application/vnd.jupyter.widget-view+json"
_PATIENCE_SECONDS = 5


class StillsContentsManager(AsyncLargeFileManager):
    async def get(self, path: str, *arguments: Any, **options: Any) -> dict[str, Any]:
        model = await super().get(path, *arguments, **options)
        if model["type"] != "notebook" or not model["content"]:
            return model
        widgets = [
            data
            for cell in model["content"].get("cells", [])
            for output in cell.get("outputs", [])
            if {_WIDGET, "image/png"} <= (data := output.get("data", {})).keys()
        ]
        if widgets and (alive := await self._live_models(model["path"])) is not None:
            for data in widgets:
                if data[_WIDGET].get("model_id") not in alive:
                    del data[_WIDGET]
        return model

    async def _live_models(self, path: str) -> set[str] | None:
        """Those of the notebook's kernel, or None if that is too busy to say."""
        server: Any = self.parent
        sessions = await server.session_manager.list_sessions()
        kernel = next((each["kernel"] for each in sessions if each["path"] == path), None)
        if kernel is None:
            return set()
        if kernel["execution_state"] == "busy":
            return None
        client = server.kernel_manager.get_kernel(kernel["id"]).client()
        try:
            reply = await client.comm_info("jupyter.widget", reply=True, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            return None
        finally:
            client.shell_channel.stop()
        return set(reply["content"]["comms"])
