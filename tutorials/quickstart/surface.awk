# Prints a VTK mesh of a wavy surface with `columns` x `rows` vertices, and a smooth point field named `field`.
BEGIN {
  points = columns * rows
  quads = (columns - 1) * (rows - 1)

  print "# vtk DataFile Version 4.2\nwavy surface\nASCII\nDATASET UNSTRUCTURED_GRID"
  print "POINTS", points, "double"
  for (p = 0; p < points; p++) {
    x = (p % columns) / (columns - 1)
    y = int(p / columns) / (rows - 1)
    z = 0.2 * sin(3 * x) * cos(3 * y)
    value[p] = sin(4 * x) * cos(3 * y) + exp(z)
    printf "%.17g %.17g %.17g\n", x, y, z
  }

  print "CELLS", quads, 5 * quads
  for (p = 0; p < points - columns; p++) {
    if (p % columns < columns - 1) {
      print 4, p, p + 1, p + 1 + columns, p + columns
    }
  }
  print "CELL_TYPES", quads
  for (q = 0; q < quads; q++) {
    print 9
  }

  print "POINT_DATA", points
  print "SCALARS", field, "double\nLOOKUP_TABLE default"
  for (p = 0; p < points; p++) {
    printf "%.17g\n", value[p]
  }
}
