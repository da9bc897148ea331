import shutil

import pytest

from storybooth.tests.install.artist import CHECKOUT, Artist, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own, away from the checkout."""
    folder = tmp_path_factory.mktemp("owner") / "storybooth"
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT)
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    run("git", *author, "commit", "-q", "--no-gpg-sign", "-m", "Release", cwd=folder)
    return folder


@pytest.fixture
def artist(tmp_path):
    return Artist(tmp_path)
