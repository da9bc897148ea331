import comfy.utils
import pytest

from storybooth.bench.studio import Studio

comfy.utils.set_progress_bar_enabled(False)


@pytest.fixture(scope="session")
def demo():
    return Studio.demo()
