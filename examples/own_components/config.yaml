preset: fast

components:
  - my_parts.Fame
  - my_parts.Projection
  - my_parts.Logistic

fame: {smoothing: 2}
stacker: logistic
