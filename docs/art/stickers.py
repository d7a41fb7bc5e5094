"""Draws her eight stickers. Needs Chromium and the font Noto Sans CJK SC.

uv run python docs/art/stickers.py
"""

import io
import shutil

from PIL import Image
from playwright.sync_api import sync_playwright

from fatfish.stickers import library as stickers

SIZE = 300
INK, BLUE, DEEP, BELLY = "#27356b", "#7db4ff", "#5b95f0", "#f4f9ff"
PINK, ROSE, WATER, GOLD = "#ffb0c4", "#ff6f91", "#c5ecff", "#ffd75e"
BODY = "M38 150C38 92 82 58 140 58S244 94 244 152C244 204 202 228 140 228S38 204 38 150Z"


def shape(path, fill="none", width=5, stroke=INK):
    return f'<path d="{path}" fill="{fill}" stroke="{stroke}" stroke-width="{width}"/>'


def oval(x, y, rx, ry, fill, width=0):
    size = f'cx="{x}" cy="{y}" rx="{rx}" ry="{ry}"'
    return f'<ellipse {size} fill="{fill}" stroke="{INK}" stroke-width="{width}"/>'


def placed(drawing, x=0, y=0, turn=0, scale=1):
    return f'<g transform="translate({x} {y}) rotate({turn}) scale({scale})">{drawing}</g>'


def both(drawing):
    """Her left side, and its mirror image."""
    return f'{drawing}<g transform="translate(280) scale(-1 1)">{drawing}</g>'


def words(text, x, y, size, fill=INK):
    font = f'font-family="Noto Sans CJK SC" font-weight="900" font-size="{size}"'
    return f'<text x="{x}" y="{y}" {font} text-anchor="middle" fill="{fill}">{text}</text>'


def fin(x, y, turn):
    return placed(
        shape("M0 -14C22 -18 42 -8 42 2S22 18 0 14C-14 10 -14 -10 0 -14Z", DEEP), x, y, turn
    )


def eye(x, y, r=11):
    glints = oval(x - r / 3, y - r / 2.6, r / 2.5, r / 2.5, "#fff")
    return (
        oval(x, y, r, r * 1.12, INK) + glints + oval(x + r / 2.6, y + r / 2.4, r / 5, r / 5, "#fff")
    )


STAR = shape("M0 -15Q3 -3 15 0Q3 3 0 15Q-3 3 -15 0Q-3 -3 0 -15Z", GOLD, 3.5)
HEART = shape("M0 14C-26 -2 -14 -22 0 -8C14 -22 26 -2 0 14Z", ROSE, 3.5)
DROP = shape("M0 -16C6 -6 11 0 11 6A11 11 0 0 1 -11 6C-11 0 -6 -6 0 -16Z", WATER, 3.5)
SPOUT = both(
    shape("M140 54C138 30 126 16 112 21C100 26 103 41 115 41C126 40 134 44 140 54Z", WATER, 4)
)
TAIL = shape(
    "M222 190C262 186 274 156 272 130C288 124 294 106 290 90C278 92 268 98 263 107"
    "C255 99 244 97 233 100C234 114 240 125 251 130C250 140 244 144 234 144Z",
    DEEP,
)
FINS_DOWN = both(fin(58, 186, 140))
SMILING_EYES = both(shape("M88 138Q101 120 114 138", width=6))
OPEN_MOUTH = shape("M123 148Q140 152 157 148C157 180 123 180 123 148Z", ROSE, 4.5)


def whale(face, behind=FINS_DOWN + SPOUT, tilt=0):
    belly = oval(140, 226, 92, 56, BELLY) + shape(
        "M112 204Q114 218 120 228M140 206V228M168 204Q166 218 160 228", width=3, stroke="#c9dcf7"
    )
    return (
        f'<g transform="rotate({tilt} 140 160)"><clipPath id="body">{shape(BODY)}</clipPath>'
        f'{TAIL}{behind}{shape(BODY, BLUE)}<g clip-path="url(#body)">{belly}</g>{shape(BODY)}'
        f"{shape('M66 108Q76 88 98 79', width=7, stroke='#c3dfff')}"
        f"{both(oval(78, 157, 16, 10, PINK))}{face}</g>"
    )


def half_shut(x, look):
    return shape(f"M{x - 10 + look} 130a10 11 0 0 0 20 0Z", INK, 1) + shape(f"M{x - 17} 129h34")


MELON = placed(
    shape("M-56 0A56 50 0 0 0 56 0Z", "#58c26d")
    + shape("M-46 0A46 40 0 0 0 46 0Z", "#ff7580", 4, "#effbe0")
    + shape("M-56 0H56")
    + "".join(
        oval(x, y, 2.6, 4, INK) for x, y in [(-26, 13), (-9, 24), (10, 24), (27, 13), (0, 11)]
    ),
    140,
    172,
)
NIGHTCAP = (
    shape("M70 84C84 30 140 8 186 30C204 40 214 54 218 66L196 60L204 82Z", "#b9a5f5")
    + shape("M66 82Q138 48 208 80Q216 92 204 98Q138 70 72 100Q58 94 66 82Z", "#fff")
    + oval(222, 68, 12, 12, "#fff", 5)
)
HEADBAND = (
    shape("M52 106L22 88L30 108L14 120L50 116Z", ROSE, 4)
    + shape("M60 94Q140 72 221 94L233 113Q140 90 48 113Z", ROSE, 4.5)
    + placed(STAR, 140, 92, scale=0.8)
)
DRAWINGS = {
    "开心": whale(
        SMILING_EYES + OPEN_MOUTH, fin(50, 146, -145) + fin(222, 186, 40) + SPOUT, tilt=-7
    )
    + placed(STAR, 40, 52)
    + placed(STAR, 212, 36, scale=0.8)
    + placed(HEART, 258, 56, 15, 0.8),
    "委屈": whale(
        both(shape("M84 110Q98 110 110 100", width=4.5) + oval(100, 148, 17, 7, WATER))
        + eye(100, 134, 16)
        + eye(180, 134, 16)
        + shape("M126 166Q133 156 140 162Q147 156 154 166", width=4.5)
        + both(placed(DROP, 86, 170, scale=0.8) + fin(94, 204, -20)),
        behind="",
    )
    + shape("M134 34V46M148 28V46M162 34V48", width=4, stroke=DEEP),
    "困": whale(
        both(shape("M87 134Q101 148 115 134", width=5.5))
        + oval(140, 162, 8, 10, ROSE, 4.5)
        + placed(DROP, 152, 178, scale=0.5)
        + NIGHTCAP,
        FINS_DOWN,
        tilt=7,
    )
    + words("Z", 34, 56, 38, DEEP)
    + words("z", 30, 92, 28, DEEP),
    "加油": whale(
        eye(101, 138, 12)
        + eye(179, 138, 12)
        + both(shape("M88 116L114 123", width=5))
        + OPEN_MOUTH
        + HEADBAND
        + fin(226, 192, -135),
        fin(56, 184, -170) + SPOUT,
    )
    + placed(STAR, 222, 40)
    + placed(STAR, 56, 44, scale=0.7),
    "无语": whale(
        both(shape("M86 134H116", width=6))
        + shape("M130 162H150")
        + placed(DROP, 212, 98, scale=1.3),
        FINS_DOWN,
    )
    + "".join(oval(x, 32, 6, 6, INK) for x in (114, 140, 166)),
    "抱抱": whale(
        both(shape("M90 124L112 134L90 143", width=5.5))
        + shape("M126 150Q133 162 140 151Q147 162 154 150", width=4.5)
        + placed(HEART, 140, 202, scale=2)
        + both(fin(78, 196, 4)),
        SPOUT,
        tilt=-5,
    )
    + placed(HEART, 44, 56, -20)
    + placed(HEART, 226, 42, 18, 0.8),
    "吃瓜": whale(
        both(oval(101, 130, 16, 16, "#fff", 4.5))
        + eye(95, 131, 8)
        + eye(173, 131, 8)
        + shape("M128 160Q134 168 140 160Q146 168 152 160", width=4.5)
        + MELON
        + both(fin(62, 196, -12)),
        SPOUT,
    ),
    "得意": whale(
        both(shape("M76 118H130C130 156 80 158 76 118Z", INK) + shape("M76 120L52 114"))
        + shape("M128 122H152")
        + shape("M92 138L102 126M166 138L176 126", width=4, stroke="#fff")
        + shape("M126 164Q148 174 162 154")
        + placed(shape("M-28 0L-34 -34L-14 -20L0 -40L14 -20L34 -34L28 0Z", GOLD, 4.5), 150, 66, 8),
        FINS_DOWN,
        tilt=-8,
    )
    + placed(STAR, 40, 66, scale=1.2)
    + placed(STAR, 226, 44, scale=0.8),
}


def svg(name):
    # The white edge keeps her readable on a dark chat.
    edge = (
        '<filter id="edge"><feGaussianBlur in="SourceAlpha" stdDeviation="2.5"/>'
        '<feColorMatrix values="0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0 0 0 24 -1"/>'
        '<feComposite in="SourceGraphic"/></filter>'
    )
    caption = words("好困" if name == "困" else name, 142, 284, 44)
    return (
        f'<body style="margin:0"><svg viewBox="-6 -4 312 312" width="{SIZE}" stroke-linecap="round"'
        f' stroke-linejoin="round">{edge}<g filter="url(#edge)">{DRAWINGS[name]}{caption}</g></svg>'
    )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": SIZE, "height": SIZE})
        for name, file in stickers.BUILT_IN.items():
            page.set_content(svg(name))
            drawn = Image.open(io.BytesIO(page.screenshot(omit_background=True)))
            drawn.save(stickers.DRAWN / f"{file}.png", optimize=True)
