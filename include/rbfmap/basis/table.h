/* What rbfmap calls in a user's basis function. <rbfmap/basis.hpp> fills it in; the layout is fixed for good. */
#ifndef RBFMAP_BASIS_TABLE_H
#define RBFMAP_BASIS_TABLE_H

#include <stdint.h>

enum { RBFMAP_BASIS_VERSION = 1, RBFMAP_NOT_DEFINITE = 99 };

/** One launch on the mapping's executor. Points have an array per axis, and matrices are stored by column. */
typedef struct rbfmap_basis_launch {
  int threads;
  int vectors;
  void *stream;
  int multiprocessors; /**< 0 on the CPU */
  double length;
  const double *rows;
  int64_t row_count;
  int64_t row_stride;
  const double *columns;
  int64_t column_count;
  int64_t column_stride;
  double *matrix; /**< to fill, or the weights to multiply by */
  int64_t matrix_columns;
  int64_t matrix_stride;
  int64_t segment; /**< columns per partial sum */
  double *sums;    /**< if NULL, the matrix is filled */
} rbfmap_basis_launch;

typedef struct rbfmap_basis {
  int version;
  int definite_from_degree;
  int has_cuda;
  double (*value)(double r);
  /** Returns NULL, or a message that lasts until the thread's next call. */
  const char *(*launch)(const rbfmap_basis_launch *launch);
} rbfmap_basis;

#endif
