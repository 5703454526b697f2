"""Personal and possessive pronouns, which follow a text's narrator more than its author."""

from quillprint.runtime.errors import OptionError
from quillprint.text.syntax.pipelines import normalize_language_code

_PRONOUNS = {
    # The same 31 words as stylo leaves out: without "it", "its" and "theirs".
    "en": "i me my mine myself we us our ours ourselves you your yours yourself thou thee thy "
    "thyself ye he him his himself she her hers herself they them their themselves",
    "de": "ich mich mir du dich dir er ihn ihm sie wir uns ihr euch ihnen sich mein meine meinem "
    "meinen meiner meines dein deine deinem deinen deiner deines sein seine seinem seinen seiner "
    "seines ihre ihrem ihren ihrer ihres unser unsere unserem unseren unserer unseres euer eure "
    "eurem euren eurer eures",
    "es": "yo me mí conmigo tú te ti contigo vos usted ustedes él ella ellos ellas le les se "
    "nosotros nosotras nos vosotros vosotras os mi mis tu tus su sus nuestro nuestra nuestros "
    "nuestras vuestro vuestra vuestros vuestras mío mía tuyo tuya suyo suya",
    "fr": "je j me m moi tu te t toi il elle lui se s soi nous vous ils elles eux leur leurs "
    "mon ma mes ton ta tes son sa ses notre nos votre vos",
    "it": "io me mi tu te ti egli ella lui lei esso essa si sé noi ci voi vi loro essi esse mio "
    "mia miei mie tuo tua tuoi tue suo sua suoi sue nostro nostra nostri nostre vostro vostra "
    "vostri vostre",
    "la": "ego mei mihi me tu tui tibi te nos nobis vos vobis uos uobis se sibi sui is ea id eius "
    "ei eum eam eo eae eorum earum eis eos eas meus mea meum meae meo meam meos meas meis tuus tua "
    "tuum tuae tuo tuam tuos tuas tuis suus sua suum suae suo suam suos suas suis suorum noster "
    "nostra nostrum nostri nostrae nostro nostram nostros nostras nostris vester vestra vestrum "
    "vestri vestrae vestro vestram vestros vestras vestris",
    "nl": "ik mij me mijn mezelf jij je jou jouw jezelf u uw gij hij hem zij ze haar wij we ons "
    "onze jullie hen hun zich zichzelf",
    "pl": "ja mnie mi mną ty ciebie cię tobie ci tobą on jego go niego jemu mu niemu nim ona jej "
    "niej ją nią ono my nas nam nami wy was wam wami oni one ich nich im nimi mój moja moje mojego "
    "mojej twój twoja twoje twojego twojej swój swoja swoje swojego swojej nasz nasza nasze wasz "
    "wasza wasze",
    "pt": "eu me mim comigo tu te ti contigo você vocês ele ela eles elas lhe lhes si nós vós vos "
    "meu minha meus minhas teu tua teus tuas seu sua seus suas nosso nossa nossos nossas",
}


def get_pronouns(language: str | None) -> frozenset[str]:
    """Return the lower-case pronouns of ``language``, a language code."""
    code = normalize_language_code(language or "")
    if code not in _PRONOUNS:
        problem = f"There is no list for {language!r}" if language else "The language is unclear"
        raise OptionError(
            f"{problem}, so pronouns cannot be deleted. "
            f"Keep them, or give one of these languages: {', '.join(_PRONOUNS)}."
        )
    return frozenset(_PRONOUNS[code].split())
