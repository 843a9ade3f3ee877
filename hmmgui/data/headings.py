"""What people call their columns."""

import re
import unicodedata


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORDS = _names("word words token form 词 单词 词语")
OBSERVATIONS = WORDS | _names(
    "observation observations observed obs obsvalue value emission 观测 观测值 观察值 数值 值"
)
TRUE_STATES = _names("truestate 真实状态")  # These come first: beside one, “state” is the decoded one.
STATES = TRUE_STATES | _names("state states hidden hiddenstate label tag upos regime 状态 隐状态 隐藏状态 标签 词性")
SEQUENCES = re.compile(
    "(?:sequence|seq|sentence|sent|series|subject|subj|participant|patient|user|session|customer|animal|individual"
    "|person|ticker|utterance|序列|句子|被试|用户|患者|会话|股票|证券)(?:id|no|number|name|号|编号|代码)?"
    "|(?:track|trip|device|station|sensor|visitor|episode|run|[psu])?id|idcode|individuallocalidentifier|tscode|编号|代码"
)
TIMES = _names("time date datetime timestamp datenum timeperiod ts datum zeit fecha 时间 时刻 日期 时间戳 报告期")
DATE_WORDS = _names("date datetime timestamp 日期")
STEPS = _names("t step timestep period frame tick position epoch wave 期 步")  # Times only if their values agree.
# The parts of a date and time, coarsest first, each with the number after which it starts again.
PARTS = (
    (_names("year yr yyyy fyear jahr année año 年 年份 年度"), 0),
    (_names("quarter qtr 季度"), 4),
    (_names("month monat mois mes 月 月份"), 12),
    (_names("week wk woche 周"), 53),
    (_names("day doy jour 日 天"), 31),
    (_names("hour stunde 时 小时"), 24),
    (_names("minute 分钟"), 60),
)
WEEK_PART, DAY_PART = 3, 4
# These are such parts only beside a year: hr may be a heart rate, and mm rain.
BESIDE_YEAR = {"mo": "month", "mon": "month", "mm": "month", "dy": "day", "dd": "day", "hr": "hour", "hh": "hour"}
CALENDAR = _names("weekday dayofweek dow season 星期 季节").union(*(names for names, _period in PARTS))
TIME_STEMS = CALENDAR | STEPS | TIMES | {"第天", "第周"}  # Of headings such as week1, week2, week3.
COUNTED = TIME_STEMS | _names("visit trial cycle round")  # Times if they count the rows, even downwards.
AGES = _names("age alter 年龄")  # Rows in which one only falls may be newest first.
ROW_LABELS = _names("index idx no row rownames unnamed0 序号")
REMARKS = _names("note notes comment comments remark remarks 备注 说明")
# Of longitude, then latitude: what is a word of the heading, and what it holds once it is a key.
_GEOGRAPHIC = (
    (_names("lon long lng"), "(?:lon|long|lng)$|longitud|längengrad|经度|經度|経度"),
    (_names("lat"), "lat$|latitud|breitengrad|纬度|緯度"),
)
SAMPLED = ("sequence", "observation", "state")  # As `hmmgui sample` writes them.
_KNOWN = OBSERVATIONS | STATES | TIMES | STEPS | CALENDAR | ROW_LABELS | {"symbol"}


def key(heading: str) -> str:
    """Without case, spacing, or a unit in brackets."""
    plain = unicodedata.normalize("NFKC", heading).casefold()
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", plain)


def is_known(heading: str) -> bool:
    return key(heading) in _KNOWN or bool(SEQUENCES.fullmatch(key(heading)))


def geographic_axis(heading: str) -> int | None:
    """0 for a longitude, such as location-long or decimalLongitude, and 1 for a latitude."""
    found = [bool(names & words(heading) or re.search(part, key(heading))) for names, part in _GEOGRAPHIC]
    return found.index(True) if sum(found) == 1 else None


def words(heading: str) -> set[str]:
    """Those of trade_date, userId or 交易日期."""
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|日期|时间|编号", heading)}
