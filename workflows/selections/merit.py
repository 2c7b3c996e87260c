"""Whether a reason is about a line's merit. Only then does its rejection say what the breeder looks for."""

import re
import unicodedata
from collections.abc import Iterable

MERIT_REASONS = ("Yield", "Quality", "Disease", "Agronomy", "Pedigree", "Field impression")
OTHER_REASONS = ("No seed", "Mix-up", "Other, not merit")


def _starting_a_word(stems: str) -> re.Pattern[str]:
    """In `stems`, an underscore stands for the space between two words."""
    return re.compile(rf"\b(?:{'|'.join(stems.split()).replace('_', ' ')})")


_MISHAP = _starting_a_word(
    r"""
    not?_(about_|on_)?merit non_?merit
    (no|(not_)?enough|insufficient|out_of|short_o[fn]|lack\w*(_of)?|little|few|without|low_on|limited)_seeds?\b
    (low|poor)_seeds?$  seeds?_(is_|was_|were_)?(short|suppl|stock|avail|unavail|not|gone|ran|quantit|amount)
    shortage inventory stock\b sample deliver arriv expensive (poor|bad|little|few)_(data|results?|plots)\b
    seeds?_(is_|was_|were_)?(too_)?(low|little|few)$  seeds?_(lot|count)s?\b
    mix_?up mixed_up mixture admix mis_?label label swap switched contaminat duplicate identity
    wrong lost missing not_(sown|planted|harvested|tested|scored|grown)
    no_(\w+_)?(data|results?|plots?|room|space)
    error mistake accident flood hail eaten destroyed withdrawn licen[cs] patent mta\b contract quarantin
    """
)
_MERIT = _starting_a_word(
    r"""
    merit yield qualit diseas agronom pedigree impression perform gebv index potential
    poor bad weak low high worse worst inferior below ugly mediocre average unstable too_
    tall short height lodg straw standab late\b early matur heading flower shatter sprout vigo thin\b small
    winter hardi frost drought heat stress toleran suscept resist rust mildew blight fusarium fhb septoria
    smut bunt blotch scab virus mosaic rot\b wilt nematod pest insect aphid sick
    protein oil starch gluten baking milling malt weight size colou?r taste flavou?r shape appearance look
    uniform segregat off_?type type\b steril fertil shrivel
    """
)


def about_merit(reason: str, traits: Iterable[str] = ()) -> bool:
    """True for a reason that names one of `traits` or a usual weakness, and no mishap.

    A reason that is not understood does not count: one lesson fewer harms less than a wrong one.
    """
    said, names = _words(reason), set(filter(None, map(_words, traits)))
    # A trait such as "seed count" or "lost plants" is no mishap.
    if said in names and reason not in OTHER_REASONS:
        return True
    if _MISHAP.search(said):
        return False
    return bool(_MERIT.search(said)) or any(f" {name} " in f" {said} " for name in names)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
