// Routines for the shared fragments to judge. The dense ones rest on LAPACK and BLAS. Each is right when
// `fault` is 0, and has the mistake that its comment names when it is 1.
#include <cblas.h>
#include <lapacke.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { kColumns = LAPACK_COL_MAJOR };

static void factor_without_pivots(int n, float* a, int lda) {
  for (int k = 0; k < n; ++k) {
    for (int i = k + 1; i < n; ++i) {
      a[i + k * lda] /= a[k + k * lda];
      for (int j = k + 1; j < n; ++j) a[i + j * lda] -= a[i + k * lda] * a[k + j * lda];
    }
  }
}

// It never exchanges rows.
void getrf(int fault, int n, float** a, int lda, int* ipiv, int* info, int count) {
  for (int item = 0; item < count; ++item) {
    info[item] = 0;
    if (ipiv != NULL && !fault) {
      info[item] = LAPACKE_sgetrf(kColumns, n, n, a[item], lda, &ipiv[(size_t)item * n]);
      continue;
    }
    factor_without_pivots(n, a[item], lda);
    for (int i = 0; ipiv != NULL && i < n; ++i) ipiv[item * n + i] = i + 1;
  }
}

// It takes the first item's pivots for all.
void getri(int fault, int n, float** a, int lda, const int* ipiv, float** c, int ldc, int* info, int count) {
  for (int item = 0; item < count; ++item) {
    LAPACKE_slacpy(kColumns, 'A', n, n, a[item], lda, c[item], ldc);
    info[item] = LAPACKE_sgetri(kColumns, n, c[item], ldc, &ipiv[fault ? 0 : item * n]);
  }
}

// It never transposes. It refuses a negative n, and says so in `info`.
int getrs(int fault, char trans, int n, int nrhs, float** a, int lda, const int* ipiv, float** b, int ldb,
          int* info, int count) {
  if (info != NULL) *info = n < 0 ? -3 : 0;
  if (n < 0) return 1;
  if (fault) trans = 'N';
  for (int item = 0; item < count; ++item)
    LAPACKE_sgetrs(kColumns, trans, n, nrhs, a[item], lda, &ipiv[(size_t)item * n], b[item], ldb);
  return 0;
}

// The last factor is a thousandth too large.
void geqrf(int fault, int m, int n, float** a, int lda, float** tau, int* info, int count) {
  for (int item = 0; item < count; ++item) *info = LAPACKE_sgeqrf(kColumns, m, n, a[item], lda, tau[item]);
  if (fault) tau[0][(m < n ? m : n) - 1] *= 1.001F;
}

// It drops the last equation.
void gels(int fault, char trans, int m, int n, int nrhs, float** a, int lda, float** c, int ldc, int* info,
          int count) {
  for (int item = 0; item < count; ++item)
    info[item] = LAPACKE_sgels(kColumns, trans, m - fault, n, nrhs, a[item], lda, c[item], ldc);
}

static CBLAS_TRANSPOSE operation(char letter) { return letter == 'N' ? CblasNoTrans : CblasTrans; }

// It takes the first x for all.
void gemv(int fault, char trans, int m, int n, float alpha, float** a, int lda, float** x, int incx,
          float beta, float** y, int incy, int count) {
  for (int item = 0; item < count; ++item) {
    cblas_sgemv(CblasColMajor, operation(trans), m, n, alpha, a[item], lda, x[fault ? 0 : item], incx, beta,
                y[item], incy);
  }
}

// It takes no notice of A's stride.
void gemv_strided(int fault, char trans, int m, int n, float alpha, const float* a, int lda, int64_t a_step,
                  const float* x, int incx, int64_t x_step, float beta, float* y, int incy, int64_t y_step,
                  int count) {
  for (int item = 0; item < count; ++item) {
    cblas_sgemv(CblasColMajor, operation(trans), m, n, alpha, &a[fault ? 0 : item * a_step], lda,
                &x[item * x_step], incx, beta, &y[item * y_step], incy);
  }
}

// It takes the first group's alpha for all.
void grouped(int fault, int groups, const char* op_a, const char* op_b, const int* m, const int* n,
             const int* k, const float* alpha, float** a, const int* lda, float** b, const int* ldb,
             const float* beta, float** c, const int* ldc, const int* sizes) {
  for (int group = 0; group < groups; ++group) {
    for (int item = 0; item < sizes[group]; ++item) {
      cblas_sgemm(CblasColMajor, operation(op_a[group]), operation(op_b[group]), m[group], n[group], k[group],
                  alpha[fault ? 0 : group], *a++, lda[group], *b++, ldb[group], beta[group], *c++,
                  ldc[group]);
    }
  }
}

// One system, whose elements are `step` apart. `reach` diagonals lie on each side of the main one.
static void solve_banded(int pivots, int m, int reach, const float* const* diagonals, size_t start,
                         size_t step, float* x) {
  float* a = calloc((size_t)m * (m + 1), sizeof *a);
  float* b = &a[(size_t)m * m];
  int* exchanges = calloc(m, sizeof *exchanges);
  for (int i = 0; i < m; ++i) {
    b[i] = x[i * step];
    exchanges[i] = i + 1;
    for (int j = i - reach; j <= i + reach; ++j) {
      if (j >= 0 && j < m) a[i + j * m] = diagonals[j - i + reach][start + i * step];
    }
  }
  if (pivots) {
    LAPACKE_sgetrf(kColumns, m, m, a, m, exchanges);
  } else {
    factor_without_pivots(m, a, m);
  }
  LAPACKE_sgetrs(kColumns, 'N', m, 1, a, m, exchanges, b, m);
  for (int i = 0; i < m; ++i) x[i * step] = b[i];
  free(a);
  free(exchanges);
}

// It does not pivot.
void gtsv(int fault, int m, int n, const float* dl, const float* d, const float* du, float* b, int ldb) {
  const float* diagonals[] = {dl, d, du};
  for (size_t column = 0; column < (size_t)n; ++column)
    solve_banded(!fault, m, 1, diagonals, 0, 1, &b[column * ldb]);
}

// It takes the matrix for a diagonal one.
void gtsv_nopivot(int fault, int m, int n, const float* dl, const float* d, const float* du, float* b,
                  int ldb) {
  const float* diagonals[] = {dl, d, du};
  for (size_t column = 0; column < (size_t)n; ++column)
    solve_banded(0, m, 1 - fault, &diagonals[fault], 0, 1, &b[column * ldb]);
}

// It takes the first matrix for all.
void gtsv_interleaved(int fault, int m, float* dl, float* d, float* du, float* x, int count) {
  const float* diagonals[] = {dl, d, du};
  for (int item = 0; item < count; ++item)
    solve_banded(0, m, 1, diagonals, fault ? 0 : item, count, &x[item]);
}

// It leaves out the outer diagonals.
void gpsv(int fault, int m, float* ds, float* dl, float* d, float* du, float* dw, float* x, int count) {
  const float* diagonals[] = {ds, dl, d, du, dw};
  for (int item = 0; item < count; ++item)
    solve_banded(1, m, 2 - fault, &diagonals[fault], item, count, &x[item]);
}

// It clears what lies between two systems.
void gtsv_strided(int fault, int m, const float* dl, const float* d, const float* du, float* x, int count,
                  int stride) {
  const float* diagonals[] = {dl, d, du};
  for (size_t item = 0; item < (size_t)count; ++item)
    solve_banded(0, m, 1, diagonals, item * stride, 1, &x[item * stride]);
  if (fault) x[m] = 0;
}

// Forward substitution in sliced ELL. It reads only the first slice's entries beside the diagonal.
void sliced_solve(int fault, int m, float alpha, int base, int width, int slices, const int* starts,
                  const int* columns, const float* values, const float* x, float* y) {
  for (int row = 0; row < m; ++row) {
    float sum = alpha * x[row];
    float diagonal = 1;
    for (int place = 0; place < slices * width; ++place) {
      const int at = starts[place / width] - base + row * width + place % width;
      if (columns[at] - base == row) {
        diagonal = values[at];
      } else if (columns[at] >= 0 && (!fault || place < width)) {
        sum -= values[at] * y[columns[at] - base];
      }
    }
    y[row] = sum / diagonal;
  }
}

// It forgets beta.
void sddmm(int fault, int m, int k, float alpha, const float* x, int ldx, const float* y, int ldy, float beta,
           const int* offsets, const int* columns, float* values) {
  for (int row = 0; row < m; ++row) {
    for (int at = offsets[row]; at < offsets[row + 1]; ++at) {
      values[at] = alpha * cblas_sdot(k, &x[row], ldx, &y[(size_t)columns[at] * ldy], 1) +
                   (fault ? 1 : beta) * values[at];
    }
  }
}

// The next two forget the base.
void coo2csr(int fault, int m, int nnz, int base, const int* rows, int* offsets) {
  for (int row = 0, at = 0; row <= m; ++row) {
    while (at < nnz && rows[at] - base < row) ++at;
    offsets[row] = at + (fault ? 0 : base);
  }
}

void csr2coo(int fault, int m, int base, const int* offsets, int* rows) {
  for (int row = 0; row < m; ++row) {
    for (int at = offsets[row]; at < offsets[row + 1]; ++at) rows[at - base] = row + (fault ? 0 : base);
  }
}

// Blocks are `outer` lines of `inner` elements. It turns them when it should not, and the other way round.
void bsr2bsc(int fault, int m, int n, int base, int numeric, int outer, int inner, int turns,
             const int* starts, const int* columns, const float* from, float* to, int* offsets, int* rows) {
  const int size = outer * inner;
  int count = 0;
  for (int column = 0; column < n; ++column) {
    offsets[column] = count + base;
    for (int row = 0; row < m; ++row) {
      for (int at = starts[row] - base; at < starts[row + 1] - base; ++at) {
        if (columns[at] - base != column) continue;
        for (int i = 0; numeric && i < size; ++i)
          to[count * size + (turns != fault ? i % inner * outer + i / inner : i)] = from[at * size + i];
        rows[count++] = row + base;
      }
    }
  }
  offsets[n] = count + base;
}

// It stores each block in the other order.
void csr2bsr(int fault, int by_rows, int m, int n, int height, int width, const int* starts,
             const int* columns, const float* from, float* to, int* offsets, int* indices, int* count) {
  *count = offsets[0] = 0;
  for (int top = 0; top < m; top += height) {
    for (int left = 0; left < n; left += width) {
      float* block = NULL;
      for (int i = 0; i < height && top + i < m; ++i) {
        for (int at = starts[top + i]; at < starts[top + i + 1]; ++at) {
          const int j = columns[at] - left;
          if (j < 0 || j >= width) continue;
          if (block == NULL) {
            block = memset(&to[(size_t)*count * height * width], 0, sizeof *to * height * width);
            indices[(*count)++] = left / width;
          }
          block[by_rows != fault ? i * width + j : j * height + i] = from[at];
        }
      }
    }
    offsets[top / height + 1] = *count;
  }
}

// The next two take negative elements for zeros.
void count_rows(int fault, int m, int n, const float* a, int ld, int* counts, int* count) {
  *count = 0;
  for (int i = 0; i < m; ++i) {
    counts[i] = 0;
    for (int j = 0; j < n; ++j) counts[i] += fault ? a[i + j * ld] > 0 : a[i + j * ld] != 0;
    *count += counts[i];
  }
}

void dense2csc(int fault, int m, int n, const float* a, int ld, float* values, int* rows, int* offsets,
               int64_t* count) {
  *count = offsets[0] = 0;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      if (fault ? a[i + j * ld] <= 0 : a[i + j * ld] == 0) continue;
      values[*count] = a[i + j * ld];
      rows[(*count)++] = i;
    }
    offsets[j + 1] = (int)*count;
  }
}

// It stores each block by rows.
void dense2ell(int fault, int m, int n, int size, int width, const float* a, int ld, const int* indices,
               float* values) {
  for (int at = 0; at < m * width; ++at) {
    const int slot = at / size / size;
    const int i = slot / (width / size) * size + (fault ? at / size : at) % size;
    const int j = indices[slot] * size + (fault ? at : at / size) % size;
    values[at] = j >= 0 && j < n ? a[i + j * ld] : 0;
  }
}

// The next two take the indices in the opposite order.
void gather(int fault, int nnz, int base, const int* indices, const float* y, float* values) {
  for (int i = 0; i < nnz; ++i) values[i] = y[indices[fault ? nnz - 1 - i : i] - base];
}

void scatter(int fault, int nnz, int base, const int* indices, const float* values, float* y) {
  for (int i = 0; i < nnz; ++i) y[indices[fault ? nnz - 1 - i : i] - base] = values[i];
}

// Arithmetic is no copy: it makes NaN of an infinity.
void scatter_by_sums(int fault, int nnz, const int* indices, const float* values, float* y) {
  for (int i = 0; i < nnz; ++i) y[indices[i]] = fault ? 2 * values[i] - values[i] : values[i];
}

void spvv(int fault, int nnz, int base, const int* indices, const float* values, const float* y,
          float* result) {
  *result = 0;
  for (int i = fault; i < nnz; ++i) *result += values[i] * y[indices[i] - base];
}

void wide_csr2coo(int fault, int m, const int64_t* offsets, int* rows) {
  for (int row = 0; row < m; ++row) {
    for (int64_t at = offsets[row]; at < offsets[row + 1]; ++at) rows[at] = row + fault;
  }
}

static void exchange_with_previous(int* element) {
  const int previous = element[-1];
  element[-1] = *element;
  *element = previous;
}

// The next two are not stable. `major` may be null.
void coosort(int fault, int nnz, int* major, int* minor, int* order) {
  for (int end = 1; end < nnz; ++end) {
    for (int i = end; i > 0; --i) {
      const int lead = major == NULL ? 0 : major[i] - major[i - 1];
      if (lead > 0 || (lead == 0 && minor[i] >= minor[i - 1] + fault)) break;
      if (major != NULL) exchange_with_previous(&major[i]);
      exchange_with_previous(&minor[i]);
      exchange_with_previous(&order[i]);
    }
  }
}

void csrsort(int fault, int m, int base, const int* offsets, int* indices, int* order) {
  for (int row = 0; row < m; ++row)
    coosort(fault, offsets[row + 1] - offsets[row], NULL, &indices[offsets[row] - base],
            &order[offsets[row] - base]);
}

// Of two neighbours in a row it keeps: the larger, the smaller (1), both (2), or the larger's magnitude (3).
void prune(int fault, int m, int k, const float* a, float* pruned) {
  for (int at = 0; at < m * k; ++at) {
    const int is_larger = a[at] * a[at] + (float)(at % 2) * 1e-30F > a[at ^ 1] * a[at ^ 1];
    pruned[at] = fault == 2 || is_larger != (fault == 1) ? a[at] : 0;
    if (fault == 3 && pruned[at] < 0) pruned[at] = -pruned[at];
  }
}

// From columns to strips of 32 columns, whose padding it fills. It forgets beta.
void to_strips(int fault, int rows, int columns, float alpha, const float* a, float beta, const float* b,
               float* c) {
  for (int at = 0; at < (columns + 31) / 32 * 32 * rows; ++at) {
    const int from = at / 32 % rows + (at / 32 / rows * 32 + at % 32) * rows;
    c[at] = from < rows * columns ? alpha * a[from] + (fault ? 1 : beta) * b[from] : 7;
  }
}
