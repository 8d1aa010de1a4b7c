"""Why a pair got its score: what each column added, and the paths that join its ends."""
