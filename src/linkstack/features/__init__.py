"""Feature blocks, which turn pairs into named columns. A block that is added to this folder is found."""
