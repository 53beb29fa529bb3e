"""Recognising columns that identify a student, are protected, or are private."""

import re
import unicodedata
from difflib import get_close_matches

import pandas as pd

from forewarn.settings.data import Role


def _any(words: str) -> str:
    return "(?:" + "|".join(words.split()) + ")"


# Each entry has whole words, then stems that are safe to find inside a run-together header.
# The languages are English, Spanish, Portuguese, French, German and Dutch.
PROTECTED = {
    "gender": (
        "sex sexo sexe genero genre male female gndr lgbtq? pronouns?",
        "gender geschlecht geslacht sexual (?:student|pupil)sex",
    ),
    "age": (
        "age aged edad idade alter leeftijd dob yob born mature "
        "(?<!place.of.)(?<!placeof.)(?<!country.of.)birth(?!.place|.country)",
        "birth(?:date|day|year) (?:date|year)ofbirth ^age(?:at|group|band|range|in|year) "
        "(?:student|entry)age$ nacimiento nascimento naissance geburt geboorte altersgruppe",
    ),
    "ethnicity": (
        "race racial raza raca etnia ethnie caste tribe minority bame urm maori latin[oax] roma "
        "^black$ ^white$ ^asian$ hisp",
        "ethnic etnic ethniz hispanic indigen aborigin herkunft afkomst",
    ),
    "disability": (
        "sen iep adhd handicap pcd nee",
        "disab special(?:educational)?(?:need|ed) dyslex autis impairment discapacid deficiencia "
        "behinderung beperking neurodiver necesidadesespeciales necessidades",
    ),
    "nationality or origin": (
        "nation country ^pais ^pays$ international foreign foreigner overseas visa esl eal ell",
        "nationalit nacionali citizen staatsang birthplace placeofbirth countryof migra(?:nt|ti) "
        "refugee asylum extranjer estrangeir etranger ausland naturalidade domicile mothertongue "
        "(?:first|home|native)language muttersprache moedertaal (?:lengua|lingua|langue)matern",
    ),
    "religion or belief": ("faith creed geloof", "religi konfession political"),
    "marital status or pregnancy": (
        "married divorced",
        "marital estadocivil etatcivil civilstatus familienstand burgerlijkestaat pregnan",
    ),
}
PRIVATE = {
    "health": (
        "health salud saude sante illness sick bmi therapy stress",
        "mental(?:health|ill) health(?:status|issue|problem|condition|score) medical medicat "
        "depress anxiety psychiatr suicid gesundheit gezondheid counsell?ing chronic disease",
    ),
    "drinking, smoking or drugs": (
        "dalc walc drinks? drinking drugs? cannabis",
        "alcohol alcool alkohol smok tobacco substanceuse",
    ),
    "relationships": (
        "famrel relationships? partner dating pareja",
        "romantic familyrel relationshipstatus boyfriend girlfriend",
    ),
    "a criminal record": ("convictions?", "criminal"),
}
MISSPELT = ("nationality", "ethnicity", "disability", "religion", "citizenship", "gender")

COURSEWORK = re.compile(
    rf"\b{_any('exam quiz test score grade mark homework assignment essay studies module')}s?\b"
)
TOPICS = re.compile(r"religi\w*|gender studies|political|medical|criminal|citizenship")
"""Stems that are also things to study: 'Religion exam' is a mark."""

NAME = _any("names? nombres? nomes? noms? naam")
WHOSE = _any(
    "first last middle given family full preferred legal display sur nick fore f l user student "
    "pupil learner applicant candidate participant child parent guardian father mother teacher "
    "tutor advis[eo]r instructor s of the and y de del do la l completo complet famille alumno "
    "aluno estudiante estudante etudiant eleve voor achter vor nach pre sobre apellidos?"
)
NAME_HEADER = re.compile(rf"{WHOSE}*(?:{NAME}|apellidos?){WHOSE}*\d?")
STAFF = re.compile(_any("teacher tutor advis[eo]r instructor lecturer profess?or mentor docente?"))
CONTACT = re.compile(
    rf"\b{_any('ip mail tel cell mobile ssn dni cpf nif bsn zip plz street contact iban')}\b|"
    + _any(
        "email correo courriel phone telefo celular whatsapp address adres direccion endereco "
        "anschrift post(?:al)?code zipcode passport socialsecurity nationalid"
    )
)
CONTENT = {
    "e-mail addresses": r"[^@ ]+@[^@ ]+\.\w+",
    "IP addresses": r"(?:\d{1,3}\.){3}\d{1,3}|(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}",
    "phone numbers": r"\+\d[\d ()-]{8,}|\(?\d{2,5}\)?[ -]\d{3,4}[ -]\d{3,4}|0\d{2,4} \d{6,8}",
    "street addresses": r"(?i)\d+\w?,? .+ (?:st|street|rd|road|ave|avenue|lane|drive|way)\b.*",
}
GROUP_VALUES = {
    "gender": {"male", "female", "man", "woman", "boy", "girl", "masculino", "femenino"}
    | {"feminino", "hombre", "mujer", "homme", "femme", "männlich", "weiblich", "vrouw"},
    "ethnicity": {"white", "black", "asian", "hispanic", "caucasian", "african american"},
    "religion or belief": {"christian", "muslim", "hindu", "jewish", "buddhist", "catholic"},
    "marital status or pregnancy": {"single", "married", "divorced", "widowed"},
}


def words_of(header: str) -> str:
    """'PlaceOfBirth_2' as 'place of birth 2': lower case, without accents or punctuation."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", header) if not unicodedata.combining(c)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def sensitive_role(header: str, values: pd.Series) -> tuple[Role, str] | None:
    """The role and the reason, if the header or the filled `values` are sensitive."""
    words, sample = words_of(header), values.head(2000)
    if kind := _identifying(words, sample):
        return "personal", kind
    if kind := _topic(words, PROTECTED) or _misspelt(words) or _group_values(sample):
        return "protected", kind
    if kind := _topic(words, PRIVATE):
        return "personal", f"a private matter: {kind}"
    return None


def _identifying(words: str, sample: pd.Series) -> str | None:
    if NAME_HEADER.fullmatch(words.replace(" ", "")):
        return "names"
    if STAFF.fullmatch(words) and sample.nunique() > 2 and not sample.str.contains(r"\d").any():
        return "names of staff"
    # 'emails sent' is a count, and an 'address' with few values may be urban or rural.
    measured = sample.str.fullmatch(r"-?\d{1,3}(?:[.,]\d+)?(?:[eE][-+]?\d+)? ?%?").mean() > 0.5
    if measured:
        return None
    for kind, pattern in CONTENT.items():
        if sample.str.fullmatch(pattern).mean() > 0.5:
            return kind
    if CONTACT.search(words) and sample.nunique() > min(10, len(sample) / 2):
        return "contact details"
    if sample.nunique() > len(sample) / 2 and sample.map(_is_name).mean() > 0.8:
        return "reads like names"
    return None


def _is_name(text: str) -> bool:
    parts = re.split(r",? ", text)
    capitals = parts[0][:1].isupper() and parts[-1][:1].isupper()
    return 2 <= len(parts) <= 5 and capitals and not re.search(r"\d", text)


def _topic(words: str, topics: dict[str, tuple[str, str]]) -> str | None:
    coursework = COURSEWORK.search(words)
    joined = (TOPICS.sub("", words) if coursework else words).replace(" ", "")
    for kind, (whole, stems) in topics.items():
        # A stem may span words, but then starts with one: 'this ability' is no disability.
        starts = [joined[len("".join(words.split()[:n])) :] for n in range(len(words.split()))]
        in_word = not coursework and any(re.search(_any(stems), w) for w in words.split())
        spanning = any(re.match(_any(stems), rest) for rest in starts)
        if in_word or spanning or (not coursework and re.search(rf"\b{_any(whole)}\b", words)):
            return kind
    return None


def _misspelt(words: str) -> str | None:
    if not COURSEWORK.search(words):
        for word in words.split():
            for near in get_close_matches(word, MISSPELT, n=1, cutoff=0.83):
                if near[:2] == word[:2] and word not in {"region", "national", "nationally"}:
                    return near
    return None


def _group_values(sample: pd.Series) -> str | None:
    found = set(sample.str.lower())
    if {"m", "f"} <= found <= {"m", "f", "x", "o", "u", "d"}:
        return "gender"
    return next((kind for kind, known in GROUP_VALUES.items() if len(found & known) > 1), None)
