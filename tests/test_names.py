"""Each thing has one name, which is the one that the glossary gives."""

import re

from workflow import ROOT

# Words that the glossary has replaced. Some live on in config keys and stored files, but name no code.
REPLACED = {
    *("mask", "snapshot", "view", "few", "through", "along", "rarity", "holder", "likeness", "closeness"),
    *("lineup", "lister", "recipe", "contest", "contestant", "yardstick", "trail", "witness", "witnesses", "rival"),
    *("thinning", "timely", "carrying", "promise", "desk", "trait", "question", "verdict"),
}
PUBLIC = {("paths.py", "through")}  # a method of `linkstack.components.Batch`


def words_of(name):
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)}


def test_no_module_class_or_function_is_named_by_a_replaced_word():
    files = [
        file
        for top in ("src", "scripts", "rules")
        for file in (ROOT / top).rglob("*")
        if file.suffix in (".py", ".smk")
    ]
    names = {
        (file.name, name) for file in files for name in re.findall(r"(?m)^ *(?:def|class) (\w+)", file.read_text())
    }
    names |= {(file.name, part) for file in files for part in file.relative_to(ROOT).with_suffix("").parts}
    assert ("holdouts.py", "draw_split") in names
    replaced = REPLACED | {f"{word}s" for word in REPLACED}
    assert {(file, name) for file, name in names if words_of(name) & replaced} == PUBLIC
