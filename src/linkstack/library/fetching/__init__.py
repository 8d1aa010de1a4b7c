"""`linkstack fetch`: works from OpenAlex. Nothing else in linkstack asks the network for papers."""
