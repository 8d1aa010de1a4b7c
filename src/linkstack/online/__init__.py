"""The public API of the companion `online`, whose workflow is in `linkstack.companions.online`."""

from linkstack.common.machine import require_full_install

require_full_install("online models")
