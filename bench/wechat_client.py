"""Check the tests' stand-in for WeChat against Tencent's own client.

    npm install --prefix FOLDER --legacy-peer-deps @tencent-weixin/openclaw-weixin
    uv run --group dev python -m bench.wechat_client FOLDER

The client scans, receives, sends and is refused. Every address is the stand-in's.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.wechat import FakeWeChat


def main(folder):
    client = Path(folder).resolve() / "node_modules/@tencent-weixin/openclaw-weixin/dist/src"
    with FakeWeChat() as wechat, tempfile.TemporaryDirectory() as state:
        wechat.status = "confirmed"
        wechat.messages.append(wechat.message("在吗", wechat.picture(b"incoming")))
        script = Path(__file__).with_suffix(".mjs")
        environment = {**os.environ, "OPENCLAW_STATE_DIR": state}
        subprocess.run(["node", script, client, wechat.url], env=environment, check=True)
        assert wechat.texts() == [*["在"] * 9, "[image]"]
        assert wechat.sent_picture() == b"outgoing"
    print("Tencent's client agrees with the stand-in:", dict(wechat.calls))


if __name__ == "__main__":
    main(sys.argv[1])
