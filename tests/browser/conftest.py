import pytest

from storybooth.tests.browser.driver import open_comfy
from storybooth.tests.browser.small import scripted_llm


@pytest.fixture(scope="session")
def tab(server):
    with open_comfy(server) as comfy:
        yield comfy


@pytest.fixture
def comfy(tab):
    tab.faults.clear()
    yield tab
    assert not [fault for fault in tab.faults if "/extensions/" in fault]


@pytest.fixture
def llm_address():
    with scripted_llm() as address:
        yield address
