"""The description of English: the words and tags that the package knows."""

import re

from .. import description
from .labels import REFERENCES
from .word_list import LEADING, word_classes


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(**listed: str) -> dict[str, list[str]]:
    return {key: [p.strip() for p in text.split(",")] for key, text in listed.items()}


# The tags of the Penn Treebank.
TAGS = description.Tags(
    every="""CC CD DT EX FW IN JJ JJR JJS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS
        RP TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB , . : `` '' -LRB-
        HYPH""".split(),
    nouns=("NN",),
    verbs=("VB",),
    finite=frozenset({"VBD", "VBP", "VBZ", "MD"}),
    determiner="DT",
)

CONNECTIVES = description.Connectives(
    openers=_phrases(
        addition="""additionally, also, besides, furthermore, in addition,
            likewise, moreover, similarly""",
        contrast="""but, by contrast, conversely, even so, however, in contrast,
            instead, nevertheless, nonetheless, on the other hand, yet""",
        example="for example, for instance",
        result="accordingly, as a result, consequently, hence, so, therefore, thus",
        time="""afterwards, eventually, finally, later, meanwhile, subsequently,
            then""",
    ),
    loose_openers="and,in fact,in other words,in short,indeed,or,otherwise".split(","),
    need_no_comma="but yet then thus therefore hence".split(),
    anywhere=_phrases(
        addition="""additionally, also, and, as well as, besides*, furthermore,
        in addition, likewise, moreover, nor, or, similarly, what is more""",
        contrast="""although, but, by contrast, conversely, despite, even if, even so,
        even though, however, in contrast, in spite of, instead, nevertheless,
        nonetheless, on the contrary, on the other hand, though, whereas, yet*""",
        cause="""accordingly, as a consequence, as a result, because, consequently,
        due to, for that reason, for this reason, hence, in order to, owing to, since,
        so*, so that, that is why, therefore, this is why, thus""",
        condition="as long as, if, in case, otherwise, provided that, unless",
        time="""after, afterward, afterwards, as soon as, before, eventually, finally,
        first*, first of all, firstly, lastly, later*, meanwhile, next*, once*, second*,
        secondly, subsequently, then, third*, thirdly, until, when, whenever, while""",
        elaboration="""all in all, for example, for instance, in conclusion, in fact,
        in other words, in particular, in short, in summary, indeed, namely, overall*,
        specifically, such as, to conclude, to illustrate, to sum up""",
    ),
    joiners=("and", "but"),
)

# "I" and "you" are left out, because they refer to people outside the text.
PRONOUNS = description.Pronouns(
    openers=_words("he she it they his her its their this these those"),
    empty_subjects=_words("it"),
    third_person="""he him his himself she her hers herself it its itself they them
        their theirs themselves""".split(),
    demonstratives=("this", "these", "those"),
    determiners=("that",),
)

_WISHES = (
    r"(?:(?:with|very|best|kind|kindest|warm|warmest|all the|all my|lots of|many) )*"
)
_YOURS = (
    r"(?:yours )?(?:sincerely|faithfully|truly|respectfully)(?: yours)?|yours"
    r"|your (?:friend|student)|cheers|take care|the end"
)
_NAMES = (
    r"(?:[ ,]+(?:(?-i:(?!I\b)[A-Z\[@])[^ ,]*"
    r"|and|or|of|the|all|everyone|team|there)){0,8}"
)
_NUMBER = r"(?:about |approx\w*\.? |~ ?)?\d[\d,.]*"
FRAME = description.Frame(
    references=REFERENCES,
    field=re.compile(
        r"(?i)(?:(?:(?:student|pupil|candidate|teacher|course|full|first|last|due|essay)"
        r"(?:'?s)? )?(?:name|id|number|no\.?|title|date|code)|student|pupil|candidate"
        r"|author|class|course|module|unit|subject|period|grade|year|form|group|section"
        r"|teacher|instructor|professor|tutor|school|assignment|topic|due|to|from|cc|re"
        r"|e-?mail|(?:written |submitted )?by|submitted to) ?(?::|[-–] )"
        r"|(?:written |submitted )?by (?-i:[A-Z](?!.* [a-z]+\W*$))",
    ),
    word_count=re.compile(
        rf"(?i)\W*(?:(?:total|final|essay|approx\w*)\W+)*"
        rf"(?:(?:word ?-?count|(?:(?:number|no\.) of )?words|wc|length(?=.*words))"
        rf"(?: \([^()]*\))?\W+{_NUMBER}(?: words)?"
        rf"|{_NUMBER} words(?: in total| total)?)"
        r"(?:,? \(?(?:excl|incl|without|not )[\w .,]*)?\W*",
    ),
    greeting=re.compile(
        r"(?i)(?:my )?dear(?:est)?(?:[ ,]+[^ ,]+){1,4}[,:]|to whom it may concern[,:]?"
        r"|(?:dear|hi|hello|hey|greetings|good (?:morning|afternoon|evening))"
        rf"{_NAMES}[,:;!]?|dear [\w.]+[.!]?",
    ),
    sign_off=re.compile(
        rf"(?i)(?:{_WISHES}(?:regards|wishes|best|love|thanks)|thank you|warmly"
        rf"|from(?=,)|{_YOURS}|see you soon)(?:,{_NAMES})?[,:]?"
    ),
    subjects=_words("""i i'm we you he she it it's they there this that these those yes
        no and but so because also then first firstly finally if when"""),
    dangling=_words("""a an the and or and/or nor but because although whereas than if
        whose its their my your our very"""),
    leading_on=_words("""of to in on at by for from with into as about between when
        while which who"""),
    of_a_clause=_words("""is are was were be been has have had will would can could
        should may might must do does did not i we you he she it they there that this
        these then also"""),
    asking=_words("what how why where who"),
    articles=_words("the a an"),
    courtesy=re.compile(
        r"(?i)(?:dear|hi|hello|good (?:morning|afternoon|evening)|greetings"
        rf"|{_WISHES}(?:regards|wishes|best|love|thanks(?! for| again))"
        r"|thank(?:s| you)(?: again| so much| in advance"
        r"| for (?:reading|listening|your \w+))*"
        rf"|{_YOURS}|see you(?: soon| then| there)?)\b"
    ),
    addressed=_words("and or the all everyone team there sir madam"),
)

_SUBJECT = r"(?:I|he|she|we|they|it|you|there|this)"
_VERB = (
    r"(?:'[a-z]{1,2}\b| (?:am|is|are|was|were|has|have|had|will|would|can|could|should"
    r"|do|does|did|\w+n't|\w{2,}ed|went|got|took|saw|said|think|want|need|like)\b)"
)
# A clause that follows one of these words is properly joined, and is not a run-on.
_JOINERS = (
    "and but or so yet because that if when while as since though although than then "
    "where which who what how why until before after unless whether think thought "
    "know knew say says said believe hope sure means like way time once things thing"
)
_UNJOINED = "".join(rf"(?<!\b{word} )(?<!\b{word}, )" for word in _JOINERS.split())
CLAUSES = description.Clauses(
    splice=re.compile(rf"(?i)(?<= ){_UNJOINED}{_SUBJECT}{_VERB}"),
    dependent=re.compile(
        r"(?i)(?:because|which|although|even though|whereas|unless|while|when|if"
        r"|such as|including|so that)\b"
    ),
)

_HE, _SHE = re.compile(r"(?i)\b(he|his|him)\b"), re.compile(r"(?i)\b(she|her)\b")
_CONFUSED = """is are be was were, has have having, do does did, a an the,
    in on at to for of with, their there they them, this these that, to too, than then,
    its it is, your you, who what which that, can will would"""
SLIPS = description.Slips(
    clause_openers=_words("""because which when while although if since whereas unless
        such including"""),
    run_on_joints=(" ", " ", " ", " ", ", ", " and ", " so ", " because "),
    confused=[group.split() for group in _CONFUSED.split(",")],
    endings=("ing", "ed", "s", "ly"),
    known_event=re.compile(
        r"(?:After|Following|Despite|During|Since|Because of) "
        r"(?:the|this|that|his|her|their)(?: [a-z]+){1,4}, "
    ),
    actor=re.compile(
        r"(?<![Tt]he )\b[A-Z][a-z]{2,}(?= (?:[a-z]+ed|said|says|told|took)\b)"
    ),
    sign_offs=(
        *("Best regards", "Kind regards,", "Yours sincerely,", "Sincerely", "Thanks"),
        *("Thank you for reading", "Cheers", "With love,", "The End", "See you soon"),
    ),
    persons={"He": _HE, "His": _HE, "She": _SHE, "Her": _SHE},
    other_persons={
        **dict.fromkeys(["He", "She", "It", "They"], ("He", "She")),
        **dict.fromkeys(["His", "Her", "Its", "Their"], ("His", "Her")),
    },
    plural_opening=re.compile(r"They (?!\w+ed |had |would )"),
)

ENGLISH = description.Description(
    tags=TAGS,
    connectives=CONNECTIVES,
    pronouns=PRONOUNS,
    slips=SLIPS,
    frame=FRAME,
    clauses=CLAUSES,
    spelling=description.Spelling(
        words=word_classes,
        suffixes=_words("able al an ed en er es est ion ism ness"),
        after_open_hyphen=re.compile(r"(?:and|or|to)\s"),
        cuts_compounds=True,
        plural_endings=("s",),
    ),
    leading_abbreviations=LEADING,
)
