"""Random edits to a grammar, of the kinds of error that grammar writers make.

An edit function takes a random generator and the grammar's files, as a dictionary from relative
path to text. It changes the dictionary, and raises `IndexError` if it finds nothing to change.
"""

import re

CONFIG = "ace/config.tdl"
SPECIAL_CHARACTERS = "'|/()%$=!:,.#?@~é名"
PUNCTUATION = r'[.,&\[\]<>"#]|:=|<!|!>'
PERL_PATTERNS = (
    r"\x{2019}", r"\Qa.b\E", r"\e", r"(q)\g1", r"(?<n>q)\k<n>", r"\p{Lu}\d", r"[[:digit:]]+",
    r"\h\d", r"q\z", r"(?i)QQ", r"q++", r"\N{U+2019}", r"q\Kq", r"\R", r"(?|(q)|(z))z", r"q{,3}z",
)  # fmt: skip
FILE_SETTINGS = (
    "maxent-model", "generation-fixup-rules", "cleanup-rules", "idiom-rules", "irregular-forms",
    "generation-ignore-lexemes", "semantic-interface", "semantic-interface-2016", "version",
    "preprocessor-modules", "post-model-path",
)  # fmt: skip
FILE_CONTENTS = (
    "", "version https://example.invalid/spec/v1\nsize 12\n", "[1 a b c] 0.5\n", "; nothing\n",
)  # fmt: skip
SETTINGS = (
    "top-hcons-type := none.", "top-hcons-type := leq.", "top-hcons-type := qq.",
    "invent-ltop := no.",
    "parsing-roots := absent root.", "generation-roots := root absent.",
    "non-idiom-root := absent.",
    "ortho-max-rules := many.", "skolem-feature := SKOLEM.", "hook-path := HOK.", "colour := red.",
    "spanning-only-rules := absent.", "generic-les-for-semantic-index := absent.", "empty := .",
    "index-accessibility-filtering := yes.", "deleted-daughters :+ MORE.", "enable-icons := no.",
)  # fmt: skip
COMMENTS = (
    "#| a |#", "#| a #| b |# |#", "#| unclosed", "stray |#", "; caf\udce9", '; a "quote',
    "% a comment",
    "// a comment", "A comment.", "a comment", ".", '"""A docstring."""', "\f", "\ufeff", "; a < b",
)  # fmt: skip


def choose_file(rng, files, pattern=r"(?<!config)(?<!qc)\.(tdl|mtr)$"):
    return rng.choice([name for name in sorted(files) if re.search(pattern, name)])


def replace_match(rng, files, name, pattern, replacement):
    """Replace one random match of `pattern`, outside comments, with `replacement(match)`."""
    text = files[name]
    match = rng.choice(
        [match for match in re.finditer(f";.*|(?:{pattern})", text) if match[0][:1] != ";"]
    )
    files[name] = text[: match.start()] + replacement(match[0]) + text[match.end() :]


def misspell(rng, word):
    index = rng.randrange(len(word))
    return word[:index] + rng.choice(["", word[index] * 2]) + word[index + 1 :]


def edit_punctuation(rng, files, name=None):
    def mutate(mark):
        return rng.choice(["", mark * 2, f" {mark} ", rng.choice(".,&:;="), f"\n{mark}"])

    replace_match(rng, files, name or choose_file(rng, files), PUNCTUATION, mutate)


def add_separator(rng, files):
    pattern = r"[\]>](?![^\n]*:=)|\.(?=\n)"
    replace_match(
        rng, files, choose_file(rng, files), pattern, lambda end: rng.choice(",,,&") + end
    )


def rename_with_special_character(rng, files):
    old = rng.choice(re.findall(r"(?m)^([\w-]{3,}) :=", files[choose_file(rng, files)]))
    new = old[:2] + rng.choice(SPECIAL_CHARACTERS) + old[2:]
    for name, text in files.items():
        files[name] = re.sub(rf"(?<![^\s<]){re.escape(old)}(?=[\s.,&])", new, text)


def misspell_name(rng, files):
    pattern = rng.choice([r"(?<![\w-])[A-Z][A-Z-]+", r"(?<![\w-])[a-z][\w-]+", r"#\w+"])
    replace_match(rng, files, choose_file(rng, files), pattern, lambda word: misspell(rng, word))


def edit_line(rng, files, name=None):
    def mutate(line):
        return rng.choice(["", line * 2, f";{line}", line.upper(), line.replace("\n", " ")])

    replace_match(rng, files, name or choose_file(rng, files), r"(?m:^)[^;\n]+\n", mutate)


def repeat_feature(rng, files):
    def mutate(pair):
        value = rng.choice(["+", "-", '"other"', "< >", pair.partition(" ")[2]])
        return f"{pair}, {pair.partition(' ')[0]} {value}"

    pattern = r'[A-Z][A-Z.-]+ (?:[a-z+-][\w-]*|"\w+"|< "\w+" >)(?=,| \])'
    replace_match(rng, files, choose_file(rng, files), pattern, mutate)


def duplicate_definition(rng, files):
    name = choose_file(rng, files)
    definition = rng.choice(re.findall(r"(?ms)^[\w-]+ :=.*?\.$", files[name]))
    files[name] += f"\n{definition.replace(':=', rng.choice([':=', ':+', ':<']), 1)}\n"


def add_comment(rng, files):
    name = choose_file(rng, files, r"(?<!qc)\.(tdl|mtr)$")
    replace_match(rng, files, name, r"\n", lambda _: f"\n{rng.choice(COMMENTS)}\n")


def add_docstring(rng, files):
    docstring = rng.choice(['"Old style."', '"Old style." &', '"""New; style."""'])
    replace_match(rng, files, choose_file(rng, files), r"&(?=\s*\[)", lambda _: f"& {docstring}")


def truncate_file(rng, files):
    name = choose_file(rng, files, "")
    files[name] = files[name].rstrip()[: -rng.choice([1, 1, 2, 5, 20])]


def delete_file(rng, files):
    del files[choose_file(rng, files, r"(?<!config\.tdl)$")]


def edit_directive(rng, files):
    def mutate(directive):
        return rng.choice(
            ["", misspell(rng, directive), directive[:-1], f"{directive}\n{directive}"]
        )

    pattern = r":(?:begin|end|include)[^;\n]*\."
    replace_match(rng, files, choose_file(rng, files, r"-pet\.tdl$"), pattern, mutate)


def edit_config(rng, files):
    rng.choice([edit_punctuation, edit_line])(rng, files, CONFIG)


def misspell_setting(rng, files):
    replace_match(rng, files, CONFIG, r"[\w-]+", lambda word: misspell(rng, word))


def add_setting(rng, files):
    files[CONFIG] += f"\n{rng.choice(SETTINGS)}\n"


def add_invalid_file(rng, files):
    files[CONFIG] += f'\n{rng.choice(FILE_SETTINGS)} := "../extra.txt".\n'
    if rng.random() < 0.6:
        files["extra.txt"] = rng.choice(FILE_CONTENTS)


def add_perl_pattern(rng, files):
    files[choose_file(rng, files, r"\.rpp$")] += f"\n!{rng.choice(PERL_PATTERNS)}\t\tq\n"


def edit_tokeniser(rng, files):
    name = choose_file(rng, files, r"\.rpp$")
    replace_match(rng, files, name, r"(?m:^[!:])|\t+|[()\[\]]|\n", lambda _: rng.choice(["", " "]))


def add_irregular_form(rng, files):
    rule = rng.choice(re.findall(r"(?m)^([\w-]+) :=", files["irules.tdl"]))
    stem = rng.choice(re.findall(r'STEM < "(\w+)"', files["lexicon.tdl"]))
    rows = (
        f"{stem}en {rule.upper()} {stem}",
        f"{stem}en {stem}",
        f"{stem}en {misspell(rng, rule)} {stem}",
        f"{stem}en\t{rule}\t{stem} extra",
        f"{stem}en {rule} {stem} ; note",
        f"  {stem}en  {rule} {stem}",
    )
    files["irregs.tab"] = f'"\n{rng.choice(rows)}\n"\n'


def edit_affix(rng, files):
    def mutate(text):
        return rng.choice(["", f"{text} ", f" {text}", f"{text}!c", text * 2])

    replace_match(rng, files, "irules.tdl", r"%|[()*]|fix ", mutate)


def edit_vpm(rng, files):
    def mutate(word):
        return rng.choice(["", misspell(rng, word), f"{word} {word}", word.upper(), ">>", "*"])

    replace_match(rng, files, "semi.vpm", r"[^\s;]+", mutate)


EDIT_WEIGHTS = {
    edit_punctuation: 12, add_separator: 4, rename_with_special_character: 5, misspell_name: 5,
    edit_line: 5, repeat_feature: 3, duplicate_definition: 2, add_comment: 6, add_docstring: 1,
    truncate_file: 3, delete_file: 2, edit_directive: 4, edit_config: 5, misspell_setting: 4,
    add_setting: 2, add_invalid_file: 2, add_perl_pattern: 2, edit_tokeniser: 1,
    add_irregular_form: 2, edit_affix: 2, edit_vpm: 3,
}  # fmt: skip
