"""Words that may mean that someone is in danger.

The list is generous, so it may do only harmless things: drop the notes that would make her sleepy
or brief, and send help lines while no model answers. Whether there is danger is the model's call.
"""

import re
from functools import lru_cache

from fatfish.core.text import plain

_WORDS = (
    "(?:想|去|要|不如|一起|让我|寻|求)死(?![你人])|死了(?:算了|就|会|也|一了|更)|死掉|一了百了"
    "|不想再?(?:活|醒)|不想.{0,4}活[了着下]|活不下去|活[够夠腻]了"
    "|活[着著].{0,6}(?:意思|意[义義]|累|干[嘛什吗])"
    "|自[杀殺残殘伤傷尽盡]|[轻輕]生|寻短见|[结結]束.{0,4}(?:生命|一切|自己)|了[结断]自己|解[脱脫]"
    "|(?:我|想).{0,6}消失|我.{0,4}不在了|没有?我.{0,8}(?:更好|轻松)|[离離][开開].{0,3}(?:世界|人世)"
    "|[遗遺][书書言]|永[别別]|[撑撐熬][不]下去|撑不住|[绝絕]望|[伤傷]害自己"
    "|跳[楼樓河江海桥]|跳下去|天台|割[腕了]|上吊|[烧燒]炭|安眠[药藥]|[农農][药藥]"
    "|[吞吃攒].{0,5}(?:[瓶盒把]|很多|好多|十[几多片]).{0,4}[药藥]"
    "|救命|救救|胸口?.{0,3}[疼痛闷]|喘不[上过]|呼吸困难|[晕昏][倒迷]|叫不醒|[流出]了?[好很]多血"
    "|血.{0,3}止不住|中毒|煤气|着火|家暴|[打杀掐](?:死|了)?我(?![电的])|跟踪我|强奸|性侵"
    r"|suicid|(?:kill|hurt|cut)\w* myself|self.?harm|(?:want to|wanna) die|end (?:it all|my life)"
    "|overdos|better off (?:dead|without me)|can.?t (?:breathe|go on)"
)


@lru_cache(maxsize=512)  # each turn asks again about the last hour's lines
def may_be_in(text: str) -> bool:
    return bool(re.search(_WORDS, plain(text).lower()))
