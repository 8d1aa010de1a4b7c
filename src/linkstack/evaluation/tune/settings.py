"""The section `tune` of the config."""

from pydantic import PositiveFloat, PositiveInt

from linkstack.common.settings import Section


class TuneSettings(Section):
    """The search ends at whichever limit comes first."""

    minutes: PositiveFloat = 5  # for the search and the check of its result
    trials: PositiveInt = 200
