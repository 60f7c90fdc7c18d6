"""Cuts typed pinyin into syllables, in every way that it can be read."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SYLLABLES = """
a ai an ang ao ba bai ban bang bao bei ben beng bi bian biao bie bin bing bo bu ca cai can cang cao ce cen
ceng cha chai chan chang chao che chen cheng chi chong chou chu chua chuai chuan chuang chui chun chuo ci
cong cou cu cuan cui cun cuo da dai dan dang dao de dei den deng di dia dian diao die ding diu dong dou du
duan dui dun duo e ei en eng er fa fan fang fei fen feng fiao fo fou fu ga gai gan gang gao ge gei gen geng
gong gou gu gua guai guan guang gui gun guo ha hai han hang hao he hei hen heng hong hou hu hua huai
huan huang hui hun huo ji jia jian jiang jiao jie jin jing jiong jiu ju juan jue jun ka kai kan kang kao ke
kei ken keng kong kou ku kua kuai kuan kuang kui kun kuo la lai lan lang lao le lei len leng li lia lian
liang liao lie lin ling liu lo long lou lu luan lue lun luo lv lve ma mai man mang mao me mei men meng mi mian
miao mie min ming miu mo mou mu na nai nan nang nao ne nei nen neng ni nian niang niao nie nin ning niu
nong nou nu nuan nue nun nuo nv nve o ou pa pai pan pang pao pei pen peng pi pian piao pie pin ping po pou pu
qi qia qian qiang qiao qie qin qing qiong qiu qu quan que qun ran rang rao re ren reng ri rong rou ru rua ruan
rui run ruo sa sai san sang sao se sen seng sha shai shan shang shao she shei shen sheng shi shou shu shua
shuai shuan shuang shui shun shuo si song sou su suan sui sun suo ta tai tan tang tao te tei teng ti tian
tiao tie ting tong tou tu tuan tui tun tuo wa wai wan wang wei wen weng wo wu xi xia xian xiang xiao xie xin
xing xiong xiu xu xuan xue xun ya yan yang yao ye yi yin ying yo yong you yu yuan yue yun za zai zan zang
zao ze zei zen zeng zha zhai zhan zhang zhao zhe zhei zhen zheng zhi zhong zhou zhu zhua zhuai zhuan zhuang
zhui zhun zhuo zi zong zou zu zuan zui zun zuo
"""
SYLLABLES = _SYLLABLES.split()
LONGEST = max(map(len, SYLLABLES))

# Sounds that many speakers do not tell apart.
_INITIALS = (("z", "zh"), ("c", "ch"), ("s", "sh"), ("n", "l"), ("f", "h"))
_FINALS = (("in", "ing"), ("en", "eng"), ("an", "ang"))

# A quick first test. All pinyin passes it, and little else.
_has_the_shape = re.compile(
    "(?:(?:[zcs]h|[b-df-hj-np-tw-z])?+[aeiouv]++(?:(?:ng|n|r)(?![aeiouv]))?+'?)++"
).fullmatch

Table = dict[str, list[str]]  # letters as typed, and the syllables that they may stand for


class Stretch(NamedTuple):
    """Some of the typed letters, and what they may stand for."""

    start: int
    end: int
    syllables: list[str]
    is_slip: bool = False


def cut(spelt: str, *, unfinished: bool = False, confused: bool = False) -> list[Stretch]:
    """The stretches of every way to read all of `spelt`, in order. An apostrophe in it ends a syllable."""
    if not (unfinished or _has_the_shape(spelt)):
        return []
    return _on_a_way_through(_stretches(spelt, _CONFUSED if confused else _EXACT, unfinished), spelt)


def cut_with_a_slip(spelt: str) -> list[Stretch]:
    """As `cut`, where one letter was added, dropped or changed, or two were swapped.

    Of the very many ways to read it so, only those with the fewest syllables are kept.
    """
    right = _stretches(spelt, _EXACT, unfinished=False, anywhere=True)
    before, after = _syllables_before(right), _syllables_after(right, len(spelt))
    slips = [
        (before[start] + 1 + after[end], Stretch(start, end, near, is_slip=True))
        for start in before
        for end in after
        if 0 < end - start <= LONGEST + 1 and (near := _near(spelt[start:end].rstrip("'")))
    ]
    fewest = max(min((count for count, _ in slips), default=0), 2)  # wuan may be wu han as well as wan
    found = [slip for count, slip in slips if count <= fewest]
    for count, slip in slips:
        if count == fewest + 1:
            # A dropped letter can hide a syllable: lshan is le shan. A wrong one may leave pinyin with as
            # many syllables as were meant: li hu zhuang is li he zhuang, and not only liu zhuang.
            shortest = slip.end - slip.start + (count != before.get(len(spelt)))
            if kept := [each for each in slip.syllables if len(each) >= shortest]:
                found.append(slip._replace(syllables=kept))
    found += [
        each
        for each in right
        if before.get(each.end, 0) > before.get(each.start, len(spelt))
        or after.get(each.start, 0) > after.get(each.end, len(spelt))
    ]
    for at in range(len(spelt) - 1):  # two swapped letters may belong to different syllables
        found += cut(spelt[:at] + spelt[at + 1] + spelt[at] + spelt[at + 2 :])
    return _on_a_way_through(sorted(found), spelt)


def alike(syllables: Iterable[str]) -> tuple[str, ...]:
    """The syllables, and those that are confused with them."""
    return tuple(dict.fromkeys(other for each in syllables for other in (each, *_CONFUSED.get(each, ()))))


def _stretches(spelt: str, table: Table, unfinished: bool, *, anywhere: bool = False) -> list[Stretch]:
    """Those that follow one another from the start, or else those that begin `anywhere`."""
    found, starts = [], {0}
    for start in range(len(spelt)):
        if not (anywhere or start in starts):
            continue
        if unfinished and (syllables := _BEGUN.get(spelt[start:])):
            found.append(Stretch(start, len(spelt), syllables))
        for end in range(start + 1, min(start + LONGEST, len(spelt)) + 1):
            if syllables := table.get(spelt[start:end]):
                found.append(Stretch(start, end + spelt.startswith("'", end), syllables))
                starts.add(found[-1].end)
    return found


def _on_a_way_through(stretches: list[Stretch], spelt: str) -> list[Stretch]:
    starts, ends = _syllables_before(stretches), _syllables_after(stretches, len(spelt))
    return [each for each in stretches if each.start in starts and each.end in ends]


def _syllables_before(stretches: list[Stretch]) -> dict[int, int]:
    """The fewest that spell the input up to each offset that any do."""
    counts = {0: 0}
    for start, end, _, _ in stretches:
        if start in counts:
            counts[end] = min(counts[start] + 1, counts.get(end, end))
    return counts


def _syllables_after(stretches: list[Stretch], length: int) -> dict[int, int]:
    counts = {length: 0}
    for start, end, _, _ in reversed(stretches):
        if end in counts:
            counts[start] = min(counts[end] + 1, counts.get(start, length))
    return counts


@lru_cache(4096)
def _near(letters: str) -> list[str]:
    found = process.extract(letters, SYLLABLES, scorer=OSA.distance, score_cutoff=1, limit=None)
    return [syllable for syllable, edits, _ in found if edits]


def _confusions(syllable: str) -> set[str]:
    heard = {syllable}
    for pair in _INITIALS:
        for said, other in (pair, pair[::-1]):
            if syllable.startswith(said) and not syllable.startswith(f"{said}h"):
                heard.add(other + syllable.removeprefix(said))
    for pair in _FINALS:
        for said, other in (pair, pair[::-1]):
            heard |= {each.removesuffix(said) + other for each in heard if syllable.endswith(said)}
    return heard


def _tables() -> tuple[Table, Table]:
    begun, confused = defaultdict(list), defaultdict(list)
    for syllable in SYLLABLES:
        for length in range(1, len(syllable)):
            begun[syllable[:length]].append(syllable)
        for heard in _confusions(syllable):
            confused[heard].append(syllable)
    return dict(begun), dict(confused)


_EXACT: Table = {syllable: [syllable] for syllable in SYLLABLES}
_BEGUN, _CONFUSED = _tables()
