import os

from storybooth.bench.host import start_host

start_host(*os.environ.get("STORYBOOTH_HOST_FLAGS", "--cpu").split())
