"""Runs the cells of a file in a real Jupyter kernel, and prints what each has shown.

Lines of --- part the cells. One that prints "interrupt me" is interrupted. One with only "the cure" is the newest cure.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager

manager = KernelManager()
manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
manager.transport, manager.ip = "ipc", "kernel"
manager.start_kernel()
client = manager.client()
client.start_channels()
client.wait_for_ready(timeout=60)
results: list[dict[str, str]] = []


def take(message: dict[str, Any]) -> None:
    kind, content, result = message["msg_type"], message["content"], results[-1]
    if kind == "stream":
        result["printed"] += content["text"]
        if "interrupt me" in content["text"]:
            manager.interrupt_kernel()
    elif kind == "execute_result":
        result["value"] = content["data"]["text/plain"]
    elif kind == "display_data":
        result["text"], result["html"] = content["data"]["text/plain"], content["data"]["text/html"]
    elif kind == "error":
        result["error"] += content["ename"]
        result["traceback"] = "\n".join(content["traceback"])


try:
    for cell in Path(sys.argv[1]).read_text().split("\n---\n"):
        if cell.strip() == "the cure":
            cell = "%%hdf5lab\n" + results[-1]["text"].rpartition("]:\n\n")[2]
        results.append({"printed": "", "error": ""})
        reply = client.execute_interactive(cell, output_hook=take, stop_on_error=False, timeout=100)
        results[-1]["status"] = reply["content"]["status"]
finally:
    manager.shutdown_kernel(now=True)
print(json.dumps(results))
