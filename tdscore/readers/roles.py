"""What a column's name says about its role."""

import re
from functools import lru_cache

from tdscore.data import name_key

# Earlier names win when a file has two columns for one role.
_NAMES = {
    "panelist": "panelist panellist assessor judge subject consumer cons reviewer user taster "
    "respondent participant panelista paneliste juge sujet degustateur consommateur juez prufer "
    "consumidor catador provador giudice verbraucher consumatore assaggiatore panellid oceniający "
    "дегустатор パネル パネリスト 評価者 评价员 패널",
    "product": "product produit producto produkt sample samp echantillon muestra probe "
    "prodotto produto campione amostra monster próbka образец 試料 サンプル 样品 시료",
    "replicate": "replicate rep replica replication repetition repeat repeticion wiederholung "
    "repeticao ripetizione herhaling powtórzenie повторность 反復 重复 반복",
    "session": "session seance sesion sitzung",
    "condition": "condition intake sip multiple prise controlid occasion bitenumber",
    "attribute": "attribute descriptor attribut descripteur atributo sensation",
    "score": "score rating value note valeur response intensity",
    "time": "time temps tiempo zeit seconds elapsed elapsedtime clicktime timestamp",
    "start": "start starttime onset begin debut from",
    "stop": "stop stoptime end endtime offset fin to",
    "duration": "duration trialduration totalduration totaltime duree",
    "experience": "experience aor amountofreviews reviewcount expertise",
    "date": "date reviewdate testdate datetime submitted",
    "batch": "batch lot",
    "quality": "quality perceivedquality overallquality qualite",
}
ROLES = tuple(_NAMES)
_SUFFIXES = ("", "name", "id", "code", "number", "no", "nr", "num", "n", "identifier")
_ROLE_BY_KEY = {
    key: (role, (rank, _SUFFIXES.index(suffix)))
    for role, names in _NAMES.items()
    for rank, name in enumerate(map(name_key, names.split()))
    for suffix in _SUFFIXES
    for key in (name + suffix, suffix + name, "unique" + name + suffix)
    if not suffix or len(name) > 2
}
_ROLE_BY_KEY |= {
    name + "s": _ROLE_BY_KEY[name]
    for role in ("panelist", "product")
    for name in map(name_key, _NAMES[role].split())
}
_NEVER_A_SCORE = re.compile(
    r"(samp|sample|product|serving|presentation|tasting)?(pos|position|order|ordre|rank|rang)"
    r"|sequence\w*|blind\w*|\w*code|comments?\d*|commentaires?|remarks?|notes|time?stamp"
    r"|unnamed\d*|index|row|id|x|no|day|jour|booth|block|visit|trial|test(name|id)?"
)
_LIKING = re.compile(
    r"liking|hedoni|acceptab|acceptance|appreciation|preference|^oal$|^like$|doyoulike"
    r"|aceptab|aceptacion|aceitacao|agrado|gradimento|gefallen|akzeptanz|好み|好ましさ|嗜好|喜好|喜欢"
)
_UNIT = re.compile(r"[(\[].*?[)\]]|[\s_](in[\s_])?(s|sec|seconds|ms)$", re.IGNORECASE)
_MARKERS = {"start": "start", "begin": "start", "debut": "start"} | dict.fromkeys(
    ["stop", "end", "fin"], "stop"
)
SUMMARY_NAMES = frozenset(["mean", "average", "total", "grandtotal", "sd", "stdev", "moyenne"])


@lru_cache(maxsize=4096)
def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", name_key(_UNIT.sub("", header)))


def role_of(header: str) -> str | None:
    return _ROLE_BY_KEY.get(_key(header), (None,))[0]


def columns_for(role: str, headers: list[str]) -> list[str]:
    """Return the headers that name a role, the likeliest first."""
    named = [header for header in headers if role_of(header) == role]
    return sorted(named, key=lambda header: _ROLE_BY_KEY[_key(header)][1])


def is_never_a_score(header: str) -> bool:
    """Serving order, blinding codes, time stamps, comments, row numbers and identifiers."""
    key = _key(header)
    named_role = role_of(header) not in (None, "score")
    return named_role or not key or key in SUMMARY_NAMES or bool(_NEVER_A_SCORE.fullmatch(key))


def is_demographic(header: str) -> bool:
    """Descriptors that no panel would use as an attribute, as it might "weight" or "height"."""
    return _key(header) in ("age", "agegroup", "gender", "sex", "sexe")


def is_liking(name: str) -> bool:
    return bool(_LIKING.search(name_key(name)))


def marker_of(word: str) -> str:
    """Return "start" or "stop" for a row that marks one, and "" for any other."""
    return _MARKERS.get(name_key(word).strip("_<>[]"), "")
