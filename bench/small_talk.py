"""Made-up everyday talk, for benchmarks that need a lot of it."""

# ruff: noqa: SIM905

WHEN = "今天 早上 中午 下午 刚才 昨晚 周末 下班后 这两天 路上".split()
WHO = "我 我和同事 我妈 室友 我姐 老板 邻居 我和小陈".split()
DID = """\
去菜市场买了排骨 把阳台的花浇了 开了三个小时的会 在地铁上坐过了站 试了新开的面馆 跑了五公里 \
看了一部老电影 把报告改了第四遍 给猫剪了指甲 修好了漏水的龙头 排队买了奶茶 整理了一下衣柜 \
去图书馆还了书 煮了一锅番茄牛腩 骑车绕湖转了一圈 被雨淋了个透 练了半小时吉他 抢到了回家的车票 \
把键盘拆开洗了 在公园喂了鸭子 做了一下午表格 换了新的窗帘 取了五个快递 打了两局羽毛球""".split()
FELT = "累得不想动 心情还不错 有点烦 挺有成就感的 现在饿了 下次还想去 真是没想到 也就那样吧".split()
ANSWERS = """\
唔，听着就很费力气，先坐下歇会儿 好耶，这种小事最养人了 那后来呢，顺利吗 我光是听着就想翻个身 \
可以啊，比我勤快多了 这个我记下了，回头问你 别硬撑，先喝口水再说 哈哈，有画面了""".split()


def message(rng):
    return f"{rng.choice(WHEN)}{rng.choice(WHO)}{rng.choice(DID)}，{rng.choice(FELT)}"


def reply(rng):
    return "。".join(rng.sample(ANSWERS, 2))


def digest(rng):
    return "对方说" + "，".join(rng.sample(DID, 3)) + f"，{rng.choice(FELT)}；大肥鱼陪着聊了几句。"


def memory(rng):
    """Of about 20 characters."""
    person = rng.choice("同事小陈 大学室友阿杰 姐姐 邻居王叔 表弟 发小老周 房东 前同事晓雯".split())
    return f"{person}{rng.choice(('去年', '上个月', '搬家前', '过年时'))}和我一起{rng.choice(DID)}"
