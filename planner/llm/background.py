"""Runs a blocking network call so that Cancel still works."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


def run_polling(work: Callable[[threading.Event], T], poll: Callable[[], None]) -> T:
    """Calls `poll` until `work` ends. If `poll` raises, the event tells `work` to give up."""
    abandoned = threading.Event()
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work(abandoned))
        except Exception as error:
            result.set_exception(error)

    # Not a pool: its threads would hold up ComfyUI's exit until a stalled call timed out.
    threading.Thread(target=run, name="StoryBooth", daemon=True).start()
    try:
        while not wait([result], timeout=0.1).done:
            poll()
        return result.result()
    finally:
        abandoned.set()
