"""What she does when her disk fills up. FOLDER is an empty file system of about 64 MB.

unshare -rm sh -c 'mount -t tmpfs -o size=64m none /mnt
    uv run --group dev python -m bench.full_disk /mnt'
"""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.ops.life import picture
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at


def fill_and_free(instance, bridge, ballast):
    def say(text):
        if (status := instance.emit(bridge.event(text))) == 204:
            accepted.append(text)
        else:
            bridge.history.pop()  # or catch-up would fetch it
        return status

    accepted = []
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))
    while (status := say(f"<{len(accepted)}>")) == 204:
        time.sleep(0.1)
    print("event:  ", status)
    print("chat:   ", instance.http.post(f"{instance.url}/chat", json={"text": "喂"}).text.strip())
    print("image:  ", instance.http.post(f"{instance.url}/media", data=picture()).text.strip())
    print("backup: ", instance.run("backup", str(ballast.with_name("backup.zip"))).stderr.strip())
    print(instance.run("doctor").stdout)
    ballast.unlink()
    eventually(lambda: say("<last>") == 204)
    eventually(lambda: "<last>" in "".join(bridge.texts()), 120)
    replies = "".join(bridge.texts())
    print(f"{len(accepted)} accepted; times answered: {set(map(replies.count, accepted))}")
    lines = instance.get("/chat")
    instance.kill()
    instance.up()
    print("the same after kill -9:", instance.get("/chat") == lines)


def main(folder):
    assert shutil.disk_usage(folder).total < 1 << 30, "this would fill a real disk"
    with TemporaryDirectory() as logs, FakeModel() as model, FakeBridge() as bridge:
        instance = Instance(Path(logs) / "home", FATFISH_HOME=str(folder / "home"))
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            fill_and_free(instance, bridge, folder / "ballast")
        finally:
            instance.kill()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
