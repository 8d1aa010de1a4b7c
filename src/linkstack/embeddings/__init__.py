"""Models that learn one vector per author and per paper.

Every run reads the declarations in this folder's modules, so a model that needs torch or gensim imports it only to fit.
"""
