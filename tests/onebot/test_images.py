import base64
import io

import pytest
from PIL import Image

from fatfish.core import download, media
from fatfish.core.errors import BadInput, TooLarge
from fatfish.core.scope import OWNER, Scope
from tests.support.bridge import FakeBridge, segment
from tests.support.model import calls, new_words


def images_in(request):
    contents = (m["content"] for m in request["messages"] if isinstance(m["content"], list))
    return [part for content in contents for part in content if part["type"] == "image_url"]


def is_caption_request(request):
    return request["messages"][0]["role"] == "user"


def images_sent(bridge):
    parts = (part for message in bridge.sent for part in message["message"])
    files = (part["data"]["file"] for part in parts if part["type"] == "image")
    return [base64.b64decode(file.removeprefix("base64://"), validate=True) for file in files]


@pytest.fixture
def web(monkeypatch):
    """A server of ours that passes for a public one."""
    monkeypatch.setattr(download, "is_public", lambda address: address == "127.0.0.1")
    with FakeBridge() as server:
        yield server


def test_a_picture_is_seen_once_and_is_a_caption_afterwards(world, model, bridge, hears, draw):
    model.script = lambda request: "一碗牛肉面" if is_caption_request(request) else None
    hears(bridge.event([bridge.picture(draw())]))
    assert len(images_in(model.chats[0])) == 1

    world.qq("好吃吗")
    assert "[图片：一碗牛肉面]" in model.last_prompt and images_in(model.chats[-1]) == []


def test_a_picture_that_the_model_rejects_costs_only_itself(world, model, bridge, hears, draw):
    model.script = lambda request: 400 if images_in(request) else None
    hears(bridge.event([segment("text", text="看"), bridge.picture(draw("GIF"), "cat.jpg")]))
    assert model.saw("这次的图片你看不了") and bridge.texts() == ["收到：看 [图片]"]

    assert world.qq("晚饭吃啥") == ["收到：晚饭吃啥"]


def test_a_dead_link_is_renewed_by_the_bridge(model, bridge, hears, draw):
    bridge.files["/fresh/a.jpg"] = draw()
    hears(bridge.event([bridge.picture(None, "a.jpg")]))

    assert images_in(model.chats[0])


@pytest.mark.parametrize(
    ("data", "note"),
    [(None, "图片打不开"), (b"<html>", "图片打不开"), (bytes(media.LARGEST + 1), "图片太大了")],
    ids=["expired", "no image", "too large"],
)
def test_a_bad_image_does_not_spoil_the_good_one(model, bridge, hears, draw, data, note):
    hears(bridge.event([bridge.picture(data, "a.jpg"), bridge.picture(draw(), "b.jpg")]))

    assert note in new_words(model.chats[0]) and len(images_in(model.chats[0])) == 1


def test_the_settings_limit_what_is_fetched(world, model, bridge, hears, draw):
    hears(bridge.event([bridge.picture(draw(), f"{n}.jpg") for n in range(6)]))
    assert len(bridge.fetched) == len(images_in(model.chats[0])) == 4

    world.configure(qq={"receiveImages": False})
    hears(bridge.event([bridge.picture(draw())]))
    assert len(bridge.fetched) == 4 and "看图功能关着" in new_words(model.chats[-1])


def test_a_groups_picture_is_fetched_only_when_she_is_asked_about_it(model, bridge, hears, draw):
    hears(posted := bridge.event([bridge.picture(draw())], 30003, 50005))
    assert bridge.fetched == []

    asking = bridge.mention("这是啥", 40004, 50005)
    asking["message"].insert(0, segment("reply", id=str(posted["message_id"])))
    hears(asking)
    assert images_in(model.chats[0])


def test_no_link_or_redirect_leads_to_a_private_address_or_a_file(
    model, bridge, hears, draw, tmp_path
):
    (tmp_path / "a.jpg").write_bytes(draw())
    with FakeBridge() as private:
        link = private.picture(draw())["data"]["url"]
        by_name = link.replace("127.0.0.1", "localhost")
        others = [link, by_name, str(tmp_path / "a.jpg"), (tmp_path / "a.jpg").as_uri()]
        hears(
            bridge.event([bridge.picture(link)]),
            bridge.event([segment("image", url=u) for u in others]),
        )

    assert private.fetched == []
    assert new_words(model.chats[0]).count("图片打不开") == 5


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.2",
        "10.0.0.1",
        "192.168.1.1",
        "169.254.0.7",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "::7f00:1",
    ],
)
def test_an_inner_address_is_not_public_in_any_spelling(address):
    assert not download.is_public(address)
    assert download.is_public("1.2.3.4") and download.is_public("2400:3200::1")


def test_she_posts_a_link_as_a_picture_only_where_a_person_supplied_it(
    world, model, bridge, web, draw
):
    link = web.picture(draw())["data"]["url"]
    model.answers += [f"给你![猫]({link})![偷](http://{web.url[7:]}/x?secret=1)", f"![猫]({link})"]

    assert world.qq(f"把 {link} 发给我") == ["给你偷", ""]
    assert world.qq("发张图", user=30003) == ["猫"]
    assert len(images_sent(bridge)) == 1 and web.fetched == ["/files/photo.jpg"]


def test_an_image_that_cannot_be_sent_is_dropped_and_the_text_goes(world, model, web):
    link = f"{web.url}/gone.png"
    model.answers.append(f"就这张 ![]({link})")

    assert world.qq(link) == ["就这张"]
    assert [row["state"] for row in world.get("/outbox")["items"]] == ["dropped", "sent"]


def test_a_scopes_own_image_can_be_sent_and_no_other_file(world, app, model, bridge, draw):
    mine = media.store(app, OWNER, draw())
    path = media.find(app, mine)
    model.answers += [f"![]({mine})", f"![a]({mine})![b]({path})![c](file://{path})"]

    world.qq("发图")
    assert world.qq("发图", user=30003) == ["abc"]
    assert images_sent(bridge) == [path.read_bytes()]


def test_a_sticker_goes_out_and_the_owner_can_replace_and_add(world, model, bridge, draw):
    assert len(world.get("/stickers")["items"]) == 8
    for name in ("开心", "生气"):
        assert world.api.put(f"/stickers/{name}", data=draw("GIF")).json["custom"]
    model.answers += [
        calls("fish_sticker", mood="生气"),
        "哼",
        calls("fish_sticker", mood="开心"),
        "",
    ]

    assert world.qq("笨鱼") == ["", "哼"] and "生气" in model.chats[0]["messages"][0]["content"]
    world.api.delete("/stickers/开心")
    assert world.qq("夸你") == [""]
    assert images_sent(bridge) == [draw("GIF"), world.api.get("/media/sticker:开心").data]
    assert world.api.put("/stickers/..a", data=draw()).status_code == 422


def test_every_drawn_sticker_is_served(world):
    for sticker in world.get("/stickers")["items"]:
        assert Image.open(io.BytesIO(world.api.get(sticker["url"]).data)).size == (300, 300)


def test_the_console_can_show_her_only_the_owners_own_images(world, app, model, draw):
    stored = world.api.post("/media", data={"file": (io.BytesIO(draw("WEBP")), "a.webp")}).json
    world.post("/chat", images=[stored["id"]])
    world.work()
    assert images_in(model.chats[0]) and world.api.get(stored["url"]).mimetype == "image/jpeg"

    theirs = media.store(app, Scope("person:qq:30003"), draw())
    for image in (theirs, "../admin-token", "sticker:开心"):
        assert world.api.post("/chat", json={"images": [image]}).status_code == 422
    assert world.api.get("/media/..").status_code == 404


def test_an_image_is_checked_before_it_is_decoded(draw):
    with pytest.raises(TooLarge, match="40 megapixels"):
        media.compress(draw("PNG", (8000, 5001), "1", 0))
    for broken in (b"", b"<svg/>", draw()[:300], draw("TIFF")):
        with pytest.raises(BadInput, match="not a whole"):
            media.compress(broken)


def test_a_photo_is_turned_upright_shrunk_and_stripped(draw):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "a camera"})
    kept = Image.open(io.BytesIO(media.compress(draw(size=(3000, 2000), exif=exif))[0]))

    assert kept.width < kept.height < 2000 and not kept.getexif()
    assert media.compress(draw("PNG", mode="RGBA", colour=(0, 0, 0, 0)))[1] == "png"


def test_old_images_go_and_nothing_else(world, app, draw):
    old = media.store(app, OWNER, draw())
    foreign = media.find(app, old).parent.with_name("holiday.jpg")
    foreign.touch()
    world.jump(days=1)
    kept = media.store(app, OWNER, draw())
    world.jump(days=90)
    media.prune(app)

    assert not media.find(app, old) and media.find(app, kept) and foreign.exists()
