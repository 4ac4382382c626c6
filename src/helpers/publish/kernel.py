"""A new kernel for each chapter, so that none can alter another. The next one warms up while the last is at work."""

from collections.abc import Generator

from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync

WARM_UP = "[__import__(name) for name in ('helpers.models', 'helpers.figures.charts', 'scipy.stats', 'torch')]"


def kernels(count: int) -> Generator[AsyncKernelManager, None, None]:
    """Each is shut down when the next is asked for, or when the iterator is closed."""
    running: list[AsyncKernelManager] = []
    try:
        for number in range(count):
            while len(running) < min(2, count - number):
                running.append(AsyncKernelManager(kernel_name="python3"))
                _start(running[-1])
            yield running[0]
            run_sync(running.pop(0).shutdown_kernel)(now=True)
    finally:
        for manager in running:
            if manager.has_kernel:
                run_sync(manager.shutdown_kernel)(now=True)


def _start(manager: AsyncKernelManager) -> None:
    run_sync(manager.start_kernel)(extra_arguments=["--log-level=CRITICAL", f"--IPKernelApp.exec_lines={WARM_UP}"])
