"""What each subcommand of `linkstack` does. They join the bibliography's formats to the main job."""
