preset: fast
components: [sage]

compare:
  models: [item_knn, ials, lightgcn, graphsage]
  seeds: [202]
  trials: 10
