"""One kernel for all the chapters of a build, so that weights read for one are still in memory for the next."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_client import AsyncKernelManager, BlockingKernelClient
from jupyter_core.utils import run_sync

FORGET = """
__import__("os").environ.update({changed!r})
__import__("os").chdir({folder!r})
get_ipython().reset()
__import__("gc").collect()
"""


@contextmanager
def shared_kernel() -> Iterator[Callable[[], AsyncKernelManager]]:
    """A function that gives the kernel with no variables or history, and with this process's present environment."""
    manager = AsyncKernelManager(kernel_name="python3")
    given: dict[str, str] = {}

    def cleared() -> AsyncKernelManager:
        if manager.has_kernel:  # nbclient starts it for the first chapter
            client = BlockingKernelClient()
            client.load_connection_info(manager.get_connection_info())
            client.start_channels()
            try:
                changed = dict(os.environ.items() - given.items())
                client.execute(FORGET.format(changed=changed, folder=str(Path.cwd())), silent=True, reply=True)
            finally:
                client.stop_channels()
        given.update(os.environ)
        return manager

    try:
        yield cleared
    finally:
        if manager.has_kernel:
            run_sync(manager.shutdown_kernel)(now=True)
