channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.11
  - gensim >=4.4
  - lightgbm >=4.6
  - numba >=0.61
  - numpy >=2.0
  - pandas >=2.2
  - pyarrow >=17
  - pydantic >=2.9
  - python-xxhash >=3.4
  - pytorch >=2.6
  - pytorch_geometric >=2.6
  - pyyaml >=6
  - scikit-learn >=1.6
  - scipy >=1.15
