"""What every block, embedding model, retriever and stacker has in common, and how one is found."""
