"""What an import says about itself: stable codes, each with its Chinese and English."""

from fatfish.core.text import Worded


class Format(Worded):
    DSH_DIARY = "dsh-diary", "dsh-diary 日记", "dsh-diary"
    WHALE = "whale-notebook", "鲸鱼娘记忆本", "the whale notebook"
    MEMORY_SEA = "memory-sea", "记忆海", "memory-sea"
    WIFE_MEMORY = "wife-memory", "wife-memory", "wife-memory"
    DSH_FAT_FISH = "dsh-fat-fish", "旧版 dsh-fat-fish", "the older dsh-fat-fish"
    ASTRBOT = "astrbot", "AstrBot", "AstrBot"
    LIVINGMEMORY = "livingmemory", "livingmemory 插件", "the livingmemory plugin"
    OURS = "fatfish", "大肥鱼导出的文件", "a Fat Fish export"
    CARD = "card", "角色卡", "a character card"

    @property
    def verified(self) -> bool:
        """False if only the names of its fields are known, and not the code that writes it."""
        return self not in (Format.WIFE_MEMORY, Format.DSH_FAT_FISH)


class Thing(Worded):
    MESSAGES = "messages", "聊天记录", "messages"
    DIGESTS = "digests", "日记摘要", "digests"
    DAYS = "days", "一天的关键词和心情", "days' keywords and feelings"
    MEMORIES = "memories", "记忆", "memories"
    NOTES = "notes", "笔记", "notes"
    TASKS = "tasks", "提醒", "tasks"
    SETTINGS = "settings", "设置", "settings"
    PRESETS = "presets", "性格", "presets"


class Doubt(Worded):
    """Why the owner is asked whose something is."""

    MIXED = "mixed", "里面可能混着好几个人的事", "it may mix several people"
    UNKNOWN = (
        "unknown",
        "看不出是哪个平台上的谁",
        "it does not say who this is, or on which platform",
    )
    WEB_CHAT = "web_chat", "这是在 AstrBot 网页里聊的", "it was said on AstrBot's web page"
    MAY_BE_YOU = (
        "may_be_you",
        "这是 AstrBot 的管理员或它绑定的微信，可能是你",
        "this is an administrator of AstrBot or its WeChat user, who may be you",
    )
    NO_OWNER = (
        "no_owner",
        "还不知道你在那边是哪个号，这个可能是你",
        "nothing says which account there is yours, so this may be you",
    )


class Failure(Worded):
    """Why a whole import stops."""

    UNRECOGNISED = (
        "unrecognised",
        "认不出这里面的格式。能导入 dsh-diary、鲸鱼娘记忆本、记忆海、wife-memory、旧版 "
        "dsh-fat-fish、AstrBot 4、livingmemory、大肥鱼导出的文件和角色卡；文本要存成 UTF-8",
        "Nothing here is in a known format: dsh-diary, the whale notebook, memory-sea, "
        "wife-memory, dsh-fat-fish, AstrBot 4, livingmemory, a Fat Fish export or a "
        "character card. Text must be UTF-8",
    )
    BACKUP = (
        "backup",
        "这是她的完整备份，要整个恢复：用「从文件恢复」",
        "This is a whole backup of hers, which is restored as one: use “Restore from a file”",
    )
    TOO_LARGE = (
        "too_large",
        "一次最多导入 200 MB（按解压后算，AstrBot 的数据库不算）、20,000 个文件，请分几次导入",
        "An import holds at most 20,000 files and 200 MB unpacked, not counting AstrBot's "
        "databases. Import it in parts",
    )
    BAD_ZIP = (
        "bad_zip",
        "压缩包不完整、有密码，或者压缩方式不常见，请重新压成普通的 zip",
        "The zip is cut short, has a password or uses a rare method. Pack it again as a plain zip",
    )
    UNSAFE_PATH = (
        "unsafe_path",
        "压缩包里有路径指向它的外面，不能导入",
        "A path in the zip points outside it, so it is refused",
    )
    NO_DISK = (
        "no_disk",
        "磁盘放不下这个数据库的副本，请先腾出些空间",
        "The disk has no room for a copy of the database. Free some space first",
    )
    GONE = (
        "gone",
        "找不到上传的文件了，请再传一次；web 和 worker 要共用同一个媒体文件夹",
        "The uploaded file is gone. Upload it again; web and workers must share the media folder",
    )
    CRASHED = (
        "crashed",
        "导入出错了，原因见日志。已导入的还在，再导一次不会重复",
        "The import failed; the log says why. What was written stays, and a rerun adds the rest",
    )


class Fault(Worded):
    """Why one row or file is left out."""

    UNKNOWN_FILE = "unknown_file", "认不出这个文件的格式", "this file is in no known format"
    DAMAGED = "damaged", "压缩包里的这个文件坏了", "this file is damaged in the zip"
    NOT_UTF8 = "not_utf8", "不是 UTF-8，请另存为 UTF-8", "not UTF-8; save the file as UTF-8"
    NOT_JSON = "not_json", "不是完整的 JSON", "not valid JSON"
    NOT_UNDERSTOOD = "not_understood", "看不懂这一项", "not understood"
    TOO_LONG = "too_long", "太长了", "too long"
    NO_TEXT = "no_text", "没有内容", "it has no text"
    BAD_VALUE = "bad_value", "这个字段的值用不了", "this field's value cannot be used"
    BAD_TIME = (
        "bad_time",
        "时间没写或看不懂，请写成 2026-03-10 14:00",
        "the time is missing or unclear; write it as 2026-03-10 14:00",
    )
    FUTURE = "future", "时间在未来", "it is dated in the future"
    NO_DAY = (
        "no_day",
        "不知道是哪一天的，文件名要以 20260310 这样的日期开头",
        "its day is not known; start the file's name with a date such as 20260310",
    )
    NOT_KEPT = (
        "not_kept",
        "比 journal.keepDays 更早，导入了也会马上被清掉",
        "older than journal.keepDays, so it would be removed at once",
    )
    NOT_THE_OWNERS = (
        "not_the_owners",
        "这是别人或群的日记页，请改为导入那边导出的聊天记录",
        "a page of another person or a group; import that scope's journal export instead",
    )
    UNKNOWN_SPEAKER = (
        "unknown_speaker",
        "分不清是谁说的，请先把 selfName 和 ownerName 设成这一页里的名字",
        "the speaker is not known; first set selfName and ownerName to the names on the page",
    )
    CLOSED = "closed", "已经完成或取消了", "it is done or cancelled already"
    OVERDUE = "overdue", "时间已经过了，不会再提醒", "its time has passed, so it will not be sent"
    WHOSE = (
        "whose",
        "不能确定这是你的，所以没有导入。是你的话，把这一项改成 owner 再导一次",
        "it may not be yours, so it was left out. If it is, change this field to owner",
    )
    NO_ROOM = "no_room", "放不下了，请先删掉一些", "there is no room for it; delete some first"
    NO_SUCH_SETTING = "no_such_setting", "这里没有这项设置", "there is no such setting here"
    HALF_A_PAIR = (
        "half_a_pair",
        "密钥和它的地址只能一起换，请在设置里手动填",
        "a key and its address change only together; enter them in Settings",
    )
    BAD_DATABASE = (
        "bad_database",
        "数据库坏了或者不完整，请先停掉 AstrBot，再导入整个 data 文件夹",
        "the database is damaged or incomplete; stop AstrBot and import its whole data folder",
    )
    DATABASE_ALONE = (
        "database_alone",
        "只有这一个数据库，看不出聊天是谁的，最新的内容也可能不在里面。"
        "请把 AstrBot 的整个 data 文件夹压成 zip 再导入",
        "a database alone does not say whose its chats are, and may lack the newest rows; "
        "import AstrBot's whole data folder",
    )
    BAD_CARD = "bad_card", "这张角色卡用不了", "this card cannot be used"


class Refused(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.en)
        self.failure = failure


class Unreadable(Exception):
    """`detail` names a field. It never quotes the row, since it is stored in Redis."""

    def __init__(self, fault: Fault, detail: str = "", line: int | None = None) -> None:
        super().__init__(fault.en)
        self.fault, self.detail, self.line = fault, detail, line
