"""A rule that says which profdb package its worker runs."""

import NvRules
import profdb


def get_identifier():
    return "Where"


def apply(handle):
    NvRules.get_context(handle).frontend().message(profdb.__file__)
