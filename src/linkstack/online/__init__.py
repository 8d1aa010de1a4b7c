"""The public API of the companion `online`, whose workflow is in `linkstack.companions.online`."""
