"""The English labels that people put in tables and on pages."""

import re

TEXT_COLUMN = re.compile(
    r"(?i)text|essay|answer|response|body|content|story|summary|output|writing|document"
)
_WRITER = r"(student|pupil|author|writer|learner|candidate|participant|child)(['’]?s)?"
_PART = r"(first|last|full|given|family|sur|fore|preferred|first (and|&) last)"
WRITER_COLUMN = re.compile(
    rf"(?i)(\d+[.:)] ?)?({_WRITER}([ _-]?id)?"
    r"|nom|prénom|nombre|nome|naam|vorname|nachname|имя|姓名|氏名|名前|이름"
    r"|who are you"
    r"|((what is|what['’]s|(please,? )?(enter|type|write|give)( in)?) )?(your )?"
    rf"({_WRITER}[ _-]?|recipient ?)?({_PART}[ _-]?)?names?"
    rf"( of (the )?{_WRITER}| and surname| here)?)"
    r"(,? please)?[ ?:.*]*(\([^()]*\)[ ?:.*]*)?"
)
# Together with the patterns above, these show that a row is a header.
COLUMN_LABEL = re.compile(
    rf"(?i)((the|your|full|final|{_WRITER})[ _]?)?({TEXT_COLUMN.pattern[4:]}|work"
    r"|homework|submission|paragraph|passage|article|abstract|review|comment|message"
    r"|title|topic|file(name)?|url|(\w+[ _])?id|nr\.?|number|#|index|who|user"
    r"|(start |end )?(date|time)|timestamp|e-?mail( address)?|class|group|section"
    r"|grade|score|rating|label|model|note|feedback)s?:?"
)
TASK_LABEL = re.compile(
    r"(?i)(week|term|day|unit|lesson|task|essay|assignment|homework|question|q|draft"
    r"|text|answer|response|part)[ _]?\d+\w?([:.]? [^.!?]{1,40})?"
)
# Columns that hold something about a text, or what it is judged against.
ABOUT_TEXT = re.compile(
    r"(?i)(essay[ _]?)?(title|topic)|feedback|question[ _]?\d+"
    r"|(teacher|marker|tutor)(['’]?s)?[ _]?(comment|note|feedback)s?"
    r"|(expected|gold|golden|ideal|right|correct|reference|target)"
    r"([ _]?(answer|output|response|summary))?|ground[ _]?truth"
)
# A cell with one of these words is the title of a piece of work, not a pupil's name.
TITLE_WORD = re.compile(
    r"(?i)\b(essay|homework|class|writing|assignment|task|term|exam|test|draft"
    r"|answer|response|result|submission|paragraph|project|coursework)s?\b"
)
# Placeholders for a text that was not handed in, such as "absent" or "n/a".
NO_WORK = re.compile(
    r"(?i)\W*(abs(ent)?\b.{0,25}|(was |off )?(ill|sick|away)( today)?|missing|excused"
    r"|exempt|late|none|nothing|blank|empty|nil|null|nan|n/?a|x|0|dns|tbc|[-–—?]"
    r"|(no|not|did not|didn['’]t)( \w+){1,3})\W*"
)
# A caption's label. "Figure 1 shows" and "Table 2.1 lists" are prose, and don't match.
CAPTION = re.compile(
    r"(?i:(supplementary |extended data )?"
    r"(figure|fig\.?|table|tab\.|chart|exhibit|scheme|plate|map|listing|algorithm))"
    r" ?([A-Z]?[.-]?\d+([.-]\d+)*[a-z]?|[IVX]+\b)"
    r"( ?[:|—]|\.(?!\d)| [-–] |\s+(?=[A-Z][a-z]|[A-Z]{2}|A [a-z])|$)"
)
BEFORE_REFERENCE = re.compile(r"(?i)\b(in|see|and|of|from|by|to|with|also|cf\.)$")
FLOAT_NOTE = re.compile(r"(Notes?|Sources?)[.:]")
REFERENCES = re.compile(
    r"(?i)([\dIVX]+\.? )?((list of|selected|annotated) )?"
    r"(references?( list)?|bibliography|sources?|citations?"
    r"|further reading|(end|foot)notes"
    r"|(works?|literature|sources|references) (cited|consulted|used)):?"
)
PAGE_NUMBER = re.compile(
    r"(?i)\W*(page |p\. ?)?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d+)?\W*"
)
# Each scale lists its lowest grade first. Words joined by a slash share a rank, so a
# sheet that has two of them is not recognised: its owner must say which is higher.
GRADE_SCALES = (
    "very poor/very bad/very weak/terrible < poor/bad/weak/unsatisfactory < "
    "below average < fair/average/ok/okay/adequate/satisfactory/acceptable < "
    "above average/good/strong < very good/very strong/great < "
    "excellent/outstanding",
    "very low < low < medium/mid/middle/moderate/average < high < very high",
    "fail < pass < merit < distinction",
    "below basic < basic < proficient < advanced",
    "beginner/novice < elementary < intermediate < advanced",
    "beginning < emerging < developing < proficient < advanced/exemplary",
    "a1 < a1+ < a2 < a2+ < b1 < b1+ < b2 < b2+ < c1 < c1+ < c2",
    "incoherent < coherent",
    "no < yes",
    "false < true",
)
