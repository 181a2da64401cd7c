# Compares the fields `temperature` and `exact` of a VTK file from rbfmap, and fails if they differ by over `limit`.

$1 == "POINT_DATA" {
  vertices = $2
}

# An array starts with its name, or with SCALARS and its name. Then it has a line per vertex.
/^(SCALARS )?(temperature|exact) / {
  name = $1 == "SCALARS" ? $2 : $1
  next
}

name != "" && $1 != "LOOKUP_TABLE" && count[name] < vertices {
  value[name, count[name]++] = $1
  if ($1 ~ /nan|inf/) {
    broken = 1
  }
}

END {
  if (broken || !vertices || count["temperature"] != count["exact"]) {
    print "The result lacks a finite temperature or its exact values." >"/dev/stderr"
    exit 1
  }
  for (p = 0; p < vertices; p++) {
    square = (value["temperature", p] - value["exact", p]) ^ 2
    sum += square
    if (square > largest) {
      largest = square
    }
  }
  printf "Error against the exact field: %.1e rms, %.1e at most.\n", sqrt(sum / vertices), sqrt(largest)
  if (sqrt(largest) > limit + 0) {
    print "That is more than the expected " limit "." >"/dev/stderr"
    exit 1
  }
}
