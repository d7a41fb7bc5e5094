"""Why she does not speak. The gate, the log, the console and the tests share these values."""

from fatfish.core.text import Worded


class Silence(Worded):
    # Hard limits: nothing lifts them.
    OFF = "off", "主动说话关着", "Speaking first is off"
    ASKED_TO_STOP = "askedToStop", "你说过别再主动找你", "You asked her to stop"
    NO_ALLOWANCE = "noAllowance", "每天的次数设成了 0", "The daily allowance is set to 0"
    NO_CHANCE = "noChance", "想起你的几率设成了 0", "The chance is set to 0"
    QUIET = "quiet", "你让她安静一会儿", "Quiet mode is on"
    OFF_HOURS = "offHours", "你说过这个时段别找你", "You asked her to keep off these hours"
    ASLEEP = "asleep", "她在睡觉", "She is asleep"
    NIGHT = "night", "夜里不打扰", "Night silence"
    SPENDING_CAP = "spendingCap", "今天的 token 快用完了", "The spending cap is reached"
    WAITING = "waiting", "一周没你的消息，她在等你", "A week without a word: she waits"
    DAILY_CAP = "dailyCap", "今天的次数用完了", "Today's allowance is used"
    TOO_SOON = "tooSoon", "离上次主动还太近", "Too soon after she last spoke first"
    JUST_CHATTED = "justChatted", "你们刚聊过", "You have just been chatting"

    # Tact.
    SWITCHED_OFF = "switchedOff", "这一项关着", "This occasion is off"
    DONE = "done", "今天已经说过了", "Already said today"
    LAPSED = "lapsed", "时间过了，就不提了", "Its time has passed"
    ALREADY_TOLD = "alreadyTold", "你已经告诉她了", "You have already told her"
    CONCERNED = "concerned", "她在担心你，不说闲话", "She is worried about you: no small talk"
    BUSY = "busy", "你在忙", "You are busy"
    OWNER_ASLEEP = "ownerAsleep", "你应该在睡觉", "You are probably asleep"
    AWAY = "away", "你一整天没说话，她不念叨", "You have been away for a day: no nagging"
    UNANSWERED = "unanswered", "前面的话你还没回", "Her last messages are unanswered"
    NOT_EVERY_DAY = "notEveryDay", "最近说过，今天不说了", "She has said it lately"
    SLOT_KEPT = "slotKept", "次数要留给更要紧的话", "A slot is kept for something weightier"
    OCCASION_SOON = "occasionSoon", "等会儿就有话要说", "An occasion is coming up"
    ENOUGH_THOUGHTS = "enoughThoughts", "今天闲聊得够多了", "Enough passing thoughts for today"
    NOTHING_TO_SAY = "nothingToSay", "这会儿没什么想说的", "Nothing is on her mind"

    # After the gate.
    NO_WAY = "noWay", "能找你的渠道没连上", "Her way to you is not connected"
    OWNER_SPOKE = "ownerSpoke", "你先开口了", "You spoke first"
    CHOSE_SILENCE = "choseSilence", "她想了想，决定不打扰", "She chose silence"
    UNDELIVERED = "undelivered", "没能发出去", "It could not be delivered"
    FORGOTTEN = "forgotten", "你刚删掉了一些事", "Something was just deleted"
    NO_WORDS = "noWords", "模型没有回答", "The model did not answer"
