"""Two days of use that leave data of every kind."""

import io

from PIL import Image

from fatfish.diary import digesting, reflection
from tests.support.bridge import OWNER_QQ

FRIEND, GROUP = 30003, 40004
NOTES = {
    digesting.INSTRUCTIONS: '{"digest": "聊了几句家常"}',
    reflection.INSTRUCTIONS: (
        '{"feelings": "很安心", "keywords": ["家常"], "digest": "聊了几句家常"}'
    ),
}


def take_notes(request):
    asked = str(request["messages"][0]["content"])
    return next((answer for start, answer in NOTES.items() if asked.startswith(start)), None)


def picture(colour="teal", size=(8, 8)):
    packed = io.BytesIO()
    Image.new("RGB", size, colour).save(packed, "PNG")
    return packed.getvalue()


def live(world):
    """From 2026-03-10 14:00 to 00:30 the next night."""
    world.configure(selfName="小鲸")
    world.model.script = take_notes
    world.qq("我对花生过敏")
    world.qq('引号"、斜杠/、换行\n和🐟都要原样回来')
    world.qq("我养了一只猫", user=FRIEND)
    world.qq("大家好", user=FRIEND, group=GROUP)
    world.emit(world.bridge.event("路过", OWNER_QQ, GROUP))
    image = world.api.post("/media", data=picture()).json["id"]
    world.post("/chat", text="看这张图", images=[image])
    world.work()
    assert world.api.put("/stickers/生气", data=picture("red")).status_code == 200
    world.post("/memories", text="主人的妈妈住在苏州", kind="fact")
    world.post("/notebook", markdown="## 用户画像\n- 喜欢喝乌龙茶")
    world.post("/tasks", text="交房租", when="2026年4月1日上午9点")
    world.post("/tasks", text="吃药", when="每天早上8点")
    world.wait(minutes=40)
    world.jump("2026-03-11 00:20")
    world.tick("background.seal-all")
    world.wait(minutes=10)
    return image
