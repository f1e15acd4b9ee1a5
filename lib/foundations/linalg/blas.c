#include "linalg/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapack.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { TILE = 256, LANES = 16 };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool one_at_a_time;

/* Looks up a function that only OpenBLAS has, into the function pointer at `out`. */
static bool find_function(const char *name, void *out)
{
    const void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(out, &address, sizeof address);
    return address;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* OpenBLAS retries for ever if it cannot map a work buffer. Under a memory limit, we have it map
 * one for each thread at the start, having made sure that there is room. It keeps them. */
static void claim_buffers(void)
{
    void *(*claim)(int);
    void (*give_back)(void *);
    if (!find_function("blas_memory_alloc", &claim) ||
        !find_function("blas_memory_free", &give_back))
        return;
    /* Where blocks are worked on side by side, each team has only its share of the threads. */
    const int teams = CP_MAX(1, omp_get_team_size(1)), each = omp_get_max_threads();
    const int threads = omp_get_max_active_levels() > 1 ? teams * each : CP_MAX(teams, each);
    const size_t bytes = (size_t)threads * 130 << 20;
    void **buffer = CP_NEW(NULL, void *, threads);
    /* cppcheck-suppress invalidFunctionArg ; an anonymous map takes -1 */
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        cp_out_of_memory();
    munmap(room, bytes);
    for (int t = 0; t < threads; t++)
        buffer[t] = claim(0);
    for (int t = 0; t < threads; t++)
        give_back(buffer[t]);
    cp_release(buffer);
}

static void tame_openblas(void)
{
    int (*threading)(void);
    void (*set_threads)(int);
    if (!find_function("openblas_get_parallel", &threading) ||
        !find_function("openblas_set_num_threads", &set_threads))
        return;
    /* The serial build is not safe to call from several threads. The OpenMP build shares its
     * thread count with us, so ours is put back. */
    const int threads = omp_get_max_threads();
    one_at_a_time = threading() == 0;
    set_threads(1);
    omp_set_num_threads(threads);
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        claim_buffers();
}

/* Returns the thread count for `leave` to restore. */
static int enter(void)
{
    pthread_once(&once, tame_openblas);
    if (one_at_a_time)
        pthread_mutex_lock(&lock);
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return threads;
}

static void leave(int threads)
{
    omp_set_num_threads(threads);
    if (one_at_a_time)
        pthread_mutex_unlock(&lock);
}

void cp_gemm(cp_product_form form, float alpha, const cp_dense *a, const cp_dense *b, float beta,
             cp_dense *c)
{
    const int inner = (int)(form == CP_ATB ? a->rows : a->cols);
    if (!c->rows || !c->cols)
        return;
    const int threads = enter();
    cblas_sgemm(CblasRowMajor, form == CP_ATB ? CblasTrans : CblasNoTrans,
                form == CP_ABT ? CblasTrans : CblasNoTrans, (int)c->rows, (int)c->cols, inner,
                alpha, a->value, (int)CP_MAX(a->cols, 1), b->value, (int)CP_MAX(b->cols, 1), beta,
                c->value, (int)c->cols);
    leave(threads);
}

/* A' B, as a sum over runs of rows that are added in order. */
static void sum_over_rows(const cp_dense *a, const cp_dense *b, cp_dense *c)
{
    const int64_t lanes = CP_MAX(1, CP_MIN(LANES, a->rows / (4 * (int64_t)TILE)));
#pragma omp parallel for schedule(dynamic) ordered if (lanes > 1)
    for (int64_t lane = 0; lane < lanes; lane++) {
        const int64_t first = lane * a->rows / lanes, count = (lane + 1) * a->rows / lanes - first;
        const cp_dense left = cp_row_range(a, first, count), right = cp_row_range(b, first, count);
        cp_dense part = cp_dense_new(NULL, c->rows, c->cols);
        cp_gemm(CP_ATB, 1, &left, &right, 0, &part);
#pragma omp ordered
        for (int64_t i = 0; i < c->rows * c->cols; i++)
            c->value[i] += part.value[i];
        cp_release(part.value);
    }
}

cp_dense cp_multiply(cp_arena *arena, cp_product_form form, const cp_dense *a, const cp_dense *b)
{
    cp_dense c =
        cp_dense_new(arena, form == CP_ATB ? a->cols : a->rows, form == CP_ABT ? b->rows : b->cols);
    if (form == CP_ATB) {
        sum_over_rows(a, b, &c);
        return c;
    }
#pragma omp parallel for schedule(dynamic) if (a->rows > TILE)
    for (int64_t first = 0; first < a->rows; first += TILE) {
        const int64_t count = CP_MIN(TILE, a->rows - first);
        const cp_dense left = cp_row_range(a, first, count);
        cp_dense part = cp_row_range(&c, first, count);
        cp_gemm(form, 1, &left, b, 0, &part);
    }
    return c;
}

void cp_fix_sign(float *vector, int64_t length)
{
    float largest = 0;
    for (int64_t i = 0; i < length; i++)
        largest = fabsf(vector[i]) > fabsf(largest) ? vector[i] : largest;
    for (int64_t i = 0; largest < 0 && i < length; i++)
        vector[i] = -vector[i];
}

/* LAPACK is called by its Fortran names, since loading LAPACKE takes longer than the sums of a
 * small job. The eigenvalues come rising; the vectors replace a, or if z is another matrix, the
 * greatest z->rows of them fill that. Returns how many were found. */
static lapack_int decompose(cp_arena *arena, const cp_dense *a, const cp_dense *z, bool vectors,
                            float *rising)
{
    const lapack_int n = (lapack_int)a->rows, lowest = n - (lapack_int)z->rows + 1;
    const float zero = 0;
    lapack_int *support = CP_RAW(arena, lapack_int, 2 * a->rows), found = n, info = 0;
    lapack_int reals = -1, wholes = -1, *whole = CP_NEW(arena, lapack_int, 1);
    float *real = CP_NEW(arena, float, 1);
    const int threads = enter();
    /* The first call only asks how much room the second needs. */
    for (int call = 0; call < 2 && !info; call++) {
        if (call > 0) {
            reals = (lapack_int)(1.001 * real[0]), wholes = whole[0];
            real = CP_RAW(arena, float, reals), whole = CP_RAW(arena, lapack_int, wholes);
        }
        if (z->value == a->value)
            LAPACK_ssyevd(vectors ? "V" : "N", "L", &n, a->value, &n, rising, real, &reals, whole,
                          &wholes, &info);
        else
            LAPACK_ssyevr("V", "I", "L", &n, a->value, &n, &zero, &zero, &lowest, &n, &zero, &found,
                          rising, z->value, &n, support, real, &reals, whole, &wholes, &info);
    }
    leave(threads);
    return info ? 0 : found;
}

cp_status cp_eigen(cp_arena *arena, const cp_dense *symmetric, int64_t count, float **values,
                   cp_dense *vectors)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int n = (int)symmetric->rows, wanted = (int)count;
    /* Divide and conquer finds all the vectors sooner than bisection finds a large share. */
    const bool all = !vectors || 8 * wanted > n;
    const cp_dense a = cp_dense_copy(scratch, symmetric);
    cp_dense z = all ? a : cp_dense_new(scratch, wanted, n);
    float *rising = CP_NEW(scratch, float, n);
    bool finite = true;
    for (int64_t i = 0; i < a.rows * a.cols; i++)
        finite &= isfinite(a.value[i]) != 0;
    int found = wanted > 0 && finite ? decompose(scratch, &a, &z, vectors, rising) : 0;
    if (found < wanted && finite && !all) { /* bisection can fail among many equal eigenvalues */
        z = cp_dense_copy(scratch, symmetric);
        found = decompose(scratch, &z, &z, vectors, rising);
    }
    if (found < wanted)
        return cp_fail("LAPACK could not find the eigenvalues of a matrix");

    *values = CP_NEW(arena, float, count);
    int32_t *falling = CP_NEW(scratch, int32_t, count);
    for (int i = 0; i < wanted; i++) {
        falling[i] = found - 1 - i;
        (*values)[i] = rising[falling[i]];
    }
    if (vectors)
        *vectors = cp_dense_take(arena, &z, falling, count);
    for (int i = 0; vectors && i < wanted; i++)
        cp_fix_sign(cp_row(vectors, i), n);
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_solve(double *a, double *b, int64_t n, int64_t cols)
{
    const lapack_int size = (lapack_int)n, sides = (lapack_int)cols, stride = CP_MAX(size, 1);
    double *by_column = CP_RAW(NULL, double, n *cols);
    for (int64_t i = 0; i < n * cols; i++)
        by_column[i % cols * n + i / cols] = b[i];
    lapack_int info;
    const int threads = enter();
    LAPACK_dposv("U", &size, &sides, a, &stride, by_column, &stride, &info);
    leave(threads);
    for (int64_t i = 0; i < n * cols; i++)
        info |= !isfinite(b[i] = by_column[i % cols * n + i / cols]);
    cp_release(by_column);
    return info ? cp_fail("a system of equations has no stable solution") : CP_OK;
}
