import pytest

from helpers.stimuli.joining import clean_ending, clean_opening, joint


@pytest.mark.parametrize(
    "text",
    [
        "It was| dark",
        "It was|, alas",
        "Was it|?",
        "the miller|’s",
        "she did|n't",
        "the millers|' own",
        "He said| 'tis so",
        'He said,| "Sit."',
        'He said, "|Sit."',
        '"Sit,"| he said',
        '"Sit|," he said',
        "“Sit.|”",
        "he had a| .45",
        "it was| -5",
        "a well|-known man",
        "a well-|known man",
        "She waited—|and he came",
        "She waited —| and he came",
        '"I only thought—"| she began',
        'He said one word—"|Sit."',
        "it cost £|5",
        "a man (|or boy)",
        "c'est l'|homme",
        "the boys'| own",
        "One line\n|Another",
        "One line|\nAnother",
        "他说|很好",
        "ฝนตก|หนัก",
        "비가| 온다",
        "|Whole.",
    ],
)
def test_the_two_halves_join_as_a_writer_would_have_them(text):
    opening, ending = text.split("|")
    opening, ending = clean_opening(f" {opening} "), clean_ending(f" {ending} ")
    assert opening + joint(opening, ending) + ending == text.replace("|", "")
