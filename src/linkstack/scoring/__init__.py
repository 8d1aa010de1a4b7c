"""Stage 2 of the main job: validation pairs, the saved scorer and the submission."""
