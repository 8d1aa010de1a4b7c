"""The second stage of a list: feature blocks describe the candidates, and a stacker orders them."""
