# yaml-language-server: $schema=../rbfmap.schema.json
# Measurements at up to some ten thousand points. The result passes near the values instead of through them.
method: rbf-global-direct
basis-function: thin-plate-splines
polynomial: on
smoothing: 1.0e-3  # added to the matrix's diagonal; more is smoother
