"""What people call their columns."""

import re
import unicodedata


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORDS = _names("word words token form 词 单词 词语")
OBSERVATIONS = WORDS | _names("observation observations observed obs value symbol emission 观测 观测值 观察值 数值 值")
TRUE_STATES = _names("truestate 真实状态")  # These come first: beside one, “state” is the decoded one.
STATES = TRUE_STATES | _names("state states hidden hiddenstate label tag upos regime 状态 隐状态 隐藏状态 标签 词性")
SEQUENCES = _names(
    "sequence seq sequenceid seqid sentence sentenceid sentid series seriesid subject subjectid id 序列 序列号 句子"
)
TIMES = _names("time t date datetime timestamp year step timestep 时间 时刻 日期 年 年份")
# These may start again, so they are a time axis only where they keep rising.
COUNTERS = _names(
    "month day week weekday hour minute quarter period index idx n no row rownames position unnamed0 月 月份 日 天 序号"
)
SAMPLED = ("sequence", "observation", "state")  # As `hmmgui sample` writes them.
KNOWN = OBSERVATIONS | STATES | SEQUENCES | TIMES | COUNTERS


def key(heading: str) -> str:
    """Without case, spacing, or a unit in brackets."""
    plain = unicodedata.normalize("NFKC", heading).casefold()
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", plain)
